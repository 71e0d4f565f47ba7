"""The true motions of the small scenes, from their equations in minimal coordinates and SciPy's DOP853."""

from collections.abc import Callable

import numpy as np
from scene import Array, Scene, rotation_of
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

TOLERANCE = 3e-14  # just above the least that SciPy accepts


def final_values(scene: Scene, rates: Callable[[Array], Array], start: Array) -> Array:
    span = (0, scene.dt * scene.steps)
    solution = solve_ivp(lambda _, values: rates(values), span, start, "DOP853", rtol=TOLERANCE, atol=TOLERANCE)
    if not solution.success:
        raise RuntimeError(f"the reference failed: {solution.message}")
    return np.array(solution.y[:, -1])


def chain_positions(scene: Scene) -> Array:
    """The final centres of one chain on hinges about z, which starts at rest.

    Points of the plane are complex numbers, and q_j is how far link j has turned. Centre i is then at
    root + sum_j r_ij exp(i q_j), where r_ij is the part of the path from the root that lies in link j at the start.
    D'Alembert's principle gives (Re(J* m J) + I) q'' = Re(J* m (g - a)), where J is the centres' Jacobian and a is
    their acceleration at q'' = 0.
    """
    plane = np.array([1, 1j, 0])
    anchors, centres = np.array([joint.anchor for joint in scene.joints]) @ plane, scene.column("position") @ plane
    mass, inertia, gravity = scene.column("mass"), np.diag(scene.column("inertia")[:, 2]), scene.gravity @ plane
    count = len(mass)
    paths = np.diag(centres - anchors)
    for link in range(count - 1):
        paths[link + 1 :, link] = anchors[link + 1] - anchors[link]

    def rates(values: Array) -> Array:
        turned, speeds = paths * np.exp(1j * values[:count]), values[count:]
        jacobian = 1j * turned
        weighted = jacobian.conj().T * mass
        torques = (weighted @ (gravity + turned @ speeds**2)).real
        return np.append(speeds, np.linalg.solve((weighted @ jacobian).real + inertia, torques))

    ends = anchors[0] + paths @ np.exp(1j * final_values(scene, rates, np.zeros(2 * count))[:count])
    return np.column_stack([ends.real, ends.imag, np.zeros(count)])


def free_orientation(scene: Scene) -> Rotation:
    """The final orientation of one free body. Its angular momentum L is constant, so R' = R [I^-1 R^T L]x."""
    (body,) = scene.bodies
    start, inertia = rotation_of(body.orientation).as_matrix(), np.array(body.inertia)
    momentum_W = start @ (inertia * (start.T @ body.angular_velocity))

    def rates(values: Array) -> Array:
        R_WB = values.reshape(3, 3)
        return np.array(np.cross(R_WB, R_WB.T @ momentum_W / inertia)).ravel()

    return Rotation.from_matrix(final_values(scene, rates, start.ravel()).reshape(3, 3))

"""Measures of a scene's final state, which are the same for every engine. Nearer zero is better."""

from collections.abc import Callable

import numpy as np
import references
from scene import Array, Scene, State, rotation_of
from scipy.spatial import KDTree

Figures = dict[str, float]
Measure = Callable[[Scene, State], Figures]


def greatest_length(vectors: Array) -> float:
    return float(np.linalg.norm(vectors, axis=1).max())


def kinetic_energy(scene: Scene, state: State) -> float:
    spin_B = rotation_of(state.orientation).apply(state.angular_velocity, inverse=True)
    twice = scene.column("mass")[:, None] * state.velocity**2 + scene.column("inertia") * spin_B**2
    return float(twice.sum() / 2)


def energy_change_percent(scene: Scene, end: State, drops: Array) -> float:
    """As a share of the energy that the bodies would gain by falling these distances."""
    start, weights = scene.start(), -scene.gravity[1] * scene.column("mass")
    lifted = weights @ (end.position - start.position)[:, 1]
    return float(100 * (kinetic_energy(scene, end) - kinetic_energy(scene, start) + lifted) / (weights @ drops))


def stack(scene: Scene, end: State) -> Figures:
    """Sag is for the highest body, or the worst of several. Shift is the farthest that any went sideways."""
    start = scene.column("position")
    is_top = np.isclose(start[:, 1], start[:, 1].max())
    sags = (start - end.position)[is_top, 1]
    shift = greatest_length((end.position - start) * [1, 0, 1])
    return {"sag (mm)": 1e3 * sags[np.abs(sags).argmax()], "shift (mm)": 1e3 * shift}


def heap(scene: Scene, end: State) -> Figures:
    """Overlap is the deepest of two balls, which are all of one size. A body has escaped if it is behind a wall."""
    balls = [i for i, body in enumerate(scene.bodies) if body.shape["type"] == "sphere"]
    (radius,) = {scene.bodies[i].shape["radius"] for i in balls}
    distances, _ = KDTree(end.position[balls]).query(end.position[balls], k=[2])
    walls = [body for body in scene.bodies if body.shape["type"] == "plane"]
    heights = [(end.position - wall.position) @ rotation_of(wall.orientation).apply([0, 1, 0]) for wall in walls]
    return {
        "kinetic energy per body (J)": kinetic_energy(scene, end) / len(end.position),
        "overlap of balls (mm)": 1e3 * max(0, 2 * radius - distances.min()),
        "escaped": np.count_nonzero(np.min(heights, axis=0) < 0),
    }


def chains(scene: Scene, end: State) -> Figures:
    """The gap is the widest of any joint. The energy is a share of what straight chains lose by hanging at rest."""
    start = scene.start()
    turns = (rotation_of(end.orientation) * rotation_of(start.orientation).inv()).as_matrix()

    def moved(point: list[float], body: int | None) -> Array:
        return np.array(point if body is None else end.position[body] + turns[body] @ (point - start.position[body]))

    gaps = np.array([moved(joint.anchor, joint.child) - moved(joint.anchor, joint.parent) for joint in scene.joints])
    roots = np.zeros_like(start.position)
    for joint in scene.joints:
        roots[joint.child] = joint.anchor if joint.parent is None else roots[joint.parent]
    arms = start.position - roots
    energy = energy_change_percent(scene, end, arms[:, 1] + np.linalg.norm(arms, axis=1))
    return {"joint gap (mm)": 1e3 * greatest_length(gaps), "energy change (%)": energy}


def swing(scene: Scene, end: State) -> Figures:
    return {"position (m)": greatest_length(end.position - references.chain_positions(scene))}


def spin(scene: Scene, end: State) -> Figures:
    error = rotation_of(end.orientation[0]) * references.free_orientation(scene).inv()
    return {"orientation (rad)": error.magnitude()}


def bounce(scene: Scene, end: State) -> Figures:
    """The energy is a share of that of the first drop."""
    drops = scene.column("position")[:, 1] - scene.bodies[0].shape["radius"]
    return {"energy (%)": energy_change_percent(scene, end, drops)}

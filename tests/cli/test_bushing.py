"""The bushing, through the program."""

import numpy as np
import pytest
from rotations import matrix_of

ORDERS = {"euler": 1, "semi_implicit_euler": 1, "midpoint": 2, "verlet": 2, "rk4": 4}
BLOCK = {"shape": {"type": "box", "size": [1, 0.6, 0.8]}, "mass": 2, "collide": False}
MOUNT = {
    "type": "bushing",
    "bodies": ["a", "b"],
    "anchor": [0.4, 0.1, 0.2],
    "orientation": [5, 1, 2, 3],
    "stiffness": [10, 20, 40],
    "damping": [0.3, 0.1, 0.2],
    "angular_stiffness": [1, 3, 2],
    "angular_damping": [0.02, 0.05, 0.01],
}


def two_blocks(mount=None, a=None, **keys):
    a = BLOCK | {"name": "a", "velocity": [0, 1, 0], "angular_velocity": [1, -2, 0.5]} | (a or {})
    b = BLOCK | {"name": "b", "position": [1, 0, 0], "velocity": [1, 0, -1], "angular_velocity": [-2, 2, 3]}
    method = {"dt": 1e-3, "duration": 1, "integrator": "rk4"}
    return method | {"gravity": [0, 0, 0], "bodies": [a, b], "forces": [MOUNT | (mount or {})]} | keys


def test_two_free_bodies_keep_their_momentum_and_angular_momentum(physim):
    run = physim.record(two_blocks())
    momenta = 2 * run["state/velocity"]
    angular = np.cross(run["state/position"], momenta).sum(axis=1)
    for index in range(2):
        turn, spin = matrix_of(run["state/orientation"][:, index]), run["state/angular_velocity"][:, index]
        angular += np.einsum("tij,jk,tlk,tl->ti", turn, run["bodies/inertia"][index], turn, spin)
    assert np.ptp(momenta.sum(axis=1), axis=0).max() < 1e-12
    assert np.ptp(angular, axis=0).max() < 1e-9


@pytest.mark.parametrize("a", [{}, {"type": "kinematic", "angular_velocity": [1, "sin(3*t)", 0]}])
@pytest.mark.parametrize("integrator, order", ORDERS.items())
def test_the_ledger_closes_at_the_order_of_the_integrator(physim, a, integrator, order):
    runs = [physim.record(two_blocks(a=a, integrator=integrator, dt=dt)) for dt in (0.001, 0.0005)]
    coarse, fine = [abs(run["energy/drift"]).max() for run in runs]
    assert np.log2(coarse / fine) > order - 0.3


def test_each_turned_axis_has_its_own_frequency(physim):
    body = BLOCK | {"name": "b", "position": [1, 2, 3], "orientation": [1, 1, 0, 1], "velocity": [1, 0, -1]}
    mount = {key: MOUNT[key] for key in ("type", "orientation", "stiffness")} | {"bodies": ["world", "b"]}
    run = physim.record(two_blocks(bodies=[body], forces=[mount]))
    axes, rates = matrix_of(MOUNT["orientation"]), np.sqrt(np.array([10, 20, 40]) / 2)
    moved = axes @ (axes.T @ [1, 0, -1] * np.sin(rates) / rates)
    assert run["state/position"][-1, 0] - [1, 2, 3] == pytest.approx(moved, abs=1e-10)


@pytest.mark.parametrize("key", ["stiffness", "damping", "angular_stiffness", "angular_damping"])
def test_check_warns_of_an_axis_that_is_too_stiff_for_dt(physim, key):
    def report(value):
        process = physim("check", physim.save(two_blocks({key: [1, value, 1]})))
        return process.stdout + process.stderr

    assert "stiff" in report(1e9) and "stiff" not in report(10)


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"bodies": ["a", "a"]}, "cannot join 'a' to itself"),
        ({"bodies": ["world", "a"]}, "needs a dynamic body"),
        ({"stiffness": [1, -2, 3]}, "must be 0 or more"),
        ({"angular_damping": [1, 2]}, "angular_damping"),
        ({"orientation": [0, 0, 0, 0]}, "must not be zero"),
    ],
)
def test_bad_input_is_refused_with_its_line_and_cause(physim, change, cause):
    error = physim.error("check", physim.save(two_blocks(change, a={"type": "kinematic"})))
    assert cause in error and "scenario.yaml:" in error


def test_a_bushing_that_would_do_nothing_is_refused(physim):
    idle = two_blocks(forces=[{"type": "bushing", "bodies": ["a", "b"]}])
    assert "is missing" in physim.error("check", physim.save(idle))

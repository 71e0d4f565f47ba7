"""Spatial loops that move only because their rows repeat one another."""

import numpy as np
import pytest

CORNERS = np.array([[0, 1, 0], [1, 1, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1], [0, 1, 1]])
AXES = [[0, 1, 0], [0, 0, 1], [1, 0, 0]] * 2
each_coordinates = pytest.mark.parametrize("coordinates", ["bodies", "joints"])


def bricard(**keys):
    """Five slender rods along the edges of a cube, which has one degree of freedom where counting gives none."""
    names = ["world", *(f"rod_{i}" for i in range(5)), "world"]
    rods = [
        {
            "name": names[i + 1],
            "mass": 1,
            "inertia": np.where(CORNERS[i] == CORNERS[i + 1], 1 / 12, 1e-4).tolist(),
            "position": ((CORNERS[i] + CORNERS[i + 1]) / 2).tolist(),
        }
        for i in range(5)
    ]
    hinges = [
        {"type": "hinge", "bodies": names[i : i + 2], "anchor": CORNERS[i].tolist(), "axis": AXES[i]} for i in range(6)
    ]
    return {"dt": 0.004, "duration": 1.6, "gravity": [0, 0, -9.81], "bodies": rods, "joints": hinges} | keys


@each_coordinates
def test_rk4_keeps_its_order_on_a_bricard_linkage(physim, coordinates):
    drifts = [
        np.abs(physim.record(bricard(dt=dt, integrator="rk4", coordinates=coordinates))["energy/drift"]).max()
        for dt in (0.004, 0.002)
    ]
    assert drifts[1] < 1e-4 and drifts[0] > 10 * drifts[1]


@each_coordinates
@pytest.mark.parametrize("integrator", ["semi_implicit_euler", "verlet", "yoshida4", "radau5"])
def test_its_bearings_have_no_self_stress(physim, coordinates, integrator):
    """The whole linkage weighs 49 N, and swings through less than its own size."""
    run = physim.record(bricard(integrator=integrator, coordinates=coordinates))
    assert 25 < np.linalg.norm(run["joints/force"], axis=-1).max() < 150

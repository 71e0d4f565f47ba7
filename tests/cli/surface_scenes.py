"""What the tests of rolling friction, compliant contact and belts share."""

import numpy as np
import pytest

G = 9.81
SOLVERS = ["pgs", "direct", "soft_step", "sequential_impulse", "pairwise"]
ORDERS = {
    "euler": 1,
    "semi_implicit_euler": 1,
    "implicit_euler": 1,
    "midpoint": 2,
    "verlet": 2,
    "implicit_midpoint": 2,
    "rk4": 4,
    "yoshida4": 4,
    "gauss4": 4,
    "radau5": 5,
    "rk8": 8,
}
METHODS = (
    [("--solver", solver) for solver in SOLVERS]
    + [("--integrator", name) for name in ORDERS if name != "semi_implicit_euler"]
    + [("--integrator", "rk4", "--solver", "direct"), ("--integrator", "rk4", "--set", "collision.impacts=locate")]
)
each_method = pytest.mark.parametrize("method", METHODS, ids=lambda flags: "-".join(flags[1::2]))
each_solver = pytest.mark.parametrize("solver", SOLVERS)
ALONG_Z = [1, 1, 0, 0]  # lays a cylinder's axis along z


def near(expected, tolerance):
    return pytest.approx(np.asarray(expected), abs=tolerance)


def floor(**keys):
    return {"name": "floor", "type": "static", "shape": "plane"} | keys


def ball(**keys):
    """Of 1 kg and 0.1 m, on the floor."""
    return {"name": "ball", "shape": {"type": "sphere", "radius": 0.1}, "mass": 1, "position": [0, 0.1, 0]} | keys


def crate(**keys):
    return {
        "name": "crate",
        "shape": {"type": "box", "size": [0.2, 0.1, 0.2]},
        "mass": 2,
        "position": [0, 0.05, 0],
    } | keys


def scene(*bodies, **keys):
    return {"dt": 1e-3, "duration": 1, "gravity": [0, -G, 0], "bodies": list(bodies)} | keys


def slope(tangent):
    """The gravity of a floor that falls along x."""
    return G * np.array([tangent, -1, 0]) / np.hypot(1, tangent)


def last(run, name, quantity):
    return run.of(name, f"state/{quantity}")[-1]


def work(run, source):
    return run[f"energy/work/{source}"][-1]


def worst_drift(run):
    return np.abs(run["energy/drift"]).max()


def is_sound(run):
    return run.summary["concerns"] == [] and run.summary["retaken_steps"] == 0


def measured_order(physim, scenario, dt, *flags):
    """From the final motion at dt, dt / 2 and dt / 4."""
    runs = [physim.record(scenario, "--dt", dt / parts, *flags) for parts in (1, 2, 4)]
    ends = [np.concatenate([run["state/position"][-1], run["state/velocity"][-1]]) for run in runs]
    return np.log2(np.linalg.norm(ends[0] - ends[1]) / np.linalg.norm(ends[1] - ends[2]))

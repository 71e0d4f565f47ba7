"""The small scenes whose right answer is known: each engine's error, and the time of its step."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import mujoco_engine
import quality
from jolt_engine import Jolt
from markdown_table import figures, print_table
from physim_engine import Physim
from scene import State
from timing import Run, best_runs

FOLDER = Path(__file__).resolve().parent / "scenes"
IN_JOINTS = {"`rk4`, `joints`": ["--coordinates", "joints"]}
# The measure of the error, and physim's methods with the flags that turn the scenario's own into each.
SCENES: dict[str, tuple[quality.Measure, dict[str, list[str]]]] = {
    "double_pendulum": (quality.swing, {"`rk4`, `pgs`": [], "`rk4`, `direct`": ["--solver", "direct"], **IN_JOINTS}),
    "heavy_chain": (quality.swing, {"`rk4`, `direct`": [], **IN_JOINTS}),
    "tumble": (quality.spin, {"`rk4`": []}),
    "bounce": (quality.bounce, {"`rk4`, `locate`": []}),
    "heavy_stack": (quality.stack, {"`direct`": []}),
    "tower": (quality.stack, {"The defaults": []}),
}


def rows_of(physim: Physim, jolt: Jolt, name: str, repeat: int) -> list[list[str]]:
    file, (measure, methods) = FOLDER / f"{name}.yaml", SCENES[name]
    scene = physim.scene(file)
    engines: dict[str, Callable[[], Run[State]]] = {
        **{method: partial(physim.run, file, *flags) for method, flags in methods.items()},
        "Jolt": partial(jolt.run, scene, gyroscopic=True),
        "MuJoCo": partial(mujoco_engine.run_scene, scene, mujoco_engine.RK4),
    }
    runs = best_runs(engines, repeat)
    errors = {engine: measure(scene, run.end) for engine, run in runs.items()}

    def cell(engine: str) -> str:
        return f"{figures(errors[engine].values())} ({figures([1e6 * runs[engine].seconds / scene.steps])})"

    title = f"`{name}`, {scene.dt * scene.steps:g} s"
    return [[title, ours, ", ".join(errors[ours]), cell(ours), cell("Jolt"), cell("MuJoCo")] for ours in methods]


def print_tables(physim: Physim, jolt: Jolt, names: list[str], repeat: int) -> None:
    rows = [row for name in names for row in rows_of(physim, jolt, name, repeat)]
    heading = ["Scene", "physim's method", "Error", "physim", "Jolt", "MuJoCo's RK4"]
    print_table("Accuracy: the error (us per step)", heading, rows)

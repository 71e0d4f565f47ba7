"""The large scenes: the time of a step in physim and its peers, and the quality of the final state."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import mujoco_engine
import quality
from jolt_engine import Jolt
from markdown_table import figures, print_table
from physim_engine import Physim
from scene import State
from timing import Run, best_runs

FOLDER = Path(__file__).resolve().parents[1] / "scenes"
SCENES: dict[str, quality.Measure] = {
    "pyramid": quality.stack,
    "many_pyramids": quality.stack,
    "pile": quality.heap,
    "spheres": quality.heap,
    "chains": quality.chains,
}
MUJOCO_SCENES = ("chains",)  # it takes too long over thousands of contacts
SOLVERS = ("soft_step", "pgs")


@dataclass
class Outcome:
    name: str
    bodies: int
    milliseconds: dict[str, list[float]]  # of a step, for each engine and then each count of threads
    quality: dict[str, quality.Figures]

    def ratios(self, solver: str, peer: str) -> list[float]:
        """How many times as fast physim is, for the counts of threads that the peer ran on."""
        pairs = zip(self.milliseconds[solver], self.milliseconds.get(peer, []), strict=False)
        return [theirs / ours for ours, theirs in pairs]


def measure(physim: Physim, jolt: Jolt, name: str, thread_counts: list[int], repeat: int) -> Outcome:
    print(f"Running {name}", file=sys.stderr)
    file = FOLDER / f"{name}.yaml"
    scene = physim.scene(file)
    engines: dict[tuple[str, int], Callable[[], Run[State]]] = {}
    for threads in thread_counts:
        for solver in SOLVERS:
            engines[solver, threads] = partial(physim.run, file, "--solver", solver, threads=threads)
        engines["Jolt", threads] = partial(jolt.run, scene, threads)
        if name in MUJOCO_SCENES and threads == 1:
            engines["MuJoCo", threads] = partial(mujoco_engine.run_scene, scene, mujoco_engine.EULER)
    outcome = Outcome(name, len(scene.column("mass")), {}, {})
    for (engine, threads), run in best_runs(engines, repeat).items():
        outcome.milliseconds.setdefault(engine, []).append(1e3 * run.seconds / scene.steps)
        if threads == thread_counts[0]:
            outcome.quality[engine] = SCENES[name](scene, run.end)
    return outcome


def print_tables(physim: Physim, jolt: Jolt, names: list[str], thread_counts: list[int], repeat: int) -> None:
    thread_counts = sorted(set(thread_counts))
    outcomes = [measure(physim, jolt, name, thread_counts, repeat) for name in names]
    threads = " / ".join(map(str, thread_counts))
    engines, engine_titles = [*SOLVERS, "Jolt", "MuJoCo"], [*(f"`{solver}`" for solver in SOLVERS), "Jolt", "MuJoCo"]

    rows = [
        [f"`{one.name}` ({one.bodies:,})", *(figures(one.milliseconds.get(engine, []), " / ") for engine in engines)]
        for one in outcomes
    ]
    print_table(f"Speed: ms per step (threads: {threads})", ["Scene (bodies)", *engine_titles], rows)

    pairs = [(solver, peer) for peer in ("Jolt", "MuJoCo") for solver in SOLVERS]
    rows = [[f"`{one.name}`", *(figures(one.ratios(*pair), " / ") for pair in pairs)] for one in outcomes]
    columns = [zip(*(one.ratios(*pair) for one in outcomes), strict=False) for pair in pairs]
    rows.append(["Geometric mean", *(figures(map(geometric_mean, column), " / ") for column in columns)])
    heading = ["Scene", *(f"`{solver}` against {peer}" for solver, peer in pairs)]
    print_table(f"Speed: times as fast as the peer (threads: {threads})", heading, rows)

    rows = [
        [f"`{one.name}`", ", ".join(one.quality["Jolt"])]
        + [figures(one.quality.get(engine, {}).values()) for engine in engines]
        for one in outcomes
    ]
    print_table("Quality of the final state", ["Scene", "Measure", *engine_titles], rows)

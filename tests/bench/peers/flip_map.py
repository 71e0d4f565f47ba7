"""When each of 10,000 double pendulums first flips: a sweep of physim, beside NumPy with the pendulum's equations."""

import csv
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from markdown_table import figures, print_table
from physim_engine import Physim
from scene import Array
from timing import Run, best_runs, output_of

SCENARIO = Path(__file__).resolve().parent / "scenes" / "flip_map.yaml"
DT, STEPS, GRAVITY = 0.01, 1000, 9.81  # as in the scenario
WIDEST_ANGLE, ANGLE_COUNT = 3, 100
LEAST_AGREEMENT = 0.98  # the motion is chaotic, so rounding may part a few late flips


def run_physim(physim: Physim) -> Run[Array]:
    """The time is that of the whole command."""
    folder, angles = physim.scratch / "flip_map", f"{-WIDEST_ANGLE}:{WIDEST_ANGLE}:{ANGLE_COUNT}"
    grid = ["--vary", f"params.upper_angle={angles}", "--vary", f"params.lower_angle={angles}"]
    start = time.perf_counter()
    output_of(physim.program, "sweep", SCENARIO, *grid, "--summary-only", "--jobs", 1, "--force", "-o", folder)
    seconds = time.perf_counter() - start
    rows = csv.DictReader((folder / "summary.csv").read_text().splitlines())
    return Run(seconds, np.array([float(row["end_time"]) for row in rows]))


def rates(motion: Array) -> Array:
    """Lagrange's equations for the rods' angles p and q from straight down, with c = cos(p - q) and s = sin(p - q):

    8 p'' + 3 c q'' = -3 s q'^2 - 9 g sin p
    3 c p'' + 2 q'' = 3 s p'^2 - 3 g sin q
    """
    upper, lower, upper_speed, lower_speed = motion
    bend = upper - lower
    coupling, whirl = 3 * np.cos(bend), 3 * np.sin(bend)
    upper_load = -9 * GRAVITY * np.sin(upper) - whirl * lower_speed**2
    lower_load = -3 * GRAVITY * np.sin(lower) + whirl * upper_speed**2
    upper_rate = (2 * upper_load - coupling * lower_load) / (16 - coupling**2)
    return np.stack([upper_speed, lower_speed, upper_rate, (lower_load - coupling * upper_rate) / 2])


def run_numpy() -> Run[Array]:
    """Classical Runge-Kutta, on all the pendulums that have not flipped yet."""
    start = time.perf_counter()
    angles = np.linspace(-WIDEST_ANGLE, WIDEST_ANGLE, ANGLE_COUNT)
    motion = np.zeros((4, ANGLE_COUNT**2))
    motion[:2] = np.repeat(angles, ANGLE_COUNT), np.tile(angles, ANGLE_COUNT)
    swinging, end_times = np.arange(ANGLE_COUNT**2), np.zeros(ANGLE_COUNT**2)
    for _ in range(STEPS):
        first = rates(motion)
        second = rates(motion + DT / 2 * first)
        third = rates(motion + DT / 2 * second)
        fourth = rates(motion + DT * third)
        motion += DT / 6 * (first + fourth + 2 * (second + third))
        end_times[swinging] += DT
        stays = (np.abs(motion[:2]) <= np.pi).all(axis=0)
        motion, swinging = motion.compress(stays, axis=1), swinging[stays]
    return Run(time.perf_counter() - start, end_times)


def print_tables(physim: Physim, repeat: int) -> None:
    engines: dict[str, Callable[[], Run[Array]]] = {"physim": lambda: run_physim(physim), "NumPy": run_numpy}
    ours, theirs = best_runs(engines, repeat).values()
    # physim finds the instant of a flip, and NumPy the end of its step.
    agreement = float(np.mean(np.abs(theirs.end - ours.end) <= 1.001 * DT))
    if agreement < LEAST_AGREEMENT:
        raise RuntimeError(f"physim and NumPy agree on only {agreement:.1%} of the flips")
    heading = ["physim (s)", "NumPy (s)", "NumPy is this many times as fast", "End times within a step of each other"]
    numbers = [ours.seconds, theirs.seconds, ours.seconds / theirs.seconds]
    row = [*(figures([number]) for number in numbers), f"{agreement:.2%}"]
    print_table(f"{ANGLE_COUNT**2:,} double pendulums on one core", heading, [row])

#!/usr/bin/python3
"""Measure the order, drift and cost of every pairing on a double pendulum, and print a Markdown table."""

import argparse
import json
import subprocess
from pathlib import Path
from typing import Any

SCENARIO = Path(__file__).resolve().parents[2] / "scenarios" / "joints" / "double_pendulum.yaml"
SOLVERS = "pgs,direct,sequential_impulse,pairwise,soft_step"
# Integrators, solvers, coordinates, and a dt at which the error is still above round-off.
PAIRINGS = [
    ("euler,semi_implicit_euler,midpoint,verlet,rk4", SOLVERS, "bodies", 0.001),
    ("semi_implicit_euler,verlet,rk4", "pgs", "joints", 0.001),
    ("implicit_euler,implicit_midpoint,yoshida4", "direct", "bodies,joints", 0.001),
    ("gauss4,radau5", "direct", "bodies,joints", 0.005),
    ("rk8", "direct", "bodies,joints", 0.025),
]
NAMING_KEYS = ("integrator", "solver", "coordinates")


def compare(physim: Path, dt: float, *flags: str) -> dict[tuple[str, ...], dict[str, Any]]:
    """The runs at that dt, by what names them."""
    command = [str(physim), "compare", str(SCENARIO), "--json", *flags]
    runs = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)["runs"]
    return {tuple(run[key] for key in NAMING_KEYS): run for run in runs if run["dt"] == dt}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--physim", type=Path, default=Path("build/physim"))
    physim = parser.parse_args().physim
    heading = ["Integrator", "Solver", "Coordinates", "dt (ms)", "Error at 1 s (m)", "Order", "Drift in 10 s (J)"]
    heading += ["Joint error (m)", "us per step"]
    print("|", " | ".join(heading), "|")
    print("|---" * len(heading) + "|")
    for integrators, solvers, coordinates, dt in PAIRINGS:
        flags = ["--integrators", integrators, "--solvers", solvers, "--coordinates", coordinates]
        short = compare(physim, dt, *flags, "--dt", f"{2 * dt},{dt}", "--duration", "1")
        long = compare(physim, dt, *flags, "--dt", f"{dt}", "--duration", "10", "--jobs", "1")
        for names, run in short.items():
            whole = long[names]
            cells = [*(f"`{name}`" for name in names), f"{1e3 * dt:g}", f"{run['position_error']:.1e}"]
            cells += [f"{run['order']:.1f}", f"{whole['max_energy_drift']:.1e}", f"{whole['max_joint_error']:.0e}"]
            print("|", " | ".join(cells), f"| {1e6 * whole['step_seconds'] / whole['steps']:.1f} |")


if __name__ == "__main__":
    main()

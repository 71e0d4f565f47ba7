"""Measures physim beside Jolt, MuJoCo and NumPy, and prints Markdown tables. The script `run` starts this one.

The parts:
  speed      five large scenes under `soft_step` and `pgs`, beside Jolt; `chains` also beside MuJoCo, on one thread
  accuracy   six small scenes whose right answer is known, beside Jolt and MuJoCo's RK4
  robots     MJCF files from Gymnasium and from MuJoCo's examples, beside MuJoCo
  flip_map   a sweep of 10,000 double pendulums, beside NumPy

The peers are given the bodies, masses and joints that physim itself works out from each scenario. They use their
default solvers, without damping or sleep, and Jolt has its gyroscopic torque turned on for `accuracy` alone. The
engines take turns, and the fastest run of each counts. A time is the wall time of the steps alone, except in
`flip_map`, where it is that of the whole sweep. quality.py defines the measures of the final state.

A peer that warns, drops contacts or diverges ends the comparison. physim's warnings go to standard error.
"""

import argparse
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import accuracy
import flip_map
import robots
import speed
from jolt_engine import Jolt
from physim_engine import Physim

PARTS: dict[str, Iterable[str]] = {
    "speed": speed.SCENES,
    "accuracy": accuracy.SCENES,
    "robots": robots.SCENES,
    "flip_map": ["flip_map"],
}


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be 1 or more")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("run FOLDER", None, __doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    scenes = [scene for part in PARTS.values() for scene in part]
    add, add_either = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add_either("--parts", nargs="+", choices=list(PARTS), default=list(PARTS), metavar="PART", help="only these parts")
    add_either("--scenes", nargs="+", choices=scenes, default=scenes, metavar="SCENE", help="only some of: %(choices)s")
    add("--repeat", type=count, default=3, metavar="N", help="the best of this many runs counts (default: 3)")
    add("--threads", nargs="+", type=count, default=[1, 2], metavar="N", help="for `speed` (default: 1 2)")
    add("--physim", type=Path, default=Path("build/physim"), help="the program (default: %(default)s)")
    add("--jolt", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if not arguments.physim.is_file():
        parser.error(f"there is no {arguments.physim}: build it, or give --physim")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    chosen = {part: [scene for scene in PARTS[part] if scene in arguments.scenes] for part in arguments.parts}
    with tempfile.TemporaryDirectory() as scratch:
        physim, jolt = Physim(arguments.physim.resolve(), Path(scratch)), Jolt(arguments.jolt)
        if names := chosen.get("speed"):
            speed.print_tables(physim, jolt, names, arguments.threads, arguments.repeat)
        if names := chosen.get("accuracy"):
            accuracy.print_tables(physim, jolt, names, arguments.repeat)
        if names := chosen.get("robots"):
            robots.print_tables(physim, names, arguments.repeat)
        if chosen.get("flip_map"):
            flip_map.print_tables(physim, arguments.repeat)


if __name__ == "__main__":
    try:
        main()
    except RuntimeError as error:
        sys.exit(f"The comparison failed: {error}")

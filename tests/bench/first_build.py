"""Measures the processor time of a first build, of the working tree and of a commit side by side.

The two builds run at once, so that they share whatever else the machine is doing, and neither uses a compiler cache.
"""

import argparse
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def processor_seconds(command: list[str]) -> float:
    """User and system time, with that of every process that the command waits for."""
    environment = {**os.environ, "CCACHE_DISABLE": "1"}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"This failed: {' '.join(command)}")
    return float(usage.ru_utime + usage.ru_stime)


def first_build_seconds(source: Path, build: Path, with_tests: bool) -> float:
    jobs = max(len(os.sched_getaffinity(0)) // 2, 1)
    configure = ["cmake", "-S", str(source), "-B", str(build), f"-DPHYSIM_TESTS={with_tests}"]
    make = ["cmake", "--build", str(build), "--parallel", str(jobs), "--target", "all" if with_tests else "physim"]
    return processor_seconds(configure) + processor_seconds(make)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", help="what to compare the working tree with")
    parser.add_argument("--tests", action="store_true", help="build the tests as well as the program")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        folder = Path(name)
        archive = subprocess.check_output(["git", "archive", "--prefix=source/", arguments.commit], cwd=ROOT)
        subprocess.run(["tar", "--extract"], input=archive, cwd=folder, check=True)
        ours = pool.submit(first_build_seconds, ROOT, folder / "ours", arguments.tests)
        theirs = pool.submit(first_build_seconds, folder / "source", folder / "theirs", arguments.tests)
        print(f"{arguments.commit}: {theirs.result():.0f} s of processor time")
        print(f"The working tree: {ours.result():.0f} s, which is {ours.result() / theirs.result():.2f} of that")


if __name__ == "__main__":
    main()

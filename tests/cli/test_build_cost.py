"""Budgets that keep a first build short as the code grows. They count work, since timings vary with the machine.

A compiler's time goes into reading headers and into generating code, so each has a budget for every line of source.
tests/bench/first_build.py measures the time itself.
"""

import json
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from driver import PROGRAM, REPOSITORY

BUILD = PROGRAM.parent
LAYERS = ("core", "io", "run", "cli")

# g++ 12 gives 28 and 111. The margins are for other releases of it and of the libraries.
HEADER_LINES_PER_LINE = 34
CODE_BYTES_PER_LINE = 125


@dataclass
class Unit:
    source: Path
    compiler: list[str]  # with its flags
    output: Path

    def lines_read(self) -> int:
        """After preprocessing, and without those that come precompiled."""
        command = [*self.compiler, "-E", "-fpch-preprocess", str(self.source)]
        lines = subprocess.check_output(command, cwd=BUILD).splitlines()
        return sum(1 for line in lines if line.strip() and not line.startswith(b"#"))

    def code_bytes(self) -> int:
        return int(subprocess.check_output(["size", self.output], text=True).splitlines()[1].split()[0])


@pytest.fixture(scope="module")
def units() -> list[Unit]:
    cache = (BUILD / "CMakeCache.txt").read_text()
    is_default = "CMAKE_BUILD_TYPE:STRING=Release" in cache and "PHYSIM_UNITY:BOOL=OFF" not in cache
    if not is_default or "clang" in cache.partition("CMAKE_CXX_COMPILER:")[2].splitlines()[0]:
        pytest.skip("the budgets are those of the default build by g++")
    found = []
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = Path(entry["directory"], words[words.index("-o") + 1])
        if output.relative_to(BUILD).parts[0] in LAYERS and output.suffix == ".o":
            found.append(Unit(Path(entry["file"]), words[: words.index("-o")], output))
    assert found
    return found


def assert_within_budget(costs: dict[str, int], budget: int) -> None:
    files = [file for layer in LAYERS for file in (REPOSITORY / layer).rglob("*") if file.suffix in (".h", ".cpp")]
    per_line = sum(costs.values()) / sum(file.read_text().count("\n") for file in files)
    assert per_line <= budget, f"the costliest units: {sorted(costs.items(), key=lambda item: -item[1])[:8]}"


def test_few_lines_of_headers_are_read_for_each_line_of_source(units: list[Unit]) -> None:
    assert_within_budget({unit.source.name: unit.lines_read() for unit in units}, HEADER_LINES_PER_LINE)


def test_little_code_is_generated_for_each_line_of_source(units: list[Unit]) -> None:
    assert_within_budget({unit.source.name: unit.code_bytes() for unit in units}, CODE_BYTES_PER_LINE)

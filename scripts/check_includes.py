"""Checks that includes run from cli to run to io to core, and within core and run only to lower levels."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

CORE_LEVELS = [
    ["math", "parallel"],
    ["geometry", "energy", "expressions", "integrators"],
    ["bodies", "broadphase", "narrowphase", "tape"],
    ["constraints", "forces"],
    ["contacts", "joints"],
    ["trees"],
    ["signals", "solvers", "vehicles"],
    ["model"],
    ["state"],
    ["dynamics"],
    ["schemes", "smooth"],
    ["events"],
    ["simulation"],
    ["analysis"],
]
RUN_LEVELS = [["monitor.h"], ["processes", "single"], ["compare", "regression", "sweep"], ["cluster"]]
LEVELS = [
    *([f"core/{name}" for name in names] for names in CORE_LEVELS),
    ["io"],
    *([f"run/{name}" for name in names] for names in RUN_LEVELS),
    ["cli"],
    ["tests"],
]
LEVEL_OF = {part: level for level, parts in enumerate(LEVELS) for part in parts}

# The engine takes and returns values: it knows nothing of files or the terminal, and only core/parallel has threads.
INPUT_AND_OUTPUT = re.compile(r"(fstream|iostream|filesystem)$|yaml-cpp/|H5|hdf5|CLI/|nlohmann/")
THREADS = re.compile(r"(thread|atomic|mutex|future|condition_variable|barrier|latch)$")
# A library leaves the terminal and the process's signals to its caller, which may be another language's interpreter.
TERMINAL_AND_SIGNALS = re.compile(
    r"(fmt::print|\b(printf|puts|perror|isatty|sigaction|signal))\(|\b(stdout|stderr|cout|cerr|clog)\b"
)
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)')


def part_of(path: str) -> str:
    return "/".join(path.split("/")[: 2 if path.startswith(("core/", "run/")) else 1])


def objection(part: str, header: str, quoted: bool) -> str | None:
    target = part_of(header)
    if target in LEVEL_OF:
        allowed = target == part or LEVEL_OF[target] < LEVEL_OF[part]
        return None if allowed and ".." not in header else f"{part} may not include {target}"
    if quoted:
        return "name the header from the repository's root"
    if part.startswith("core/") and INPUT_AND_OUTPUT.match(header):
        return "core does no input or output"
    if part.startswith("core/") and part != "core/parallel" and THREADS.match(header):
        return "within core, threads belong to core/parallel"
    return None


def objections(root: Path) -> Iterator[str]:
    for file in sorted(file for layer in ("core", "io", "run", "cli") for file in (root / layer).rglob("*")):
        if file.suffix not in (".h", ".cpp"):
            continue
        name = file.relative_to(root).as_posix()
        if part_of(name) not in LEVEL_OF:
            yield f"{name}: its folder has no level in {Path(__file__).name}"
            continue
        for number, line in enumerate(file.read_text().splitlines(), 1):
            match = INCLUDE.match(line)
            if match and (cause := objection(part_of(name), match[2], match[1] == '"')):
                yield f"{name}:{number}: {match[2]}: {cause}"
            if not name.startswith("cli/") and (use := TERMINAL_AND_SIGNALS.search(line.partition("//")[0])):
                yield f"{name}:{number}: {use[0]}: the terminal and signals belong to cli"


if __name__ == "__main__":
    repository = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    sys.exit("\n".join(objections(repository)) or 0)

"""The checks of scripts/lint that are the project's own refuse what they should, and nothing else."""

import subprocess
import sys

import pytest
from driver import REPOSITORY, Workspace


def findings(folder: Workspace, script: str, files: dict[str, str]) -> str:
    for name, text in files.items():
        folder.save(text, name)
    command = [sys.executable, str(REPOSITORY / "scripts" / script), str(folder.folder)]
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode == (1 if ended.stderr else 0)
    return ended.stderr


def beside_a_batch(folder: Workspace, code: str) -> str:
    files = {"core/math/a.h": "namespace physim {\nstruct Batch {};\n}", "run/b.cpp": f"namespace physim {{\n{code}}}"}
    return findings(folder, "check_type_names.py", files)


@pytest.mark.parametrize(
    "code",
    [
        "struct Batch { int size; };",
        "class alignas(64) Batch final : public std::vector<int> {};",
        "template <class Item> union [[nodiscard]] Batch {};",
        "enum class Batch : std::uint8_t { one };",
        "using Batch = int;",
        "typedef int Batch[2];",
        "typedef void (*Batch)(int size);",
        "namespace { int f() { return '{' + 1'000; } } auto text = R\"x(\"{)x\"; /* { */ enum Batch { one };",
    ],
)
def test_a_type_that_is_defined_twice_is_found(physim: Workspace, code: str) -> None:
    assert beside_a_batch(physim, code) == "physim::Batch is defined in core/math/a.h:2 and run/b.cpp:2\n"


@pytest.mark.parametrize(
    "code",
    [
        "struct Batch;",
        "namespace { struct Batch {}; }",
        "namespace keys { struct Batch {}; }",
        "struct Pool { struct Batch {}; };",
        "struct Pool::Batch {};",
        "void run() { using Batch = int; }",
        "template <class Batch> void run(Batch batch) {}",
        "template <> struct Batch<int> {};",
        'auto text = "struct Batch {};";  // struct Batch {};\n',
    ],
)
def test_another_use_of_the_name_is_no_clash(physim: Workspace, code: str) -> None:
    assert beside_a_batch(physim, code) == ""


@pytest.mark.parametrize(
    ("file", "line", "finding"),
    [
        ("run/sweep/a.cpp", '#include "cli/terminal/messages.h"', "run/sweep may not include cli"),
        ("io/text/a.cpp", '#include "run/monitor.h"', "io may not include run/monitor.h"),
        ("run/single/a.cpp", '#include "run/sweep/sweep.h"', "run/single may not include run/sweep"),
        ("run/single/a.cpp", 'fmt::print("done");', "belong to cli"),
        ("run/single/a.cpp", "std::signal(SIGINT, handler);", "belong to cli"),
        ("run/sweep/a.cpp", '#include "run/single/single_run.h"  // not stderr', ""),
        ("cli/a.cpp", 'fmt::print("done");', ""),
    ],
)
def test_each_layer_keeps_to_its_own_business(physim: Workspace, file: str, line: str, finding: str) -> None:
    found = findings(physim, "check_includes.py", {file: line})
    assert finding in found and bool(found) == bool(finding)

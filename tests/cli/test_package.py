"""The Debian package and `cmake --install`, made from the build folder that holds the program."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from driver import PROGRAM, REPOSITORY
from test_meshes import COLLADA


def output_of(*command, **options):
    ended = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False, **options)
    assert ended.returncode == 0, ended.stdout[-2000:] + ended.stderr[-2000:]
    return ended.stdout


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    output_of("cpack", "--config", PROGRAM.parent / "CPackConfig.cmake", "-B", folder)
    return next(folder.glob("physim_*.deb"))


@pytest.fixture(scope="module")
def prefix(package):
    output_of("dpkg-deb", "--extract", package, package.parent / "another place")
    return package.parent / "another place" / "usr"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", PROGRAM.parent, "--prefix", folder)
    return folder


def files_touched_by(*command, cwd):
    """Runs a command, and gives its calls that name a file, with those of its children."""
    elsewhere = ["env", "-u", "PWD", "-u", "OLDPWD"]  # a shell looks at these folders as it starts
    output_of(*elsewhere, "strace", "-f", "-e", "%file", "-o", cwd / "calls.log", *command, cwd=cwd)
    return (cwd / "calls.log").read_text()


def dependencies(package):
    return {entry.split()[0] for entry in output_of("dpkg-deb", "--field", package, "Depends").split(",")}


def test_the_package_depends_on_what_plotting_imports(package):
    assert dependencies(package) >= {"python3", "python3-h5py", "python3-matplotlib", "python3-numpy", "python3-pil"}


def test_the_package_depends_on_the_libraries_that_the_program_loads(package, prefix, tmp_path):
    (tmp_path / "prism.dae").write_text(COLLADA)
    body = {"mass": 1, "shape": {"type": "convex", "file": "prism.dae"}}
    (tmp_path / "prism.yaml").write_text(json.dumps({"dt": 1, "steps": 1, "bodies": [body]}))
    calls = files_touched_by(prefix / "bin/physim", "check", "prism.yaml", cwd=tmp_path)
    for library in ("libassimp", "libsleef", "libfmt"):
        opened = re.search(rf'open.*"(.*/{library}\.so[.\d]*)".* = \d+$', calls, re.MULTILINE)
        owner = output_of("dpkg-query", "--search", Path(opened[1]).resolve()).partition(":")[0]
        assert owner in dependencies(package)


def test_cmake_installs_the_same_files(prefix, installed):
    by_cmake, packaged = ({path.relative_to(root) for path in root.rglob("*")} for root in (installed, prefix))
    assert by_cmake == packaged


@pytest.mark.parametrize("root", ["prefix", "installed"])
@pytest.mark.parametrize("example", ["contact/pile.yaml", "robots/arm.urdf", "robots/standing.yaml"])
def test_it_runs_plots_and_exports_without_the_checkout(request, root, example, tmp_path):
    program = request.getfixturevalue(root) / "bin/physim"
    source = program.parents[1] / "share/physim/scenarios" / example
    for words in [
        ("run", source, "--steps", 10, "-o", "run.h5"),
        ("plot", "run.h5", "-o", "run.png"),
        ("export", "run.h5", "-o", "run.html"),
    ]:
        calls = files_touched_by(program, *words, cwd=tmp_path)
        assert f"{REPOSITORY}/" not in calls and f"{PROGRAM.parent}/" not in calls and "/three/" not in calls
    assert (tmp_path / "run.png").read_bytes().startswith(b"\x89PNG")
    assert "OrbitControls.prototype" in (tmp_path / "run.html").read_text()


def test_the_man_page_and_the_schema_are_sound(prefix):
    source = prefix / "share/man/man1/physim.1"
    page = subprocess.run(["man", "--warnings", "-l", source], capture_output=True, text=True)
    assert page.stderr == "" and "physim run pile.yaml --resume" in page.stdout
    assert "bodies" in json.loads((prefix / "share/physim/scenario.schema.json").read_text())["properties"]


@pytest.mark.parametrize("typed, offered", [
    ("physim ru", ["run"]),
    ("physim run a.yaml --res", ["--resume"]),
    ("physim run --integrator m", ["midpoint"]),
    ("physim generate m", ["man"]),
    ("physim info pi", []),  # left to the shell, which offers files
])
def test_completion(prefix, typed, offered):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                _physim physim "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    completion = prefix / "share/bash-completion/completions/physim"
    assert output_of("bash", "-c", script, completion, *typed.split()).split() == offered


def test_a_program_builds_against_the_installed_engine(prefix, tmp_path):
    source = shutil.copytree(prefix / "share/doc/physim/docs/example", tmp_path / "example")
    output_of("cmake", "-S", source, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", tmp_path / "build")
    assert "speed 5.000 m/s" in output_of(tmp_path / "build/rolling_ball")

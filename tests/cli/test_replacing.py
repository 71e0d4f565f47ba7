"""Nothing is removed until its replacement is sure."""

import os
import resource
import subprocess

import pytest
from batch_scenes import THROW, YARD, column, contents
from driver import Workspace

# Each is the body of a stand-in for sbatch, whose last argument is the script.
REFUSES = "echo 'sbatch: error: invalid partition' >&2; exit 1"
ONLY_TESTS = "echo 'sbatch: Job 7 to start at noon' >&2"
QUEUES = "echo 7"
WAITS = 'for script; do :; done; for i in 0 1; do SLURM_ARRAY_TASK_ID=$i bash "$script" >&2; done; echo 7'
EARLIER_SWEEPS = {"the same": "params.speed=1,2", "another version": "params.speed=5", "foreign": "params.height=1,2,3"}


@pytest.fixture(params=list(EARLIER_SWEEPS))
def earlier(physim: Workspace, request: pytest.FixtureRequest) -> dict[str, bytes]:
    physim("sweep", physim.save(THROW), "--vary", EARLIER_SWEEPS[request.param], "-o", "out")
    return dict(contents(physim / "out"))


def submit(physim: Workspace, sbatch: str, *flags: str, exits: int = 0) -> None:
    for name, body in {"sbatch": sbatch, "scontrol": "echo 'MaxArraySize = 1001'"}.items():
        physim.save(f"#!/bin/sh\n{body}\n", f"bin/{name}").chmod(0o755)
    words = ["sweep", "scenario.yaml", "--vary", "params.speed=1,2", "-o", "out", "--slurm", "--force", *flags]
    physim(*words, exits=exits, env={**os.environ, "PATH": f"{physim / 'bin'}:{os.environ['PATH']}"})


def run_task(physim: Workspace, index: int) -> None:
    environment = {**os.environ, "SLURM_ARRAY_TASK_ID": str(index)}
    subprocess.run(["bash", physim / "out/slurm/job.sh"], env=environment, check=True)


def case_files(physim: Workspace) -> list[str]:
    return sorted(file.name for file in (physim / "out").glob("case-*.h5"))


@pytest.mark.parametrize(("sbatch", "exits"), [(REFUSES, 2), (ONLY_TESTS, 0)], ids=["refused", "tested"])
@pytest.mark.parametrize("flags", [[], ["--resume"]], ids=["afresh", "resumed"])
def test_without_a_job_the_results_stay(
    physim: Workspace, earlier: dict[str, bytes], sbatch: str, exits: int, flags: list[str]
) -> None:
    submit(physim, sbatch, *flags, exits=exits)
    assert earlier.items() <= contents(physim / "out").items()


@pytest.mark.usefixtures("earlier")
def test_an_accepted_job_replaces_the_results_at_once(physim: Workspace) -> None:
    submit(physim, QUEUES)
    assert case_files(physim) == [] and not (physim / "out/summary.csv").exists()


@pytest.mark.usefixtures("earlier")
def test_results_of_tasks_that_ran_before_sbatch_returned_are_kept(physim: Workspace) -> None:
    submit(physim, WAITS)
    assert case_files(physim) == ["case-00000.h5", "case-00001.h5"]
    assert column(physim / "out", "params.speed") == ["1", "2"]


@pytest.mark.usefixtures("earlier")
def test_of_a_job_without_an_id_only_the_first_task_removes_results(physim: Workspace) -> None:
    submit(physim, ":")  # as under --quiet
    run_task(physim, 1)
    assert case_files(physim) == ["case-00001.h5"]
    for _ in range(2):  # the second time, as if it were queued again
        run_task(physim, 0)
        assert case_files(physim) == ["case-00000.h5", "case-00001.h5"]


@pytest.mark.parametrize(("output", "linked"), [("yard.pvd", False), ("yard.csv", False), ("yard.csv", True)])
def test_an_export_that_cannot_be_written_leaves_the_last_one(physim: Workspace, output: str, linked: bool) -> None:
    result = physim.record(YARD).file
    if linked:
        (physim / output).symlink_to(physim.save("", "store/table.csv").relative_to(physim.folder))
    physim("export", result, "-o", output, "--every", 25)
    before = contents(physim.folder)
    physim.error("export", result, "-o", output, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, 99)))
    assert contents(physim.folder) == before and (physim / output).is_symlink() == linked

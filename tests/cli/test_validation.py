"""Every command refuses the same scenarios in the same words, whichever stage of validation finds the fault."""

import pytest
from batch_scenes import contents
from driver import Workspace

CART = """\
params: {speed: 1}
dt: 0.001
steps: 2
bodies:
  - {name: road, type: static, shape: {type: plane}}
  - {name: chassis, shape: {type: box, size: [4, 0.5, 2]}, mass: 1000, position: [0, 0.6, 0], velocity: [speed, 0, 0]}
vehicles:
  - {name: car, body: chassis, axles: [{position: [0, 0, 0], track: 1.5, radius: 0.3}]}
measure: {reach: chassis.x}
expect: [reach > 0]
"""
FAULTS = {
    "reading": "bodies.chassis.mass=-1",
    "the engine": "bodies.chassis.inertia=[1, 1, 5]",
    "observing": "measure.reach=car.absent",
}
SWEEP = ["sweep", "scenario.yaml", "--vary", "params.speed=1,2", "-o", "cases"]


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS.keys())
def test_every_command_finds_the_fault_that_check_does(physim: Workspace, fault: str) -> None:
    file = physim.save(CART).name
    message = physim.error("check", file, "--set", fault).strip()
    ik = ["ik", file, "--body", "chassis", "--target", "0,0,0"]
    for words in (["run", file], ["compare", file], ik, SWEEP, [*SWEEP, "--dry-run"]):
        assert message in physim.error(*words, "--set", fault), words
    assert message in physim("test", file, "--set", fault, exits=1).stdout
    assert list(contents(physim.folder)) == [file]


def test_a_dry_run_finds_each_case_that_would_fail(physim: Workspace) -> None:
    words = ["sweep", physim.save(CART), "--vary", "measure.reach=car.absent,chassis.x", "-o", "cases", "--dry-run"]
    first, second = physim.json(*words, exits=1)["cases"]
    assert "absent" in first["message"] and second["message"] is None


@pytest.mark.parametrize("flag", ["--force", "--resume"])
def test_a_fault_in_every_case_leaves_an_earlier_sweep_whole(physim: Workspace, flag: str) -> None:
    physim.save(CART)
    physim(*SWEEP)
    before = contents(physim / "cases")
    physim.error(*SWEEP, flag, "--set", FAULTS["the engine"])
    assert contents(physim / "cases") == before


def test_a_comparison_knows_of_a_step_that_is_too_long_before_it_writes(physim: Workspace) -> None:
    assert "too long" in physim.error("compare", physim.save(CART), "--dt", "0.001,0.5", "-o", "runs")
    assert not (physim / "runs").exists()

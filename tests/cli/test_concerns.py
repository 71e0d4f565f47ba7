"""Concerns as each command reports them. tests/physics/concern_test.cpp has what raises them."""

import shutil

import h5py
import pytest
from batch_scenes import SPRING, column, read_csv
from driver import REPOSITORY

# Semi-implicit Euler needs (omega dt)^2 + 2 c dt / m < 4, which is dt < 0.00905 s.
MOUNT = """\
dt: 0.01
duration: 0.5
bodies:
  - {name: machine, mass: 200, position: [0, 0.05, 0]}
forces:
  - {type: spring, bodies: [world, machine], stiffness: 8e6, damping: 8000}
"""

SUNK = """\
dt: 0.001
duration: 0.05
bodies:
  - {name: floor, type: static, shape: {type: plane}}
  - {name: crate, shape: {type: box, size: [1, 1, 1]}, position: [0, 0.3, 0]}
"""

PRESS = """\
dt: 1/240
steps: 40
bodies:
  - {name: floor, type: static, shape: {type: plane}}
  - {name: crate, shape: {type: box, size: [0.2, 0.2, 0.2]}, position: [0, 0.1, 0]}
  - {name: press, type: kinematic, shape: {type: box, size: [1, 0.2, 1]}, position: [0, 0.305, 0],
     velocity: [0, -0.1, 0]}
"""

SHIM = """\
dt: 1/120
steps: 60
solver: soft_step
bodies:
  - {name: floor, type: static, shape: {type: plane}}
  - {name: shim, shape: {type: box, size: [0.2, 0.004, 0.2]}, position: [0, 0.002, 0], mass: 0.1}
  - {name: block, shape: {type: box, size: [0.1, 0.1, 0.1]}, position: [0, 0.054, 0], mass: 500}
"""

LAMP = """\
dt: 0.01
duration: 0.1
bodies:
  - {name: lamp, mass: 2, position: [0, -1, 0]}
joints:
  - {name: cord, type: distance, bodies: [world, lamp]}
measure: {least: {min: cord.force}, usual: {mean: cord.force}, most: {max: -cord.force}, first: {min: t}}
"""

NEW_COLUMNS = ["relative_drift", "concerns", "retaken_steps", "evaluations"]


def test_a_blow_up_completes_with_one_warning_for_each_concern(physim):
    summary = physim.record(MOUNT).summary
    assert (summary["status"], summary["concerns"]) == ("completed", ["drift", "unstable"])
    assert [warning.split(":")[0] for warning in summary["warnings"]] == summary["concerns"]
    assert all(part in warning for warning in summary["warnings"] for part in ("'machine'", "t = ", "--dt"))
    assert "drift unstable" in physim("info", summary["output"]).stdout
    with h5py.File(summary["output"]) as result:
        stored = dict(result["summary"].attrs)
    assert [stored[key] for key in NEW_COLUMNS] == [summary["relative_drift"], "drift unstable", 0, 50]


@pytest.mark.parametrize("command", [["run"], ["sweep", "--vary", "seed=1,2", "-o", "out"], ["compare"], ["test"]])
def test_strict_fails_on_a_concern_and_on_nothing_else(physim, command):
    source = physim.save(SUNK + "expect: [t > 0]\n")
    ended = physim(*command, source)
    assert "overlap: 'floor' and 'crate'" in ended.stdout + ended.stderr
    physim(*command, source, "--strict", exits=1)
    physim(*command, physim.save(SPRING + "expect: [t > 0]\n"), "--strict", *["--force"] * (command[0] == "sweep"))


@pytest.mark.parametrize("scene, concern", [(MOUNT, "unstable"), (SUNK, "overlap"), (PRESS, "crushed")])
def test_a_resumed_run_has_the_summary_and_the_concerns_of_an_unbroken_one(physim, scene, concern):
    source = physim.save(scene)
    for steps in (5, 13, 30, 40):
        resumed = physim.json("run", source, "--resume", "--steps", steps)
    whole = physim.record(source, "--steps", 40).summary
    assert physim.json("info", "scenario.h5") == physim.json("info", whole["output"])
    told = [[warning for warning in run["warnings"] if warning.startswith(concern)] for run in (resumed, whole)]
    assert told[0] == told[1] != []


def test_check_warns_of_an_overlap_and_suggests_a_dt_that_works(physim):
    assert "'floor' and 'crate' start 0.2 m" in physim("check", physim.save(SUNK)).stderr
    (warning,) = physim.json("check", physim.save(MOUNT))["scenarios"][0]["warnings"]
    dt = float(warning.split("below ")[1].split(",")[0])
    assert "'machine'" in warning and 0.008 < dt < 0.00905
    assert physim("check", "scenario.yaml", "--dt", dt).stderr == ""
    assert "unstable" not in physim.json("run", "scenario.yaml", "--dt", dt)["concerns"]


def test_the_examples_start_without_warnings(physim):
    assert physim("check", *REPOSITORY.glob("scenarios/*/*.yaml")).stderr == ""


def test_an_unstable_run_replaces_no_golden_unless_forced(physim):
    source, golden = physim.save(MOUNT), physim / "golden/scenario.h5"
    physim("test", source, "--update", "--dt", 1e-4)
    sound = golden.read_bytes()
    assert "--force" in physim("test", source, "--update", exits=1).stdout
    assert golden.read_bytes() == sound
    physim("test", source, "--update", "--force")
    assert "unstable" in physim.json("info", golden)["concerns"]


def test_a_comparison_gives_no_order_for_or_against_an_unstable_run(physim):
    runs = physim.json("compare", physim.save(MOUNT), "--dt", "0.02,0.01,0.001,0.0005", "-o", "out")["runs"]
    assert [run["order"] is not None for run in runs] == [False, False, False, True]
    assert column(physim / "out", "concerns")[:2] == ["drift unstable"] * 2
    assert list(read_csv(physim / "out/summary.csv")[0])[-7:-3] == NEW_COLUMNS


@pytest.mark.parametrize("mode", [[], ["--summary-only"]], ids=str)
def test_a_sweep_keeps_its_concerns_when_resumed(physim, mode):
    command = ["sweep", physim.save(MOUNT), "--vary", "dt=0.01,0.0001", "-o", "out", *mode]
    assert physim.json(*command)["concerned"] == 1
    table = (physim / "out/summary.csv").read_text()
    assert table.splitlines()[0].split(",")[-6:-1] == ["message", *NEW_COLUMNS]
    assert column(physim / "out", "concerns") == ["drift unstable", ""]
    assert physim.json(*command, "--resume", "--strict", exits=1)["kept"] == 2
    assert (physim / "out/summary.csv").read_text() == table


def test_a_strict_sweep_fails_fast_and_is_strict_on_a_cluster(physim):
    command = ["sweep", physim.save(MOUNT), "--vary", "dt=0.01,0.0001", "-o", "out", "--strict"]
    assert physim.json(*command, "--fail-fast", "-j", 1, exits=1)["unfinished"] == 1
    assert "--strict" in physim(*command, "--slurm", "--dry-run").stdout


def test_a_measure_keeps_the_name_of_a_new_column(physim):
    physim("sweep", physim.save(SPRING + "measure: {evaluations: 7}\n"), "--vary", "seed=1,2", "-o", "out")
    row = read_csv(physim / "out/summary.csv")[0]
    assert (float(row["evaluations"]), row["result.evaluations"]) == (7, "100")


def test_a_half_done_sweep_of_release_1_resumes(physim):
    shutil.copytree(REPOSITORY / "tests/cli/release_1_sweep", physim.folder, dirs_exist_ok=True)
    report = physim.json("sweep", "fall.yaml", "--vary", "steps=20,30", "-o", "out", "--summary-only", "--resume")
    old, new = read_csv(physim / "out/summary.csv")
    assert report["kept"] == 1 and [old[key] for key in NEW_COLUMNS] == [""] * 4 and new["evaluations"] == "30"
    again = physim("sweep", "fall.yaml", "--vary", "steps=20,30", "-o", "out", "--summary-only", "--resume")
    assert again.stderr.count("kept from release 1") == 1


def test_a_result_of_release_1_claims_no_relative_drift(physim):
    info = physim.json("info", REPOSITORY / "tests/cli/format_1/result.h5")
    assert [info[key] for key in NEW_COLUMNS] == [None, [], 0, None]


def test_a_run_that_its_method_did_not_take_says_so(physim):
    summary = physim.record(SHIM).summary
    assert summary["concerns"] == [] and summary["retaken_steps"] > 50
    assert [warning for warning in summary["warnings"] if "of 60 steps" in warning and "--solver pgs" in warning]
    assert physim.record(SHIM.replace("mass: 500", "mass: 0.1")).summary["warnings"] == []


def test_statistics_of_a_load_begin_with_the_first_step(physim):
    source, weight = physim.save(LAMP), 2 * 9.81
    for steps in (0, 1, 10):
        measures = list(physim.json("run", source, "--resume", "--steps", steps)["measures"].values())
        assert measures == (pytest.approx([weight, weight, -weight, 0]) if steps else [None, None, None, 0])


def test_backward_euler_does_not_spin_up_a_thin_rod(physim):
    rod = {"name": "rod", "shape": {"type": "cylinder", "radius": 0.005, "length": 0.1}, "mass": 0.01}
    scene = {"dt": 1 / 120, "steps": 60, "gravity": [0, 0, 0], "bodies": [rod | {"angular_velocity": [40, 150, 10]}]}
    kinetic = physim.record(scene, "--integrator", "implicit_euler")["energy/kinetic"]
    assert kinetic.max() < 1.1 * kinetic[0]

"""`coordinates` and a joint's effort in the commands and the files, and the older files that have neither."""

import json
import shutil
import struct

import numpy as np
import pytest
import xarray
from batch_scenes import SPRING, column, read_csv
from driver import REPOSITORY, Recording

OLDER = REPOSITORY / "tests/cli/before_coordinates"
SERVO = (OLDER / "servo.yaml").read_text()
HOLDING_TORQUE = (2 * 0.5 + 1 * 1) * 9.81
ARM = """\
dt: 0.01
duration: 0.5
bodies:
  - {name: upper, shape: {type: sphere, radius: 0.1}, position: [0.5, 0, 0]}
  - {name: lower, shape: {type: sphere, radius: 0.1}, position: [1.5, 0, 0]}
joints:
  - {name: shoulder, type: hinge, bodies: [world, upper], anchor: [0, 0, 0], axis: [0, 0, 1]}
  - {name: elbow, type: hinge, bodies: [upper, lower], anchor: [1, 0, 0], axis: [0, 0, 1]}
expect: [lower.y < 0]
"""
GEARED = ["--set", "joints.elbow.armature=0.1"]
ADVICE = "--coordinates joints"


def test_the_flag_does_what_the_key_does_and_the_summary_says_so(physim):
    usual, flagged = physim.record(ARM), physim.record(ARM, "--coordinates", "joints")
    assert flagged.unlike(physim.record(ARM + "coordinates: joints\n")) == []
    assert flagged.summary["state_hash"] != usual.summary["state_hash"]
    for run, name in [(usual, "bodies"), (flagged, "joints"), (physim.record(ARM, *GEARED), "joints")]:
        assert run.summary["coordinates"] == run.attributes["coordinates"] == name
        assert physim.json("info", run.file)["coordinates"] == name
        assert ["coordinates", name] in [line.split() for line in physim("info", run.file).stdout.splitlines()]
    assert "has changed" in physim.error("run", "scenario.yaml", "-o", flagged.file, "--resume")


def test_every_command_takes_the_flag(physim):
    source, flag = physim.save(ARM), ["--coordinates", "joints"]
    assert physim.json("check", source, *flag)["scenarios"][0]["coordinates"] == "joints"
    assert "--coordinates joint:" in physim.error("check", source, "--coordinates", "joint")
    physim("test", source, "--update", *flag)
    assert Recording(physim / "golden/scenario.h5").attributes["coordinates"] == "joints"
    sweep = ["sweep", source, "--vary", "seed=1,2", "-o", "out"]
    assert "--coordinates joints" in physim(*sweep, *flag, "--slurm", "--dry-run").stdout
    physim(*sweep, *flag)
    assert column(physim / "out", "coordinates") == ["joints"] * 2
    assert physim.json(*sweep, *flag, "--resume")["kept"] == 2
    assert physim.json(*sweep, "--resume")["kept"] == 0
    assert "run:--coordinates:*) words=' bodies joints'" in physim("generate", "completion").stdout
    assert "coordinates" in physim("generate", "man").stdout


def test_a_sweep_over_coordinates_keeps_both_columns(physim):
    physim("sweep", physim.save(ARM), "--vary", "coordinates=bodies,joints", *GEARED, "-o", "out", exits=1)
    rows = read_csv(physim / "out/summary.csv")
    assert list(rows[0])[-2:] == ["evaluations", "result.coordinates"]
    assert [(row["status"], row["result.coordinates"]) for row in rows] == [("failed", ""), ("completed", "joints")]


@pytest.mark.parametrize("flags", [[], ["--summary-only"]])
def test_an_older_half_done_sweep_resumes(physim, flags):
    shutil.copytree(OLDER, physim.folder, dirs_exist_ok=True)
    if flags:
        (physim / "out/case-00000.h5").unlink()  # which leaves only the journal
    for kept in (1, 2):
        assert (
            physim.json("sweep", "servo.yaml", "--vary", "steps=20,30", "-o", "out", "--resume", *flags)["kept"] == kept
        )
        rows = read_csv(physim / "out/summary.csv")
        assert [(row["coordinates"], row["steps"]) for row in rows] == [("bodies", "20"), ("bodies", "30")]
        assert None not in rows[0] and rows[0]["evaluations"] == "20"


def test_release_1_was_in_bodies(physim):
    assert physim.json("info", REPOSITORY / "tests/cli/format_1/result.h5")["coordinates"] == "bodies"
    shutil.copytree(REPOSITORY / "tests/cli/release_1_sweep", physim.folder, dirs_exist_ok=True)
    physim("sweep", "fall.yaml", "--vary", "steps=20,30", "-o", "out", "--summary-only", "--resume")
    assert column(physim / "out", "coordinates") == ["bodies"] * 2


@pytest.mark.parametrize("coordinates", ["bodies", "joints"])
def test_the_effort_is_the_torque_that_holds_the_arm(physim, coordinates):
    run = physim.record(SERVO + "measure: {least: {min: shoulder.effort}}\n", "--coordinates", coordinates)
    assert run.summary["measures"]["least"] == pytest.approx(HOLDING_TORQUE, rel=1e-5)  # a load, so not 0 from t = 0
    with xarray.open_dataset(run.file, group="joints", engine="h5netcdf") as joints:
        assert joints.effort.dims == ("time", "name") and not joints.effort.sel(name="hook").any()
        assert joints.effort.sel(name="shoulder").values == pytest.approx([0, HOLDING_TORQUE, HOLDING_TORQUE], rel=1e-5)


def test_an_older_golden_passes_a_run_that_has_efforts(physim):
    golden, run = OLDER / "out/case-00000.h5", physim.record(SERVO)
    assert "joints/effort was not compared" in physim("diff", golden, run.file).stdout
    physim("diff", golden, run.file, "--ignore", "joints/effort")
    assert "the run has no joints/effort" in physim("diff", run.file, golden, exits=1).stdout
    physim.save(golden.read_bytes(), "golden/scenario.h5")
    physim("test", "scenario.yaml")
    heavier = physim.record(SERVO, "--set", "bodies.arm.mass=3")
    assert "joints/effort" in physim("diff", run.file, heavier.file, exits=1).stdout


def test_resuming_an_older_result_claims_no_effort_that_was_not_recorded(physim):
    result = shutil.copy(OLDER / "out/case-00000.h5", physim.folder)
    summary = physim.json("run", OLDER / "servo.yaml", "-o", result, "--resume", "--steps", 40)
    assert summary["resumed_steps"] == 20 and "NaN up to step 20" in summary["warnings"][0]
    resumed = Recording(result)
    assert resumed.of("shoulder", "joints/effort") == pytest.approx(
        [np.nan] * 3 + [HOLDING_TORQUE] * 2, rel=1e-5, nan_ok=True
    )
    assert resumed.of("hook", "joints/effort").tolist() == [0] * 5
    assert (resumed.attributes["coordinates"], resumed.attributes["format_version"]) == ("bodies", 1)


def test_compare_takes_a_list_and_finds_orders_within_each(physim):
    words = [
        "compare",
        physim.save(ARM),
        "--integrators",
        "rk4",
        "--coordinates",
        "joints,bodies",
        "--dt",
        "0.01,0.005",
    ]
    table = physim.json(*words, "-o", "out")
    assert [run["coordinates"] for run in table["runs"]] == column(physim / "out", "coordinates")
    assert column(physim / "out", "file") == [
        f"rk4-pgs-{kind}dt{dt}.h5" for kind in ("joints-", "") for dt in (0.01, 0.005)
    ]
    for coarse, fine in (table["runs"][:2], table["runs"][2:]):
        assert coarse["order"] is None
        assert fine["order"] == pytest.approx(np.log2(coarse["position_error"] / fine["position_error"]))
    assert "joint" not in table["reference"]["description"]
    assert "coordinates" in physim(*words).stdout and "coordinates" not in physim(*words[:4]).stdout
    assert "unknown coordinates" in physim.error(*words[:2], "--coordinates", "links")
    assert "overrides" in physim.error(*words, "--set", "coordinates=bodies")


def test_compare_skips_coordinates_that_the_engine_refuses(physim):
    table = physim.json("compare", physim.save(ARM), "--solvers", "pgs,soft_step", "--coordinates", "all")
    assert [(entry["solver"], entry["coordinates"]) for entry in table["skipped"]] == [("soft_step", "joints")]
    table = physim.json("compare", "scenario.yaml", "--coordinates", "all", *GEARED)
    ((run,), (skipped,)) = table["runs"], table["skipped"]
    assert (run["coordinates"], skipped["coordinates"]) == ("joints", "bodies") and "armature" in skipped["reason"]
    assert "in joint coordinates" in table["reference"]["description"]


def test_list_shows_the_coordinates_and_where_a_method_is_symplectic(physim):
    listed = physim.json("list")
    assert [entry["name"] for entry in listed["coordinates"]] == ["bodies", "joints"]
    scopes = {entry["name"]: entry["symplectic_for"] for entry in listed["integrators"] if entry["symplectic_for"]}
    assert set(scopes) == {"semi_implicit_euler", "verlet", "yoshida4", "implicit_midpoint", "gauss4"}
    assert not [entry for entry in listed["integrators"] if "symplectic" in entry["summary"].lower()]
    text = physim("list").stdout
    assert all(scope in text for scope in scopes.values())


def test_faster_coordinates_are_advised_in_one_line_that_is_no_warning(physim):
    checked = physim("check", physim.save(ARM))
    assert checked.stdout.count(ADVICE) == 1 and checked.stderr == ""
    assert ADVICE not in physim("check", "scenario.yaml", "--resolved").stdout
    sweep = ["sweep", "scenario.yaml", "--vary", "seed=1,2", "-o", "out", "--force", "--strict"]
    assert physim(*sweep).stderr.count(ADVICE) == 1
    for flags in (
        ["--json"],
        ["--coordinates", "bodies"],
        ["--vary", "coordinates=bodies"],
        ["--vary", "solver=pgs,soft_step"],
    ):
        assert ADVICE not in physim(*sweep, *flags).stderr
    assert ADVICE not in physim("check", physim.save(SPRING)).stdout


def test_a_result_and_its_export_begin_where_a_start_puts_the_bodies(physim):
    run = physim.record(ARM, "--set", "joints.shoulder.start={position: pi/2}")
    assert run["bodies/position"][1] == pytest.approx([0, 1.5, 0])
    assert np.array_equal(run["bodies/orientation"], run["state/orientation"][0])
    physim("export", run.file, "-o", "arm.glb")
    content = (physim / "arm.glb").read_bytes()
    (length,) = struct.unpack_from("<I", content, 12)
    (node,) = (node for node in json.loads(content[20 : 20 + length])["nodes"] if node["name"] == "lower")
    assert node["translation"] == pytest.approx([0, 1.5, 0], abs=1e-6)

"""physim diff and physim test."""

import contextlib
import shutil
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from batch_scenes import SPRING, THROW, YARD


@pytest.fixture
def golden(physim):
    return physim.record(YARD).file


@contextlib.contextmanager
def altered(golden):
    with h5py.File(shutil.copy(golden, golden.with_name("altered.h5")), "r+") as file:
        yield file


@pytest.mark.parametrize(
    "path, index, item",
    [
        ("time", (20,), ""),
        ("state/velocity", (20, 1, 2), "crate"),
        ("state/orientation", (20, 2, 1), "bob"),
        ("energy/work/friction", (20,), ""),
        ("momentum/angular", (20, 0), ""),
        ("joints/force", (20, 0, 1), "pivot"),
    ],
)
def test_one_changed_value_is_found_and_placed(physim, golden, path, index, item):
    with altered(golden) as file:
        file[path][index] += 1e-5
    report = physim.json("diff", golden, "altered.h5", exits=1)
    assert (report["first"]["step"], report["first"]["field"], report["first"]["item"]) == (20, path, item)
    assert {name: field["outside"] for name, field in report["fields"].items() if field["largest"]} == {path: 1}
    assert report["fields"][path]["largest"]["difference"] == pytest.approx(1e-5)
    physim("diff", golden, "altered.h5", "--ignore", path.split("/")[0])


def test_the_tolerance_is_absolute_plus_relative_to_the_golden(physim, golden):
    with altered(golden) as file:
        file["state/position"][0, 1, 0] = 3  # from 2
    for absolute, relative, code in [(0.5, 0.25, 0), (0.5, 0.24, 1), (0.49, 0.25, 1)]:
        physim("diff", golden, "altered.h5", "--atol", absolute, "--rtol", relative, exits=code)
    with altered(golden) as file:
        file["state/position"][0, 1, 0] = np.nextafter(2, 3)
    physim("diff", golden, "altered.h5")
    physim("diff", golden, "altered.h5", "--exact", exits=1)


def test_contacts_match_in_any_order_and_from_either_side(physim, golden):
    with altered(golden) as file:
        contacts = file["contacts"]
        frames = contacts["frame"][:]
        order = np.lexsort((-np.arange(len(frames)), frames))
        for name in ("point", "normal", "depth", "normal_impulse", "friction_impulse"):
            contacts[name][:] = contacts[name][:][order] * (-1 if name in ("normal", "friction_impulse") else 1)
        contacts["body_a"][:], contacts["body_b"][:] = contacts["body_b"][:][order], contacts["body_a"][:][order]
    physim("diff", golden, "altered.h5", "--exact")
    with altered(golden) as file:
        file["contacts/normal_impulse"][0] *= 2
    assert "floor and crate" in physim("diff", golden, "altered.h5", exits=1).stdout


@pytest.mark.parametrize("path", ["state/position", "contacts/depth", "diagnostics/residual", "joints/error"])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_what_is_not_finite_never_passes(physim, golden, path, value):
    with altered(golden) as file:
        file[path][5] = value
    assert path in physim("diff", "altered.h5", "altered.h5", "--atol", 1e300, exits=1).stdout


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--steps", 49], "lengths differ"),
        (["--set", "record.every=2"], "follows step"),
        (["--set", "record.bodies=[ball, bob]"], "missing from the run: crate"),
        (["--set", "record.contacts=false"], "did not record contacts"),
        (["--set", "joints.pivot.name=axle"], "joints missing from the run: pivot"),
    ],
)
def test_what_cannot_be_compared_never_passes(physim, golden, flags, cause):
    assert cause in physim("diff", golden, physim.record(YARD, *flags).file, "--atol", 1e9, exits=1).stdout


def test_an_unfinished_or_newer_result_is_named_as_such(physim, golden):
    with altered(golden) as file:
        file.attrs["status"] = "interrupted"
    assert "did not finish" in physim("diff", golden, "altered.h5", exits=1).stdout
    with altered(golden) as file:
        file.attrs["format_version"] = 99
    assert "newer" in physim.error("diff", golden, "altered.h5")
    assert "scenario.yaml" in physim.error("diff", golden, "scenario.yaml")
    assert "contacts" in physim.error("diff", golden, golden, "--ignore", "contcts")


def test_the_scenarios_differences_are_listed_by_path(physim, golden):
    changed = physim.record(YARD, "--set", "bodies.crate.mass=6", "--set", "gravity=[0,-9,0]").file
    changes = physim.json("diff", golden, changed, exits=1)["scenario_changes"]
    assert {"path": "bodies.crate.mass", "golden": "5", "run": "6"} in changes
    assert {"path": "gravity", "golden": "[0, -9.81, 0]", "run": "[0, -9, 0]"} in changes
    assert not [change for change in changes if "ball" in change["path"]]


def test_a_difference_is_found_beyond_the_first_block(physim):
    swarm = {"dt": 0.01, "steps": 400, "bodies": [{"name": "p{i}", "repeat": {"i": 1000}, "mass": 1}]}
    physim("run", physim.save(swarm), "-o", "swarm.h5")
    with altered(physim / "swarm.h5") as file:
        file["state/position"][399, 998, 0] = 1
    first = physim.json("diff", "swarm.h5", "altered.h5", exits=1)["first"]
    assert (first["step"], first["item"], first["component"]) == (399, "p998", "x")


def test_goldens_are_small_and_span_the_run(physim):
    physim.save(THROW.replace("0.03", "0.0001"), "suite/throw.yml")
    physim.save("not: [a scenario", "suite/.hidden/skipped.yaml")
    physim("test", "suite", "--update")
    with h5py.File(physim / "suite/golden/throw.h5") as file:
        assert 40 <= len(file["time"]) <= 52 and file["time"][-1] == pytest.approx(1)
    assert physim("test", "suite", "suite/throw.yml", "--exact").stdout.endswith("1 passed, 0 failed\n")
    report = physim("test", "suite", "--set", "params.speed=3.001", exits=1).stdout
    assert "stone" in report and "params.speed was 3, and is 3.001" in report
    physim("test", "suite", "--set", "params.speed=3.001", "--atol", 0.01)


def test_any_result_serves_as_a_golden(physim):
    (physim / "golden").mkdir()
    physim("run", physim.save(YARD), "-o", "golden/scenario.h5", "--set", "record.every=7")
    physim("test", ".", "--exact")
    physim("test", ".", "--steps", 49, exits=1)


def test_a_failed_expectation_keeps_the_old_golden(physim):
    physim("test", physim.save(THROW + "expect: [distance < 4]"), "--update")
    before = (physim / "golden/scenario.h5").read_bytes()
    assert "distance = 5" in physim("test", ".", "--update", "--set", "params.speed=5", exits=1).stdout
    assert (physim / "golden/scenario.h5").read_bytes() == before


def test_every_kind_of_failure_reaches_the_report(physim):
    names = ['a "good" <one> ]]> \x01.yaml', "broken.yaml", "damaged.yaml", "diverging.yaml", "unchecked.yaml"]
    diverging = SPRING.replace("9", "1e12") + "expect: [1 < 2]"
    for name, text in zip(names, [THROW + "expect: [distance > 2]", "dt: [", THROW, diverging, THROW], strict=True):
        physim.save(text, f"suite/{name}")
    physim.save("no result", "suite/golden/damaged.h5")
    assert physim("test", "suite", "--junit", "report.xml", exits=1).stdout.endswith("1 passed, 4 failed\n")
    suite = ElementTree.parse(physim / "report.xml").find("testsuite")
    assert [case.get("name") for case in suite] == ["suite/" + name.replace("\x01", "\ufffd") for name in names]
    assert [case[0].tag for case in suite] == ["system-out", "error", "error", "failure", "failure"]
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["5", "2", "2"]
    assert "--force" in physim.error("test", "suite", "--junit", "suite/broken.yaml")


def test_finding_nothing_is_an_error(physim):
    (physim / "empty").mkdir()
    assert "no scenario" in physim.error("test", "empty")
    assert "absent" in physim.error("test", "absent")


# The push is 0 up to t = 1, so a change in it shows only later.
PUSHED = {
    "params": {"late": 1},
    "dt": 0.01,
    "duration": 3,
    "collision": {"impacts": "locate"},
    "integrator": "rk4",
    "bodies": [
        {"name": "floor", "type": "static", "shape": {"type": "plane"}, "material": {"restitution": 0.9}},
        {"name": "ball", "shape": {"type": "sphere", "radius": 0.1}, "mass": 1, "position": [0, 1, 0]},
    ],
    "forces": [{"type": "applied", "body": "ball", "force": [0, "-late*max(t - 1, 0)", 0]}],
    "measure": {"height": "ball.y"},
}


def test_a_golden_is_compared_up_to_its_horizon(physim):
    physim("test", physim.save(PUSHED | {"golden": {"until": 0.995}}), "--update")
    with h5py.File(physim / "golden/scenario.h5") as file:
        assert len(file["time"]) == 51 and file["time"][-1] == pytest.approx(1)
    assert "golden until 0.995 s" in physim("test", ".", "--set", "params.late=9").stdout
    assert "lengths differ" in physim("test", ".", "--until", 2, exits=1).stdout
    assert "no frame" in physim("test", ".", "--until", 0.01, exits=1).stdout
    physim("test", ".", "--set", "gravity.y=-9.8", exits=1)
    assert "t < 2 is false" in physim("test", ".", "--set", "expect=t < 2", exits=1).stdout


def test_a_horizon_applies_to_a_golden_of_the_whole_run(physim):
    physim("test", physim.save(PUSHED), "--update")
    physim("test", ".", "--set", "params.late=9", "--until", 1)
    report = physim("test", ".", "--set", "params.late=9", "--until", 1.1, exits=1).stdout
    assert "step 102 (t = 1.02 s)" in report and "steps was" not in report
    assert "measures/height" in physim("test", ".", "--set", "measure.height=ball.x", "--until", 3, exits=1).stdout
    words = ["diff", physim.record(PUSHED).file, physim.record(PUSHED, "--set", "params.late=9").file]
    physim(*words, "--until", 1)
    assert physim.json(*words, exits=1)["first"]["time"] == pytest.approx(1.01)


def test_flags_override_a_scenarios_own_tolerances(physim):
    physim("test", physim.save(THROW + "golden: {atol: 0.01, rtol: 0}"), "--update")
    words = ["test", ".", "--set", "params.speed=3.001"]
    physim(*words)
    physim(*words, "--rtol", 1e-12)
    physim(*words, "--atol", 1e-4, exits=1)
    physim(*words, "--exact", exits=1)
    assert "scenario.yaml:10" in physim.error("check", physim.save(THROW + "golden: {until: 0}"))


def test_a_changed_param_is_named_once(physim):
    physim("test", physim.save(THROW.replace("speed: 3", "speed: height - 1")), "--update")
    report = physim.json("test", ".", "--set", "params.height=5", "--set", "bodies.stone.mass=2", exits=1)
    assert [note for note in report["tests"][0]["notes"] if "scenario's" in note] == [
        "the scenario's params.height was 4, and is 5",
        "the scenario's bodies.stone.mass was 1, and is 2",
    ]


def test_missing_folders_are_made(physim):
    physim("run", physim.save(THROW + "expect: [distance > 2]"), "-o", "a/b/throw.h5")
    physim("export", "a/b/throw.h5", "-o", "c/d/throw.pvd")
    physim("test", "scenario.yaml", "--junit", "e/f/report.xml")
    assert all((physim / name).is_file() for name in ("c/d/throw.pvd", "e/f/report.xml"))


def test_a_horizon_covers_firings_too(physim):
    events = [{"name": "low", "when": "ball.y < 0.2", "record": {"rate": "ball.vy"}}]
    golden, run = (physim.record(PUSHED | {"events": events}, "--set", f"params.late={late}").file for late in (1, 90))
    physim("diff", golden, run, "--until", 1)
    report = physim.json("diff", golden, run, "--until", 1.5, exits=1)
    assert report["fields"]["events/low/rate"]["outside"] > 0


def test_the_drift_may_differ_by_the_round_off_of_the_energies(physim):
    golden = physim.record(THROW.replace("mass: 1", "mass: 1e6")).file
    for change, exits in ((1e-6, 0), (1e-3, 1)):
        with altered(golden) as file:
            file["energy/drift"][5] += change
        physim("diff", golden, "altered.h5", exits=exits)
        physim("diff", golden, "altered.h5", "--exact", exits=1)


def test_a_pass_names_the_measure_that_its_golden_lacks(physim):
    physim("test", physim.save(SPRING), "--update")
    assert "no measure 'end'" in physim("test", physim.save(SPRING + "measure: {end: weight.x}")).stdout

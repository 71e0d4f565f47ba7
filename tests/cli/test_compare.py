import math

import pytest
from batch_scenes import SPRING, THROW, column, read_csv

CHAOS = """\
dt: 0.02
duration: 25
bodies:
  - {name: upper, mass: 1, position: [0.6, 0.8, 0]}
  - {name: lower, mass: 1, position: [0.6, 1.8, 0]}
joints:
  - {type: distance, bodies: [world, upper]}
  - {type: distance, bodies: [upper, lower]}
"""


def euler_error(dt, steps):
    return abs(((1 + 3j * dt) ** steps).real - math.cos(3 * dt * steps))


def test_errors_and_orders_follow_the_closed_form(physim):
    table = physim.json("compare", physim.save(SPRING), "--integrators", "euler,rk4", "--dt", "1/200,1/50,1/100")
    euler, rk4 = table["runs"][:3], table["runs"][3:]
    errors = [euler_error(1 / steps, steps) for steps in (200, 50, 100)]
    assert [run["position_error"] for run in euler] == pytest.approx(errors, rel=1e-7)
    orders = [math.log2(errors[2] / errors[0]), None, math.log2(errors[1] / errors[2])]
    assert [run["order"] for run in euler] == pytest.approx(orders, rel=1e-6)
    assert rk4[0]["order"] == pytest.approx(4, abs=0.2)
    assert table["reference"]["converged"] and all(run["error_resolved"] for run in table["runs"])


def test_a_step_that_overshoots_the_duration_is_measured_at_its_own_end(physim):
    runs = physim.json("compare", physim.save(SPRING), "--integrators", "euler", "--dt", "0.03,0.007")["runs"]
    assert [run["position_error"] for run in runs] == pytest.approx([euler_error(0.03, 34), euler_error(0.007, 143)])


def test_a_length_in_steps_becomes_one_duration(physim):
    scenario = physim.save(SPRING.replace("duration: 1", "steps: 50"))
    assert [run["steps"] for run in physim.json("compare", scenario, "--dt", "0.02,0.005")["runs"]] == [25, 100]
    runs = physim.json("compare", scenario, "--dt", "0.02,0.005", "--steps", 10)["runs"]
    assert [run["steps"] for run in runs] == [10, 40]


def test_runs_that_stop_are_compared_where_they_stop(physim):
    table = physim.json("compare", physim.save(THROW))
    errors = {run["integrator"]: run["position_error"] for run in table["runs"]}
    assert len(errors) == 5 and errors["rk4"] < 1e-8 and table["reference"]["converged"]
    assert errors["euler"] == pytest.approx(3 * 0.03 / 2, rel=0.05)  # its fall lags by half a step


def test_a_pairing_that_does_not_combine_is_skipped(physim):
    words = ["compare", physim.save(SPRING), "--integrators", "semi_implicit_euler,rk4", "--solvers", "soft_step,pgs"]
    table = physim.json(*words)
    assert len(table["runs"]) == 3
    assert [(entry["integrator"], entry["solver"]) for entry in table["skipped"]] == [("rk4", "soft_step")]
    assert "skipped" in physim(*words).stdout
    assert "combine" in physim.error("compare", "scenario.yaml", "--integrators", "rk4", "--solvers", "soft_step")
    located = physim.json(*words, "--set", "collision.impacts=locate")
    assert len(located["runs"]) == 2 and "impacts" in located["skipped"][0]["reason"]


def test_a_run_that_diverges_is_a_row(physim):
    flags = ["--integrators", "euler,verlet", "--dt", "0.5", "--duration", 1000, "-o", "out"]
    ended = physim("compare", physim.save(SPRING), *flags)
    assert "diverged" in ended.stdout and "weight" in ended.stderr
    rows = read_csv(physim / "out/summary.csv")
    assert [(row["status"], bool(row["position_error"])) for row in rows] == [("diverged", False), ("completed", True)]
    assert all((physim / "out" / row["file"]).exists() for row in rows)


def test_chaos_is_reported(physim):
    ended = physim("compare", physim.save(CHAOS), "--integrators", "rk4", "--duration", 80, "-o", "out")
    assert "has not converged" in ended.stderr and "~" in ended.stdout
    assert column(physim / "out", "error_resolved") == ["false"]
    assert (
        "not converged" not in physim("compare", "scenario.yaml", "--integrators", "midpoint", "--duration", 1).stderr
    )


def test_a_reference_file_is_read_at_the_right_time(physim):
    reference = physim.record(SPRING, "--integrator", "rk4", "--dt", 0.001, "--duration", 2).file
    (run,) = physim.json("compare", "scenario.yaml", "--integrators", "euler", "--reference", reference)["runs"]
    assert run["position_error"] == pytest.approx(euler_error(0.01, 100), rel=1e-7)
    assert "no frame at t = 3" in physim.error("compare", "scenario.yaml", "--reference", reference, "--duration", 3)
    other = physim.save(SPRING.replace("weight", "other"), "other.yaml")
    assert "'other'" in physim.error("compare", other, "--reference", reference)


@pytest.mark.parametrize(
    "flags, cause",
    [
        (["--integrators", "rk5"], "rk4"),
        (["--solvers", "pgs,"], "unknown solver"),
        (["--dt", "0.01,-1"], "dt"),
        (["--dt", "0.01,1/100"], "twice"),
        (["--integrators", "euler", "--set", "integrator=rk4"], "overrides"),
    ],
)
def test_bad_lists_are_refused(physim, flags, cause):
    assert cause in physim.error("compare", physim.save(SPRING), *flags, "-o", "out")
    assert not (physim / "out").exists()


def test_another_summary_is_not_replaced(physim):
    mine = physim.save("my,own\n", "out/summary.csv")
    assert "--force" in physim.error("compare", physim.save(SPRING), "-o", "out")
    assert mine.read_text() == "my,own\n"
    physim("compare", "scenario.yaml", "-o", "out", "--force")
    physim("compare", "scenario.yaml", "-o", "out")


def test_rk8_is_measured_against_itself_at_a_finer_step(physim):
    table = physim.json("compare", physim.save(SPRING), "--integrators", "leapfrog,rk8", "--dt", "1/10,1/20")
    assert table["reference"]["description"].startswith("rk8")
    assert [run["integrator"] for run in table["runs"]] == ["verlet"] * 2 + ["rk8"] * 2
    assert max(run["order"] or 0 for run in table["runs"]) > 7.5


def test_rk8_takes_over_where_rk4_cannot_resolve_an_error(physim):
    flags = ["--integrators", "rk4"]
    reference = physim.json("compare", physim.save(CHAOS), *flags, "--duration", 1)["reference"]
    assert reference["description"].startswith("rk4") and reference["reason"] is None
    table = physim.json("compare", "scenario.yaml", *flags, "--duration", 25)
    assert table["reference"]["description"].startswith("rk8") and "rk4" in table["reference"]["reason"]
    assert table["reference"]["converged"] and table["runs"][0]["error_resolved"]


def test_a_stiff_scene_is_measured_against_radau5(physim):
    # Overdamped: it creeps back as exp(-t), while its fast mode decays in a microsecond.
    creep = SPRING.replace("stiffness: 9", "stiffness: 1e6").replace("length: 0", "damping: 1e6, length: 0")
    table = physim.json("compare", physim.save(creep), "--integrators", "implicit_euler")
    assert table["reference"]["description"].startswith("radau5") and "stiff" in table["reference"]["reason"]
    assert table["runs"][0]["position_error"] == pytest.approx(1.01**-100 - math.exp(-1), rel=1e-3)


def test_radau5_takes_over_where_rk4_blows_up_with_no_spring(physim):
    mote = {"name": "mote", "mass": 1e-7, "shape": {"type": "sphere", "radius": 0.01}, "velocity": [10, 0, 0]}
    scenario = {"dt": 0.01, "duration": 1, "bodies": [mote], "forces": [{"type": "drag", "coefficient": 0.5}]}
    reference = physim.json("compare", physim.save(scenario), "--integrators", "implicit_euler")["reference"]
    assert reference["description"].startswith("radau5") and reference["reason"] == "rk4 was unstable"


def largest_euler_error(dt, steps, every=1):
    return max(euler_error(dt, step) for step in range(0, steps + 1, every))


def test_the_largest_error_is_taken_over_every_step(physim):
    flags = ["--integrators", "euler", "--dt", "0.03,0.007,0.0035", "--duration", 2.6, "--error", "max", "-o", "out"]
    runs = physim.json("compare", physim.save(SPRING), *flags)["runs"]
    errors = [largest_euler_error(run["dt"], run["steps"]) for run in runs]
    assert [run["position_error"] for run in runs] == pytest.approx(errors, rel=1e-7)
    assert errors[2] > 3 * euler_error(0.0035, runs[2]["steps"])  # at the end, the weight passes its rest
    assert column(physim / "out", "error_kind") == ["max"] * 3


def test_the_largest_error_of_a_crowd_is_taken_at_fewer_steps(physim):
    crowd = SPRING.replace("forces:", "  - {name: 'dust_{i}', repeat: {i: 2000}, mass: 1}\nforces:")
    flags = ["--integrators", "euler", "--duration", 2.6, "--error", "max"]
    (run,) = physim.json("compare", physim.save(crowd), *flags)["runs"]
    assert run["position_error"] == pytest.approx(largest_euler_error(0.01, 260, every=2), rel=1e-7)


def test_the_largest_error_against_a_file_is_taken_at_its_frames(physim):
    flags = ["--integrator", "rk4", "--dt", 0.001, "--duration", 3, "--set"]
    words = ["compare", "scenario.yaml", "--integrators", "euler", "--duration", 2.6, "--error", "max", "--reference"]
    (run,) = physim.json(*words, physim.record(SPRING, *flags, "record.every=25").file)["runs"]
    assert run["position_error"] == pytest.approx(largest_euler_error(0.01, 260, every=5), rel=1e-7)
    assert "only 2 frames" in physim.error(*words, physim.record(SPRING, *flags, "record.every=1300").file)


def test_the_largest_error_of_a_run_that_stops_ends_with_it(physim):
    (run,) = physim.json("compare", physim.save(THROW), "--integrators", "euler", "--error", "max")["runs"]
    assert run["position_error"] == pytest.approx(8 * 0.99 * 0.03 / 2)  # g t dt / 2, at the last step before t = 1


@pytest.mark.parametrize(
    "flags, doubt",
    [(["--dt", 0.001], None), (["--dt", 0.1], "longer than a run's"), (["--set", "gravity.y=-1"], "its gravity")],
)
def test_a_reference_file_that_cannot_be_the_truth_gets_a_warning(physim, flags, doubt):
    reference = physim.record(SPRING, "--integrator", "rk4", *flags).file
    warnings = physim("compare", "scenario.yaml", "--integrators", "verlet", "--reference", reference).stderr
    assert doubt in warnings if doubt else "reference" not in warnings

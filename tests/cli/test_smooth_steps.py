"""Steps that need no solver: against those that the solver takes, through restarts, and side by side in lanes."""

import os
import signal
import time

import numpy as np
import pytest
from batch_scenes import column, read_csv
from control_scenes import G, near, pendulum
from driver import Recording
from random_trees import by_the_solver, random_trees, with_forces

COMPARED = ("state/", "joints/", "energy/", "signals/", "events/", "time")
EVENTFUL = {
    "events": [{"name": "flip", "when": "sin(40*t) + 0.1*j1.position > 0.5", "set": {"sum": "-sum"}}],
    "stop_when": "t + 0.01*j1.position > 0.25",
    "measure": {"load": {"max": "j1.force"}, "effort": "j1.effort", "height": {"mean": "b1.y"}},
}


def assert_alike(run, other):
    for path in (path for path in other if path.startswith(COMPARED) and other[path].dtype == float):
        assert run[path] == near(other[path], 1e-9), path
    assert list(run.summary["measures"].values()) == near(list(other.summary["measures"].values()), 1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_a_smooth_step_is_the_solvers_step(physim, seed):
    content = random_trees(seed, integrator=["rk4", "midpoint", "rk8"][seed % 3], **(EVENTFUL if seed > 5 else {}))
    run, solved = physim.record(content), physim.record(by_the_solver(content))
    assert_alike(run, solved)
    assert run.unlike(solved) != []  # or both would have gone the same way


@pytest.mark.parametrize("seed", range(6))
def test_forces_act_on_trees_and_free_bodies_as_under_the_solver(physim, seed):
    content = with_forces(random_trees(seed, **(EVENTFUL if seed > 2 else {})), seed)
    run, solved = physim.record(content), physim.record(by_the_solver(content))
    assert_alike(run, solved)
    assert run.unlike(solved) != []


@pytest.mark.parametrize("integrator", ["semi_implicit_euler", "euler", "rk4"])
@pytest.mark.parametrize("seed", [0, 1])
def test_free_bodies_move_exactly_as_under_the_general_step(physim, integrator, seed):
    content = with_forces({"integrator": integrator}, seed)
    run, general = physim.record(content), physim.record(by_the_solver(content, "ball"))
    assert_alike(run, general)
    for path in ("state/position", "state/orientation", "state/angular_velocity", "energy/total"):
        assert np.array_equal(run[path], general[path]), path


def test_a_fast_tumbler_is_left_to_the_guard(physim):
    rod = {"name": "rod", "mass": 1, "inertia": [1e-4, 1, 1], "angular_velocity": [50, 100, 20]}
    content = {"dt": 0.02, "steps": 50, "integrator": "rk4", "bodies": [rod]}
    run = physim.record(content)
    assert run.summary["retaken_steps"] > 0
    assert_alike(run, physim.record(by_the_solver(content, "rod")))


def test_a_planar_tree_floats_as_under_the_solver(physim):
    links = {"name": "b{i}", "repeat": {"i": 3}, "mass": "1 + i", "inertia": [0.1] * 3, "position": ["i", 0, 2]}
    hinges = {"type": "hinge", "repeat": {"i": 2}, "bodies": ["b{i}", "b{i + 1}"], "axis": [0, 0, 1]}
    content = {"dt": 0.01, "steps": 100, "integrator": "rk4", "coordinates": "joints", "planar": True}
    content |= {"gravity": [1, -G, 2], "bodies": [links | {"velocity": [1, "i^2", 0]}], "joints": [hinges]}
    assert_alike(physim.record(content), physim.record(by_the_solver(content)))


def test_the_solver_takes_over_at_a_limit_and_hands_back(physim):
    content = pendulum(1, coordinates="joints", duration=2)
    content["joints"][0]["limits"] = [-0.5, 2]
    run = physim.record(content)
    assert run["joints/position"].min() == near(-0.5, 1e-5) and run["energy/work/impact"][-1] < -1
    assert_alike(run, physim.record(by_the_solver(content, "bob")))


def slider(joint, **keys):
    content = {
        "dt": 0.01,
        "steps": 5,
        "integrator": "rk4",
        "coordinates": "joints",
        "bodies": [{"name": "a", "mass": 1}],
    }
    return (
        content
        | keys
        | {"joints": [{"name": "j", "type": "slider", "bodies": ["world", "a"], "axis": [0, 1, 0]} | joint]}
    )


def test_a_limit_that_is_reached_and_left_within_a_step_is_struck(physim):
    run = physim.record(slider({"limits": [-1, 5e-5], "start": {"velocity": 0.05}}, gravity=[0, -G, 0]))
    assert run["energy/work/impact"][1] < 0 and run["joints/velocity"][1, 0] < -0.08  # free flight gives -0.048


@pytest.mark.parametrize("integrator", ["euler", "rk4"])
def test_a_joint_that_starts_on_its_limit_gains_no_speed_into_it(physim, integrator):
    run = physim.record(slider({"limits": [0, 1]}, gravity=[0, -G, 0], integrator=integrator))
    assert np.abs(run["joints/velocity"]).max() < 1e-9


def test_a_formula_sees_the_sign_of_a_zero(physim):
    content = slider({"motor": {"force": "u"}}, gravity=[0, 0, 0], measure={"y": "a.y"}, steps=100)
    content |= {"params": {"side": 1, "zero": "0*side"}, "signals": {"u": "atan2(zero, j.position - 5)"}}
    assert swept(physim, content, "params.side=1,-1", "bodies.a.mass=1,1,1,1")["in_lanes"] == 8
    assert sorted(column(physim / "lanes", "y", float)) == near([-np.pi / 2] * 4 + [np.pi / 2] * 4, 1e-9)


def test_a_small_rotor_far_from_the_centre_of_mass_keeps_its_digits(physim):
    bodies = [
        {"name": "hub", "mass": 1000, "inertia": [100] * 3},
        {"name": "rotor", "mass": 1, "inertia": [1e-12] * 3, "position": [10, 0, 0]},
    ]
    hinge = {"type": "hinge", "axis": [0, 0, 1]}
    joints = [
        hinge | {"bodies": ["world", "hub"], "anchor": [0, 0, 0]},
        hinge | {"bodies": ["hub", "rotor"], "anchor": [10, 0, 0], "motor": {"force": 1e-12}},
    ]
    content = {"dt": 0.01, "duration": 1, "integrator": "rk4", "coordinates": "joints", "gravity": [0, 0, 0]}
    run = physim.record(content | {"bodies": bodies, "joints": joints})
    assert run["joints/velocity"][-1, 1] == near(1, 1e-9)
    assert run["energy/kinetic"][-1] / 0.5e-12 == near(1, 1e-9)


@pytest.mark.parametrize("seed", [6, 7, 8, 9])
def test_neither_recording_nor_a_restart_changes_a_bit(physim, seed):
    content = random_trees(seed, **EVENTFUL)
    source = physim.save(with_forces(content, seed) if seed > 7 else content)
    whole = physim.record(source)
    physim("run", source, "--steps", 53)
    assert physim.json("run", source, "--resume")["resumed_steps"] == 53
    assert whole.unlike(Recording(physim / "scenario.h5")) == []
    thinned = physim.record(source, "--set", "record.every=7", "--set", "measure={}")
    assert thinned["joints/force"][:-1].tobytes() == whole["joints/force"][:-1:7].tobytes()
    assert physim.json("run", source, "--no-output")["state_hash"] == thinned.summary["state_hash"]


def swept(physim, content, *lists, exits=0):
    """The report of a sweep, whose table must be that of the same cases run one by one."""
    words = ["sweep", physim.save(content), *(word for item in lists for word in ("--vary", item)), "--force"]
    report = physim.json(*words, "--summary-only", "--jobs", 1, "-o", "lanes", exits=exits)
    assert physim.json(*words, "-o", "alone", exits=exits)["in_lanes"] == 0
    tables = [[row | {"frames": ""} for row in read_csv(physim / name / "summary.csv")] for name in ("lanes", "alone")]
    assert tables[0] == tables[1]
    return report


@pytest.mark.parametrize("seed", [6, 7, 8])
def test_cases_in_lanes_have_the_bits_that_they_have_alone(physim, seed):
    lists = ["gravity.y=0,-9.81", "params.gain=0,1,-1", "bodies.b1.mass=1,1.5", "dt=0.002,0.003"]
    report = swept(physim, random_trees(seed, **EVENTFUL), *lists)
    assert report["in_lanes"] == 24 and report["why_no_lanes"] is None
    assert len(set(column(physim / "lanes", "state_hash"))) == 24


@pytest.mark.parametrize("seed", range(4))
def test_forces_and_free_bodies_have_the_same_bits_in_lanes(physim, seed):
    content = with_forces(
        random_trees(seed, **EVENTFUL) if seed < 2 else {"stop_when": "t*t + dot.vx^2/99 > 0.05"}, seed
    )
    report = swept(physim, content, "gravity.y=0,-9.81", "params.gain=0,1,-1", "bodies.brick.mass=1,1.5")
    assert report["in_lanes"] == 12 and len(set(column(physim / "lanes", "state_hash"))) == 12


def test_a_case_that_takes_an_unusual_branch_keeps_its_bits(physim):
    """At rest in still air drag has no direction, and a fast spin is beyond the series of a turn."""
    ball = {"name": "ball", "mass": 1, "shape": {"type": "sphere", "radius": 0.1}, "angular_velocity": [0, 1, 0]}
    content = {"dt": 0.01, "steps": 20, "bodies": [ball], "forces": [{"type": "drag", "coefficient": 0.5}]}
    lists = ["gravity.y=0,-9.81", "bodies.ball.angular_velocity.y=0,1,100"]
    assert swept(physim, content, *lists)["in_lanes"] == 6


def test_each_lane_has_its_own_table(physim):
    tables = {"push": {"points": [[0, 1], [1, "peak"]]}}
    content = pendulum(1, {"force": "push(t)"}, coordinates="joints", tables=tables, params={"peak": 1})
    assert swept(physim, content, "params.peak=1:2:6")["in_lanes"] == 6
    assert len(set(column(physim / "lanes", "state_hash"))) == 6


def test_a_table_outlasts_the_first_case_in_the_lanes(physim):
    tables = {"push": {"points": [[-1, 0], [0, 1], [0.3, -1], [2, 0.5]]}}
    content = pendulum(1, {"force": "push(pin.position)"}, coordinates="joints", tables=tables)
    assert swept(physim, content, "duration=0.1:2:40")["in_lanes"] == 40


def test_a_case_that_fails_or_diverges_leaves_the_other_lanes_alone(physim):
    content = pendulum(1, {"force": "u"}, coordinates="joints", params={"end": 2}, signals={"u": "sqrt(end - t)"})
    swept(physim, content, "params.end=2,0.3,3,0.6,4", "bodies.bob.mass=1,-1,2", exits=1)
    statuses = np.reshape(column(physim / "lanes", "status"), (5, 3))
    assert statuses[:, 0].tolist() == ["completed", "diverged"] * 2 + ["completed"] and set(statuses[:, 1]) == {
        "failed"
    }


def test_a_case_of_another_shape_runs_by_itself(physim):
    report = swept(physim, pendulum(1, coordinates="joints"), "integrator=rk4,midpoint", "bodies.bob.mass=1:2:6")
    assert report["in_lanes"] == 6 and "differs from the cases beside it" in report["why_no_lanes"]


@pytest.mark.parametrize(
    "flags, reason",
    [
        ([], "--summary-only"),
        (["--summary-only", "--fail-fast"], "--fail-fast"),
        (["--summary-only", "--integrator", "verlet"], "its integrator"),
        (["--summary-only", "--coordinates", "bodies"], "joint coordinates"),
        (["--summary-only", "--set", "joints.pin.friction=1"], "needs the solver"),
        (["--summary-only", "--jobs", 4], "too few cases"),
    ],
)
def test_a_sweep_says_why_it_used_no_lanes(physim, flags, reason):
    source = physim.save(pendulum(1, coordinates="joints"))
    assert reason in physim("sweep", source, "--vary", "bodies.bob.mass=1:2:8", "-o", "out", *flags).stdout


@pytest.mark.parametrize("cause", [signal.SIGTERM, signal.SIGKILL], ids=lambda cause: cause.name)
def test_a_sweep_in_lanes_resumes_after_a_signal(physim, cause):
    source = physim.save(pendulum(1, coordinates="joints", params={"end": 1}, stop_when="t > end", duration=1e9))
    words = ["sweep", source, "--summary-only", "--jobs", 1, "-o", "out", "--vary", "bodies.bob.mass=1:2:6", "--vary"]
    process = physim.spawn(*words, "params.end=0.1,1e8", start_new_session=True)
    while sum(len(log.read_text().split("\n")) - 2 for log in (physim / "out").glob("**/shard-*.log")) < 6:
        assert process.poll() is None
        time.sleep(0.01)
    os.killpg(process.pid, cause)
    process.wait(60)
    assert physim.json(*words, "params.end=0.1,0.2", "--resume")["kept"] == 6
    assert column(physim / "out", "time", float) == pytest.approx([0.1, 0.2] * 6)


@pytest.mark.parametrize("key", ["wind", "deflection"])
def test_a_number_that_is_not_finite_ends_a_case_though_it_is_multiplied_by_zero(physim, key):
    ball = {"name": "ball", "mass": 1, "shape": {"type": "sphere", "radius": 0.1}, "velocity": [1, 5, 0]}
    wing = {"type": "wing", "body": "ball", "area": 1, "lift": [[-1, -1], [1, 1]], "drag": [[-1, 0], [1, 0]]}
    content = {"dt": 0.01, "duration": 1, "integrator": "rk4", "bodies": [ball], "params": {"end": 1}}
    if key == "wind":
        content |= {
            "air": {"density": 0, "wind": ["sqrt(end - t)", 0, 0]},
            "forces": [{"type": "drag", "coefficient": 1}],
        }
    else:
        content |= {"air": {"density": 0}, "forces": [wing | {"deflection": "sqrt(end - ball.x)"}]}
    assert swept(physim, content, "params.end=0.4,0.5,0.6,0.7,2", exits=1)["in_lanes"] == 5
    assert column(physim / "lanes", "status") == 4 * ["diverged"] + ["completed"]

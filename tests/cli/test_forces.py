"""Gravitation, the air and inverse kinematics, through the program."""

import re

import numpy as np
import pytest
from driver import REPOSITORY, Recording

ORDERS = {"euler": 1, "semi_implicit_euler": 1, "midpoint": 2, "verlet": 2, "rk4": 4}
WING = {"type": "wing", "body": "a", "area": 0.3, "lift": [[-1.5, -4], [1.5, 4]], "drag": [[-1.5, 0.1], [1.5, 0.3]]}
SMOOTH_FORCES = {
    "spring": {
        "bodies": ["a", "b"],
        "anchors": [[0.1, 0.1, 0], [2, 1.1, 0]],
        "stiffness": 9,
        "damping": 1,
        "length": 1,
    },
    "applied": {
        "body": "a",
        "force": ["sin(3*t)", 1, 0],
        "torque": [0, "t/9", 0],
        "point": [0.1, 0, 0],
        "frame": "body",
    },
    "damping": {"linear": 1, "angular": 0.05},
    "gravitation": {"G": 10},
    "drag": {"coefficient": 0.5},
    "magnus": {},
    "wing": WING | {"point": [-0.1, 0, 0], "deflection": "0.1*sin(4*t)"},
}


def two_balls(*forces, **keys):
    ball = {"shape": {"type": "sphere", "radius": 0.4}, "mass": 1}
    a = ball | {"name": "a", "velocity": [5, 1, 0.5], "angular_velocity": [0.3, 0.5, 1]}
    b = ball | {"name": "b", "position": [2, 1, 0], "velocity": [4, 3, 2], "angular_velocity": [2, 0, 1]}
    return {"dt": 0.01, "duration": 0.4, "gravity": [0, -1, 0], "bodies": [a, b], "forces": list(forces), **keys}


def weightless(*bodies, **keys):
    return {"dt": 1e-3, "duration": 2, "gravity": [0, 0, 0], "bodies": list(bodies), **keys}


@pytest.mark.parametrize("kind", SMOOTH_FORCES)
def test_every_integrator_keeps_its_order_and_closes_the_ledger_at_that_order(physim, kind):
    air = {"density": "standard", "wind": ["cos(3*t)", 0, 1]}
    source = physim.save(two_balls({"type": kind} | SMOOTH_FORCES[kind], air=air))
    exact = physim.record(source, "--integrator", "rk4", "--dt", "2.5e-4")
    assert abs(exact["energy/drift"]).max() < 1e-11
    for integrator, order in ORDERS.items():
        runs = [physim.record(source, "--integrator", integrator, "--dt", dt) for dt in (0.01, 0.005)]
        coarse, fine = [np.linalg.norm(run["state/velocity"][-1] - exact["state/velocity"][-1]) for run in runs]
        assert np.log2(coarse / fine) == pytest.approx(order, abs=0.2), integrator
        coarse, fine = [abs(run["energy/drift"]).max() for run in runs]
        assert fine < 1e-12 or np.log2(coarse / fine) > order - 0.3, integrator


@pytest.mark.parametrize("integrator", ORDERS)
@pytest.mark.parametrize("start, pace", [([0, 0, 0], 0), ([0.3, 0.4, 0.5], 0), ([1, 0, 0], -7)])
def test_gravitating_points_that_meet_end_the_run(physim, integrator, start, pace):
    points = [{"name": "castor", "mass": 1}, {"name": "pollux", "mass": 2, "position": start, "velocity": [pace, 0, 0]}]
    source = physim.save(weightless(*points, forces=[{"type": "gravitation", "G": 1}], integrator=integrator))
    assert "'castor' and 'pollux'" in physim("run", source, "-o", "fall.h5", exits=3).stderr
    if any(start):
        fall = Recording(physim / "fall.h5")
        assert np.isfinite(fall["state/position"]).all() and np.isfinite(fall["energy/total"]).all()
        if pace == 0:  # the time of a free fall
            assert fall["time"][-1] == pytest.approx(np.pi / 2 * np.sqrt(np.linalg.norm(start) ** 3 / 6), abs=5e-3)
    physim("run", source, "--no-output", "--set", "forces.0.softening=0.05")


def test_gravitating_balls_fall_together_and_rest(physim):
    balls = [{"shape": {"type": "sphere", "radius": 0.1}, "mass": 1, "position": [x, 0, 0]} for x in (-0.5, 0.5)]
    run = physim.record(weightless(*balls, forces=[{"type": "gravitation", "G": 1}]))
    assert run["state/position"][-1, :, 0] == pytest.approx([-0.1, 0.1], abs=1e-3)


def test_a_planet_circles_a_static_sun(physim):
    sun, planet = {"name": "sun", "type": "static", "mass": 4}, {"name": "planet", "mass": 1, "position": [1, 0, 0]}
    force = {"type": "gravitation", "G": 1, "bodies": ["sun", "planet"]}
    run = physim.record(weightless(sun, planet | {"velocity": [0, 2, 0]}, forces=[force], integrator="rk4"))
    assert run.of("planet", "state/position")[-1] == pytest.approx([np.cos(4), np.sin(4), 0], abs=1e-9)


def test_a_box_shows_the_air_the_face_that_leads(physim):
    box = {"shape": {"type": "box", "size": [1, 2, 3]}, "mass": 6, "velocity": [0, 1, 0]}
    box["orientation"] = {"axis": [0, 0, 1], "angle": np.pi / 2}
    run = physim.record(
        weightless(box, air={"density": 2}, forces=[{"type": "drag", "coefficient": 1}], integrator="rk4")
    )
    assert run["state/velocity"][:, 0, 1] == pytest.approx(1 / (1 + run["time"]))


def test_a_glider_thrown_too_hard_stalls_and_recovers(physim):
    run = physim.record(REPOSITORY / "scenarios/air/glider.yaml", "--set", "params.throw=14")
    angle = run["vehicles/wing/angle_of_attack"]
    assert abs(angle).max() > np.radians(18) and angle[-1] == pytest.approx(np.radians(5), abs=1e-3)


@pytest.mark.parametrize(
    "force, cause",
    [
        (WING | {"lift": []}, "empty"),
        (WING | {"lift": [[0.2, 1], [0.1, 0]]}, "not sorted"),
        (WING | {"lift": [[0, 0], [15, 1.4]]}, "15*deg"),
        (WING | {"drag": [[0, 0], [1, -1]]}, "negative"),
        (WING | {"area": -1}, "area"),
        (WING | {"body": "world"}, "world"),
        ({"type": "drag", "coefficient": 1, "area": -1}, "area"),
        ({"type": "drag", "coefficient": {"laminar": 0.5}}, "turbulent"),
        ({"type": "drag", "coefficient": 1}, "'dot' has no shape"),
        ({"type": "magnus"}, "'dot' is no sphere or cylinder"),
        ({"type": "gravitation", "bodies": ["a", "a"]}, "twice"),
        ({"type": "gravitation", "G": -1}, "G"),
        ({"type": "spring", "bodies": ["a", "a"], "stiffness": 1}, "itself"),
    ],
)
def test_a_bad_force_is_refused_with_its_place_and_cause(physim, force, cause):
    scenario = two_balls(force)
    scenario["bodies"].append({"name": "dot", "mass": 1, "position": [9, 0, 0]})
    message = physim.error("check", physim.save(scenario))
    assert re.search(r"scenario\.yaml:\d+:\d+: ", message) and cause in message


def linkage(*joints):
    """Bodies at x = 1, 2, ..., one for each joint, which holds it to the one before from a metre away."""
    names = ["world"] + [f"link{i}" for i in range(len(joints))]
    bodies = [
        {"name": name, "mass": 1, "inertia": [1, 1, 1], "position": [i + 1, 0, 0]} for i, name in enumerate(names[1:])
    ]
    placed = [
        {"name": f"j{i}", "bodies": names[i : i + 2], "anchor": [i, 0, 0]} | joint for i, joint in enumerate(joints)
    ]
    return weightless(*bodies, joints=placed)


HINGE, SLIDER = {"type": "hinge", "axis": [0, 0, 1]}, {"type": "slider", "axis": [1, 0, 0]}


def ik(physim, scenario, target, *flags, **options):
    tip = scenario["bodies"][-1]["name"]
    return physim.json("ik", physim.save(scenario), "--body", tip, "--target", target, *flags, **options)


def test_ik_folds_a_straight_arm_that_aims_at_its_target(physim):
    answer = ik(physim, linkage(HINGE, HINGE | {"limits": [-3, 0]}), "1.2,0,0")
    assert answer["joints"] == pytest.approx({"j0": np.arccos(0.6), "j1": -2 * np.arccos(0.6)})


def test_ik_places_a_point_with_an_orientation(physim):
    answer = ik(physim, linkage(HINGE, SLIDER, HINGE), "-1.5, 3, 0", "--point", "0.5,0,0", "--orientation", "0,0,0,2")
    assert answer["joints"] == pytest.approx({"j0": np.pi / 2, "j1": 1, "j2": np.pi / 2})
    assert answer["error"] < 1e-12 and answer["angle_error"] < 1e-12


def test_ik_stops_at_a_limit_with_the_closest_pose(physim):
    answer = ik(physim, linkage(HINGE | {"limits": [-0.5, 0.5]}), "0,1,0", exits=1)
    assert answer["joints"] == {"j0": 0.5} and answer["at_limit"] == ["j0"] and not answer["reached"]
    assert answer["error"] == pytest.approx(2 * np.sin((np.pi / 2 - 0.5) / 2))


def test_ik_gives_a_ball_joint_a_rotation_vector_and_a_universal_two_angles(physim):
    assert ik(physim, linkage({"type": "ball"}), "0,0,-1")["joints"]["j0"] == pytest.approx([0, np.pi / 2, 0], abs=1e-9)
    universal = {"type": "universal", "axes": [[0, 1, 0], [0, 0, 1]]}
    assert ik(physim, linkage(universal), f"0.5,{0.5**0.5},-0.5")["joints"]["j0"] == pytest.approx([np.pi / 4] * 2)


def test_motors_set_to_the_ik_answer_bring_the_body_there(physim):
    scenario = linkage(HINGE | {"axis": [0, 1, 0]}, HINGE | {"bodies": ["link1", "link0"]}, SLIDER)
    answer = ik(physim, scenario, "1,1.5,-2")
    for joint in scenario["joints"]:
        joint["motor"] = {"position": f"{answer['joints'][joint['name']]}*min(t, 1)", "max_force": 1e6}
    assert physim.record(scenario).of("link2", "state/position")[-1] == pytest.approx([1, 1.5, -2], abs=1e-3)


@pytest.mark.parametrize("coordinates", ["bodies", "joints"])
def test_the_ik_answer_as_a_start_gives_that_pose(physim, coordinates):
    scenario = linkage(
        HINGE | {"axis": [0, 1, 0], "reference": 7, "limits": [5, 9], "start": {"position": 7.5}},
        HINGE | {"bodies": ["link1", "link0"], "reference": -1, "start": {"position": -1.4}},
        SLIDER | {"reference": 2, "limits": [1.5, 4]},
    ) | {"coordinates": coordinates}
    scenario["bodies"][-1]["center_of_mass"] = [0.1, 0.2, 0]
    answer = ik(physim, scenario, "1,1.5,-2")
    assert 5 < answer["joints"]["j0"] < 9
    for joint in scenario["joints"]:
        joint["start"] = {"position": answer["joints"][joint["name"]]}
    assert physim.record(scenario, "--steps", 0).of("link2", "state/position")[0] == pytest.approx([1, 1.5, -2])


@pytest.mark.parametrize("elbow", [-1, 1])
def test_ik_begins_at_the_start_and_keeps_its_whole_turns(physim, elbow):
    turns = 4 * np.pi
    arm = linkage(HINGE | {"start": {"position": turns - elbow}}, HINGE | {"start": {"position": 2 * elbow}})
    bend = elbow * np.arccos(0.6)
    assert ik(physim, arm, "1.2,0,0")["joints"] == pytest.approx({"j0": turns - bend, "j1": 2 * bend})


def test_a_limit_that_ik_prints_is_accepted_as_a_start(physim):
    source = physim.save(linkage(HINGE | {"limits": [0, "pi/6"]}))  # which six decimals would round up
    printed = physim("ik", source, "--body", "link0", "--target", "0,1,0", exits=1).stdout.splitlines()[1].split()[1]
    physim("check", source, "--set", f"joints.j0.start={{position: {printed}}}")


def test_ik_refuses_a_cone_and_a_coupling_by_name_and_line(physim):
    cone = linkage({"type": "ball", "axis": [1, 0, 0], "cone": 0.5})
    geared = linkage(HINGE, HINGE) | {"couplings": [{"name": "gears", "joints": {"j0": 1, "j1": 2}}]}
    for scenario, cause in [(cone, "'cone' on 'j0'"), (geared, "'j0', which the coupling 'gears'")]:
        message = physim.error("ik", physim.save(scenario), "--body", "link0", "--target", "1,1,0")
        assert cause in message and re.search(r"scenario\.yaml:\d+:", message)


def test_ik_refuses_what_it_cannot_do(physim):
    def refusal(scenario, body="link1", target="1,1,0"):
        return physim.error("ik", physim.save(scenario), "--body", body, "--target", target)

    arm = linkage(HINGE, HINGE)
    assert "did you mean 'link" in refusal(arm, body="lnk1")
    assert "x,y,z" in refusal(arm, target="1,1") and "x,y,z" in refusal(arm, target="1,nan,0")
    assert "no chain" in refusal(arm | {"joints": arm["joints"][1:]})
    assert "closed loop" in refusal(
        arm | {"joints": [*arm["joints"], {"type": "distance", "bodies": ["world", "link1"]}]}
    )
    assert "distance" in refusal(
        arm | {"joints": [arm["joints"][0], {"type": "distance", "bodies": ["link0", "link1"]}]}
    )


def test_a_deflection_that_is_no_number_ends_the_run(physim):
    content = two_balls(WING | {"deflection": "sqrt(0.2 - t)"})
    assert physim.json("run", physim.save(content), "--no-output", exits=3)["status"] == "diverged"


def test_round_off_in_a_spin_of_zero_gives_no_lift(physim):
    """The force points through the centre of mass, so that its torque is only round-off."""
    push = {"type": "applied", "body": "a", "frame": "body", "point": [0.03, 0.06, 0.09], "force": [0.01, 0.02, 0.03]}
    ends = []
    for forces in ([push], [push, {"type": "magnus", "coefficient": 0.3, "bodies": ["a"]}]):
        content = two_balls(*forces)
        content["bodies"][0] |= {"angular_velocity": [0, 0, 0], "orientation": {"axis": [1, 2, 3], "angle": 0.7}}
        ends.append(physim.record(content).of("a", "state/position")[-1])
    assert ends[1] == pytest.approx(ends[0], abs=1e-9)


@pytest.mark.parametrize("kind", ["static", "kinematic"])
@pytest.mark.parametrize(
    "off_centre",
    [
        {"center_of_mass": [0, 0.5, 0]},
        {
            "shape": {
                "type": "compound",
                "parts": [{"shape": {"type": "sphere", "radius": 0.1}, "position": [0, 0.5, 0]}],
            }
        },
    ],
)
def test_a_body_that_is_not_dynamic_attracts_from_its_centre_of_mass(physim, kind, off_centre):
    sun = {"name": "sun", "type": kind, "mass": 1, **off_centre}
    planet = {"name": "planet", "mass": 1, "position": [1, 0.5, 0], "velocity": [0, 1, 0]}
    content = {"dt": 0.01, "duration": 3, "integrator": "rk4", "gravity": [0, 0, 0], "bodies": [sun, planet]}
    run = physim.record(content | {"forces": [{"type": "gravitation", "G": 1, "bodies": ["sun", "planet"]}]})
    assert run.of("planet", "state/position")[-1] == pytest.approx([np.cos(3), 0.5 + np.sin(3), 0], abs=1e-7)


def test_a_massless_link_takes_no_part_in_gravitation(physim):
    bodies = [{"name": "link", "mass": 0}, {"name": "gimbal", "mass": 1, "inertia": [1, 1, 1]}]
    joints = [
        {"type": "hinge", "bodies": ["world", "link"], "axis": [0, 0, 1]},
        {"type": "hinge", "bodies": ["link", "gimbal"], "axis": [1, 0, 0]},
    ]
    bodies.append({"name": "moon", "mass": 1, "position": [1, 0, 0], "velocity": [0, 1, 0]})
    content = {"dt": 0.01, "duration": 1, "integrator": "rk4", "gravity": [0, 0, 0], "bodies": bodies, "joints": joints}
    run = physim.record(content | {"forces": [{"type": "gravitation", "G": 1}]})
    assert run.of("moon", "state/position")[-1] == pytest.approx([np.cos(1), np.sin(1), 0], abs=1e-7)


@pytest.mark.parametrize(
    "keys, warning",
    [
        ({"forces": [{"type": "gravitation"}]}, "'sun' has a mass but is not dynamic"),
        ({"forces": [{"type": "applied", "body": "dot", "torque": [0, 0, "t"]}]}, "'dot' is a point mass"),
        ({"air": {"wind": [3, 0, 0]}}, "nothing feels the wind"),
        (
            {"forces": [{"type": "fluid", "body": "dot", "size": [1, 1, 1], "density": 1, "coefficients": [1] * 5}]},
            "form",
        ),
        ({"forces": [{"type": "gravitation", "bodies": ["dot", "sun"]}]}, None),
    ],
)
def test_a_force_that_does_nothing_gets_a_warning(physim, keys, warning):
    bodies = [{"name": "sun", "type": "static", "mass": 1}, {"name": "dot", "mass": 1, "position": [1, 0, 0]}]
    source = physim.save({"dt": 0.01, "steps": 1, "bodies": bodies, **keys})
    warnings = physim.json("check", source)["scenarios"][0]["warnings"]
    assert [warning in text for text in warnings] == ([True] if warning else [])


def test_a_fluid_needs_its_own_density_or_viscosity(physim):
    content = two_balls({"type": "fluid", "body": "a", "size": [1, 1, 1]})
    assert "needs a 'density' or a 'viscosity'" in physim.error("check", physim.save(content))

"""Contacts that give way by a law of force."""

import numpy as np
import pytest
from surface_scenes import (
    ORDERS,
    G,
    ball,
    crate,
    each_method,
    each_solver,
    floor,
    is_sound,
    last,
    measured_order,
    near,
    scene,
    slope,
    work,
    worst_drift,
)

HERTZ = {"stiffness": 1e6, "exponent": 1.5}
IMPLICIT = ["implicit_euler", "implicit_midpoint", "gauss4", "radau5"]


def impact(material, speed=1, **keys):
    falling = ball(position=[0, 0.1005, 0], velocity=[0, -speed, 0], material=material)
    return scene(floor(), falling, gravity=[0, 0, 0], dt=2e-5, duration=0.025) | keys


def depth_of(run, name="ball", height=0.1):
    return height - last(run, name, "position")[1]


@each_method
def test_an_impact_peaks_as_hertz_says(physim, method):
    """At the deepest, m v^2 / 2 = k d^2.5 / 2.5."""
    run = physim.record(impact(HERTZ), *method)
    tolerance = 2e-2 if {"euler", "implicit_euler"} & set(method) else 1e-4
    assert run["contacts/normal_impulse"].max() / 2e-5 == pytest.approx(1e6 * 1.25e-6**0.6, rel=tolerance)
    assert last(run, "ball", "velocity")[1] == near(1, tolerance) and work(run, "impact") == near(0, 1e-6)
    assert run["energy/potential"].max() == near(0.5, tolerance) and is_sound(run)


@pytest.mark.parametrize("dissipation", [0.3, 3])
@each_solver
def test_dissipation_gives_the_bounce_of_hunt_and_crossley(physim, solver, dissipation):
    """Whatever the elastic law, c v - log(1 + c v) is the same on the way in and on the way out."""
    run = physim.record(impact(HERTZ | {"dissipation": dissipation}, duration=0.04), "--solver", solver)
    rebound = last(run, "ball", "velocity")[1]
    invariant = [speed - np.log1p(speed) for speed in (dissipation, -dissipation * rebound)]
    assert invariant[0] == pytest.approx(invariant[1], rel=2e-2)
    assert work(run, "impact") == near((rebound**2 - 1) / 2, 2e-3)


def test_it_never_pulls(physim):
    leaving = ball(position=[0, 0.099, 0], velocity=[0, 1, 0], material={"stiffness": 1e4, "dissipation": 5})
    run = physim.record(scene(floor(), leaving, gravity=[0, 0, 0], dt=1e-5, duration=0.002, integrator="rk4"))
    assert last(run, "ball", "velocity")[1] == 1 and work(run, "impact") == near(-0.005, 1e-6)


@each_method
def test_a_crate_sags_on_four_points_and_sticks_on_a_slope(physim, method):
    soft = crate(material={"stiffness": 5e3, "dissipation": 20})
    run = physim.record(scene(floor(), soft, gravity=slope(0.2)), *method)
    creeps = "pairwise" in method
    assert depth_of(run, "crate", 0.05) == near(-2 * slope(0.2)[1] / 2e4, 1e-4 if creeps else 1e-6) and is_sound(run)
    assert last(run, "crate", "velocity") == near([0, 0, 0], 5e-3 if creeps else 1e-6)


@pytest.mark.parametrize("exponents", [(1, 1), (1.5, 1.5), (1, 1.5), (2.5, 0.8)])
def test_two_layers_bear_one_force(physim, exponents):
    layers = [{"stiffness": k, "exponent": n, "dissipation": 4} for k, n in zip((4e4, 1e4), exponents, strict=True)]
    run = physim.record(scene(floor(material=layers[0]), ball(material=layers[1]), integrator="rk4", duration=3))
    depths = [(G / layer["stiffness"]) ** (1 / layer["exponent"]) for layer in layers]
    stored = sum(G * depth / (n + 1) for depth, n in zip(depths, exponents, strict=True))
    assert depth_of(run) == pytest.approx(sum(depths), rel=1e-3)
    assert work(run, "impact") == pytest.approx(stored - G * sum(depths), rel=1e-3)


@pytest.mark.parametrize("exponent", [1, 1.5])
def test_dissipations_count_by_their_shares_of_the_depth(physim, exponent):
    """Under 10 N, one layer gives 1 mm and the other 3 mm."""
    ground = floor(material={"stiffness": 10 / 1e-3**exponent, "exponent": exponent, "dissipation": 8})
    pressed = ball(position=[0, 0.096, 0], velocity=[0, -0.1, 0], material={"stiffness": 10 / 3e-3, "dissipation": 4})
    run = physim.record(scene(ground, pressed, dt=1e-7, duration=1e-7, integrator="rk4"))
    assert run["contacts/normal_impulse"].max() / 1e-7 == near(10 * (1 + 0.1 * (8 / 4 + 4 * 3 / 4)), 1e-3)


def test_a_pair_sets_the_law_of_two_rigid_materials(physim):
    pairs = [{"materials": ["steel", "glass"], "stiffness": 1e4, "dissipation": 20}]
    table = scene(floor(material="steel"), ball(material="glass"), materials={"steel": {}, "glass": {}})
    assert depth_of(physim.record(table | {"material_pairs": pairs})) == near(G / 1e4, 1e-9)


@pytest.mark.parametrize("integrator", [name for name in ORDERS if name != "rk8"])
def test_the_order_is_kept_while_in_contact(physim, integrator):
    material = {"stiffness": 1e4, "exponent": 1.5, "dissipation": 0.5}
    sliding = ball(position=[0, 0.092, 0], velocity=[3, 0, 0], material=material)
    bobbing = scene(floor(), sliding, duration=0.128, integrator=integrator, solver="direct")
    assert measured_order(physim, bobbing, 0.004 if ORDERS[integrator] > 2 else 0.001) > ORDERS[integrator] - 0.3


@pytest.mark.parametrize("method", [*IMPLICIT, "semi_implicit_euler"])
@pytest.mark.parametrize("material", [{"stiffness": 1e10}, {"stiffness": 1e12, "exponent": 1.5, "dissipation": 1}])
@pytest.mark.parametrize("body", [ball, crate])
@pytest.mark.parametrize("drop", [0, 0.05])
def test_a_contact_far_too_stiff_for_the_step_is_borne(physim, method, material, body, drop):
    thrown = body(material=material, velocity=[1, 0, 0])
    height = thrown["position"][1]
    run = physim.record(scene(floor(), thrown | {"position": [0, height + drop, 0]}, integrator=method, duration=0.5))
    assert run.summary["concerns"] == [] and worst_drift(run) < 0.06
    assert np.abs(run["state/position"][:, 0, 1] - height - drop / 2).max() < drop / 2 + 1e-3


@pytest.mark.parametrize("impacts", ["step", "locate"])
@pytest.mark.parametrize("dissipation", [0, 0.3, 3])
def test_an_impact_within_one_step_bounces_as_a_resolved_one_does(physim, dissipation, impacts):
    steel = impact(HERTZ | {"stiffness": 1e10, "dissipation": dissipation}, duration=0.004, integrator="rk4")
    steel["collision"] = {"impacts": impacts}
    coarse, fine = physim.record(steel, "--dt", 1e-3), physim.record(steel, "--dt", 1e-6)
    assert last(coarse, "ball", "velocity") == near(last(fine, "ball", "velocity"), 1e-5)
    assert work(coarse, "impact") == near(work(fine, "impact"), 1e-5) and is_sound(coarse)


@pytest.mark.parametrize("integrator", ["semi_implicit_euler", "implicit_euler", "radau5"])
def test_a_very_stiff_contact_comes_to_rest_at_its_depth(physim, integrator):
    dropped = ball(position=[0, 0.11, 0], material={"stiffness": 1e9, "dissipation": 20})
    assert depth_of(physim.record(scene(floor(), dropped, integrator=integrator))) == pytest.approx(G / 1e9, rel=1e-3)


@pytest.mark.parametrize("integrator", ["semi_implicit_euler", "verlet", "rk4", *IMPLICIT])
def test_check_warns_of_a_contact_that_is_yet_to_come(physim, integrator):
    source = physim.save(scene(floor(), ball(position=[0, 1, 0], material=HERTZ | {"stiffness": 1e10})))
    said = physim("check", source, "--integrator", integrator)
    assert ("too stiff" in said.stdout + said.stderr) == (integrator not in IMPLICIT)
    said = physim("check", source, "--integrator", integrator, "--dt", 1e-5)
    assert "too stiff" not in said.stdout + said.stderr


@each_method
def test_a_deep_rest_is_no_concern(physim, method):
    sunk = ball(position=[0, -0.02, 0], material={"stiffness": G / 0.12})
    run = physim.record(scene(floor(), sunk, duration=0.2), *method)
    assert depth_of(run) == near(0.12, 1e-9) and is_sound(run)


@pytest.mark.parametrize(
    "ground",
    [
        {},
        {"shape": {"type": "box", "size": [2, 0.02, 2]}, "position": [0, -0.01, 0]},
        {"shape": {"type": "mesh", "vertices": [[-2, 0, -2], [0, 0, 2], [2, 0, -2]], "triangles": [[0, 1, 2]]}},
    ],
    ids=["plane", "mat", "mesh"],
)
def test_a_body_that_is_pressed_right_through_is_reported(physim, ground):
    run = physim.record(scene(floor(material={"stiffness": 10}, **ground), ball()), exits=None)
    assert "penetration" in str(run.summary["concerns"])


@each_solver
def test_a_press_squeezes_a_ball_without_crushing_it(physim, solver):
    plate = crate(name="plate", type="kinematic", position=[0, 0.25, 0], velocity=[0, -0.04, 0])
    run = physim.record(scene(floor(), ball(material={"stiffness": 1e4}), plate, gravity=[0, 0, 0]), "--solver", solver)
    assert [run["energy/potential"][-1], work(run, "kinematic")] == near([4, 4], 2e-2) and is_sound(run)


@pytest.mark.parametrize("integrator", ["semi_implicit_euler", "rk4", "radau5"])
@pytest.mark.parametrize("solver", ["pgs", "direct"])
@pytest.mark.parametrize("coordinates", ["bodies", "joints"])
def test_a_lever_rests_on_a_soft_foot(physim, coordinates, solver, integrator):
    lever = ball(material={"stiffness": 1e4, "dissipation": 20, "friction": 0})
    hinge = {"type": "hinge", "bodies": ["world", "ball"], "anchor": [1, 0.1, 0], "axis": [0, 0, 1]}
    run = physim.record(
        scene(floor(), lever, joints=[hinge], coordinates=coordinates, solver=solver, integrator=integrator)
    )
    assert depth_of(run) == near(G / 1e4, 1e-8) and is_sound(run)


def test_a_sleeper_keeps_its_depth_and_its_energy(physim):
    run = physim.record(
        scene(floor(), ball(material={"stiffness": 1e4, "dissipation": 20}), sleep=True, integrator="rk4")
    )
    assert (
        not np.any(last(run, "ball", "velocity")) and depth_of(run) == near(G / 1e4, 1e-6) and worst_drift(run) < 1e-6
    )


def test_restitution_has_no_say(physim):
    bouncy = impact(HERTZ | {"dissipation": 1}, integrator="rk4")
    plain = physim.record(bouncy)
    bouncy["bodies"][0]["material"] = {"restitution": 1}
    assert last(physim.record(bouncy), "ball", "velocity") == near(last(plain, "ball", "velocity"), 1e-12)
    said = physim("check", physim.save(impact(HERTZ | {"restitution": 0.5})))
    assert "'restitution' has no effect" in said.stdout + said.stderr


@pytest.mark.parametrize(
    ("material", "pair", "cause"),
    [
        ({"stiffness": 0}, {}, "stiffness"),
        ({"stiffness": 1, "exponent": 0}, {}, "exponent"),
        ({"rolling_friction": -1}, {}, "rolling_friction"),
        ({"dissipation": 1}, {}, "needs a 'stiffness'"),
        ({"exponent": 1.5}, {}, "needs a 'stiffness'"),
        ({}, {"dissipation": 1}, "needs a 'stiffness'"),
        ({"stiffness": 1}, {"exponent": 2}, "needs a 'stiffness'"),
    ],
)
def test_a_law_that_makes_no_sense_is_refused(physim, material, pair, cause):
    keys = {"materials": {"a": material, "b": {}}, "material_pairs": [{"materials": ["a", "b"]} | pair]}
    message = physim.error("check", physim.save(scene(floor(), **keys)))
    assert cause in message and "scenario.yaml:" in message


@each_solver
def test_a_brief_impact_on_a_heavy_body_is_elastic(physim, solver):
    heavy = ball(name="heavy", mass=100, position=[0, 0, 0], material={"stiffness": 1e9})
    light = ball(position=[0, 0.2105, 0], velocity=[0, -1, 0])
    run = physim.record(scene(heavy, light, gravity=[0, 0, 0], dt=0.002, duration=0.1), "--solver", solver)
    assert last(run, "ball", "velocity")[1] == near(99 / 101, 1e-6)


def test_a_motor_presses_into_a_stiff_pad(physim):
    press = {"type": "slider", "bodies": ["world", "ball"], "axis": [0, 1, 0], "motor": {"velocity": -0.21}}
    pressed = scene(floor(), ball(position=[0, 0.2, 0], material={"stiffness": 1e7}), joints=[press])
    run = physim.record(pressed | {"dt": 0.002, "duration": 0.5, "gravity": [0, 0, 0]})
    assert depth_of(run) == near(0.005, 1e-6) and work(run, "motor") == pytest.approx(125, rel=0.1)
    assert "too stiff for semi_implicit_euler" in physim("run", "scenario.yaml", "--no-output").stderr


@pytest.mark.parametrize("material", [{"restitution": 1}, {"stiffness": 1e9}], ids=["rigid", "compliant"])
@pytest.mark.parametrize("integrator", ["semi_implicit_euler", "verlet", "rk4", "radau5"])
def test_a_ball_that_lands_just_as_a_step_ends_bounces(physim, material, integrator):
    landing = scene(floor(), ball(position=[0, 0.2, 0], velocity=[0, -1, 0], material=material), gravity=[0, 0, 0])
    run = physim.record(landing | {"dt": 0.002, "duration": 0.3}, "--integrator", integrator, "--solver", "direct")
    assert last(run, "ball", "velocity")[1] == near(1, 1e-6)

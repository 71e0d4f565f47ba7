"""Friction against rolling and spinning."""

import numpy as np
import pytest
from surface_scenes import (
    ALONG_Z,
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

ROLLS = {"rolling_friction": 0.01}
ROLLING = {"velocity": [0.6, 0, 0], "angular_velocity": [0, 0, -6]}
CYLINDER = {"type": "cylinder", "radius": 0.1, "length": 0.3}
SQUARE = {
    "type": "mesh",
    "vertices": [[-2, 0, -2], [2, 0, -2], [2, 0, 2], [-2, 0, 2]],
    "triangles": [[0, 2, 1], [0, 3, 2]],
}


def stopping_distance(inertia_share, speed=0.6, length=0.01):
    """The couple, length m g, takes the energy (1 + I / m r^2) m v^2 / 2 over the angle x / r."""
    return (1 + inertia_share) * speed**2 / 2 / (length / 0.1 * G)


@each_method
def test_a_ball_rolls_to_rest(physim, method):
    run = physim.record(scene(floor(), ball(material=ROLLS, **ROLLING)), *method)
    assert last(run, "ball", "position") == near([stopping_distance(0.4), 0.1, 0], 2e-3)
    assert last(run, "ball", "angular_velocity") == near([0, 0, 0], 1e-6)
    assert work(run, "friction") == near(-0.7 * 0.36, 2e-3)


@each_solver
@pytest.mark.parametrize(
    ("ground", "keys", "inertia_share"),
    [
        ({}, {"shape": CYLINDER, "orientation": ALONG_Z}, 0.5),
        ({}, {"shape": {"type": "ellipsoid", "radii": [0.1, 0.1, 0.2]}}, 0.4),
        ({}, {"lock": ["z", "rx", "ry"]}, 0.4),
        ({"shape": SQUARE}, {"position": [-0.1, 0.1, 0]}, 0.4),
        ({"material": {"stiffness": 1e5, "dissipation": 2}}, {"position": [0, 0.1 - G / 1e5, 0]}, 0.4),
    ],
    ids=["cylinder", "ellipsoid", "locked", "mesh", "compliant"],
)
def test_other_bodies_roll_to_rest(physim, solver, ground, keys, inertia_share):
    run = physim.record(scene(floor(**ground), ball(material=ROLLS, **ROLLING | keys)), "--solver", solver)
    path = run.of("ball", "state/position")[:, 0]
    assert path[-1] - path[0] == near(stopping_distance(inertia_share), 3e-3)


@each_method
def test_a_spin_slows_steadily_and_stops(physim, method):
    """I w' = -length m g."""
    run = physim.record(scene(floor(material={"spinning_friction": 0.002}), ball(angular_velocity=[0, 3, 0])), *method)
    assert run.of("ball", "state/angular_velocity")[[400, -1], 1] == near([3 - 0.4 * 0.002 * G / 0.004, 0], 1e-2)


@pytest.mark.parametrize("solver", ["pgs", "direct", "soft_step"])
@pytest.mark.parametrize("tangent", [0.097, 0.103])
def test_it_holds_up_to_the_slope_of_its_length_over_the_radius(physim, solver, tangent):
    run = physim.record(scene(floor(), ball(material=ROLLS), gravity=slope(tangent)), "--solver", solver)
    downhill, level, _ = slope(tangent)
    assert last(run, "ball", "velocity")[0] == near(max(downhill + 0.1 * level, 0) / 1.4, 5e-4)


@pytest.mark.parametrize("solver", ["pgs", "direct"])
def test_a_face_adds_it_to_the_friction_of_its_corners(physim, solver):
    spinning = crate(angular_velocity=[0, 20, 0], material={"spinning_friction": 0.03})
    run = physim.record(scene(floor(), spinning, duration=0.05), "--solver", solver)
    slowing = (0.5 * 0.1 * 2**0.5 + 0.03) * G / (0.08 / 12)
    assert last(run, "crate", "angular_velocity")[1] == near(20 - 0.05 * slowing, 1e-2)


def test_the_larger_counts_unless_a_pair_says_otherwise(physim):
    materials = {"felt": {"rolling_friction": 0.01}, "wood": {"rolling_friction": 0.004}}
    table = scene(floor(material="felt"), ball(material="wood", **ROLLING), materials=materials)
    assert last(physim.record(table), "ball", "position")[0] == near(stopping_distance(0.4), 1e-3)
    pairs = [{"materials": ["wood", "felt"], "rolling_friction": 0}]
    assert last(physim.record(table | {"material_pairs": pairs}), "ball", "position")[0] == near(0.6, 1e-9)


@pytest.mark.parametrize("integrator", ["semi_implicit_euler", "rk4", "gauss4"])
@pytest.mark.parametrize("solver", ["pgs", "direct"])
@pytest.mark.parametrize("coordinates", ["bodies", "joints"])
def test_a_cart_coasts_to_rest(physim, coordinates, solver, integrator):
    """Two rollers of 1 kg carry 4 kg, so the couples add up to length 6 g, and the moving mass is 7 kg."""
    rollers = [
        ball(name=name, shape=CYLINDER, orientation=ALONG_Z, position=[x, 0.1, 0], material=ROLLS, **ROLLING)
        for name, x in [("front", 0.3), ("rear", -0.3)]
    ]
    frame = {"name": "frame", "mass": 4, "inertia": [0.1, 0.1, 0.1], "position": [0, 0.1, 0], "velocity": [0.6, 0, 0]}
    axles = [
        {"type": "hinge", "bodies": ["frame", roller["name"]], "anchor": roller["position"], "axis": [0, 0, 1]}
        for roller in rollers
    ]
    cart = scene(floor(), frame, *rollers, joints=axles, coordinates=coordinates, integrator=integrator, solver=solver)
    run = physim.record(cart)
    assert last(run, "frame", "position")[0] == near(7 * 0.18 / (0.6 * G), 1e-3)
    assert work(run, "friction") == near(-7 * 0.18, 1e-4) and is_sound(run)


@pytest.mark.parametrize("integrator", ["midpoint", "verlet", "rk4", "yoshida4", "gauss4"])
def test_the_order_is_kept_on_a_curved_path(physim, integrator):
    material = {"rolling_friction": 0.01, "spinning_friction": 0.002, "friction": 2}
    thrown = ball(material=material, velocity=[0, 0, 1], angular_velocity=[10, 8, 0])
    hill = scene(floor(), thrown, gravity=slope(0.3), duration=0.48, integrator=integrator, solver="direct")
    assert measured_order(physim, hill, 0.032) > ORDERS[integrator] - 0.3


def test_a_turntable_spins_a_ball_up_and_pays_twice_its_energy(physim):
    table = floor(type="kinematic", angular_velocity=[0, 2, 0])
    run = physim.record(scene(table, ball(material={"spinning_friction": 0.002})))
    assert last(run, "ball", "angular_velocity") == near([0, 2, 0], 1e-6)
    assert [work(run, "kinematic"), work(run, "friction")] == near([0.016, -0.008], 1e-6)


@pytest.mark.parametrize("impacts", ["step", "locate"])
def test_a_bounce_takes_spin_in_proportion_to_its_impulse(physim, impacts):
    material = {"spinning_friction": 0.002, "restitution": 0.5}
    falling = ball(position=[0, 0.1505, 0], velocity=[0, -2, 0], angular_velocity=[0, 5, 0], material=material)
    run = physim.record(scene(floor(), falling, gravity=[0, 0, 0], duration=0.1, collision={"impacts": impacts}))
    assert last(run, "ball", "velocity")[1] == near(1, 1e-6)
    assert last(run, "ball", "angular_velocity")[1] == near(5 - 0.002 * 3 / 0.004, 1e-5) and worst_drift(run) < 1e-6


@pytest.mark.parametrize("solver", ["pgs", "direct", "soft_step"])
def test_balls_stand_in_a_pyramid_and_sleep(physim, solver):
    """Without rolling friction the lower ones roll apart."""
    material = {"rolling_friction": 0.03, "friction": 0.8}
    places = [[-0.101, 0.1, 0], [0.101, 0.1, 0], [0, 0.1 + (0.04 - 0.101**2) ** 0.5, 0]]
    balls = [ball(name=f"ball{i}", position=place, material=material) for i, place in enumerate(places)]
    run = physim.record(scene(floor(), *balls, sleep=True, solver=solver))
    assert run["state/position"][-1] == near(places, 1e-4) and not np.any(run["state/velocity"][-1])

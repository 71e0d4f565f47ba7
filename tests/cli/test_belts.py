"""Bodies whose surfaces move."""

import numpy as np
import pytest
from surface_scenes import (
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
    work,
    worst_drift,
)


@each_method
def test_a_crate_slips_until_it_is_carried(physim, method):
    """The drive gives m v^2, of which friction takes half. The part across the surface does nothing."""
    run = physim.record(scene(floor(surface_velocity=[1, 5, 0]), crate(), duration=0.5), *method)
    assert last(run, "crate", "position") == near([0.5 - 1 / G, 0.05, 0], 2e-3) and is_sound(run)
    assert [work(run, "kinematic"), work(run, "friction")] == near([2, -1], 1e-2)


@each_method
def test_a_gentle_start_is_followed_without_slip(physim, method):
    run = physim.record(scene(crate(), floor(surface_velocity=[0, 0, "sin(2*t)"]), duration=0.5), *method)
    assert last(run, "crate", "velocity") == near([0, 0, np.sin(1)], 3e-3)
    assert [work(run, "kinematic"), work(run, "friction")] == near([np.sin(1) ** 2, 0], 5e-3)


@each_solver
def test_a_ball_rolls_on_at_two_sevenths_of_the_speed(physim, solver):
    run = physim.record(scene(floor(surface_velocity=[1, 0, 0]), ball(), solver=solver))
    assert last(run, "ball", "velocity") == near([2 / 7, 0, 0], 1e-6)


@each_solver
def test_a_soft_belt_with_rolling_friction_carries_a_ball(physim, solver):
    material = {"rolling_friction": 0.02, "stiffness": 1e4, "dissipation": 10}
    run = physim.record(scene(floor(surface_velocity=[1, 0, 0], material=material), ball(), solver=solver))
    assert last(run, "ball", "velocity") == near([1, 0, 0], 1e-6) and work(run, "kinematic") == near(1, 1e-6)


@pytest.mark.parametrize("integrator", ["semi_implicit_euler", "rk4"])
def test_the_velocity_turns_with_a_kinematic_body(physim, integrator):
    """In the table's frame, the crate goes along x at the belt's speed."""
    table = floor(type="kinematic", angular_velocity=[0, 1, 0], surface_velocity=[0.2, 0, 0])
    carried = crate(velocity=[0.2, 0, 0], angular_velocity=[0, 1, 0])
    run = physim.record(scene(table, carried, integrator=integrator))
    tolerance = 1e-8 if integrator == "rk4" else 1e-3
    assert last(run, "crate", "position") == near([0.2 * np.cos(1), 0.05, -0.2 * np.sin(1)], tolerance)
    assert worst_drift(run) < tolerance and is_sound(run)


def test_the_order_is_kept_on_a_curved_surface(physim):
    dome = floor(shape={"type": "sphere", "radius": 1}, position=[0, -1, 0], surface_velocity=["t^2", 0, "sin(t)*t"])
    rolling = scene(dome, ball(material={"friction": 5}), duration=0.48, integrator="rk4", solver="direct")
    assert measured_order(physim, rolling, 0.016) > 3.7


def test_static_friction_is_judged_against_the_surface(physim):
    """A crate that stands still on a moving belt is sliding."""
    material = {"friction": 0.2, "static_friction": 0.9}
    belt = floor(surface_velocity=[1, 0, 0], material=material)
    run = physim.record(scene(belt, crate(material=material), duration=0.2))
    assert last(run, "crate", "velocity")[0] == near(0.2 * G * 0.2, 1e-6)


@each_solver
def test_it_wakes_what_it_carries_and_keeps_that_awake(physim, solver):
    belt = floor(surface_velocity=["t > 1 ? 1e-3 : 0", 0, 0])
    run = physim.record(scene(belt, crate(), sleep=True, duration=3, solver=solver, dt=2e-3))
    assert not np.any(run.of("crate", "state/velocity")[450])
    assert last(run, "crate", "position")[0] == near(2e-3, 2e-5)


def test_a_braked_car_is_carried(physim):
    chassis = crate(name="chassis", shape={"type": "box", "size": [4, 0.5, 1.6]}, mass=1000, position=[0, 0.6, 0])
    axles = [
        {"name": name, "position": [x, -0.3, 0], "track": 1.5, "radius": 0.3} for name, x in [("f", 1.3), ("r", -1.3)]
    ]
    car = {"name": "car", "body": "chassis", "axles": axles, "brake": 1}
    belt = floor(surface_velocity=["min(t, 1)", 0, 0])
    run = physim.record(scene(belt, chassis, vehicles=[car], duration=4, integrator="rk4"))
    assert last(run, "chassis", "velocity")[0] == near(1, 1e-2)
    assert work(run, "kinematic") > 495 and worst_drift(run) < 0.1


def test_it_is_refused_on_a_dynamic_body(physim):
    message = physim.error("check", physim.save(scene(crate(surface_velocity=[1, 0, 0]))))
    assert "surface_velocity" in message and "static or kinematic" in message and "scenario.yaml:" in message


def test_a_velocity_that_is_no_number_ends_the_run(physim):
    source = physim.save(scene(floor(surface_velocity=["sqrt(0.1 - t)", 0, 0]), crate()))
    ended = physim("run", source, "--no-output", exits=None)
    assert ended.returncode != 0 and "surface velocity of body 'floor'" in ended.stdout + ended.stderr

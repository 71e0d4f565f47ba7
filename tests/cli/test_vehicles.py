"""Cars, judged by what they do: each outcome has a closed form."""

import copy

import numpy as np
import pytest

INTEGRATORS = ["semi_implicit_euler", "euler", "midpoint", "verlet", "rk4"]
METHODS = [["--integrator", name] for name in INTEGRATORS] + [["--solver", "soft_step"]]
every_method = pytest.mark.parametrize("method", METHODS, ids=lambda flags: flags[1])

G, MASS, RADIUS, HEIGHT = 9.81, 1500, 0.34, 0.55
FRONT, REAR = 1.2, 1.4  # from the centre of mass
WHEELBASE = FRONT + REAR
TORQUE = [[1000, 390], [2000, 420], [3000, 438], [4400, 450], [5000, 435], [6000, 380]]
RATIOS = [2.66, 1.78, 1.30, 1.00, 0.74, 0.50]
FRICTIONLESS = {"drag": 0, "rolling_resistance": 0}
WHEELS = ["front_left", "front_right", "rear_left", "rear_right"]


def car(duration, speed=0, friction=1, every=10, **keys):
    axle = {"track": 1.6, "radius": RADIUS, "tyre": {"cornering_stiffness": 55000}}
    vehicle = {
        "name": "car",
        "body": "chassis",
        "axles": [
            {"name": "front", "position": [FRONT, RADIUS - HEIGHT, 0], "steered": True, **axle},
            {"name": "rear", "position": [-REAR, RADIUS - HEIGHT, 0], "driven": True, **copy.deepcopy(axle)},
        ],
        "engine": {"torque": TORQUE, "idle": 1000},
        "gearbox": {"ratios": RATIOS, "reverse": 2.9, "differential": 3.42, "efficiency": 0.7},
        "drag": 0.4257,
        "rolling_resistance": 12.8,
        **keys,
    }
    material = {"friction": friction}
    road = {"name": "road", "type": "static", "shape": {"type": "plane"}, "material": material}
    chassis = {"name": "chassis", "shape": {"type": "box", "size": [4.4, 0.6, 1.8]}, "mass": MASS, "material": material}
    chassis |= {"position": [0, HEIGHT, 0], "velocity": [speed, 0, 0]}
    return {
        "dt": 1e-3,
        "duration": duration,
        "record": {"every": every},
        "bodies": [road, chassis],
        "vehicles": [vehicle],
    }


def channel(run, name):
    return run[f"vehicles/car/{name}"]


def axle_load(run, axle):
    return channel(run, f"{axle}_left.load") + channel(run, f"{axle}_right.load")


def chassis(run, quantity):
    return run.of("chassis", f"state/{quantity}")


def turnover(run):
    return sum(abs(values[-1]) for path, values in run.items() if path.startswith("energy/work/"))


def downhill(degrees, towards=0):
    slope, heading = np.radians([degrees, towards])
    return G * np.array([np.sin(slope) * np.cos(heading), -np.cos(slope), np.sin(slope) * np.sin(heading)])


@every_method
def test_top_speed_is_where_drive_force_meets_resistance(physim, method):
    gearing, speeds = 0.74 * 3.42 / RADIUS, np.linspace(40, 80, 4001)
    drive = np.interp(speeds * gearing * 30 / np.pi, *np.transpose(TORQUE)) * gearing * 0.7
    top = speeds[np.argmin(abs(drive - 0.4257 * speeds**2 - 12.8 * speeds))]
    run = physim.record(car(80, speed=58, every=1000, throttle=1), *method)
    assert channel(run, "gear")[-1] == 5
    assert channel(run, "forward_speed")[-1] == pytest.approx(top, rel=0.01)
    assert np.diff(channel(run, "forward_speed"))[-1] < 0.01


@every_method
def test_acceleration_moves_load_to_the_rear(physim, method):
    run = physim.record(car(3, speed=8, throttle=0.8, gear=2, **FRICTIONLESS), *method)
    acceleration = np.gradient(chassis(run, "velocity")[:, 0], run["time"])[-2]
    front = (REAR * MASS * G - HEIGHT * MASS * acceleration) / WHEELBASE
    assert acceleration > 2.5
    assert axle_load(run, "front")[[0, -2]] == pytest.approx([REAR / WHEELBASE * MASS * G, front], rel=0.005)
    assert axle_load(run, "rear")[-2] == pytest.approx(MASS * G - front, rel=0.005)


@every_method
@pytest.mark.parametrize("friction", [0.3, 1])
def test_locked_brakes_stop_it_in_the_textbook_distance(physim, method, friction):
    run = physim.record(car(3 / friction + 4, speed=25, friction=friction, brake=1, **FRICTIONLESS), *method)
    assert chassis(run, "position")[-1, 0] == pytest.approx(25**2 / (2 * friction * G), rel=0.01)
    assert [channel(run, f"{wheel}.slip_ratio")[100] for wheel in WHEELS] == pytest.approx([-1] * 4)
    assert abs(chassis(run, "velocity")[-1]).max() < 1e-3


@every_method
def test_braked_on_a_slope_it_neither_creeps_nor_shakes(physim, method):
    run = physim.record(car(65, every=100, brake=0.5) | {"gravity": downhill(5, towards=30)}, *method)
    settled = run["time"] >= 5
    assert abs(chassis(run, "position")[:, [0, 2]]).max() < 0.02
    assert np.ptp(chassis(run, "position")[settled], axis=0).max() < 1e-6
    assert abs(chassis(run, "velocity")[settled]).max() < 1e-5


def test_unbraked_it_rolls_down_with_its_wheels_inertia(physim):
    scenario = car(4, gear=0, **FRICTIONLESS) | {"gravity": downhill(5), "integrator": "rk4"}
    for axle in scenario["vehicles"][0]["axles"]:
        axle |= {"inertia": 3, "tyre": {"rolling_friction": 0.02}}
    pull = MASS * (downhill(5)[0] + 0.02 * downhill(5)[1])
    assert channel(physim.record(scenario), "forward_speed")[-1] == pytest.approx(
        4 * pull / (MASS + 12 / RADIUS**2), rel=2e-3
    )


@every_method
@pytest.mark.parametrize("steering, speed", [(0.5, 1), (-0.2, -1)])
def test_at_walking_pace_it_turns_at_the_geometric_radius(physim, method, steering, speed):
    run = physim.record(car(4, speed=speed, steering=steering, gear=0, **FRICTIONLESS), *method)
    w, _, y, _ = chassis(run, "orientation")[-1]
    heading, spin = 2 * np.arctan2(y, w), chassis(run, "angular_velocity")[-1]
    front_axle = chassis(run, "velocity")[-1] + np.cross(spin, FRONT * np.array([np.cos(heading), 0, -np.sin(heading)]))
    assert speed * np.linalg.norm(front_axle) / spin[1] == pytest.approx(WHEELBASE / np.sin(steering), rel=0.005)


@every_method
def test_at_speed_it_understeers_as_the_bicycle_model_does(physim, method):
    run = physim.record(car(5, speed=30, steering=0.01, gear=0, **FRICTIONLESS), *method)
    speed, yaw_rate = channel(run, "forward_speed")[-1], chassis(run, "angular_velocity")[-1, 1]
    gradient = (0.01 - WHEELBASE * yaw_rate / speed) / (speed * yaw_rate)
    assert gradient == pytest.approx(MASS * (REAR - FRONT) / (WHEELBASE * 2 * 55000), rel=0.03)
    assert channel(run, "front_right.side_force")[-1] == pytest.approx(
        55000 * channel(run, "front_right.slip_angle")[-1], rel=0.01
    )


@every_method
def test_too_much_throttle_spins_the_wheels(physim, method):
    gentle, wild = [physim.record(car(2, friction=0.6, throttle=pedal, gear=1), *method) for pedal in (0.3, 1)]
    assert 0 < channel(gentle, "rear_left.slip_ratio")[-1] < 0.03
    assert channel(wild, "rear_left.slip_ratio")[-1] > 0.5
    assert channel(wild, "rear_left.traction")[-1] == pytest.approx(0.6 * channel(wild, "rear_left.load")[-1], rel=1e-6)
    assert 5880 < channel(wild, "rpm").max() <= 6000


def test_an_automatic_gearbox_shifts_up_and_down_without_hunting(physim):
    run = physim.record(car(50, throttle="t < 35 ? 1 : 0", brake="t < 35 ? 0 : 0.2"))
    gears = channel(run, "gear")
    assert gears[np.diff(gears, prepend=0) != 0].tolist() == [1, 2, 3, 4, 5, 4, 3, 2, 1]
    assert channel(run, "rpm").min() >= 1000 - 1e-6 and channel(run, "rpm")[-1] == pytest.approx(1000, abs=1)


def test_manual_gears_follow_time_and_tie_the_engine_to_the_wheels(physim):
    run = physim.record(
        car(12, throttle=0.4, brake="t > 3 && t < 5", gear="t < 3 ? -1 : (t < 5 ? 0 : (t < 8 ? 1 : 3))")
    )
    for frame, ratio in [(290, -2.9), (790, 2.66), (1200, 1.3)]:
        assert channel(run, "rpm")[frame] == pytest.approx(
            channel(run, "rear_left.spin")[frame] * ratio * 3.42 * 30 / np.pi
        )
    assert channel(run, "forward_speed")[290] < -5 < 5 < channel(run, "forward_speed")[-1]


@pytest.mark.parametrize("integrator, share", [("rk4", 1e-6), ("midpoint", 1e-4), ("semi_implicit_euler", 3e-3)])
def test_the_ledger_closes_over_a_whole_drive(physim, integrator, share):
    scenario = car(14, throttle="t < 8", brake="t > 9", steering="0.03*sin(t)") | {"air": {"wind": [0, 0, "t/2"]}}
    run = physim.record(scenario, "--integrator", integrator)
    assert run["energy/work/engine"][-1] > 3e5
    assert all(run[f"energy/work/{source}"][-1] < -10 for source in ("brake", "tyre", "damping", "drag"))
    assert abs(run["energy/drift"]).max() < share * turnover(run)


@pytest.mark.parametrize("kind", ["kinematic", "dynamic"])
def test_a_car_drives_on_a_moving_deck(physim, kind):
    scenario = car(3, throttle=0.3, **FRICTIONLESS) | {"integrator": "rk4"}
    deck = {"shape": {"type": "box", "size": [80, 1, 10]}, "position": [0, -0.5, 0], "type": kind}
    deck |= {"velocity": ["-t", 0, 0]} if kind == "kinematic" else {"mass": 3000, "lock": ["y", "rx", "ry", "rz"]}
    scenario["bodies"][0] |= deck
    run = physim.record(scenario)
    assert chassis(run, "velocity")[-1, 0] > 3 and abs(run["energy/drift"]).max() < 1e-6 * turnover(run)
    if kind == "dynamic":
        assert abs(run["momentum/linear"][:, 0]).max() < 1e-6
    else:
        pushed = np.trapz(-run["time"], MASS * chassis(run, "velocity")[:, 0])
        assert run["energy/work/kinematic"][-1] == pytest.approx(pushed, rel=0.01)


def test_a_car_coasts_over_a_round_hill(physim):
    scenario = car(3, speed=8, gear=0, **FRICTIONLESS) | {"integrator": "rk4"}
    scenario["bodies"][0] |= {"shape": {"type": "sphere", "radius": 100}, "position": [0, -100, 0]}
    run = physim.record(scenario)
    x, y, _ = chassis(run, "position")[-1]
    speed, distance = channel(run, "forward_speed")[-1], np.hypot(x, y + 100)
    pressing = G * (y + 100) / distance - speed**2 / distance
    assert (axle_load(run, "front") + axle_load(run, "rear"))[-1] == pytest.approx(MASS * pressing, rel=2e-3)
    assert abs(run["energy/drift"]).max() < 1e-3


def test_a_dropped_car_lands_on_its_bump_stops_and_settles(physim):
    run = physim.record(car(6), "--set", "bodies.chassis.position=[0,1.55,0]", "--integrator", "rk4")
    assert axle_load(run, "front")[10] == 0 and channel(run, "front_left.compression").max() > 0.4 * RADIUS
    assert chassis(run, "position")[-1, 1] == pytest.approx(HEIGHT, abs=1e-6)
    assert abs(run["energy/drift"]).max() < 0.01 * MASS * G


@every_method
def test_the_longest_step_that_is_allowed_does_not_shake(physim, method):
    scenario = car(16, every=1, throttle="t < 4", brake="t > 4", steering=0.02)
    message = physim.error("run", physim.save(scenario), "--dt", "0.05", *method)
    longest = message.split("'dt' must be ")[1].split()[0]
    run = physim.record(scenario, "--dt", f"4*{longest}" if "soft_step" in method else longest, *method)
    assert float(longest) > 2e-3 and chassis(run, "position")[-1, 0] > 30
    assert abs(chassis(run, "velocity")[-100:]).max() < 1e-4


@pytest.mark.parametrize("control", ["throttle", "brake", "steering"])
def test_a_control_that_stops_being_a_number_ends_the_run(physim, control):
    source = physim.save(car(2, **{control: "sqrt(1 - t)"}))
    assert f"'{control}' of the vehicle 'car'" in physim("run", source, "--no-output", exits=3).stderr


@pytest.mark.parametrize("scale", [0.1, 2])
def test_the_defaults_suit_a_toy_and_a_lorry(physim, scale):
    speed, axle = 10 * scale**0.5, {"track": 1.6 * scale, "radius": RADIUS * scale}
    axles = [axle | {"position": scale * np.array([x, RADIUS - HEIGHT, 0])} for x in (1.5, -0.6, -1.5)]
    scenario = car(8 * scale**0.5, speed=speed)
    scenario["vehicles"] = [{"body": "chassis", "axles": axles, "brake": 1}]
    box = {"type": "box", "size": scale * np.array([4.4, 0.6, 1.8])}
    scenario["bodies"][1] |= {"shape": box, "mass": MASS * scale**3, "position": [0, HEIGHT * scale, 0]}
    run = physim.record(scenario)
    assert chassis(run, "position")[-1] == pytest.approx([speed**2 / (2 * G), HEIGHT * scale, 0], abs=0.05 * scale)
    assert abs(chassis(run, "velocity")[-1]).max() < 1e-4


def test_a_car_climbs_a_ramp_of_triangles_as_high_as_its_energy_takes_it(physim):
    corners = [(x, y, z) for x, y in [(-10, 0), (5, 0), (105, 5)] for z in (-5, 5)]
    faces = "f 1 2 4\nf 1 4 3\nf 3 4 6\nf 3 6 5\n"
    physim.save("".join(f"v {x} {y} {z}\n" for x, y, z in corners) + faces, "ramp.obj")
    scenario = car(14, speed=6, gear=0, **FRICTIONLESS) | {"integrator": "rk4"}
    scenario["bodies"][0]["shape"] = {"type": "mesh", "file": "ramp.obj"}
    rise = chassis(physim.record(scenario), "position")[:, 1].max() - HEIGHT
    assert rise == pytest.approx(1.04 * 6**2 / (2 * G), rel=0.01)  # the wheels' spin adds 4%


def test_threads_and_a_restart_change_no_bit(physim):
    source = physim.save(car(6, throttle=1, steering=0.01))
    whole = physim.json("run", source, "--no-output", "--threads", "1")
    physim("run", source, "-o", "part.h5", "--duration", "3.6")
    assert physim.json("run", source, "-o", "part.h5", "--resume")["state_hash"] == whole["state_hash"]
    resolved = physim.save(physim("check", source, "--resolved").stdout, "resolved.yaml")
    assert physim.json("run", resolved, "--no-output")["state_hash"] == whole["state_hash"]


@pytest.mark.parametrize(
    "change, cause",
    [
        ("vehicles.car.body=road", "'road' is static"),
        ("vehicles.car.gear=7", "gear 7 does not exist"),
        ("vehicles.car.gear=1.5", "gear 1.5 does not exist"),
        ("vehicles.car.gear='t < 0.5 ? 1 : 9'", "gear 9, asked for at t = 0.5 s"),
        ("vehicles.car.engine.torque=[]", "empty"),
        ("vehicles.car.engine.torque=[[3000, 400], [2000, 300]]", "not sorted"),
        ("vehicles.car.engine.idle=7000", "must lie above 'idle'"),
        ("vehicles.car.gearbox.ratios=[1, 2]", "not sorted"),
        ("vehicles.car.gearbox.efficiency=70", "efficiency"),
        ("vehicles.car.throttle=80", "between 0 and 1"),
        ("vehicles.car.steering=15", "radians"),
        ("vehicles.car.axles=[]", "one axle"),
        ("vehicles.car.axles.rear.driven=false", "no axle is 'driven'"),
        ("vehicles.car.axles.rear.radius=-1", "radius"),
        ("vehicles.car.axles.rear.inertia=0.01", "'rear_left' against that wheel's 'inertia'"),
        ("vehicles.car.up=[2, 0, 0]", "parallel"),
    ],
)
def test_a_bad_car_is_refused_with_the_cause(physim, change, cause):
    assert cause in physim.error("check", physim.save(car(1)), "--set", change)


@pytest.mark.parametrize("throttle", [0, 1])
@pytest.mark.parametrize("moving", [{"type": "kinematic", "velocity": [-20, 0, 0]}, {"surface_velocity": [-20, 0, 0]}])
def test_on_moving_ground_it_drives_as_on_still_ground(physim, moving, throttle):
    still, carried = (car(5, speed, throttle=throttle, drag=0) for speed in (0, -20))
    carried["bodies"][0] |= moving
    still, carried = physim.record(still), physim.record(carried)
    assert chassis(carried, "velocity")[:, 0] + 20 == pytest.approx(chassis(still, "velocity")[:, 0], abs=1e-2)
    assert channel(carried, "gear")[-1] == channel(still, "gear")[-1]


def test_its_wheels_do_not_stand_on_what_is_fixed_to_it(physim):
    content = car(2)
    guard = {
        "name": "guard",
        "shape": {"type": "box", "size": [0.6, 0.2, 1.8]},
        "mass": 100,
        "position": [-REAR, 0.3, 0],
    }
    content["bodies"] += [guard, {"name": "arm", "mass": 5, "inertia": [1, 1, 1], "position": [0, HEIGHT, 0]}]
    content["bodies"][1]["shape"]["size"][0] = 2  # clear of the guard
    content["joints"] = [{"type": "fixed", "bodies": ["arm", other]} for other in ("guard", "chassis")]
    run = physim.record(content)
    assert axle_load(run, "front")[-1] + axle_load(run, "rear")[-1] == pytest.approx((MASS + 105) * G, rel=1e-2)


def test_steering_that_cannot_be_meant_gets_a_warning(physim):
    def warnings(content):
        return physim.json("check", physim.save(content))["scenarios"][0]["warnings"]

    assert warnings(car(2, steering="10*deg*min(t, 1)")) == []
    assert "reaches 10, beyond a right angle" in warnings(car(2, steering="10*min(t, 1)"))[0]
    point = car(2, steering=0.1)
    del point["bodies"][1]["shape"]
    assert "chassis is a point mass" in warnings(point)[0]


def test_a_table_of_steering_need_only_last_until_the_run_stops(physim):
    tables = {"turn": {"points": [[0, 0], [1, 0.1]], "outside": "error"}}
    content = car(5, steering="turn(t)") | {"tables": tables, "stop_when": "t > 0.5"}
    assert physim.record(content).summary["status"] == "stopped"

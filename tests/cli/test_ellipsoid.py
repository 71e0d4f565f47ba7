"""Ellipsoids that roll, rock, spin, strike and pile up."""

import numpy as np
import pytest
from driver import Recording
from rotations import matrix_of

G = 9.81
SLICK, ROUGH = {"friction": 0}, {"friction": 5}
EGG = [0.15, 0.08, 0.11]
TILT = [1, 0.05, 0.2, 0.1]
SOLVERS = ["pgs", "direct", "sequential_impulse", "soft_step"]
QUARTER_ABOUT_X = [1, 1, 0, 0]
ROOF = {"vertices": [[0, 0, -2], [0, 0, 2], [-1, -1, 0], [1, -1, 0]], "triangles": [[0, 1, 2], [0, 1, 3]]}


def ellipsoid(radii):
    return {"type": "ellipsoid", "radii": list(radii)}


def support(radii, orientation, direction):
    """The point of an ellipsoid that lies farthest along a direction, from its centre."""
    axes = matrix_of(orientation) * radii
    image = np.einsum("...ji,j->...i", axes, direction)
    return np.einsum("...ij,...j->...i", axes, image) / np.linalg.norm(image, axis=-1, keepdims=True)


def resting(radii=EGG, orientation=TILT, spin=(0, 0, 0), material=ROUGH):
    """An ellipsoid whose lowest point is at the origin, and at rest."""
    center = support(radii, orientation, [0, 1, 0])
    body = {"name": "egg", "shape": ellipsoid(radii), "orientation": orientation, "material": material}
    return body | {"position": center, "angular_velocity": spin, "velocity": np.cross(spin, center)}


def scene(ground, *bodies, material=ROUGH, **keys):
    ground = {"name": "ground", "type": "static", "material": material} | ground
    return {"dt": 1e-3, "duration": 1, "integrator": "rk4", "gravity": [0, -G, 0], "bodies": [ground, *bodies]} | keys


# Each has its top at the origin.
GROUNDS = {
    "plane": {"shape": {"type": "plane"}},
    "container": {"shape": {"type": "container", "size": [2, 2, 2]}, "position": [0, 1, 0]},
    "box": {"shape": {"type": "box", "size": [2, 1, 2]}, "position": [0, -0.5, 0]},
    "cap": {"shape": {"type": "cylinder", "radius": 1, "length": 1}, "position": [0, -0.5, 0]},
    "sphere": {"shape": {"type": "sphere", "radius": 1}, "position": [0, -1, 0]},
    "ellipsoid": {"shape": ellipsoid([2, 1, 1.5]), "position": [0, -1, 0]},
    "part": {"shape": {"type": "compound", "parts": [{"shape": ellipsoid([2, 1, 1.5]), "position": [0, -1, 0]}]}},
    "capsule": {
        "shape": {"type": "capsule", "radius": 1, "length": 2},
        "position": [0, -1, 0],
        "orientation": QUARTER_ABOUT_X,
    },
    "side": {
        "shape": {"type": "cylinder", "radius": 1, "length": 2},
        "position": [0, -1, 0],
        "orientation": QUARTER_ABOUT_X,
    },
    "rim": {
        "shape": {"type": "cylinder", "radius": 1, "length": 2},
        "position": [0, -(2**0.5), 0],
        "orientation": {"axis": [0, 0, 1], "angle": np.pi / 4},
    },
    "edge": {"shape": {"type": "convex", "vertices": ROOF["vertices"]}},
    "ridge": {"shape": {"type": "mesh"} | ROOF},
    "corner": {"shape": {"type": "convex", "vertices": [[0, 0, 0], [1, -1, 0], [-1, -1, 1], [-1, -1, -1]]}},
}
PLANE = GROUNDS["plane"]


@pytest.mark.parametrize("egg_first", [False, True])
@pytest.mark.parametrize("ground", GROUNDS)
def test_rk4_keeps_its_order_and_the_energy_as_an_ellipsoid_rolls(physim, ground, egg_first):
    rolling = scene(GROUNDS[ground], resting(orientation=[1, 0.02, 0.2, 0.02], spin=[0.3, 2, -0.2]), duration=0.16)
    rolling["bodies"] = rolling["bodies"][:: -1 if egg_first else 1]
    runs = [physim.record(rolling, "--solver", "direct", "--dt", dt) for dt in (0.008, 0.004, 0.0005)]
    coarse, fine, exact = [run["state/angular_velocity"][-1] for run in runs]
    assert np.log2(np.linalg.norm(coarse - exact) / np.linalg.norm(fine - exact)) > 3.6
    assert np.ptp(runs[-1]["energy/total"]) < 1e-9


def test_a_rolling_ellipsoid_rocks_at_its_period(physim):
    """About the point of contact, the inertia is m (a^2 + b^2) / 5 + m b^2 and the stiffness m g (a^2 / b - b)."""
    (a, b, _), angle = EGG, 1e-4
    run = physim.record(scene(PLANE, resting(orientation=[1, 0, 0, angle / 2])))
    rate = np.sqrt(G * (a * a / b - b) / ((a * a + b * b) / 5 + b * b))
    turned = 2 * run.of("egg", "state/orientation")[:, 3]
    assert turned == pytest.approx(angle * np.cos(rate * run["time"]), abs=1e-6 * angle)


@pytest.mark.parametrize("dt", [1 / 60, 1e-3])
@pytest.mark.parametrize("solver", SOLVERS)
def test_no_solver_feeds_the_rocking_of_a_flat_ellipsoid(physim, solver, dt):
    pebble = resting([0.1, 0.01, 0.08], [1, 0.001, 0, 0.002])
    run = physim.record(scene(PLANE, pebble, integrator="semi_implicit_euler", dt=dt, duration=4), "--solver", solver)
    rise = run.of("egg", "state/position")[:, 1] - 0.01
    assert rise[len(rise) // 2 :].max() < 2 * rise[0]  # the first-order method's own wobble is within this


def test_a_spun_egg_rises_onto_its_end(physim):
    """Sliding friction lifts its centre from the short radius to the long one."""
    radii = np.array([0.02, 0.03, 0.02])
    egg = resting(radii, [1, 0, 0, 0.95], material={"friction": 0.3}) | {"angular_velocity": [0, 150, 0]}
    run = physim.record(scene(PLANE, egg, material={"friction": 0.3}, dt=2e-4, duration=3))
    assert run.of("egg", "state/position")[-1, 1] > 0.029
    assert abs(run["energy/drift"]).max() < 1e-3 * run["energy/total"][0]


@pytest.mark.parametrize("ground", ["plane", "box", "sphere", "capsule", "ellipsoid", "edge"])
def test_three_equal_radii_move_as_a_sphere(physim, ground):
    def path(shape):
        ball = {"name": "ball", "shape": shape, "position": [0, 0.1, 0], "velocity": [0.1, 0, 0.2]}
        ball |= {"angular_velocity": [2, 3, -1], "material": ROUGH}
        return physim.record(scene(GROUNDS[ground], ball, duration=0.1)).of("ball", "state/position")

    assert path(ellipsoid([0.1] * 3)) == pytest.approx(path({"type": "sphere", "radius": 0.1}), abs=1e-9)


@pytest.mark.parametrize("ground", GROUNDS)
def test_a_located_impact_comes_at_its_time_and_keeps_the_energy(physim, ground):
    bouncy = {"friction": 0, "restitution": 1}
    egg = resting(material=bouncy)
    egg["position"] += [0, 0.3, 0]
    run = physim.record(scene(GROUNDS[ground], egg, material=bouncy, duration=0.3, collision={"impacts": "locate"}))
    assert run["impacts/time"][0] == pytest.approx(np.sqrt(0.6 / G), abs=1e-9)
    assert np.ptp(run["energy/total"]) < 1e-7 * run["energy/total"][0]


@pytest.mark.parametrize("radii", [EGG, [0.1, 0.002, 0.1], [0.002, 0.1, 0.002]], ids=str)
def test_a_fast_ellipsoid_does_not_pass_through_a_thin_plate(physim, radii):
    plate = {"shape": {"type": "box", "size": [100, 0.002, 100]}}
    shot = {"name": "egg", "shape": ellipsoid(radii), "position": [0, 2, 0], "velocity": [0, -100, 0]}
    run = physim.record(scene(plate, shot | {"orientation": TILT}, integrator="semi_implicit_euler", duration=0.1))
    assert run.of("egg", "state/position")[:, 1].min() > 0


def test_the_seams_of_a_tiled_floor_are_not_felt(physim):
    tiles = [{"shape": {"type": "box", "size": [0.1, 1, 2]}, "position": [0.1 * i, -0.5, 0]} for i in range(-3, 15)]
    egg = resting(material=SLICK) | {"velocity": [1, 0, 0.1]}
    floors = [PLANE, {"shape": {"type": "compound", "parts": tiles}}]
    whole, tiled = [physim.record(scene(floor, egg, material=SLICK)).of("egg", "state/position") for floor in floors]
    assert tiled == pytest.approx(whole, abs=1e-7)


def heap(**keys):
    random = np.random.default_rng(1)
    twin = [{"shape": ellipsoid([0.05, 0.03, 0.04]), "position": [x, 0, 0]} for x in (-0.04, 0.04)]
    others = [
        {"type": "box", "size": [0.1, 0.08, 0.12]},
        {"type": "cylinder", "radius": 0.05, "length": 0.1},
        {"type": "capsule", "radius": 0.03, "length": 0.1},
        {"type": "compound", "parts": twin},
    ]
    shapes = [ellipsoid(random.uniform(0.03, 0.09, 3)) for _ in range(20)] + others
    bodies = [
        {"name": f"b{i}", "shape": shape, "orientation": random.normal(size=4)}
        | {"position": [0.2 * (i % 2) - 0.1, 0.1 + 0.2 * (i // 4), 0.2 * (i // 2 % 2) - 0.1]}
        for i, shape in enumerate(shapes)
    ]
    bin_ = {"shape": {"type": "container", "size": [0.42, 4, 0.42]}, "position": [0, 2, 0]}
    method = {"integrator": "semi_implicit_euler", "dt": 1 / 240, "duration": 4}
    return scene(bin_, *bodies, material={"friction": 0.5}, **method | keys)


@pytest.mark.parametrize("solver", SOLVERS)
def test_a_heap_comes_to_rest_without_sinking_in(physim, solver):
    run = physim.record(heap(), "--solver", solver)
    assert run["energy/kinetic"][-1] < 1e-4 * run["energy/kinetic"].max()
    assert run["energy/total"].max() < 1.001 * run["energy/total"][0]
    assert run.summary["concerns"] == []


def test_a_heap_resumes_exactly_and_ignores_the_threads(physim):
    source = physim.save(heap())
    for steps in (90, 150, 200):
        physim("run", source, "--resume", "--steps", steps, "--threads", 2)
    assert physim.record(source, "--steps", 200, "--threads", 1).unlike(Recording(physim / "scenario.h5")) == []


def test_the_result_holds_its_shape_and_size(physim):
    run = physim.record(scene(PLANE, resting()), "--steps", 1)
    assert run["bodies/shape"][1] == "ellipsoid" and run["bodies/size"][1] == pytest.approx(2 * np.array(EGG))


@pytest.mark.parametrize("radii", [[1, 0, 1], [1, -1, 1], [1, 1]], ids=str)
def test_bad_radii_are_refused(physim, radii):
    error = physim.error("check", physim.save(scene(PLANE, {"name": "egg", "shape": ellipsoid(radii)})))
    assert "radii" in error and "scenario.yaml:" in error

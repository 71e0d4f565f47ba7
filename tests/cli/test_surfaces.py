"""What holds for any mix of rolling friction, compliant contact and belts, on seeded random scenes."""

import numpy as np
import pytest
from driver import Recording
from surface_scenes import ball, crate, each_solver, floor, scene, work, worst_drift

SHAPES = [
    {"type": "sphere", "radius": 0.1},
    {"type": "box", "size": [0.2, 0.12, 0.16]},
    {"type": "cylinder", "radius": 0.08, "length": 0.16},
    {"type": "capsule", "radius": 0.06, "length": 0.12},
    {"type": "ellipsoid", "radii": [0.12, 0.07, 0.09]},
    {
        "type": "compound",
        "parts": [
            {"shape": {"type": "sphere", "radius": 0.06}, "position": [-0.07, 0, 0], "material": {"stiffness": 2e4}},
            {"shape": {"type": "sphere", "radius": 0.06}, "position": [0.07, 0, 0]},
        ],
    },
]
METHODS = [
    ("--solver", "pgs"),
    ("--solver", "direct"),
    ("--solver", "soft_step"),
    ("--integrator", "rk4", "--set", "collision.impacts=locate"),
    ("--integrator", "radau5"),
]
each_method = pytest.mark.parametrize("method", METHODS, ids=lambda flags: flags[1])


def random_material(random):
    material = {"friction": random.uniform(0.1, 1)}
    if random.random() < 0.6:
        material |= {"rolling_friction": random.uniform(0, 0.02), "spinning_friction": random.uniform(0, 0.01)}
    if random.random() < 0.4:
        exponent = float(random.choice([1, 1.5]))
        return material | {
            "stiffness": 2e4 * 20 ** (2 * exponent - 2),
            "exponent": exponent,
            "dissipation": random.uniform(0, 3),
        }
    return material | {"restitution": float(random.choice([0, 0.5]))}


def jumble(seed, count=6, **keys):
    """Bodies that fall on a belt in columns of three."""
    random = np.random.default_rng(seed)
    bodies = [
        ball(
            name=f"body{i}",
            shape=SHAPES[random.integers(len(SHAPES))],
            position=np.array([0.35 * (i // 3), 0.16 + 0.3 * (i % 3), 0]) + random.uniform(-0.02, 0.02, 3),
            orientation=random.normal(size=4),
            angular_velocity=random.normal(size=3),
            material=random_material(random),
        )
        for i in range(count)
    ]
    belt = floor(surface_velocity=["0.5*sin(3*t)", 0, 0.2], material=random_material(random))
    return scene(belt, *bodies, record={"every": 10}) | keys


def stiffened(scenario):
    for body in scenario["bodies"]:
        if "stiffness" in body["material"]:
            body["material"]["stiffness"] *= 1e5
    return scenario


@each_method
@pytest.mark.parametrize("seed", range(4))
def test_the_ledger_closes_and_contacts_only_lose_energy(physim, method, seed):
    run = physim.record(jumble(seed), *method)
    assert run.summary["concerns"] == [] and worst_drift(run) < 0.02 * run["energy/potential"][0]
    assert work(run, "friction") < 0 and work(run, "friction") + work(run, "impact") < 0


@pytest.mark.parametrize("method", [METHODS[0], METHODS[2], METHODS[4]], ids=lambda flags: flags[1])
@pytest.mark.parametrize("seed", [10, 11, 14])
def test_contacts_that_the_step_cannot_resolve_make_no_energy(physim, method, seed):
    run = physim.record(stiffened(jumble(seed, duration=0.5)), *method)
    assert run.summary["concerns"] == [] and worst_drift(run) < 0.02 * run["energy/potential"][0]


@each_solver
@pytest.mark.parametrize("seed", range(3))
def test_bodies_that_rub_keep_their_momenta(physim, solver, seed):
    random = np.random.default_rng(seed)
    material = random_material(random) | {"rolling_friction": 0.02, "spinning_friction": 0.02}
    places, speeds = [[0, 0, 0], [0.21, 0.05, 0]], [[1, 0, 0], [0, 0, 0]]
    balls = [
        ball(
            name=f"ball{i}",
            position=places[i],
            velocity=speeds[i],
            angular_velocity=10 * random.normal(size=3),
            material=material,
        )
        for i in range(2)
    ]
    run = physim.record(scene(*balls, gravity=[0, 0, 0], dt=1e-4, duration=0.05, solver=solver))
    turning = np.cross(run["state/position"], run["state/velocity"]) + 0.004 * run["state/angular_velocity"]
    assert np.ptp(run["state/velocity"].sum(axis=1), axis=0).max() < 1e-12
    assert np.ptp(turning.sum(axis=1), axis=0).max() < 1e-4 and work(run, "friction") < -1e-3


@each_method
@pytest.mark.parametrize("is_stiff", [False, True])
def test_a_run_in_pieces_equals_one_unbroken(physim, method, is_stiff):
    if is_stiff and "rk4" in method:
        pytest.skip("rk4 is unstable on these contacts")
    source = physim.save(stiffened(jumble(11, sleep=True)) if is_stiff else jumble(7, sleep=True))
    for steps in (3, 170, 276, 277, 341, 500):
        physim("run", source, *method, "--resume", "--steps", steps, "--quiet")
    assert physim.record(source, *method, "--steps", 500).unlike(Recording(physim / "scenario.h5")) == []


@pytest.mark.parametrize("solver", ["pgs", "soft_step"])
def test_threads_and_lanes_change_no_bit(physim, solver):
    source = physim.save(jumble(8, count=300, duration=0.3, dt=2e-3, solver=solver))
    machines = [("--threads", 1, "--lanes", 1), ("--threads", 2, "--lanes", 2), ("--threads", 3)]
    assert len({physim.json("run", source, "--no-output", *flags, exits=None)["state_hash"] for flags in machines}) == 1


def test_a_scenario_without_them_resolves_without_their_keys(physim):
    pairs = [{"materials": ["a", "a"], "friction": 1}]
    source = physim.save(scene(floor(), crate(material="a"), materials={"a": {}}, material_pairs=pairs))
    text = physim("check", source, "--resolved").stdout
    assert "friction" in text
    assert not any(key in text for key in ("rolling", "spinning", "stiffness", "exponent", "dissipation", "surface"))

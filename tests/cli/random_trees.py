"""Seeded trees of joints with everything that a smooth step can take."""

import numpy as np


def random_trees(seed, **keys):
    chance = np.random.default_rng(seed)

    def vector(size=1.0):
        return chance.uniform(-size, size, 3).tolist()

    def drive():
        part = {"reference": chance.uniform(-1, 1), "armature": chance.uniform(0, 0.1)}
        part["spring"] = {"stiffness": chance.uniform(0, 5), "damping": chance.uniform(0, 0.2), "rest": 0.3}
        force = chance.choice(["gain", "gain*sin(3*t)", "gain*u"])
        return part | {"motor": {"force": str(force), "damping": 0.1, "max_force": 0.6}, "limits": [-50, 50]}

    bodies = [{"name": "base", "type": "static", "position": vector(), "orientation": chance.normal(size=4).tolist()}]
    joints = []
    for i in range(chance.integers(3, 8)):
        name = f"b{i}"
        body = {"name": name, "mass": chance.uniform(0.5, 2), "inertia": chance.uniform(0.1, 0.19, 3).tolist()}
        body |= {"position": vector(), "orientation": chance.normal(size=4).tolist(), "center_of_mass": vector(0.2)}
        parent = str(chance.choice(["world", *(other["name"] for other in bodies)] if i != 1 else ["b0"]))
        bodies.append(body | {"velocity": vector(), "angular_velocity": vector(2)})
        if i == 0 and seed % 2 == 1:
            continue  # it floats
        kind = str(chance.choice(["hinge", "slider", "ball", "universal", "fixed"])) if i != 1 else "hinge"
        joint = {"name": f"j{i}", "type": kind, "bodies": [parent, name][:: chance.choice([1, -1])], "anchor": vector()}
        axes = np.linalg.qr(chance.normal(size=(3, 3)))[0].tolist()
        joint |= {"axis": axes[0]} | drive() if kind in ("hinge", "slider") else {}
        joint |= {"axes": axes[:2]} if kind == "universal" else {"damping": 0.05} if kind == "ball" else {}
        joints.append(joint)
    signals = {"u": "sum - b1.y - 0.3*b1.vx + 0.1*b0.wz*b0.speed", "sum": {"rate": "j1.position - j1.velocity - sum"}}
    content = {"params": {"gain": 0.8}, "dt": 2e-3, "steps": 150, "integrator": "rk4", "coordinates": "joints"}
    return content | {"bodies": bodies, "joints": joints, "signals": signals} | keys


def with_forces(content, seed):
    """Adds three free bodies, and one force of each kind on any of the bodies. They scale with the param `gain`."""
    chance = np.random.default_rng(seed)

    def vector(size=1.0):
        return chance.uniform(-size, size, 3).tolist()

    box = {"type": "box", "size": [0.3, 0.2, 0.5]}
    free = [
        {"name": "dot", "mass": 1},
        {"name": "ball", "mass": 2, "shape": {"type": "sphere", "radius": 0.2}, "angular_velocity": vector(5)},
        {"name": "brick", "mass": 1, "shape": box, "angular_velocity": [0, 0, 2], "center_of_mass": vector(0.05)},
    ]
    free[2] |= {"lock": ["z", "rx"]} if seed % 2 else {"orientation": chance.normal(size=4).tolist()}
    free = [body | {"position": vector(3), "velocity": [*vector()[:2], 0], "collide": False} for body in free]
    bodies = content.get("bodies", []) + free
    solid = [body["name"] for body in bodies if "mass" in body and body["name"] != "dot"]

    def some(count):
        return chance.choice(solid, count, replace=False).tolist()

    push = {"force": ["gain*sin(5*t)", 1, "-dot.vz"], "torque": vector(0.1), "point": vector(0.1), "frame": "body"}
    curves = {"lift": [[-0.3, -1], [0.3, 1]], "drag": [[-0.3, 0.1], [0, 0.02], [0.3, 0.1]], "deflection": "gain*t"}
    fluid = {"form": ["box", "ellipsoid"][seed % 2], "size": [0.1, 0.2, 0.3], "density": 20, "viscosity": 0.1}
    mount = {"stiffness": [5, 10, 20], "damping": 0.1, "angular_stiffness": 0.3, "angular_damping": 0.01}
    forces = [
        {"type": "applied", "body": some(1)[0], **push},
        {"type": "spring", "bodies": ["dot", *some(1)], "stiffness": "5 + gain", "damping": 0.2, "length": 1},
        {"type": "bushing", "bodies": some(2), **mount},
        {"type": "damping", "bodies": some(2), "linear": 0.1, "angular": 0.01},
        {"type": "gravitation", "bodies": ["dot", *solid], "G": 0.3, "softening": 0.1 * (seed % 2)},
        {"type": "drag", "bodies": ["ball", "brick"], "coefficient": {"laminar": 1, "turbulent": 0.3, "reynolds": 4e4}},
        {"type": "magnus", "bodies": ["ball"]},
        {"type": "wing", "body": some(1)[0], "area": 0.2, **curves},
        {"type": "fluid", "body": some(1)[0], **fluid},
        {"type": "potential", "energy": f"gain*({some(1)[0]}.x - dot.y)^4/40 + cos(dot.x + t)"},
    ]
    air = {"wind": ["sin(t)", 0, "gain"], "density": "standard" if seed % 2 else 1.2}
    settings = {"params": {"gain": 0.8}, "dt": 2e-3, "steps": 150}
    return settings | content | {"bodies": bodies, "forces": forces, "air": air}


def by_the_solver(content, body="b0"):
    """To ask for a body's acceleration keeps every step from being smooth."""
    return content | {"expect": f"{body}.acceleration >= 0"}

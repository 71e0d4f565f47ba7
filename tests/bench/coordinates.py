#!/usr/bin/python3
"""Time mechanisms in `bodies` and in `joints`. These figures are behind the advice that `check` and `sweep` give."""

import argparse
import json
import math
import resource
import subprocess
from collections.abc import Iterator
from typing import Any

Scene = dict[str, Any]
LINK = 0.2  # m
STEPS = 500
METHODS = ["semi_implicit_euler:pgs", "rk4:pgs", "semi_implicit_euler:direct", "semi_implicit_euler:sequential_impulse"]


def add_link(scene: Scene, parent: str, root: list[float], angle: float, joint: str) -> tuple[str, list[float]]:
    """Hangs a link on its parent at `root`, and gives its name and its far end."""
    name = f"link_{len(scene['bodies'])}"
    middle, end = ([root[0] + r * math.cos(angle), root[1] + r * math.sin(angle), root[2]] for r in (LINK / 2, LINK))
    shape = {"type": "sphere", "radius": LINK / 4}
    scene["bodies"].append({"name": name, "shape": shape, "mass": 1, "position": middle, "collide": False})
    add_joint(scene, parent, name, root, joint)
    return name, end


def add_joint(scene: Scene, a: str, b: str, anchor: list[float], joint: str) -> None:
    axis = {"axis": [0, 0, 1]} if joint != "ball" else {}
    scene["joints"].append({"type": joint, "bodies": [a, b], "anchor": anchor, **axis})


def chains(links: int, joint: str = "hinge", count: int = 1, closed: bool = False) -> Scene:
    scene: Scene = {"bodies": [], "joints": []}
    for chain in range(count):
        last, end = "world", [0.0, 0.0, float(chain)]
        for link in range(links):
            last, end = add_link(scene, last, end, -0.5 if link % 2 else 0.3, joint)
        if closed:
            add_joint(scene, last, "world", end, joint)
    return scene


def tree(depth: int) -> Scene:
    scene: Scene = {"bodies": [], "joints": []}
    tips = [add_link(scene, "world", [0, 0, 0], 0, "hinge")]
    for _ in range(depth - 1):
        tips = [add_link(scene, name, end, angle, "hinge") for name, end in tips for angle in (-0.5, 0.3)]
    return scene


def on_a_floor(scene: Scene) -> Scene:
    lowest = min(body["position"][1] for body in scene["bodies"])
    floor = {"name": "floor", "type": "static", "shape": {"type": "plane"}, "position": [0, lowest - LINK / 2, 0]}
    links = [{**body, "collide": True, "group": 1, "ignore": [1]} for body in scene["bodies"]]
    return {**scene, "bodies": [*links, floor]}


def with_limits(scene: Scene) -> Scene:
    return {**scene, "joints": [{**joint, "limits": [-0.3, 0.3]} for joint in scene["joints"]]}


def with_servos(scene: Scene) -> Scene:
    motor = {"position": "0.2*sin(3*t)", "max_force": 1000}
    return {**scene, "joints": [{**joint, "motor": motor} for joint in scene["joints"]]}


def scenes() -> Iterator[tuple[str, Scene]]:
    for links in (1, 2, 4, 8, 16, 32):
        yield f"chain of {links}", chains(links)
    for links in (4, 8, 16):
        yield f"chain of {links} on ball joints", chains(links, "ball")
    yield "chain of 8, planar", chains(8) | {"planar": True}
    yield "chain of 8, on sliders", chains(8, "slider")
    yield "chain of 8, coupled", chains(8) | {"couplings": [{"joints": {"joint_1": 1, "joint_2": 1}}]}
    yield "chain of 8, self-colliding", chains(8) | {"bodies": [{**b, "collide": True} for b in chains(8)["bodies"]]}
    yield "20 chains of 8", chains(8, count=20)
    for depth in (3, 5):
        yield f"tree of {2**depth - 1}", tree(depth)
    yield "tree of 31 on a floor", on_a_floor(tree(5))
    for links in (4, 8, 32):
        yield f"chain of {links} on a floor", on_a_floor(chains(links))
        yield f"loop of {links}", chains(links, closed=True)
        yield f"chain of {links} with limits", with_limits(chains(links))
        yield f"chain of {links} with servos", with_servos(chains(links))
    yield "loop of 8 on a floor", on_a_floor(chains(8, closed=True))


def seconds(program: str, scene: Scene, method: str, coordinates: str) -> float:
    """The time spent stepping, less the share in which the process waited for a core."""
    integrator, solver = method.split(":")
    settings = {"dt": 0.002, "steps": STEPS, "integrator": integrator, "solver": solver, "coordinates": coordinates}
    command = [program, "run", "-", "--no-output", "--json", "--threads", "1"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    ended = subprocess.run(command, input=json.dumps(scene | settings), capture_output=True, text=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    processor = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return min(float(json.loads(ended.stdout)["step_seconds"]), processor)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--physim", default="build/physim")
    parser.add_argument("--methods", nargs="+", default=METHODS, metavar="INTEGRATOR:SOLVER")
    parser.add_argument("--only", default="", help="time only the scenes whose names contain this")
    arguments = parser.parse_args()
    program, methods = arguments.physim, arguments.methods
    print("Microseconds a step in bodies / in joints, and their ratio, for", ", ".join(methods))
    for name, scene in scenes():
        if arguments.only not in name:
            continue
        cells = []
        for method in methods:
            bodies, joints = (
                1e6 / STEPS * min(seconds(program, scene, method, coordinates) for _ in range(3))
                for coordinates in ("bodies", "joints")
            )
            cells.append(f"{bodies:7.1f} /{joints:7.1f} ={bodies / joints:5.1f}")
        print(f"{name:28}", " | ".join(cells), flush=True)


if __name__ == "__main__":
    main()

"""Runs physim, and has it work out the scene that the peers are given."""

import json
import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import yaml
from scene import STATE_KEYS, Body, Joint, Scene, State, rotation_of
from scipy.spatial.transform import Rotation
from timing import Run, output_of

FIRST_AND_LAST_FRAMES = ("--set", "record.every=1000000000", "--set", "record.contacts=false")


@dataclass
class Physim:
    program: Path
    scratch: Path
    warnings_shown: set[str] = field(default_factory=set)

    @property
    def result(self) -> Path:
        """The file of the latest run."""
        return self.scratch / "result.h5"

    def run(self, scenario: Path, *flags: object, threads: int = 1) -> Run[State]:
        command = [self.program, "run", scenario, "--json", "-o", self.result, "--threads", threads]
        summary = json.loads(output_of(*command, *FIRST_AND_LAST_FRAMES, *flags))
        # These do not end the comparison, since `pgs` seldom reaches its tolerance in a heap, and says so.
        for warning in summary["warnings"]:
            line = f"physim warns on {scenario.stem}, with {summary['solver']}: {warning}"
            if line not in self.warnings_shown:
                self.warnings_shown.add(line)
                print(line, file=sys.stderr)
        with h5py.File(self.result) as result:
            return Run(summary["step_seconds"], State(*(result["state"][key][-1] for key in STATE_KEYS)))

    def recorded_names(self) -> list[str]:
        """Those of the rows in the latest run's State."""
        with h5py.File(self.result) as result:
            return list(result["state/name"].asstr())

    def scene(self, scenario: Path) -> Scene:
        """The resolved scenario has the shapes and joints, and the result of one step has the masses and poses."""
        resolved = yaml.load(output_of(self.program, "check", scenario, "--resolved"), yaml.CSafeLoader)
        self.run(scenario, "--steps", 1)
        with h5py.File(self.result) as result:
            keys = ("mass", "inertia", "center_of_mass", "position", "orientation")
            rows = zip(*(result["bodies"][key][:] for key in keys), strict=True)
        entries = resolved["bodies"]
        bodies = [body_of(entry | dict(zip(keys, row, strict=True))) for entry, row in zip(entries, rows, strict=True)]
        dynamic = [body for body in bodies if body.dynamic]
        static = [part for body in bodies if not body.dynamic for part in parts_of(body)]
        names = {name: index for index, name in enumerate(self.recorded_names())}
        joints = [joint_of(entry, names) for entry in resolved.get("joints", [])]
        if any(dynamic[joint.child].shape["type"] != "none" for joint in joints):
            raise RuntimeError("the peers' drivers need `collide: false` on jointed bodies")
        return Scene(resolved["dt"], resolved["steps"], resolved["gravity"], dynamic + static, joints)


def body_of(entry: dict[str, Any]) -> Body:
    moments = np.diag(entry["inertia"])
    is_principal = np.allclose(entry["inertia"], np.diag(moments), rtol=0, atol=1e-12 * moments.max())
    if entry["type"] == "kinematic" or not is_principal or not np.allclose(entry["center_of_mass"], 0):
        raise RuntimeError(f"the peers' drivers need {entry['name']} static, or centred on its principal axes")
    return Body(
        dynamic=entry["type"] == "dynamic",
        shape=entry["shape"] if "shape" in entry and entry.get("collide", True) else {"type": "none"},
        mass=float(entry["mass"]),
        inertia=moments.tolist(),
        friction=entry["material"]["friction"],
        restitution=entry["material"]["restitution"],
        position=entry["position"].tolist(),
        orientation=entry["orientation"].tolist(),
        velocity=entry["velocity"],
        angular_velocity=entry["angular_velocity"],
    )


def parts_of(body: Body) -> list[Body]:
    """No peer has a container, so that becomes the six planes that it is in physim."""
    if body.shape["type"] != "container":
        return [body]
    turn = rotation_of(body.orientation)
    walls = []
    for inward in (*np.eye(3), *-np.eye(3)):
        position = body.position - turn.apply(inward * body.shape["size"] / 2)
        facing = (turn * Rotation.align_vectors(inward, [0, 1, 0])[0]).as_quat(scalar_first=True)
        walls.append(replace(body, shape={"type": "plane"}, position=position.tolist(), orientation=facing.tolist()))
    return walls


def joint_of(entry: dict[str, Any], index_of: dict[str, int]) -> Joint:
    if entry["type"] not in ("hinge", "ball"):
        raise RuntimeError(f"the peers' drivers have no {entry['type']} joint")
    parent, child = entry["bodies"]
    axis = entry["axis"] if entry["type"] == "hinge" else None
    return Joint(index_of.get(parent), index_of[child], entry["anchor"], axis)

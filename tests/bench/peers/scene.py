"""A scene and the state of its bodies, as plain values that every engine is given or gives back."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]
STATE_KEYS = ("position", "orientation", "velocity", "angular_velocity")


def rotation_of(wxyz: list[float] | Array) -> Rotation:
    return Rotation.from_quat(wxyz, scalar_first=True)


@dataclass
class Body:
    """Its centre of mass is at its origin, and its axes are principal."""

    dynamic: bool
    shape: dict[str, Any]  # as in a scenario, with the type `none` if it collides with nothing
    mass: float
    inertia: list[float]
    friction: float
    restitution: float
    position: list[float]
    orientation: list[float]
    velocity: list[float]
    angular_velocity: list[float]


@dataclass
class Joint:
    """A hinge, or without an axis a ball joint. The anchor and the axis are in world coordinates, at the start."""

    parent: int | None  # an index into the bodies, or None for the world
    child: int
    anchor: list[float]
    axis: list[float] | None


@dataclass
class State:
    """One row for each dynamic body, in world axes."""

    position: Array
    orientation: Array
    velocity: Array
    angular_velocity: Array

    def __post_init__(self) -> None:
        if not all(np.isfinite(getattr(self, key)).all() for key in STATE_KEYS):
            raise RuntimeError("the motion diverged")


@dataclass
class Scene:
    """The dynamic bodies come first, so a body's index is also its row in a State. A joint follows its parent's."""

    dt: float
    steps: int
    gravity: list[float]
    bodies: list[Body]
    joints: list[Joint]

    def column(self, key: str) -> Array:
        """One field of all the dynamic bodies."""
        return np.array([getattr(body, key) for body in self.bodies if body.dynamic], dtype=float)

    def start(self) -> State:
        return State(*map(self.column, STATE_KEYS))

"""Runs a scene in Jolt, through the program in jolt/."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scene import STATE_KEYS, Scene, State
from timing import Run, output_of


@dataclass
class Jolt:
    driver: Path

    def run(self, scene: Scene, threads: int = 1, gyroscopic: bool = False) -> Run[State]:
        """By default Jolt leaves out the gyroscopic torque, which saves it time."""
        request = json.dumps({**vars(scene), "threads": threads, "gyroscopic": gyroscopic}, default=vars)
        reply = json.loads(output_of(self.driver, given=request))
        return Run(reply["seconds"], State(*(np.array(reply["end"][key], dtype=float) for key in STATE_KEYS)))

"""The same MJCF files in physim and MuJoCo, without their actuators."""

import json
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

import mujoco
import mujoco_engine
from markdown_table import figures, print_table
from physim_engine import Physim
from quality import greatest_length
from scene import State
from timing import Run, best_runs

DT, STEPS = 1e-3, 3000
GYMNASIUM = Path(sysconfig.get_path("purelib"), "gymnasium/envs/mujoco/assets")
HUMANOID = Path(sys.prefix, "share/mujoco/model/humanoid/humanoid.xml")
# The file, and whether the robot falls to the floor. One that does not has no contacts, limits or dry friction.
SCENES = {
    "inverted_double_pendulum": (GYMNASIUM / "inverted_double_pendulum.xml", False),
    "pusher": (GYMNASIUM / "pusher_v5.xml", False),
    "ant": (GYMNASIUM / "ant.xml", False),
    "humanoid": (HUMANOID, False),
    "falling_ant": (GYMNASIUM / "ant.xml", True),
    "falling_humanoid": (HUMANOID, True),
}


def mujoco_model(file: Path, falls: bool) -> mujoco.MjModel:
    model, bits = mujoco.MjModel.from_xml_path(str(file)), mujoco.mjtDisableBit
    model.opt.timestep = DT
    model.opt.integrator = mujoco_engine.EULER if falls else mujoco_engine.RK4
    for bit in [bits.mjDSBL_ACTUATION, bits.mjDSBL_SENSOR] + ([] if falls else [bits.mjDSBL_CONSTRAINT]):
        model.opt.disableflags |= bit.value
    return model


def row_of(physim: Physim, name: str, repeat: int) -> list[str]:
    file, falls = SCENES[name]
    model = mujoco_model(file, falls)
    integrator = "semi_implicit_euler" if falls else "rk4"
    left_out = ["actuators"] if falls else ["actuators", "contacts", "limits", "friction", "equalities"]
    # physim would turn the model so that y is up. Here it keeps the file's axes, so that the positions compare.
    robot = {"file": str(file), "without": left_out, "orientation": [1, 0, 0, 0]}
    settings = {"dt": DT, "steps": STEPS, "integrator": integrator, "gravity": list(model.opt.gravity)}
    scenario = physim.scratch / f"{name}.yaml"
    scenario.write_text(json.dumps({**settings, "models": [robot]}))

    def run_mujoco() -> Run[State]:
        data = mujoco.MjData(model)
        seconds = mujoco_engine.take_steps(model, data, STEPS)
        return Run(seconds, mujoco_engine.state_of(model, data, list(range(model.nbody))))

    engines: dict[str, Callable[[], Run[State]]] = {"physim": lambda: physim.run(scenario), "MuJoCo": run_mujoco}
    ours, theirs = best_runs(engines, repeat).values()
    ids = {model.body(i).name: i for i in range(model.nbody)}
    shared = {row: ids[link] for row, link in enumerate(physim.recorded_names()) if link in ids}
    apart = greatest_length(ours.end.position[list(shared)] - theirs.end.position[list(shared.values())])
    numbers = [1e6 * ours.seconds / STEPS, 1e6 * theirs.seconds / STEPS, theirs.seconds / ours.seconds, apart]
    return [f"`{name}`", f"`{integrator}`", *(figures([number]) for number in numbers)]


def print_tables(physim: Physim, names: list[str], repeat: int) -> None:
    heading = ["Model", "Integrator", "us per step", "MuJoCo's", "Times as fast as MuJoCo", "Links end apart by (m)"]
    print_table("Robots", heading, [row_of(physim, name, repeat) for name in names])

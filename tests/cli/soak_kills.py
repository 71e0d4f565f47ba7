"""The long form of the tests of kills, which is run by hand:

    python3 -m pytest -s tests/cli/soak_kills.py
"""

import contextlib
import random
import shutil
import signal
import subprocess
import time

import pytest
from batch_scenes import contents
from driver import Recording
from scenes import WORKSHOP, swarm
from write_log import check_whole_frames, states_of_result

SWEEP_KILLS = 100
RUN_SECONDS = 2  # long enough for a checkpoint

# A driven arm that never comes to rest, with each kind of signal. It takes smooth steps between its samples and events.
ARM = """\
params: {gain: 2}
dt: 1/500
steps: 1000
integrator: rk4
coordinates: joints
tables:
  drive: {points: [[0, 0], [0.4, 1], [1.1, -1], [1.5, 0]], interpolation: cubic, outside: repeat}
bodies:
  - {name: upper, mass: 1, inertia: [0.02, 0.02, 0.02], position: [0, 0.75, 0]}
  - {name: lower, mass: 1, inertia: [0.02, 0.02, 0.02], position: [0, 0.25, 0]}
joints:
  - {name: shoulder, type: hinge, bodies: [world, upper], anchor: [0, 1, 0], axis: [0, 0, 1], motor: {force: torque}}
  - {name: elbow, type: hinge, bodies: [upper, lower], anchor: [0, 0.5, 0], axis: [0, 0, 1], spring: {damping: 0.1}}
forces:
  - {type: spring, bodies: [world, lower], stiffness: 3, damping: 0.5, length: 0.1}
  - {type: applied, body: lower, force: [push, 0, 0]}
signals:
  sensed: {value: "shoulder.position + normal(0, 0.01)", period: 0.0731}
  lag: {rate: 5*(sensed - lag)}
  push: {start: 0.5}
  torque: 3*drive(t) - gain*lag
events:
  - {name: swing, when: shoulder.position > 0, set: {push: "random(-1, 1)"}, record: {speed: elbow.velocity}}
  - {name: late, when: swing.count > 20, once: true, set: {lag: 0}}
measure: {reach: {max: lower.x}, effort: {rms: torque, from: 1}, swings: swing.count, end: elbow.position}
"""

# The same arm strikes a wall in each swing, and drops a weight on the way.
ARM_AT_WALL = (
    ARM.replace("0.25, 0]}", "0.25, 0], shape: {type: sphere, radius: 0.1}}")
    .replace("once: true,", "once: true, release: hook,")
    .replace(
        "joints:\n",
        """\
  - {name: wall, type: static, shape: {type: box, size: [0.2, 2, 2]}, position: [0.25, 0.5, 0]}
  - {name: floor, type: static, shape: {type: plane}}
  - {name: weight, shape: {type: box, size: [0.1, 0.1, 0.1]}, position: [-2, 1, 0]}
joints:
  - {name: hook, type: fixed, bodies: [world, weight]}
""",
    )
)


def lengthened_to(seconds, physim, source):
    """Flags for a run that lasts about that long, with 12,000 frames: enough to fill a block."""
    every = 2
    for _ in range(2):  # a scene's first steps may be slower than the rest
        trial = physim.json("run", source, "--no-output", "--steps", 12_000 * every, "--threads", 1)
        every = max(1, round(every * seconds / trial["step_seconds"]))
    return ["--steps", 12_000 * every + 1, "--set", f"record.every={every}", "--threads", 1]


def is_killed(process, first_file, seconds):
    """Kills the process so long after it has made that file, unless it ends before."""
    while not first_file.exists() and process.poll() is None:
        time.sleep(0.001)
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(seconds)
    process.kill()
    assert process.wait() in (0, -signal.SIGKILL)
    return process.returncode != 0


def check_frames_and_firings(file, whole):
    """As check_whole_frames(), and each event has the unbroken run's rows up to the last whole frame."""
    frames = check_whole_frames(file, {path: rows for path, rows in whole.items() if not path.startswith("events/")})
    cut = Recording(file)
    for path in (path for path in whole if path.startswith("events/")):
        rows = (whole[path.rpartition("/")[0] + "/time"] <= whole["time"][frames - 1]).sum()
        assert cut[path][:rows].tobytes() == whole[path][:rows].tobytes(), path
    return frames


@pytest.mark.parametrize(
    ("scene", "wanted"), [(WORKSHOP, 20), (ARM, 50), (ARM_AT_WALL, 50)], ids=["workshop", "smooth", "contacts"]
)
def test_runs_killed_at_random_instants_open_and_resume_to_the_same_bits(physim, scene, wanted):
    source, result = physim.save(scene), physim / "scenario.h5"
    flags = lengthened_to(RUN_SECONDS, physim, source)
    whole, chance = physim.record(source, *flags), random.Random(scene)
    assert whole["contacts/count"].any() == (scene != ARM)
    kills = from_checkpoints = 0
    while kills < wanted:
        process = physim.spawn("run", source, *flags, stderr=subprocess.DEVNULL)
        if is_killed(process, result, chance.uniform(0, RUN_SECONDS)):
            kills += 1
            assert physim.json("info", result)["frames"] == check_frames_and_firings(result, whole)
            from_checkpoints += physim.json("run", source, *flags, "--resume")["resumed_steps"] > 0
        assert whole.unlike(Recording(result)) == []
        result.unlink()
    print(f"\n{kills} kills: all opened and resumed, {from_checkpoints} from a checkpoint and the rest from step 0")
    assert from_checkpoints > 0


def test_sweeps_in_lanes_killed_at_random_instants_resume_to_the_same_bytes(physim):
    source, folder, cases = physim.save(ARM + "stop_when: swing.count > gain\n"), physim / "killed", 64
    sweep = ["sweep", source, "--vary", f"params.gain=1:3:{cases}", "--steps", 100_000, "--summary-only", "-j", 1]
    whole, chance = physim.json(*sweep, "-o", "whole"), random.Random(0)
    assert whole["in_lanes"] > 0.9 * cases
    kills = kept = 0
    while kills < SWEEP_KILLS:
        process = physim.spawn(*sweep, "-o", folder, stderr=subprocess.DEVNULL)
        if is_killed(process, folder, chance.uniform(0, whole["wall_seconds"])):
            kills += 1
            noted = sum(log.read_text().count(" stopped ") for log in folder.glob(".sweep/shard-*.log"))
            resumed = physim.json(*sweep, "-o", folder, "--resume")
            assert resumed["kept"] >= noted - 1  # the last line may be cut short
            kept += resumed["kept"]
        assert contents(physim / "whole") == contents(folder)
        shutil.rmtree(folder)
    print(f"\n{kills} kills: all resumed, keeping {kept} of {kills * cases} cases")
    assert kept > 0


def test_a_result_is_sound_after_every_write_while_its_indexes_split(physim):
    source, whole, count = physim.save(swarm(60, 20_000)), None, 0
    for state in states_of_result(source, physim.folder):
        whole = whole or Recording(physim / "whole.h5")
        assert check_whole_frames(state, whole) == physim.json("info", state)["frames"]
        count += 1
    print(f"\n{count} states of the file, all sound")
    shutil.rmtree(physim.folder)

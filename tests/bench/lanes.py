"""Times sweeps of 64 small cases in lanes, against the same sweeps run case by case, on one core.

python3 tests/bench/lanes.py [BUILD_FOLDER]
"""

import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCENES = {
    "Duffing's oscillator": """
dt: 0.01
duration: 50
integrator: rk4
gravity: [0, 0, 0]
bodies: [{name: bob, mass: 1, position: [0.1, 0, 0]}]
forces:
  - {type: potential, energy: bob.x^4/4 - bob.x^2/2}
  - {type: damping, linear: 0.2}
  - {type: applied, body: bob, force: [a*cos(1.2*t), 0, 0]}
measure: {top: {max: bob.x}}
""",
    "Two planets in orbit": """
dt: 0.002
duration: 10
integrator: rk4
gravity: [0, 0, 0]
bodies:
  - {name: sun, mass: 1, type: static}
  - {name: inner, mass: 0.001, position: [1, 0, 0], velocity: [0, 0.6 + a/2, 0]}
  - {name: outer, mass: 0.001, position: [3, 0, 0], velocity: [0, 0.55, 0]}
forces: [{type: gravitation, bodies: [sun, inner, outer], G: 1}]
""",
    "A box on a spring": """
dt: 0.002
duration: 10
integrator: rk4
bodies: [{name: box, mass: 1, shape: {type: box, size: [0.1, 0.2, 0.3]}, position: [1, 0, 0]}]
forces:
  - {type: spring, bodies: [world, box], anchors: [[0, 0, 0], [0.95, 0.02, 0]], stiffness: 50*a + 20, damping: 0.1}
""",
    "A ball with drag and a `stop_when`, under `semi_implicit_euler`": """
dt: 0.001
duration: 50
bodies:
  - name: ball
    mass: 0.4
    shape: {type: sphere, radius: 0.11}
    position: [0, 0.1, 0]
    velocity: [30*cos(a), 30*sin(a), 0]
    angular_velocity: [0, 20, 0]
forces: [{type: drag, coefficient: 0.4}, {type: magnus}]
stop_when: ball.y < 0
measure: {range: ball.x}
""",
}
SWEEP = ["sweep", "scene.yaml", "--vary", "params.a=0.2:1:64", "--summary-only", "--jobs", "1", "-o", "out"]


def sweep(program: Path, scene: str, *flags: str) -> tuple[float, list[dict[str, str]]]:
    """The microseconds of the whole command for each step, and the rows of its summary."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "scene.yaml").write_text("params: {a: 1}" + scene)
        start = time.perf_counter()
        subprocess.check_output([str(program), *SWEEP, *flags], cwd=folder)
        seconds = time.perf_counter() - start
        rows = list(csv.DictReader(Path(folder, "out/summary.csv").read_text().splitlines()))
    return 1e6 * seconds / sum(int(row["steps"]) for row in rows), rows


def main() -> None:
    program = Path(sys.argv[1] if len(sys.argv) > 1 else "build").resolve() / "physim"
    print("| Scene | us per step, in lanes / alone | Times as fast |\n|---|---|---|")
    for name, scene in SCENES.items():
        (together, rows), (alone, same_rows) = sweep(program, scene), sweep(program, scene, "--fail-fast")
        if rows != same_rows:
            sys.exit(f"{name}: the lanes changed a result")
        print(f"| {name} | {together:.2f} / {alone:.2f} | {alone / together:.1f} |")


if __name__ == "__main__":
    main()

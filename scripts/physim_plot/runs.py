"""Figures of one result, or of several laid over one another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from figures import Array, add_legend, literal, log_scale, panels, require
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from result import Result

MOST_BODIES = 8  # drawn unless the user names some
MOST_PAIRS = 5


@dataclass
class Run:
    result: Result
    label: str  # what tells it from the other runs; empty if it is alone
    bodies: Sequence[str]  # those that the user named

    def caption(self, curve: str = "") -> str:
        return literal(": ".join(part for part in (self.label, curve) if part))

    def paths(self) -> dict[str, Array]:
        names = self.result.names("state")
        shown = self.bodies or names[:: -(-len(names) // MOST_BODIES) or 1]
        return {name: self.result.path_of(names.index(name)) for name in shown}


def draw_energy(axes: Axes, runs: Sequence[Run]) -> None:
    for run in runs:
        for kind in ("kinetic", "potential", "total") if len(runs) == 1 else ("total",):
            axes.plot(run.result.time, run.result.series(f"energy/{kind}"), label=run.caption() or kind)
    axes.set(title="Energy" if len(runs) == 1 else "Total energy", xlabel="time (s)", ylabel="energy (J)")


def draw_ledger(axes: Axes, runs: Sequence[Run]) -> None:
    for run in runs:
        for source, work in run.result.work().items():
            axes.plot(run.result.time, work, label=run.caption(source))
        axes.plot(run.result.time, run.result.series("energy/drift"), label=run.caption("drift"))
    if len(runs) == 1:
        total = runs[0].result.series("energy/total")
        axes.plot(runs[0].result.time, total - total[:1], "k:", label="change in total")
    axes.set(title="Ledger: work done on the bodies", xlabel="time (s)", ylabel="energy (J)")


def draw_drift(axes: Axes, runs: Sequence[Run]) -> None:
    for run in runs:
        axes.plot(run.result.time, np.abs(run.result.series("energy/drift")), label=run.caption())
    log_scale(axes, "exactly zero")
    axes.set(title="Numerical drift", xlabel="time (s)", ylabel="|energy drift| (J)")


def draw_trajectory(axes: Axes, runs: Sequence[Run]) -> None:
    """Seen along the world axis in which the bodies move least, with y up wherever it shows."""
    paths = {run.caption(name): path for run in runs for name, path in run.paths().items() if len(path)}
    spread = sum((np.ptp(np.nan_to_num(path), axis=0) for path in paths.values()), np.zeros(3))
    across, up = [(0, 1), (2, 1), (0, 2)][int(np.argmin(spread[[2, 0, 1]]))]
    for label, path in paths.items():
        axes.plot(path[:, across], path[:, up], label=label, marker="o", markevery=[-1], linewidth=1)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(title="Trajectories" + selection(runs), xlabel=f"{'xyz'[across]} (m)", ylabel=f"{'xyz'[up]} (m)")


def draw_height(axes: Axes, runs: Sequence[Run]) -> None:
    for run in runs:
        for name, path in run.paths().items():
            axes.plot(run.result.time, path[:, 1], label=run.caption(name), linewidth=1)
    axes.set(title="Height" + selection(runs), xlabel="time (s)", ylabel="y (m)")


def draw_contacts(axes: Axes, runs: Sequence[Run]) -> None:
    for run in runs:
        if run.result.has_contacts():
            names = run.result.names("bodies")
            time, forces = run.result.contact_forces([names.index(name) for name in run.bodies], MOST_PAIRS)
            for pair, force in forces.items():
                axes.plot(time, force, label=run.caption(pair), linewidth=1)
    if axes.lines:
        forces_drawn = np.concatenate([line.get_ydata() for line in axes.lines])
        pushes = forces_drawn[forces_drawn > 0]
        if len(pushes) and pushes.max() > 30 * np.median(pushes):  # impacts would flatten the resting forces
            axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(np.median(pushes))))
            axes.set_ylim(0, 2 * pushes.max())
    else:
        axes.text(0.5, 0.6, "no contacts recorded", transform=axes.transAxes, ha="center")
    axes.set(title="Largest contact forces", xlabel="time (s)", ylabel="normal force (N)")


PANELS: dict[str, Callable[[Axes, Sequence[Run]], None]] = {
    "energy": draw_energy,
    "ledger": draw_ledger,
    "drift": draw_drift,
    "trajectory": draw_trajectory,
    "height": draw_height,
    "contacts": draw_contacts,
}


def selection(runs: Sequence[Run]) -> str:
    recorded, shown = len(runs[0].result.names("state")), len(runs[0].paths())
    return f" of {shown} of {recorded} bodies" if shown < recorded else ""


def labels(results: Sequence[Result]) -> list[str]:
    """The settings in which the runs differ or, where those are not enough, their files."""
    settings = {"name": "{}", "integrator": "{}", "solver": "{}", "coordinates": "in {}", "dt": "dt = {:.4g} s"}
    differing = [key for key in settings if len({result.attribute(key) for result in results}) > 1]
    found = [", ".join(settings[key].format(result.settings()[key]) for key in differing) for result in results]
    return found if len(set(found)) == len(results) else [str(result.path) for result in results]


def draw_runs(paths: Sequence[Path], chosen: Sequence[str], bodies: Sequence[str]) -> Figure:
    require(chosen, PANELS, "panel")
    results = [Result(path) for path in paths]
    for result in results:
        require(bodies, result.names("state"), "recorded body")
    runs = [Run(result, label, bodies) for result, label in zip(results, labels(results), strict=True)]
    if not chosen:
        chosen = list(PANELS)[: 6 if any(result.has_contacts() for result in results) else 4]
    title = ", ".join(dict.fromkeys(result.attribute("name") for result in results))
    if len(results) == 1:
        coordinates = ", in joints" if results[0].attribute("coordinates") == "joints" else ""
        title += (": {integrator}, {solver}" + coordinates + ", dt = {dt:.4g} s").format_map(results[0].settings())
    for status in sorted({result.attribute("status") for result in results} - {"completed", "stopped"}):
        title += f" ({status})"
    figure, all_axes = panels(len(chosen), title)
    for name, axes in zip(chosen, all_axes, strict=True):
        PANELS[name](axes, runs)
        add_legend(axes)
    return figure

"""Figures of the folder that `physim compare` leaves."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from figures import COLOURS, DASHES, Row, log_scale, number, panels, require
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

# Title, then the columns on the x and y axes.
PANELS = {
    "error": ("Error against time step", "dt", "position_error"),
    "cost": ("Error against cost", "step_seconds", "position_error"),
    "drift": ("Drift against time step", "dt", "max_energy_drift"),
}
# There are more integrators than usual colours, and a dash already stands for the solver.
INTEGRATOR_COLOURS = [*COLOURS, "#7B3294", "#8C510A", "#A6C924"]
MARKERS = {"bodies": "o", "joints": "^"}
AXIS_LABELS = {
    "dt": "dt (s)",
    "step_seconds": "time spent stepping (s)",
    "position_error": "final position error (m)",
    "max_energy_drift": "largest |energy drift| (J)",
}


def method_of(row: Row) -> tuple[str, str, str]:
    """A table that names no coordinates is an older one, and was in bodies."""
    return row["integrator"], row["solver"], row.get("coordinates", "bodies")


def method_label(runs: Sequence[Row], name_solver: bool, name_coordinates: bool) -> str:
    integrator, solver, coordinates = method_of(runs[0])
    label = integrator + f" + {solver}" * name_solver + f" in {coordinates}" * name_coordinates
    orders = [run["order"] for run in runs if run["order"] and run["error_resolved"] == "true"]
    return f"{label} (order {number(orders[-1]):.1f})" if orders else label


def draw_methods(axes: Axes, rows: Sequence[Row], x: str, y: str) -> None:
    """A colour for each integrator, a dash for each solver and a marker for each of the coordinates.

    Errors that the reference cannot resolve are hollow.
    """
    methods = list(dict.fromkeys(method_of(row) for row in rows))
    integrators, solvers = (list(dict.fromkeys(row[key] for row in rows)) for key in ("integrator", "solver"))
    has_joints = any(coordinates == "joints" for _, _, coordinates in methods)
    for integrator, solver, coordinates in methods:
        runs = [row for row in rows if method_of(row) == (integrator, solver, coordinates)]
        runs.sort(key=lambda run: -number(run["dt"]))
        xs, ys = (np.array([number(run[column]) for run in runs]) for column in (x, y))
        colour = INTEGRATOR_COLOURS[integrators.index(integrator) % len(INTEGRATOR_COLOURS)]
        dash, marker = DASHES[solvers.index(solver) % len(DASHES)], MARKERS[coordinates]
        label = method_label(runs, len(solvers) > 1, has_joints)
        axes.plot(xs, ys, marker=marker, color=colour, linestyle=dash, label=label)
        doubtful = np.array([y == "position_error" and run["error_resolved"] != "true" for run in runs])
        axes.plot(xs[doubtful], ys[doubtful], marker, color=colour, markerfacecolor="white")


def draw_comparison(folder: Path, rows: Sequence[Row], chosen: Sequence[str]) -> Figure:
    require(chosen, PANELS, "panel")
    chosen = chosen or list(PANELS)
    finished = [row for row in rows if row["status"] in ("completed", "stopped")]
    notes = [f"{len(rows) - len(finished)} runs that did not finish are left out"] * (len(finished) < len(rows))
    notes += ["hollow: finer than the reference resolves"] * any(row["error_resolved"] != "true" for row in finished)
    name = rows[0]["name"] or folder.name
    figure, all_axes = panels(len(chosen), name + (f" ({'; '.join(notes)})" if notes else ""))
    for panel, axes in zip(chosen, all_axes, strict=True):
        title, x, y = PANELS[panel]
        draw_methods(axes, finished, x, y)
        axes.set(title=title, xlabel=AXIS_LABELS[x], ylabel=AXIS_LABELS[y], xscale="log")
        log_scale(axes, "nothing above zero")
        if x == "dt":
            steps = sorted({number(row["dt"]) for row in finished})
            steps = steps[:: len(steps) // 7 + 1]
            axes.set_xticks(steps, [f"{step:.3g}" for step in steps])
        elif axes.get_xlim()[1] < 100 * axes.get_xlim()[0]:
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
    if finished:
        all_axes[-1].legend(loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False, fontsize=9)
    return figure

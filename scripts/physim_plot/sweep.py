"""Figures of the folder that `physim sweep` leaves: each measure over one or two parameters."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from figures import Array, PlotError, Row, add_legend, literal, number, panels, require
from matplotlib.axes import Axes
from matplotlib.figure import Figure

MOST_MEASURES = 6  # drawn unless the user names some
MOST_CURVES = 8  # a second parameter with more values makes a map

# The words that show a quantity's unit: a summary's column, a key of a scenario, or what a measure is of.
UNITS = {
    "m": "x y z position radius radii length size anchor max_penetration max_joint_error",
    "m/s": "vx vy vz speed velocity wind",
    "m/s²": "gravity",
    "rad": "angle",
    "rad/s": "wx wy wz angular_velocity",
    "s": "t time dt duration",
    "kg": "mass",
    "kg/m³": "density",
    "J": "energy drift max_energy_drift",
    "N": "force",
    "N m": "torque",
    "Hz": "frequency",
    "": "friction static_friction restitution steps frames bodies unconverged_steps iterations substeps seed "
    "relative_drift retaken_steps evaluations",
}


def with_unit(name: str, quantity: str) -> str:
    """An axis label. A parameter or a formula has no unit of its own, but is in SI like all else."""
    keys = [key for key in quantity.strip().split(".") if not key.isdigit()]
    plain = keys[:1] not in ([], ["params"], ["joints"]) and all(key.isidentifier() for key in keys)
    unit = next((unit for unit, words in UNITS.items() if plain and keys[-1] in words.split()), "SI units")
    return literal(f"{name} ({unit})" if unit else name)


def spans_decades(values: Array, decades: int) -> bool:
    """Whether a linear axis would crowd most of these values near zero."""
    return bool(0 < 10**decades * values.min() <= values.max() and np.median(values) < 0.15 * values.max())


class Parameter:
    """A varied path. Values that are not all numbers stand at 0, 1, 2 and so on, in the order given."""

    def __init__(self, path: str, rows: Sequence[Row]) -> None:
        self.path = path
        self.cells = [row[path].removeprefix("'") for row in rows]
        self.levels = list(dict.fromkeys(self.cells))
        self.numeric = not any(math.isnan(number(level)) for level in self.levels)
        places = {level: number(level) if self.numeric else index for index, level in enumerate(self.levels)}
        self.values: Array = np.array([places[cell] for cell in self.cells], dtype=float)
        self.logarithmic = self.numeric and spans_decades(np.unique(self.values), 2)

    def label(self) -> str:
        return with_unit(self.path, self.path) if self.numeric else literal(self.path)

    def describe(self, row: int) -> str:
        return f"{self.values[row]:.6g}" if self.numeric else literal(self.cells[row])

    def set_up(self, axes: Axes, axis: str) -> None:
        axes.set(**{f"{axis}label": self.label(), f"{axis}scale": "log" if self.logarithmic else "linear"})
        if not self.numeric:
            ticks = {f"{axis}ticks": range(len(self.levels)), f"{axis}ticklabels": list(map(literal, self.levels))}
            axes.set(**ticks)


def draw_curves(axes: Axes, x: Parameter, family: Parameter | None, values: Array) -> None:
    curves: dict[str, list[int]] = defaultdict(list)
    for row in np.argsort(x.values, kind="stable").tolist():
        curves[family.describe(row) if family else ""].append(row)
    for label, rows in curves.items():
        joined = x.numeric and len(set(x.values[rows])) == len(rows)  # else another parameter varies too
        marker = "" if joined and len(rows) > 60 else "o"
        axes.plot(x.values[rows], values[rows], marker=marker, linestyle="-" if joined else "", label=label)
    add_legend(axes, family.label() if family else None)


def draw_map(axes: Axes, x: Parameter, y: Parameter, values: Array, label: str) -> None:
    (xs, columns), (ys, rows) = (np.unique(axis.values, return_inverse=True) for axis in (x, y))
    axes.grid(False)
    if len(xs) * len(ys) <= 2 * len(values) and len(set(zip(columns, rows, strict=True))) == len(values):
        grid = np.full((len(ys), len(xs)), np.nan)
        grid[rows, columns] = values
        drawn = axes.pcolormesh(xs, ys, grid, shading="nearest", rasterized=True)
    else:
        drawn = axes.scatter(x.values, y.values, c=values, s=14)
    axes.figure.colorbar(drawn, ax=axes, label=label)
    y.set_up(axes, "y")


def choose_parameters(parameters: Sequence[Parameter], over: Sequence[str]) -> list[Parameter]:
    """The one for the x axis, and perhaps a second."""
    by_path = {parameter.path: parameter for parameter in parameters}
    require(over, by_path, "varied path")
    if len(over) > 2:
        raise PlotError("--over takes one path or two")
    if over:
        return [by_path[path] for path in over]
    ranked = sorted(parameters, key=lambda parameter: (not parameter.numeric, -len(parameter.levels)))
    ranked = [parameter for parameter in ranked if len(parameter.levels) > 1] or ranked[:1]
    return ranked[:2]


def draw_sweep(folder: Path, rows: Sequence[Row], measures: Sequence[str], over: Sequence[str]) -> Figure:
    manifest = json.loads((folder / "sweep.json").read_text(encoding="utf-8"))
    formulas: dict[str, str] = manifest["measures"]
    require(measures, rows[0], "column")
    measures = measures or list(formulas)[:MOST_MEASURES] or ["max_energy_drift"]
    finished = [row for row in rows if row["status"] in ("completed", "stopped")]
    if not finished:
        raise PlotError(f"{folder}: no case has finished")
    x, *second = choose_parameters([Parameter(path, finished) for path in manifest["paths"]], over)
    note = f"{len(finished)} of " if len(finished) < manifest["cases"] else ""
    figure, all_axes = panels(len(measures), f"{manifest['scenario']}: {note}{manifest['cases']} cases")
    for measure, axes in zip(measures, all_axes, strict=True):
        values = np.array([number(row[measure]) for row in finished])
        label = with_unit(measure, formulas.get(measure, measure))
        if second and len(second[0].levels) > MOST_CURVES:
            draw_map(axes, x, second[0], values, label)
        else:
            draw_curves(axes, x, second[0] if second else None, values)
            axes.set(ylabel=label, yscale="log" if spans_decades(values, 4) else "linear")
        x.set_up(axes, "x")
    return figure

import os
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import driver
import numpy as np
import pytest
from batch_scenes import SPRING, THROW, YARD

sys.path.insert(0, str(driver.REPOSITORY / "scripts/physim_plot"))
from figures import PlotError  # noqa: E402
from sources import draw  # noqa: E402


def drawn(*sources, panels=(), bodies=(), measures=(), over=()):
    return draw(sources, panels, bodies, measures, over).axes


def curves(axes):
    return {line.get_label(): line.get_xydata() for line in axes.lines}


def test_a_program_moved_elsewhere_plots_with_units_and_literal_names(physim):
    run = physim.record(YARD.replace("crate", "$\\bad$ <crate>"))
    moved = shutil.copy(driver.PROGRAM, physim / "moved")
    physim.save("raise SystemExit('a module in the current folder was imported')", "figures.py")
    subprocess.run([moved, "plot", run.file, "-o", "out.svg"], cwd=physim.folder, check=True)
    texts = set(ElementTree.parse(physim / "out.svg").getroot().itertext())
    assert {"time (s)", "energy (J)", "|energy drift| (J)", "y (m)", "normal force (N)", "$\\bad$ <crate>"} <= texts


@pytest.mark.parametrize("name, start", [("out.png", b"\x89PNG"), ("out.pdf", b"%PDF")])
def test_only_an_earlier_figure_is_replaced_unasked(physim, name, start):
    words = ["plot", physim.record(SPRING).file, "-o", physim.save("mine", name), "--panels", "energy"]
    assert "--force" in physim.error(*words)
    physim(*words, "--force")
    physim(*words)
    assert (physim / name).read_bytes().startswith(start)


def test_the_contact_force_is_the_weight(physim):
    result = physim.record(YARD, "--set", "record.every=5").file
    forces = curves(*drawn(result, panels=["contacts"]))
    assert forces["floor – crate"][-1, 1] == pytest.approx(5 * 9.81, rel=1e-3)
    assert list(curves(*drawn(result, panels=["contacts"], bodies=["ball"]))) == ["floor – ball"]


def test_runs_are_told_apart_by_their_methods(physim):
    results = [physim.record(SPRING, "--integrator", name).file for name in ("euler", "rk4")]
    (axes,) = drawn(*results, panels=["drift"])
    assert axes.get_yscale() == "log" and list(curves(axes)) == ["euler", "rk4"]
    assert curves(axes)["euler"][-1] == pytest.approx([1, 4.5 * (1.0009**100 - 1)])


def test_a_comparison_shows_error_against_step_and_cost(physim):
    runs = physim.json("compare", physim.save(SPRING), "--integrators", "rk4", "--dt", "0.02,0.01", "-o", "out")["runs"]
    for axes, x in zip(drawn(physim / "out"), ("dt", "step_seconds"), strict=False):
        assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
        assert axes.lines[0].get_xydata().tolist() == [[run[x], run["position_error"]] for run in runs]


def test_a_sweep_shows_curves_or_a_map(physim):
    grid = ["--vary", "params.height=4,16", "--vary", "params.speed=1:9:9", "--summary-only"]
    physim("sweep", physim.save(THROW), *grid, "-o", "out")
    distance, fastest = drawn(physim / "out")
    assert (distance.get_ylabel(), fastest.get_ylabel()) == ("distance (m)", "fastest (m/s)")
    assert curves(distance)["16"] == pytest.approx(np.array([[speed, 2 * speed] for speed in range(1, 10)]))
    grid, _ = drawn(physim / "out", measures=["distance"], over=["params.height", "params.speed"])
    assert grid.collections[0].get_array().tolist() == pytest.approx(np.outer(range(1, 10), [1, 2]).ravel())
    with pytest.raises(PlotError, match="did you mean 'distance'"):
        drawn(physim / "out", measures=["distanse"])


def test_what_cannot_be_plotted_is_named(physim):
    result = physim.record(SPRING).file
    assert "scenario.yaml" in physim.error("plot", "scenario.yaml", "-o", "out.png")
    assert ".svg" in physim.error("plot", result, "-o", "out.jpg")
    assert "summary.csv" in physim.error("plot", ".", "-o", "out.png")
    assert "matplotlib" in physim.error("plot", result, "-o", "out.png", env={**os.environ, "PHYSIM_PYTHON": "/none"})
    assert not list(physim.folder.glob("*.png")) and not list(physim.folder.glob(".physim*"))


def test_coordinates_tell_curves_apart(physim):
    physim("compare", physim.save(YARD), "--coordinates", "bodies,joints", "-o", "out")
    legend = drawn(physim / "out")[-1].get_legend()
    assert [text.get_text() for text in legend.texts] == [f"semi_implicit_euler in {c}" for c in ("bodies", "joints")]
    older = driver.REPOSITORY / "tests/cli/format_1/result.h5"
    (axes,) = drawn(older, physim / "out/semi_implicit_euler-pgs-joints-dt0.01.h5", panels=["drift"])
    assert ["in bodies" in text.get_text() for text in axes.get_legend().texts] == [True, False]

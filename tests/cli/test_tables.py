"""Tables, from points and from files as people save them."""

import re

import numpy as np
import pytest
from control_scenes import WEIGHTLESS, cart, end, near, point, scene, worst_drift


def sampled(physim, table, formula="f(t)", **keys):
    run = physim.record(scene(point("idle"), tables={"f": table}, signals={"y": formula}, dt=0.01, **keys))
    return run["time"], run["signals/y"]


@pytest.mark.parametrize("seed", range(4))
def test_each_interpolation_agrees_with_another_method(physim, seed):
    chance = np.random.default_rng(seed)
    xs = np.unique(chance.uniform(0, 1, 40) ** (1 + 3 * seed)) + 0.1  # ever more crowded at the start
    ys = chance.normal(size=len(xs))
    points = np.stack([xs, ys], axis=1)
    time, linear = sampled(physim, {"points": points}, duration=1.2)
    assert linear == near(np.interp(time, xs, ys), 1e-12)
    time, step = sampled(physim, {"points": points, "interpolation": "step"}, duration=1.2)
    assert step.tolist() == ys[np.maximum(np.searchsorted(xs, time, "right") - 1, 0)].tolist()
    time, repeated = sampled(physim, {"points": points, "outside": "repeat"}, "f(5*t - 2)")
    assert repeated == near(np.interp(xs[0] + (5 * time - 2 - xs[0]) % np.ptp(xs), xs, ys), 1e-9)


@pytest.mark.parametrize("count", [2, 3, 4, 5, 9])
def test_a_cubic_gives_back_a_polynomial(physim, count):
    polynomial = np.polynomial.Polynomial([1, -2, 3, 4][:count])
    xs = np.linspace(0, 1, count) ** 1.5
    time, values = sampled(physim, {"points": np.stack([xs, polynomial(xs)], axis=1), "interpolation": "cubic"})
    assert values == near(polynomial(time), 1e-12)


def test_a_table_serves_any_number_and_a_potential(physim):
    well = {"points": [[x, f"k*{x * x}"] for x in (-2, -1, 0, 1, 2)], "interpolation": "cubic"}
    content = scene(
        point("p", mass="well(1)", position=["start", 0, 0]),
        params={"k": 2, "start": "exp(0.5)"},
        tables={"well": well, "exp": {"points": [[0, 0], [1, 2]]}},
        gravity=WEIGHTLESS,
        forces=[{"type": "potential", "energy": "well(p.x)"}],
        measure={"left": "well(p.x)"},
    )
    run = physim.record(content)
    x = np.cos(np.sqrt(2))
    assert [end(run, "p", "state/position")[0], run.summary["measures"]["left"]] == near([x, 2 * x * x], 1e-10)
    assert worst_drift(run) < 1e-10


@pytest.mark.parametrize("key", ["force", "position"])
def test_a_table_may_refuse_what_lies_outside_it(physim, key):
    tables = {"road": {"points": [[0, 0], [0.5, 0]], "outside": "error"}}
    for formula in ("road(t)", "road(t + 0*held) > 1"):
        source = physim.save(cart({key: formula}, tables=tables, signals={"held": {"start": 0}}))
        assert "the table 'road' was asked for 0.50" in physim("run", source, exits=3).stderr
    physim("run", physim.save(cart({key: "t < 0.5 ? road(t) : 0"}, tables=tables)))
    physim("run", physim.save(cart({key: "road(t)"}, tables=tables, duration=0.5)))


ROWS = [(0, 1.5), (0.25, -2), (0.75, 1234.5), (1, 0)]
SAVED = {
    "plain": "time,level\n0,1.5\n0.25,-2\n0.75,1234.5\n1,0\n",
    "European": "\ufeffRig 4;;\r\n\r\nnote;time;level\r\na;0;1,5\r\n;0,25;\u22122\r\nb;0,75;1.234,5\r\n;1;0\r\n;;\r\n",
    "tabs": "Level\tTime\n1.5\t0\n-2\t.25\n1.2345E+03\t0.75\n+0\t1",
    "quoted": '"time","level"\r"0","1.5"\r"0.25","-2"\r"0.75","1,234.5"\r"1","0"\r',
    "remarks": 'time,level,remark\n0,1.5,"big" one\n# next, "a" lot\n0.25,-2\n0.75,1234.5\n# last, "few"\n1,0,"end"\n',
    "logger": "# exported\ntime, level, flag\ns, mm, -\n0, 1.5, ok\n0.25, -2\ntime, level, flag\n0.75, 1234.5\n1, 0\n",
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it(physim, text):
    physim.save(text, "data/rig.csv")
    time, values = sampled(physim, {"file": "data/rig.csv", "x": "time", "y": "level"})
    assert values == near(np.interp(time, *np.transpose(ROWS)), 1e-9)


@pytest.mark.parametrize(
    "text, columns",
    [
        (SAVED["plain"], {}),
        (SAVED["plain"].partition("\n")[2], {}),
        ("0;1,5\n0,25;-2\n0,75;1234,5\n1;0\n", {}),
        ("0\t1,5\n0,25\t-2\n0,75\t1234,5\n1\t0\n", {}),
        (SAVED["European"], {"x": 2, "y": 3}),
        (SAVED["plain"], {"y": "level"}),
        ("# time level\n0.0e+00  1.5\n 0.25 -2\n0.75 1234.5\n1 0\n", {}),
        ("time level\ns 1/s\n0 1.5\n0.25 -2\n0.75 1234.5\n1 0\n", {"x": "time", "y": "level"}),
        ("t,3,2\n0,1.5,9\n0.25,-2,9\n0.75,1234.5,9\n1,0,9\n", {"x": "t", "y": 3}),
    ],
)
def test_columns_need_no_headings(physim, text, columns):
    physim.save(text, "rig.csv")
    time, values = sampled(physim, {"file": "rig.csv", **columns})
    assert values == near(np.interp(time, *np.transpose(ROWS)), 1e-9)


@pytest.mark.parametrize(
    "text, words",
    [
        ("time,level\n0,1\n2,1\n1,1\n", "rig.csv:4:1: a table's x must rise"),
        ("time,level\n0,1\n1,\n", "rig.csv:3:2: a value is missing"),
        ("time,level\n0,1\n1,#N/A\n", "rig.csv:3:2: '#N/A' is not a value"),
        ("time,level\n0,1\n1,2\nTotal,3\n", "rig.csv:4:1: 'Total' is not a number"),
        ("time,level\n0,0,1,5\n1,0,2,5\n", "rig.csv:2:3: this row has more values"),
        ("time;level\n0;1,234\n1;2\n", "rig.csv:2:2: '1,234' is ambiguous"),
        ("time level\n0 0 1\n1 1 2\n", "rig.csv:2:1: this row has 3 values and line 1 has 2"),
        ("time (s) level (m)\n0 1 5\n1 2 5\n", "spaces cannot tell the columns"),
        ("time,levle\n0,1\n1,2\n", "did you mean 'levle'"),
        ("time,level,level\n0,1,1\n1,2,2\n", "is repeated"),
        ("time,level\n0,1\n", "at least two rows"),
        ("", "the table is empty"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(physim, text, words):
    physim.save(text, "rig.csv")
    source = physim.save(scene(point("idle"), tables={"f": {"file": "rig.csv", "x": "time", "y": "level"}}))
    assert words in physim.error("check", source.name)


@pytest.mark.parametrize(
    "table, line, words",
    [
        ("points:\n      - [0, 1]\n      - [0, 2]", 8, "must rise"),
        ("points: [[0, 1], [1, f(0)]]", 6, "in terms of itself"),
        ("points: [[0, 1], [1, 2]]\n    x: time", 7, "only a table with a 'file'"),
        ("file: lost.csv", 6, "cannot read the table"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(physim, table, line, words):
    message = physim.error(
        "check", physim.save(f"dt: 1\nsteps: 1\nbodies: [{{mass: 1}}]\ntables:\n  f:\n    {table}\n").name
    )
    assert re.match(rf"scenario\.yaml:{line}:", message) and words in message, message


def test_a_result_needs_no_file_and_notices_a_changed_one(physim):
    file = physim.save(SAVED["plain"], "rig.csv")
    source = physim.save(cart({"force": "f(t)"}, tables={"f": {"file": "rig.csv", "interpolation": "cubic"}}))
    physim("run", source, "--duration", 0.5)
    whole = physim.record(source)
    file.write_text(SAVED["plain"].replace("-2", "-3"))
    assert "the scenario has changed" in physim.error("run", source, "--resume")
    file.unlink()
    assert whole.unlike(physim.record(physim("info", whole.file, "--scenario").stdout)) == []


@pytest.mark.parametrize(
    "text, words",
    [
        ("x,y\n0,900\n1,1,200\n", "rig.csv:3:3: this row has more values"),
        ("x,y\n0,5,5\n1,6,5\n", "rig.csv:2:3: this row has more values"),
        ("x,y\n0,\n1,6\n2,7\n", "rig.csv:2:2: a value is missing"),
        ("x,y\n0,n/a\n1,n/a\n2,7\n3,8\n", "rig.csv:2:2: 'n/a' is not a number"),
        ("x,y\n-1 m,-5 m\n2,7\n3,8\n", "rig.csv:2:1: '-1 m' is not a number"),
    ],
)
def test_no_faulty_row_passes_for_a_title_when_the_columns_are_not_named(physim, text, words):
    physim.save(text, "rig.csv")
    assert words in physim.error("check", physim.save(scene(point("idle"), tables={"f": {"file": "rig.csv"}})))

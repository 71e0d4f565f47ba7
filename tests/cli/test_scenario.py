"""`check` and `list`: what is said about bad input, scenarios as people save them, the limits, and the observers."""

import json
import re
import resource

import jsonschema
import numpy as np
import pytest
import yaml
from driver import REPOSITORY

CRATE = """\
dt: 0.01
steps: 3
bodies:
  - name: crate
    shape: {type: box, size: [1, 2, 0.5]}
    mass: 2.5
    position: [0, 1.5, 0]
"""


def edit(old, new):
    assert old in CRATE
    return CRATE.replace(old, new)


def resolved(physim, content, *flags):
    return physim("check", "--resolved", physim.save(content).name, *flags).stdout


# The scenario, the line and column of its error, and words that the message must have.
MISTAKES = [
    (edit("position", "postion"), "7:5", "bodies.crate: unknown key 'postion'; did you mean 'position'?"),
    (edit("mass", "Mass"), "6:5", "did you mean 'mass'?"),
    (edit("box", "bx"), "5:19", "did you mean 'box'?"),
    (edit("type", "typ"), "5:13", "did you mean 'type'?"),
    (edit("size", "radius"), "5:24", "belongs to sphere, capsule and cylinder, not to box"),
    (edit(", size: [1, 2, 0.5]", ""), "5:12", "'size' is missing"),
    (edit("steps: 3\n", ""), "1:1", "'duration' or 'steps' is missing"),
    (CRATE + "duration: 1", "8:1", "'steps' or 'duration', not both"),
    (CRATE + "    density: 1", "8:5", "'mass' or 'density', not both"),
    (CRATE + "    mass: 1", "8:5", "'mass' is repeated; it first appears on line 6"),
    (CRATE + "    gravity: [0, 0, 0]", "8:5", "belongs at the top level"),
    (edit("steps: 3", "steps: 2.5"), "2:8", "steps: must be a whole number"),
    (edit("2.5", ""), "6:5", "mass: has no value"),
    (CRATE + "solver:", "8:1", "solver: has no value; it must be pgs, "),
    ("```yaml\n" + CRATE, "1:1", "Markdown"),
    (edit("dt: ", "dt:\u00a0"), r"2:\d+", "no-break space"),
    (CRATE + "stop_when: big crate.y < 0", "8:12", "no body is named 'big crate'"),
    (edit("2.5", "1 - 3"), "6:11", "must be 0 or more, not 1 - 3 = -2"),
    (edit("2.5", ".inf"), "6:11", "not a finite number"),
    (edit("2.5", "sqrt(-1)"), "6:11", "must be a finite number"),
    (edit("2.5", "1e999"), "6:11", "out of range"),
    (edit("2.5", "2,5"), "6:11", "decimals take a point"),
    (edit("1.5", "1,5"), "7:15", "decimals take a point"),
    (CRATE + "air: {density: 1,2}", "8:18", "decimals take a point"),
    (edit("2.5", "2 500"), "6:11", "separators"),
    (edit("2.5", "2.5 kg"), "6:11", "no unit"),
    (edit("1.5", "−1.5"), "7:19", "typographic dash"),
    (edit("1.5", "45deg"), "7:19", "45*deg"),
    (edit("2.5", "2**3"), "6:11", "a^b"),
    (edit("2.5", "sqr(2)"), "6:11", "did you mean 'sqrt'?"),
    (edit("2.5", "atan2(2)"), "6:11", "takes 2 arguments"),
    (edit("2.5", "2 + t"), "6:11", "cannot vary with the time"),
    (edit("2.5", "wieght") + "params: {weight: 1}", "6:11", "did you mean 'weight'?"),
    (CRATE + "air: {density: standrad}", "8:16", "did you mean 'standard'?"),
    (CRATE + "\nimpacts: locate", r"\d+:1", "belongs under 'collision'"),
    (CRATE + "\nrotation: matrix", r"\d+:1", "belongs under 'integrator'"),
    (edit("crate", "“crate”"), "4:11", "straight quotes"),
    (edit("crate", "world"), "4:11", "fixed frame"),
    (edit("crate", '"crate'), "4:11", "never closed"),
    (edit("crate", "Kübel").encode("latin-1"), "4:11", "UTF-8"),
    (edit("    mass", "\tmass"), r"6:\d+", "not tabs"),
    (edit("1.5", "random(0, 1)"), "7:19", "needs quotes"),
    (edit("2.5", "1 > 0 ? 1 : 2"), r"6:\d+", "needs quotes"),
    (edit("1.5", "1 > 0 ? 1 : 2"), r"7:\d+", "needs quotes"),
    (CRATE + "  - {name: b_{i}, mass: 1}", r"8:\d+", "needs quotes"),
    (edit("type: box", "type:box"), "5:13", "space after its colon"),
    (edit("  - name", "    name"), "4:5", "begins with '- '"),
    (edit("0, 1.5, 0", "0 1.5 0"), "7:15", "commas"),
    (edit("2.5", "!kg 2.5"), "6:11", "tag"),
    (" " + CRATE, "2:1", "second document"),
    (CRATE + "    repeat: {i: 2}", "4:11", "(i = 1): the name 'crate' is used twice"),
    (CRATE + "    velocity: [t, 0, 0]", "8:15", "kinematic"),
    (CRATE + "    velocity: [1, 0, 0]\n    type: static", "8:15", "cannot move"),
    (CRATE + "    orientation: [0, 0, 0, 0]", "8:18", "must not be zero"),
    (CRATE + "    ignore: [walls]", "8:14", "no body has the group 'walls'"),
    (CRATE + "    inertia: [1, 1, 3]", "8:14", "bodies.crate.inertia"),
    (CRATE + "    material: {friction: 1, static_friction: 0.5}", "8:46", "at least the friction"),
    (CRATE + "joints: [{type: ball, bodies: [world, create]}]", "8:39", "did you mean 'crate'?"),
    (CRATE + "joints: [{type: ball, bodies: [crate, crate]}]", "8:31", "to itself"),
    (CRATE + "joints: [{type: hinge, bodies: [world, crate], axis: [0, 0, 0]}]", "8:54", "must not be zero"),
    (CRATE + "joints: [{type: distance, bodies: [world, crate], limits: [2, 1]}]", "8:59", "reversed"),
    (CRATE + "solver: {substeps: 2}", "8:20", "pgs does not use this option"),
    (CRATE + "params: {a: b, b: a}", "8:19", "'a' is defined in terms of itself"),
    (CRATE + "version: 2", "8:10", "newer"),
    (CRATE + "stop_when: crate.y = 0", "8:12", "=="),
    (CRATE + "stop_when: 0 < crate.y < 1", "8:12", "&&"),
    (CRATE + "stop_when: crate.sped > 1", "8:12", "did you mean 'speed'?"),
    (CRATE + "params: {h: 1}\nmeasure: {h: crate.y}\nexpect: [h > 0]", "10:10", "both a param and a measure"),
]


@pytest.mark.parametrize("content, place, words", MISTAKES, ids=[words for _, _, words in MISTAKES])
def test_a_mistake_is_located_and_explained(physim, content, place, words):
    message = physim.error("check", physim.save(content).name)
    assert re.match(rf"scenario\.yaml:{place}: ", message) and words in message


SPELLINGS = {
    "bom_crlf": "\ufeff" + CRATE.replace("\n", "\r\n"),
    "cr": ("# old Mac\n" + CRATE).replace("\n", "\r"),
    "utf16_le": CRATE.replace("\n", "\r\n").encode("utf-16"),
    "utf16_be": ("\ufeff" + CRATE).encode("utf-16-be"),
    "utf16_cr": ("# old Mac\n" + CRATE).replace("\n", "\r").encode("utf-16"),
    "utf32": CRATE.encode("utf-32"),
    "latin1_comment": ("# Größe\n" + CRATE).encode("latin-1"),
    "markers": f"%YAML 1.2\n---\n{CRATE}---\n",
    "json": json.dumps(yaml.safe_load(CRATE), indent="\t"),
    "numbers": edit("2.5", "'25E-1'").replace("0.5", "+.5").replace("3", "3.0"),
    "blank_sections": CRATE + "joints:\nparams:\nrecord:\nexpect:\nforces: []",
    "templates": "templates: [&a {mass: 2.5, name: x}, &b {mass: 1}]\n" + edit("mass: 2.5", "<<: [*a, *b]"),
}


@pytest.mark.parametrize("form", SPELLINGS)
def test_another_spelling_is_the_same_scenario(physim, form):
    assert resolved(physim, SPELLINGS[form]) == resolved(physim, CRATE)


def doubling_compounds(levels):
    shapes = [f"&s{i + 1} {{type: compound, parts: [{f'{{shape: *s{i}}},' * 4}]}}" for i in range(levels)]
    anchors = ", ".join(["&s0 {type: sphere, radius: 1}", *shapes])
    return f"templates: [{anchors}]\n" + edit("{type: box, size: [1, 2, 0.5]}", f"*s{levels}")


EXCESSES = {
    "nesting": lambda: CRATE + "templates: " + "{a: " * 5000,
    "parts": lambda: doubling_compounds(15),
    "compound_depth": lambda: doubling_compounds(2000),
    "bodies": lambda: CRATE + "  - {mass: 1, repeat: {i: 2000, j: 1001}}",
    "empty_repeats": lambda: CRATE + "  - {mass: 1, repeat: {i: 1e9, j: 1e9, k: 0}}",
    "params": lambda: CRATE + "params:\n" + "".join(f"  p{i}: p{i + 1}\n" for i in range(5000)),
    "expression": lambda: edit("2.5", "1+" * 6000 + "1"),
    "operands": lambda: edit("2.5", "1+(" * 1000 + "1" + ")" * 1000),
    "steps": lambda: edit("steps: 3", "duration: 1e300"),
}


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


def capped(physim):
    """A sanitizer's shadow memory does not fit under a cap."""
    return {"preexec_fn": cap_memory} if physim("--version", exits=None, preexec_fn=cap_memory).returncode == 0 else {}


@pytest.mark.parametrize("excess", EXCESSES)
def test_a_limit_is_named_before_memory_runs_out(physim, excess):
    assert "limit" in physim.error("check", physim.save(EXCESSES[excess]()), **capped(physim))


def test_a_huge_file_is_refused_unread(physim):
    with open(physim / "huge.yaml", "wb") as file:
        file.truncate(2 << 30)
    assert "limit of 1024 MiB" in physim.error("check", "huge.yaml", **capped(physim))


def test_check_goes_on_after_a_bad_file(physim):
    report = physim.json("check", "absent.yaml", "-", input=CRATE, exits=2)
    absent, piped = report["scenarios"]
    assert "No such file" in absent["error"] and (piped["valid"], piped["name"], piped["steps"]) == (True, "stdin", 3)


def test_other_programs_read_the_resolved_scenario(physim):
    flags = ["--dt", "1e-5", "--duration", "1/10", "--solver", "soft_step", "--set", "bodies.crate.name='no'"]
    scenario = yaml.safe_load(resolved(physim, CRATE, *flags))
    assert (scenario["dt"], scenario["steps"], scenario["bodies"][0]["name"]) == (1e-5, 10_000, "no")
    assert scenario["solver"]["substeps"] >= 1 and scenario["bodies"][0]["material"]["static_friction"] == 0.5


def test_measures_see_every_step_of_bodies_with_any_name(physim):
    measures = {
        "top": {"max": "球 1.y"},
        "low": {"min": "球 1.vy + left-hand.x"},
        "mean": {"mean": "球 1.vy"},
        "sum": "kinetic + potential - energy + t",
    }
    bodies = [
        {"name": "球 1", "mass": 1, "velocity": [0, 2, 0]},
        {"name": "left-hand", "mass": 1, "position": [3, 0, 0]},
    ]
    scenario = {"dt": 0.125, "duration": 1, "gravity": [0, -8, 0], "bodies": bodies, "measure": measures}
    summary = physim.json("run", physim.save(scenario), "--no-output", "--integrator", "rk4")
    assert np.allclose([summary["measures"][name] for name in measures], [0.25, -3, -2, 1], rtol=0, atol=1e-13)


def test_list_says_which_methods_combine(physim):
    catalog = physim.json("list")
    path = physim.save(CRATE)
    for solver in catalog["solvers"]:
        for name in (integrator["name"] for integrator in catalog["integrators"]):
            exits = 0 if name in solver["integrators"] else 2
            physim("check", path, "--solver", solver["name"], "--integrator", name, exits=exits)
    table = physim("list").stdout
    assert all(entry["name"] in table for family in catalog.values() for entry in family)


@pytest.mark.parametrize("flag, page", [("--keys", "scenario-keys.md"), ("--schema", "scenario.schema.json")])
def test_the_generated_pages_are_current(physim, flag, page):
    current = physim("list", flag).stdout == (REPOSITORY / "docs" / page).read_text()
    assert current, f"run: physim list {flag} > docs/{page}"


def test_the_schema_accepts_the_examples_and_rejects_mistakes(physim):
    schema = json.loads(physim("list", "--schema").stdout)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for text in [resolved(physim, CRATE), *(path.read_text() for path in REPOSITORY.glob("scenarios/**/*.yaml"))]:
        validator.validate(yaml.safe_load(text))
    for old, new in [("mass", "mas"), ("size", "radius"), ("2.5", "-1"), ("0, 1.5, 0", "0"), ("dt", "duration")]:
        assert not validator.is_valid(yaml.safe_load(edit(old, new)))


@pytest.mark.parametrize(
    "change",
    [{"bodies": []}, {"bodies": None}, {"record": None}, {"joints": None}, {"expect": None}, {"air": None}]
    + [{"$schema": "scenario.schema.json"}, {"solver": None}, {"gravity": None}, {"material_pairs": None}]
    + [{"measure": {"m": {"max": "t", "min": "t"}}}],
    ids=str,
)
def test_the_schema_and_the_program_agree_on_empty_values(physim, change):
    content = yaml.safe_load(CRATE) | change
    is_valid = jsonschema.Draft7Validator(json.loads(physim("list", "--schema").stdout)).is_valid(content)
    physim("check", physim.save(content), exits=0 if is_valid else 2)


@pytest.mark.parametrize("goal", ["velocity", "position", "force"])
@pytest.mark.parametrize("damping", [0, 2])
def test_the_schema_and_the_program_allow_damping_only_to_a_motor_that_gives_a_force(physim, goal, damping):
    joint = {"type": "slider", "bodies": ["world", "crate"], "axis": [1, 0, 0], "motor": {goal: 0, "damping": damping}}
    content = yaml.safe_load(CRATE) | {"joints": [joint]}
    is_allowed = goal == "force" or damping == 0
    assert jsonschema.Draft7Validator(json.loads(physim("list", "--schema").stdout)).is_valid(content) == is_allowed
    physim("check", physim.save(content), exits=0 if is_allowed else 2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize(
    "written, meant",
    [
        (json.dumps("\U0001f680 é\U0001d11e"), "\U0001f680 é\U0001d11e"),
        (r'&n "a\_b\"\Nc"', 'a\xa0b"\x85c'),
        (r'"a\\_b\_"', "a\\_b\xa0"),
        (r"""'"\ud83d\ude80\_"'""", r'"\ud83d\ude80\_"'),
        (r'a "\_b\N"', r'a "\_b\N"'),
    ],
)
def test_escapes_count_inside_double_quotes_alone(physim, written, meant, mark, encoding):
    text = f'{mark}description: "é\\_\\uD83D\\uDE80"\ndt: 1\nsteps: 1\nbodies:\n  - mass: 1\n    name: {written}\n'
    assert physim.record(text.encode(encoding))["state/name"].tolist() == [meant]


@pytest.mark.parametrize("damage", [b"\x00\xd8a\x00", b"a"], ids=["half a pair", "half a unit"])
def test_damaged_utf16_is_refused_where_it_breaks(physim, damage):
    message = physim.error("check", physim.save((CRATE + "name: ").encode("utf-16") + damage).name)
    assert message.startswith(f"scenario.yaml:{len(CRATE.splitlines()) + 1}:7: this is not UTF-8 or UTF-16 text")


@pytest.mark.parametrize(
    "typed, advice",
    [("RK4", "did you mean 'rk4'"), ("verlett", "did you mean 'verlet'")]
    + [(name, "the choices are") for name in ("rk5", "gauss6", "explicit_euler", "explicit_midpoint", "radau")],
)
def test_no_other_method_is_suggested(physim, typed, advice):
    source = physim.save(CRATE)
    assert advice in physim.error("check", source, "--integrator", typed)
    assert advice in physim.error("compare", source, "--integrators", typed)


@pytest.mark.parametrize(
    "keys, advice",
    [
        ({"motor": {"position": "0.001*sin(20*pi*t)"}}, "start: {velocity: 0.06283"),
        ({"motor": {"position": 0.3}}, "start: {position: 0.3}"),
        ({"motor": {"position": 1000}, "start": {"position": 999.9}}, "start: {position: 1000}"),
        ({"motor": {"velocity": 2}}, "start: {velocity: 2}"),
        ({"motor": {"position": "0.001*sin(20*pi*t)"}, "start": {"velocity": 0.0628}}, None),
        ({"motor": {"position": "1 - cos(9*t)"}}, None),
        ({"motor": {"position": "t^3"}}, None),
        ({"motor": {"velocity": "sin(t)"}}, None),
        ({"motor": {"velocity": 2, "max_force": 5}}, None),
    ],
)
def test_a_motor_that_would_jerk_at_the_start_gets_a_warning(physim, keys, advice):
    rail = {"type": "slider", "bodies": ["world", "table"], "axis": [1, 0, 0]} | keys
    source = physim.save({"dt": 1e-3, "steps": 1, "bodies": [{"name": "table", "mass": 1}], "joints": [rail]})
    warnings = physim.json("check", source)["scenarios"][0]["warnings"]
    assert [advice in warning for warning in warnings] == ([True] if advice else [])

import contextlib
import os
import signal
import time
from pathlib import Path

import h5py
import pytest
from batch_scenes import SPRING, THROW, column, contents, distance, read_csv

GRID = ["--vary", "params.height=1,4", "--vary", "params.speed=-0.1:0.2:4"]
SLOW = ["--vary", "steps=5,1e11,6", "--set", "record.every=1e9", "--integrator", "verlet", "--jobs", 1, "-o", "out"]


def sweep(physim, *flags, **options):
    if not (physim / "scenario.yaml").exists():
        physim.save(THROW)
    return physim.json("sweep", "scenario.yaml", *flags, **options)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def children(process):
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(status.read_text().rpartition(")")[2].split()[1]) == process.pid:
                found.append(int(status.parent.name))
    return found


@pytest.fixture
def stuck(physim):
    """A sweep that has finished its first case, and is in the middle of an endless one."""
    process = physim.spawn("sweep", physim.save(SPRING), *SLOW)
    try:
        wait_until((physim / "out/case-00001.h5").exists)
        yield process
    finally:
        process.kill()
        process.wait()


def test_a_grid_has_clean_values_and_right_answers(physim):
    sweep(physim, *GRID, "-o", "out")
    assert column(physim / "out", "params.speed") == ["-0.1", "0", "0.1", "0.2"] * 2
    exact = [distance(speed, height) for height in (1, 4) for speed in (-0.1, 0, 0.1, 0.2)]
    assert column(physim / "out", "distance", float) == pytest.approx(exact, abs=1e-9)
    assert physim.json("info", "out/case-00007.h5")["state_hash"] == column(physim / "out", "state_hash")[7]


def test_jobs_and_simultaneous_shards_leave_the_same_bytes(physim):
    sweep(physim, *GRID, "-o", "one", "--jobs", 1)
    sweep(physim, *GRID, "-o", "many", "--jobs", 5)
    shards = [physim.spawn("sweep", "scenario.yaml", *GRID, "-o", "shards", "--shard", f"{i}/10") for i in range(10)]
    assert [shard.wait() for shard in shards] == [0] * 10
    assert contents(physim / "one") == contents(physim / "many") == contents(physim / "shards")


def test_the_last_shard_writes_the_summary_and_a_later_one_keeps_it_whole(physim):
    flags = [*GRID, "-o", "out", "--summary-only", "--shard"]
    assert [sweep(physim, *flags, shard)["summary_rows"] for shard in ("1/2", "0/2", "2/3")] == [None, 8, 8]


def test_zipped_lists_hold_vectors_and_expressions(physim):
    lists = ["--vary", "gravity=[0,-8,0], [0, -2, 0]", "--vary", "params.speed=-2*1,max(1, 5)", "--zip"]
    sweep(physim, *lists, "-o", "out")
    assert column(physim / "out", "distance", float) == pytest.approx([-2, 10])
    assert column(physim / "out", "gravity") == ["[0,-8,0]", "[0, -2, 0]"]
    assert column(physim / "out", "params.speed") == ["'-2*1", "max(1, 5)"]  # a formula to a spreadsheet


def test_a_column_name_is_never_used_twice(physim):
    physim.save(THROW.replace("distance:", "steps:"))
    sweep(physim, "--vary", "dt=1/10:1/20:2", "-o", "out")
    row = read_csv(physim / "out/summary.csv")[0]
    assert (row["dt"], row["result.dt"], float(row["measure.steps"])) == ("0.1", "0.1", pytest.approx(3))


def test_a_path_may_depend_on_an_earlier_value(physim):
    physim.save(SPRING)
    assert sweep(physim, "--vary", "solver=soft_step", "--vary", "solver.substeps=2,4", "-o", "out")["succeeded"] == 2


def test_failures_are_rows_unless_the_first_is_to_stop_the_rest(physim):
    physim.save(SPRING)
    flags = ["--vary", "params.stiffness=1,nonsense,1e12,2", "--jobs", 1]
    sweep(physim, *flags, "-o", "all", exits=1)
    assert column(physim / "all", "status") == ["completed", "failed", "diverged", "completed"]
    messages = column(physim / "all", "message")
    assert "nonsense" in messages[1] and "weight" in messages[2]
    assert sweep(physim, *flags, "-o", "all", "--resume", exits=1)["kept"] == 3
    assert sweep(physim, *flags, "-o", "fast", "--fail-fast", exits=1)["unfinished"] == 2
    assert column(physim / "fast", "status") == ["completed", "failed"]


@pytest.mark.parametrize("mode", [[], ["--summary-only"]], ids=str)
def test_resuming_redoes_only_the_cases_that_changed(physim, mode):
    def resume(speeds):
        return sweep(physim, "--vary", f"params.speed={speeds}", "-o", "out", "--resume", *mode)["kept"]

    assert [resume("1,2,3"), resume("1,2,3"), resume("1,5,3,4")] == [0, 3, 2]
    physim.save("# A comment, and a value that every case replaces.\n" + THROW.replace("speed: 3", "speed: 7"))
    assert resume("1,5,3,4") == 4
    physim.save(THROW.replace("height: 4", "height: 16"))
    assert resume("1,5,3,4") == 0
    assert column(physim / "out", "distance", float) == pytest.approx([2, 10, 6, 8])


def test_resuming_notices_a_changed_mesh_and_a_changed_copy(physim):
    body = {"name": "b{i}", "repeat": {"i": 2}, "collide": False, "shape": {"type": "convex", "file": "part.obj"}}
    physim.save({"dt": 0.1, "steps": 1, "bodies": [body]})

    def resume(size, masses):
        physim.save(f"v 0 0 0\nv {size} 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 2 4\n", "part.obj")
        return sweep(physim, "--vary", f"bodies.b1.mass={masses}", "-o", "out", "--resume", "--summary-only")["kept"]

    assert [resume(1, "1,2"), resume(1, "1,3"), resume(2, "1,3")] == [0, 1, 0]


def test_resuming_mends_a_damaged_file_and_a_torn_journal(physim):
    sweep(physim, *GRID, "-o", "out")
    whole = contents(physim / "out")
    os.truncate(physim / "out/case-00002.h5", 1000)
    physim.save(whole[".sweep/merged.log"][:50], "out/.sweep/shard-0-of-1.log")
    assert sweep(physim, *GRID, "-o", "out", "--resume")["kept"] == 7
    assert contents(physim / "out") == whole


def test_a_folder_that_holds_something_else_is_refused(physim):
    sweep(physim, *GRID, "-o", "out")
    notes, before = physim.save("mine", "out/notes.txt"), contents(physim / "out")
    for flags in (GRID[:2], [*GRID[:2], "--resume"], [*GRID, "--dt", 0.02], [*GRID[:3], "params.speed=1", "--resume"]):
        assert "another sweep" in physim.error("sweep", "scenario.yaml", *flags, "-o", "out")
    assert contents(physim / "out") == before
    sweep(physim, *GRID[:2], "-o", "out", "--force")
    assert len(list((physim / "out").glob("*.h5"))) == 2 and notes.exists()
    physim.save("mine", "other/summary.csv")
    physim.error("sweep", "scenario.yaml", *GRID, "-o", "other")


def test_a_dry_run_checks_every_case_and_writes_nothing(physim):
    cases = sweep(physim, "--vary", "bodies.stone.mass=1,0", "-o", "out", "--dry-run", exits=1)["cases"]
    assert [(case["values"], case["message"] is None) for case in cases] == [(["1"], True), (["0"], False)]
    assert not (physim / "out").exists()


@pytest.mark.parametrize(
    "flags, cause",
    [
        ([], "nothing to vary"),
        (["--vary", "params.heigth=1"], "'height'"),
        (["--vary", "bodies.rock.mass=1"], "rock"),
        ([*GRID, "--set", "gravty=0"], "gravity"),
        (["--vary", "params.speed"], "PATH="),
        (["--vary", "params.speed=1,,2"], "empty"),
        (["--vary", "params.speed=1:5"], "lo:hi:count"),
        (["--vary", "params.speed=0:1:0.1"], "how many"),
        (["--vary", "params.speed=0,5:1,5:3"], "point"),
        (["--vary", "params.speed=0:1:1e15"], "at most 1000000"),
        (["--vary", "params.speed=0:1:1001", "--vary", "params.height=1:2:1000"], "at most 1000000"),
        ([*GRID, "--zip"], "one length"),
        ([*GRID, *GRID], "twice"),
        ([*GRID, "--shard", "2/2"], "from 0"),
        ([*GRID, "--slurm", "--dry-run", "--", "--array=0-1"], "--shards"),
    ],
)
def test_bad_input_is_refused_before_any_case(physim, flags, cause):
    assert cause in physim.error("sweep", physim.save(THROW), "-o", "out", *flags)
    assert not (physim / "out").exists()


@pytest.mark.parametrize("cause", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_a_summary_and_a_case_that_can_go_on(physim, stuck, cause):
    stuck.send_signal(cause)
    assert stuck.wait(60) == 128 + cause
    assert column(physim / "out", "status") == ["completed", "interrupted"]
    with h5py.File(physim / "out/case-00001.h5") as file:
        assert file.attrs["status"] == "interrupted"


def test_a_running_sweep_is_not_run_twice_and_a_killed_one_resumes(physim, stuck):
    assert "another physim" in physim.error("sweep", "scenario.yaml", *SLOW)
    (worker,) = children(stuck)
    stuck.kill()
    stuck.wait()
    wait_until(lambda: not os.path.exists(f"/proc/{worker}/exe"))
    report = sweep(physim, "--vary", "steps=5,7,6", *SLOW[2:], "--resume")
    assert (report["kept"], report["succeeded"]) == (1, 3)


def test_a_worker_that_dies_costs_one_case(physim, stuck):
    os.kill(*children(stuck), signal.SIGKILL)
    assert stuck.wait(60) == 1
    assert column(physim / "out", "status") == ["completed", "failed", "completed"]


TABLES = {
    "excel": '\ufeff"params.speed", params.height ,,\r\n1250, 0.5,,\r\n,,,\r\n"-2.5",4E+00,,\r\n',
    "semicolons": "sep=;\nparams.speed;params.height\n1.250,0;0,5\n\u22122,5;4\n",
    "settled_by_others": "params.speed;params.height\n1.250;0,5\n-2,5;4,000",
    "tabs_and_old_mac": "params.speed\tparams.height\r1250\t.5\r-2.5\t4\r",
    "capitals": "Params.Speed,PARAMS.HEIGHT\n1250,0.5\n-2.5,4\n",
    "remarks": "params.speed,# remarks,params.height\n1250,,0.5\n-2.5,wet,4\n",
    "titled": 'name\n"Throws, 2nd series",May\n\n,params.speed,params.height\n,"1,250",0.5\n# wet\n,-2.5\u00a0,4\n',
}


@pytest.mark.parametrize("form", TABLES)
def test_a_table_as_people_save_it_gives_the_same_cases(physim, form):
    listed = sweep(physim, "--cases", physim.save(TABLES[form], "cases.csv"), "-o", "out", "--dry-run")
    assert listed["paths"] == ["params.speed", "params.height"]
    assert [[float(value) for value in case["values"]] for case in listed["cases"]] == [[1250, 0.5], [-2.5, 4]]


def test_a_heading_takes_the_letter_case_of_the_scenario_unless_two_names_fit(physim):
    body = {"name": "Ball_{i}", "repeat": {"i": 2}, "mass": 1}
    source = physim.save({"dt": 1, "steps": 1, "params": {"ab": 1, "AB": 2}, "bodies": [body]})
    words = ["sweep", source, "--cases", "cases.csv", "-o", "out", "--dry-run"]
    physim.save("BODIES.BALL_1.POSITION.X,Params.AB,DT\n1,2,3\n", "cases.csv")
    assert physim.json(*words)["paths"] == ["bodies.Ball_1.position.x", "params.AB", "dt"]
    physim.save("signals.gain\n2\n", "cases.csv")
    assert physim.json(*words, "--set", "signals={Gain: 1}")["paths"] == ["signals.Gain"]
    physim.save("Params.Ab\n1\n", "cases.csv")
    assert "does not define 'Ab'" in physim.error(*words)


@pytest.mark.parametrize(
    "cell, meant",
    [('"a ""b"", c"', 'a "b", c'), (' "a, b" ', "a, b"), ('3" pipe', '3" pipe'), ('"a "b" c"', 'a "b" c')],
)
def test_quotes_in_a_cell(physim, cell, meant):
    table = physim.save(f"description,params.speed\n{cell},1\n", "cases.csv")
    assert sweep(physim, "--cases", table, "-o", "out", "--dry-run")["cases"][0]["values"] == [meant, "1"]


def test_a_table_combines_with_a_list(physim):
    sweep(physim, "--cases", physim.save("params.speed\n1\n2,5\n", "cases.csv"), *GRID[:2], "-o", "out")
    assert column(physim / "out", "distance", float) == pytest.approx([0.5, 1, 1.25, 2.5])


@pytest.mark.parametrize(
    "table, cause",
    [
        ("", "empty"),
        ("params.speed,params.height\n", "no cases"),
        ("1,2\n3,4\n", "header"),
        ("Title\nparams.speed,params.heigth\n1,2\n", "cases.csv:2:2"),
        ("params.sped\n1\n", "'speed'"),
        ("params.speed,params.speed\n1,2\n", "repeated"),
        ("params.speed,params.Speed\n1,2\n", "repeated"),
        ("params.speed,params.height\n1,5,2\n", "cases.csv:2:3"),
        ("params.speed,params.height\n1,2\n\n3\n", "cases.csv:4:2"),
        ("params.speed;params.height\n1.250;2\n", "ambiguous"),
        ('params.speed,params.height\n"1,250",2\n', "ambiguous"),
        ('params.speed,params.height\n1,"2\n3,4\n', "cases.csv:2:1: a quote"),
        ('params.speed,# remarks,params.height\r\n1,"wet\r\nand\rcold",2\r\n3\r\n', "cases.csv:5:"),
        ("params.speed,params.height\n#N/A,2\n3,4\n", "cases.csv:2:1"),
        ("params.speed,params.height\n(1.5),2\n", "ambiguous"),
        ("1,2\nparams.speed,params.height\n3,4\n", "above the header"),
        ("params.speed\n1\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_cause(physim, table, cause):
    message = physim.error("sweep", physim.save(THROW), "--cases", physim.save(table, "cases.csv"), "-o", "out")
    assert cause in message and "cases.csv" in message


@pytest.mark.parametrize("flag", ["--resume", "--force"])
def test_a_slip_that_spoils_every_case_replaces_nothing(physim, flag):
    sweep(physim, "--vary", "params.speed=1,2", "-o", "out")
    before = contents(physim / "out")
    assert "1m/s" in physim.error("sweep", "scenario.yaml", "--vary", "params.speed=1m/s,2m/s", "-o", "out", flag)
    assert contents(physim / "out") == before


def test_a_result_outlasts_the_absence_of_its_table(physim):
    physim.save(THROW + "tables: {f: {file: a.csv}}")
    words = ["--vary", "tables.f.file=a.csv,b.csv", "-o", "out", "--resume"]
    physim.save("0,1\n1,2\n", "a.csv")
    table = physim.save("0,1\n1,3\n", "b.csv")
    sweep(physim, *words)
    (physim / table).rename(physim / "away.csv")
    assert sweep(physim, *words, exits=1)["failed"] == 1 and not (physim / "out/case-00001.h5").exists()
    (physim / "away.csv").rename(physim / table)
    assert sweep(physim, *words)["kept"] == 2


@pytest.mark.parametrize("cause", [signal.SIGINT, signal.SIGKILL], ids=lambda cause: cause.name)
def test_a_finished_case_stays_until_its_replacement_is_finished(physim, cause):
    words = ["--vary", "params.stiffness=1,2", "--steps", "3e6", "--set", "record.every=1e9", "-o", "out"]
    physim.save(SPRING)
    sweep(physim, *words)
    before = contents(physim / "out")
    process = physim.spawn("sweep", "scenario.yaml", *words, "--jobs", 1, start_new_session=True)
    wait_until((physim / "out/.sweep/case-00000.h5").exists)
    os.killpg(process.pid, cause)
    process.wait(60)
    assert all((physim / "out" / name).read_bytes() == before[name] for name in ("case-00000.h5", "summary.csv"))
    assert sweep(physim, *words, "--resume")["kept"] == 2
    assert contents(physim / "out") == before


def test_force_leaves_the_files_that_are_not_the_sweeps(physim):
    sweep(physim, *GRID, "-o", "out")
    own = [physim.save("mine", f"out/{name}") for name in ("case-best.h5", "case-00001.h5.txt")]
    sweep(physim, "--vary", "dt=0.1", "-o", "out", "--force")
    assert all((physim / file).exists() for file in own) and not (physim / "out/case-00001.h5").exists()


@pytest.mark.parametrize("paths", [("gravity.y=-1,-2", "gravity=[0,-9,0],[0,-5,0]"), ("steps=10,20", "duration=1,2")])
def test_a_path_that_a_later_one_overrides_is_refused(physim, paths):
    words = ["--vary", paths[0], "--vary", "params.speed=1,2", "--vary", paths[1], "-o", "out"]
    assert f"{paths[1].partition('=')[0]} is varied after it" in physim.error("sweep", physim.save(THROW), *words)


def test_a_measure_without_a_column_gets_a_warning(physim):
    done = physim("sweep", physim.save(THROW), "--vary", "measure={a: stone.x},{b: stone.y}", "-o", "out")
    assert "no column for its measure 'b'" in done.stderr

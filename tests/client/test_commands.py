import csv
import json
import os
import signal
import subprocess
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pytest

ANOVA = ("--target", "class", "--selector", "anova", "-k", 3)


def test_select_puts_the_result_on_standard_output_and_progress_beside_it(cli, wine_csv):
    done = cli("select", wine_csv, *ANOVA, "--evaluate", "--output", "three.parquet", "--report", "report.html")
    assert done.stdout.startswith("Use 3 of 13 columns to predict class.")
    parts = ["flavanoids", "Held-out balanced accuracy", "all 13 columns", "a constant guess", "Not selected (10)"]
    assert sorted(parts, key=done.stdout.index) == parts
    assert "is queued" in done.stderr
    assert pd.read_parquet("three.parquet").shape == (178, 4)
    assert "flavanoids" in Path("report.html").read_text()
    assert cli("show", "last").stdout == done.stdout


def test_json_has_snake_case_and_defaults(cli, wine_csv):
    run = cli("select", "-", *ANOVA, "--keep", "hue", "--exclude", "ash", "--json", input=wine_csv.read_bytes()).json()
    assert (run["state"], run["warnings"], run["next_features_token"]) == ("STATE_SUCCEEDED", [], "")
    assert run["result"]["selected"] == ["hue", "flavanoids", "proline"]
    assert {each["name"]: each["status"] for each in run["features"]}["ash"] == "STATUS_EXCLUDED"
    assert cli("show", run["id"], "--json").json() == run
    assert cli("runs", "--json").json()["runs"][0]["id"] == run["id"]
    events = [json.loads(line) for line in cli("watch", run["id"], "--json").stdout.splitlines()]
    assert (events[0]["sequence"], events[-1]["run"]) == (1, run)


def test_json_lists_a_maps_keys_in_one_order(cli, wine_csv):
    run = cli("select", wine_csv, "-t", "class", "-s", "mi-entropy", "--json").json()
    for keys in (list(run["settings"]["params"]), list(run["versions"])):
        assert keys == sorted(keys)


def test_compare_gives_each_selector_its_own_parameters(cli, wine_csv):
    done = cli("compare", wine_csv, *ANOVA, "-s", "mi", "--set", "mi.bins=4", "--set", "mi.binning=uniform")
    assert "Leaderboard" in done.stdout
    params = cli("show", "last", "--json").json()["settings"]["params"]["mi"]
    assert (params["bins"], params["binning"]) == (4, "uniform")


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ("select absent.csv -t y", 'no file "absent.csv"'),
        ("select . -t y", "is a folder"),
        ("select WINE", "--target"),
        ("select WINE -t clas", 'did you mean "class"?'),
        ("select WINE -t class -s anvoa", 'did you mean "anova"?'),
        ("select WINE -t class -s jmi --set bin=3", 'did you mean "bins"?'),
        ("select WINE -t class --set bins", "KEY=VALUE"),
        ("select WINE -t class -k 0", "-k"),
        ("select WINE -t class --kind ash=colour", "choose from number"),
        ("select WINE -t class -o absent/out.csv", 'no folder "absent"'),
        ("select WINE -t class -o out.docx", ".parquet"),
        ("select WINE -t class --detach --report r.html", "writes no files"),
        ("select one.csv -t y -o one.csv", "being read"),
        ("compare WINE -t class --set bins=3", "SELECTOR.bins"),
        ("show ffffffffffff", "ffffffffffff"),
        ("series absent", "absent"),
        ("select WINE -t class -s anova -s mi", "featsift compare"),
        ("select WINE -t class --report r.pdf", ".html"),
        ("select WINE class", "(class). See"),
        ("select one.cvs -t y", 'did you mean "one.csv"?'),
        ("show last --features f.xlsx", ".csv"),
        ("predict last WINE -o -", "name a file"),
        ("cancel last", "by its id"),
        ("delete run last", "by its id"),
        ("selcet", 'did you mean "select"?'),
    ],
)
def test_a_mistake_gets_one_line_and_status_2_and_starts_no_run(cli, client, wine_csv, words, says):
    Path("one.csv").write_text("x,y\n1,a\n2,a\n")
    before = [run.id for run in client.runs(limit=1)]
    done = cli(*(wine_csv if word == "WINE" else word for word in words.split()), status=2)
    assert says in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)
    assert [run.id for run in client.runs(limit=1)] == before


def test_a_refused_table_exits_2_and_a_failed_plugin_1(cli, wine_csv):
    Path("one.csv").write_text("x,y\n1,a\n2,a\n3,a\n")
    assert "class" in cli("select", "one.csv", "-t", "y", "-s", "anova", status=2).stderr
    failed = cli("select", wine_csv, "-t", "class", "-s", "unruly", "--set", "fault=raise", "--json", status=1)
    assert failed.json()["state"] == "STATE_FAILED"
    assert "has the traceback" in failed.stderr
    assert "FAULTS[params.fault]()" in cli("show", "last").stdout


def test_a_server_that_is_down_exits_1(cli, closed_address):
    done = cli("runs", "--server", closed_address, status=1)
    assert done.stderr == f"error: cannot reach a server at {closed_address}: is `featsift serve` running there?\n"


def test_detach_needs_a_named_server(cli, wine_csv):
    assert "--server" in cli("select", wine_csv, *ANOVA, "--detach", status=2, FEATSIFT_SERVER=None).stderr


def test_a_detached_run_can_be_cancelled_resumed_and_deleted(cli, client, staged, wine_csv, gate):
    run = cli(
        "select", wine_csv, "-t", "class", "-s", "unruly", "--set", "steps=2", "--set", f"until={gate}", "--detach"
    ).stdout.strip()
    next(event for event in client.watch(run) if event.progress.phase == "waiting")
    assert "waiting" in cli("runs").stdout
    cancelled = cli("cancel", run)
    assert "The best so far uses 3 of 13 columns" in cancelled.stdout
    assert f"featsift resume {run} --server {staged.address}" in cancelled.stderr
    cli("watch", run, status=130)
    gate.touch()
    assert cli("resume", run).stdout.startswith("Use 3 of 13")
    cli("delete", "run", run)
    cli("show", run, status=2)


def test_ctrl_c_prints_the_best_so_far_and_how_to_resume(spawn, staged_env, wine_csv, gate, tmp_path):
    env = os.environ | staged_env | {"FEATSIFT_HOME": str(tmp_path / "home")}
    options = {"env": env, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "process_group": 0}
    command = spawn(
        "select", wine_csv, "-t", "class", "-s", "unruly", "--set", "steps=2", "--set", f"until={gate}", **options
    )
    next(line for line in command.stderr if "best so far" in line)
    os.killpg(command.pid, signal.SIGINT)  # as a terminal does
    output, errors = command.communicate()
    assert command.returncode == 130
    assert "The best so far uses 3 of 13 columns" in output
    assert "Traceback" not in errors
    gate.touch()
    resumed = spawn(*errors.split()[-2:], **options)
    assert (resumed.communicate()[0][:11], resumed.returncode) == ("Use 3 of 13", 0)


def test_watch_with_no_run_prints_each_change_to_a_read_only_monitor(spawn, client, staged, wine_run):
    env = os.environ | {"FEATSIFT_TOKEN": (staged.home / "read-token").read_text()}
    options = {"env": env, "stdout": subprocess.PIPE, "text": True}
    as_json, as_text = (spawn("watch", "--server", staged.address, *flags, **options) for flags in (["--json"], []))
    assert json.loads(as_json.stdout.readline())["id"]
    run = client.select(f"@{wine_run.dataset_id}", "class", selector="anova", k=2)
    ended = next(each for each in map(json.loads, as_json.stdout) if each["id"] == run.id and "end_time" in each)
    assert ended["result"]["selected_count"] == 2
    assert "2 columns" in next(line for line in as_text.stdout if line.startswith(f"{run.id}  succeeded"))


def test_warnings_come_once_and_before_the_result(cli, wine_csv):
    done = cli("select", wine_csv, "-t", "class", "-s", "anova", "-k", 99)
    assert (done.stderr.count("warning: "), done.stdout.count("warning")) == (1, 0)
    assert done.output.index("warning: ") < done.output.index("Use 13 of 13")


def test_names_stay_text_on_a_terminal_and_in_a_spreadsheet(cli, rng):
    names = ["=1+1", "[red]x[/red]", "\x1b[2Jgone", ":smile:", "a,b"]
    frame = pd.DataFrame(rng.normal(size=(40, 5)), columns=names).assign(y=[0, 1] * 20)
    frame.to_parquet("odd.parquet")
    done = cli("select", "odd.parquet", "-t", "y", "-s", "anova", "-k", 5)
    for shown in (done.stdout, cli("inspect", "odd.parquet").stdout):
        assert all(name.replace("\x1b", "\\x1b") in shown for name in names)
    assert "\x1b" not in cli("select", "odd.parquet", "-t", "\x1b[2Jgon", status=2).stderr
    cli("show", "last", "--features", "features.csv")
    with Path("features.csv").open(newline="") as file:
        assert {row["name"] for row in csv.DictReader(file)} == {"'=1+1", *names[1:], "y"}


def test_inspect_takes_overrides_and_a_dataset_can_be_deleted(cli):
    Path("tabs.txt").write_text("zip\tsize\n101\t1,5\n102\t-9\n101\t2,5\n")
    options = ("--delimiter", "tab", "--decimal", ",", "--kind", "zip=category", "--missing", "size=-9")
    dataset = cli("inspect", "tabs.txt", *options, "--json").json()
    assert [(each["kind"], each["missing_count"]) for each in dataset["columns"]] == [
        ("KIND_CATEGORY", 0),
        ("KIND_NUMBER", 1),
    ]
    assert "3 rows and 2 columns" in cli("inspect", "@tabs.txt").stdout
    assert "tabs.txt" in cli("datasets").stdout
    cli("delete", "dataset", "tabs.txt")
    assert dataset["id"] not in [each["id"] for each in cli("datasets", "--json").json()["datasets"]]


def test_selectors_lists_parameters_packages_and_failures(cli):
    listed = cli("selectors").stdout
    assert all(words in listed for words in ("mi-entropy", "(from unruly 1.0)", "Failed to load", "no_such_module"))
    assert "default | classic" in cli("selectors", "jmi").stdout
    assert [each["name"] for each in cli("selectors", "jmi", "--json").json()["selectors"]] == ["jmi"]


def test_a_series_grows_shows_and_shrinks(cli, wine_csv):
    wine = pd.read_csv(wine_csv)
    wine[::2].to_csv("first.csv", index=False)
    wine[1::2].drop(columns="flavanoids").to_csv("second.csv", index=False)
    cli("select", "first.csv", "-t", "class", "-k", 3, "--series", "cellar", "--period", "spring")
    cli("select", "second.csv", "--series", "cellar", "--period", "autumn")
    assert "-  flavanoids" in cli("series", "cellar").stdout
    assert "autumn" in cli("series", "cellar", "--undo").stdout
    assert [each["label"] for each in cli("series", "cellar", "--json").json()["periods"]] == ["spring"]
    assert "cellar" in cli("series").stdout
    cli("delete", "series", "cellar")
    assert "cellar" not in cli("series").stdout


def test_a_run_transforms_predicts_reports_and_exports(cli, wine_csv):
    run = cli("select", wine_csv, "-t", "class", "-s", "scale-bound", "-k", 2, "--json").json()
    assert cli("transform", "last", wine_csv, "-o", "two.tsv", "--json").json() == {"output": "two.tsv", "warnings": []}
    assert list(pd.read_csv("two.tsv", sep="\t")) == [*run["result"]["selected"], "class"]
    cli("predict", "last", "two.tsv", "-o", "predicted.csv", "--scores")
    assert pd.read_csv("predicted.csv").shape == (178, 4)
    cli("report", "last")
    assert Path(f"featsift-{run['id']}.html").exists()
    cli("export", "last", "-o", "model.json")
    assert cli("export", "last").json() == json.loads(Path("model.json").read_text())
    Path("short.csv").write_text("other\n1\n2\n")
    refused = cli("predict", "last", "short.csv", "-o", "none.csv", status=2)
    assert run["result"]["selected"][0] in refused.stderr
    assert not Path("none.csv").exists()


def test_predict_says_once_what_it_could_not_use(cli):
    Path("old.csv").write_text("side,size,y\n" + "".join(f"{'NS'[at % 2]},{at % 7},{at % 2}\n" for at in range(30)))
    Path("new.csv").write_text("side,size\nN,big\n,\nwest,2\n")
    cli("select", "old.csv", "-t", "y", "-s", "mi", "-k", 2)
    done = cli("predict", "last", "new.csv", "-o", "predicted.csv", "--json")
    assert [warning["code"] for warning in done.json()["warnings"]] == ["STRAY_VALUES", "UNSEEN_LABELS"]
    assert done.stderr.count('1 in "side", such as "west"') == 1
    assert len(pd.read_csv("predicted.csv")) == 3


@pytest.mark.parametrize("command", ["transform", "predict"])
def test_a_stray_word_in_a_later_file_is_told_once(cli, wine_run, wine_csv, command):
    pd.read_csv(wine_csv).replace({"proline": {1065: "oops"}}).to_csv("later.csv", index=False)
    done = cli(command, wine_run.id, "later.csv", "-o", "out.csv", "--json")
    assert (done.stderr.count("warning: "), done.stderr.count("oops")) == (1, 1)
    assert [warning["code"] for warning in done.json()["warnings"]] == ["STRAY_VALUES"]


def test_the_result_names_the_columns_that_have_a_role_and_how_to_see_the_rest(cli, wine_csv):
    shown = cli("select", wine_csv, "-t", "class", "-s", "anova", "--k", 1, "--weight", "ash").stdout
    assert "· weight ash ·" in shown
    assert "--all` lists every column" in shown
    assert "--all" not in cli("show", "last", "--all").stdout


def test_version_help_and_completion(cli, wine_run):
    assert cli("--version").stdout == f"featsift {version('featsift')}\n"
    assert all(name in cli("--help").stdout for name in ("select", "serve", "delete"))
    assert "_FEATSIFT_COMPLETE" in cli("completion", "bash").stdout

    def offered(line):
        env = {"_FEATSIFT_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return [each.partition(",")[2] for each in cli(**env).stdout.split()]

    assert offered("featsift sel") == ["select", "selectors"]
    assert offered(f"featsift show {wine_run.id[:6]}") == [wine_run.id]
    assert offered("featsift select absent.csv --selector an") == ["anova"]

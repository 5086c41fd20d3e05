"""The command in a report is run as a reader would run it: by a shell."""

import html
import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.serving import FEATSIFT
from featsift.cli.options import parameters
from featsift_server.report.command import command_of
from featsift_server.storage import datasets, runs


def command_in(report):
    return html.unescape(re.search(r'<pre id="command">(.*?)</pre>', report, re.DOTALL)[1])


@pytest.fixture
def repeat(reporter, reporting, tmp_path):
    def repeat(run):
        env = os.environ | {"FEATSIFT_SERVER": reporting.address, "FEATSIFT_TOKEN": reporting.token}
        env["PATH"] = os.pathsep.join([str(Path(FEATSIFT).parent), env["PATH"]])
        command = f"{command_in(reporter.report(run))} --json"
        again = json.loads(subprocess.check_output(["sh", "-c", command], cwd=tmp_path, env=env))
        assert again["id"] != run.id
        assert (again["settings"], again["features"]) == (run.to_dict()["settings"], run.to_dict()["features"])

    return repeat


def test_it_repeats_a_run_with_awkward_names_and_reading_options(reporter, repeat, wine_csv, tmp_path):
    text = wine_csv.read_text().replace(",", "\t").replace(".", ",")
    text = text.replace("class", "it's $(the) `é`").replace("alcohol", "-a b").replace("hue", "*")
    path = tmp_path / "-my wine.txt"
    path.write_text(f"a title\n{text}", "cp1252")
    reading = {"header": "2", "encoding": "cp1252", "missing": ["magnesium=100"], "kinds": {"ash": "category"}}
    params = {"generations": 3, "distances": ["cosine"], "genes": "weighted"}
    options = {"k": 4, "seed": 7, "keep": ["-a b"], "exclude": ["*", "pro*"], "time_limit": 90, "model": "knn"}
    options |= {"folds": 3}
    repeat(reporter.select(path, "it's $(the) `é`", selector="ga", params=params, reading=reading, **options))


def test_it_repeats_a_comparison_of_a_table_that_was_never_a_file(reporter, repeat, rng):
    table = rng.normal(size=(60, 4))
    repeat(reporter.compare(table, table[:, 0] > 0, ["mi-entropy", "unruly"], k=2, params={"unruly": {"steps": 2}}))


def test_it_repeats_a_period_with_what_the_series_remembered(reporter, wine_csv):
    reporter.select(wine_csv, "class", series="remembered", period="a", k=3, exclude=["ash"])
    words = shlex.join(
        shlex.split(command_in(reporter.report(reporter.select(wine_csv, series="remembered", period="b"))))
    )
    assert all(
        part in words for part in ("--target class", "-k 3", "--exclude ash", "--series remembered", "--period b")
    )


def test_any_parameter_reads_back_as_it_was(stored, race):
    run = runs.find(stored, race.id)
    dataset = datasets.find(stored, run["dataset_id"])
    texts = st.text() | st.sampled_from(["1", "true", "null", '"a"', "[]", "NaN", ""])
    values = texts | st.booleans() | st.none() | st.floats(allow_nan=False, allow_infinity=False)

    @given(values | st.lists(values) | st.dictionaries(texts, values))
    def check(value):
        words = shlex.split(command_of(run | {"asked": run["asked"] | {"params": {"ga": {"key": value}}}}, dataset))
        assert parameters(None, None, [words[words.index("--set") + 1]]) == {"ga.key": value}

    check()

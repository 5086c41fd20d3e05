"""Every command on every shape.

The shapes of `selectors_speed`, as CSV files; one run each. A cell reads "usual size → ten times it". Selections use
`mi-entropy` with k = 6, `compare` races it with `jmi` and `anova`, and the series replays five periods. `inspect`
stores the file, so later steps only hash it; `transform` and `predict` read it again as a later file.
"""

import json
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from sqlalchemy import insert, select

import featsift
from benchmarks import shapes
from benchmarks.harness import Table, in_turn, seconds
from benchmarks.serving import served
from benchmarks.usage import command, growth, usage
from featsift_server.storage import schema
from featsift_server.storage.database import Database

RIVALS = ["mi-entropy", "jmi", "anova"]
STORED_RUNS = 10_000


def calls(client, path, periods, out):
    def choose(**options):
        runs.append(client.select(path, "y", selector="mi-entropy", k=6, progress=False, **options))

    runs = []
    return {
        "inspect": lambda: client.upload(path),
        "select": choose,
        "--evaluate": lambda: choose(evaluate=True),
        "compare": lambda: client.compare(path, "y", RIVALS, k=6, progress=False),
        "a series": lambda: client.select(periods, "y", series=path.stem, period_column="period", k=6, progress=False),
        "transform": lambda: client.transform(runs[-1], path, out),
        "predict": lambda: client.predict(runs[-1], path, out),
        "report": lambda: client.report(runs[-1]),
    }


def commands(home, path, periods, out):
    def choose(*flags):
        said = command(home, "select", path, "--target=y", "--selector=mi-entropy", "-k6", "--json", *flags)
        runs.append(json.JSONDecoder().raw_decode(said)[0]["id"])

    runs, featsift = [], partial(command, home)
    return {
        "inspect": lambda: featsift("inspect", path),
        "select": choose,
        "--evaluate": lambda: choose("--evaluate"),
        "compare": lambda: featsift("compare", path, "--target=y", "-k6", *(f"--selector={name}" for name in RIVALS)),
        "a series": lambda: featsift(
            "select", periods, "--target=y", "-k6", "--series", path.stem, "--period-column=period"
        ),
        "transform": lambda: featsift("transform", runs[-1], path, "--output", out),
        "predict": lambda: featsift("predict", runs[-1], path, "--output", out),
        "report": lambda: featsift("report", runs[-1], "--output", out.with_suffix(".html")),
    }


def write(frame, folder, name):
    path, periods = Path(folder, f"{name}.csv"), Path(folder, f"{name}-periods.parquet")
    frame.round(5).to_csv(path, index=False)
    frame.assign(period=frame.index % 5).to_parquet(periods)
    return path, periods, Path(folder, "out.csv")


def measured(steps, files):
    """For each step, a row: its usage on each file."""
    columns = [{name: usage(work) for name, work in steps(*each).items()} for each in files]
    return {name: [column[name] for column in columns] for name in columns[0]}


def paired(rows, figure):
    return [[name, *map(growth, map(figure, row[::2]), map(figure, row[1::2]))] for name, row in rows.items()]


def listing():
    with served() as server, featsift.Client(server.address, server.token) as client:
        client.select(shapes.table("tiny", 1), "y", selector="mi-entropy", progress=False)
        few = in_turn(lambda: client.runs(20), client.runs, lambda: command(str(server.home), "runs"))
        database = Database(f"sqlite:///{server.home / 'featsift.db'}")
        (run,) = database.rows(select(schema.runs))
        with database.write() as connection:
            copies = [run | {"key": key + 2, "id": f"{key:012x}", "request_id": None} for key in range(STORED_RUNS - 1)]
            connection.execute(insert(schema.runs), copies)
        database.close()
        many = in_turn(lambda: client.runs(20), client.runs, lambda: command(str(server.home), "runs"), repeats=3)
    return [["1", *few], [f"{STORED_RUNS:,}", *many]]


def run(data):
    header = ["", *shapes.SIZES]
    with tempfile.TemporaryDirectory() as folder:
        frames = [frame for _, *both in shapes.both_sizes() for frame in both]
        files = [write(frame, folder, f"table-{index}") for index, frame in enumerate(frames)]
        reads = [seconds(partial(pd.read_csv, path)) for path, *_ in files]
        with served() as server, featsift.Client(server.address, server.token) as client:
            measured(partial(calls, client), [write(frames[index][:300], folder, f"warm-{index}") for index in (0, 12)])
            by_client = measured(partial(calls, client), files)
        by_command = measured(partial(commands, f"{folder}/home"), files)
    floor = ["pandas.read_csv", *map(growth, reads[::2], reads[1::2])]
    rows = [floor, *paired(by_client, lambda each: each.seconds)]
    yield Table("Seconds through the Python client, on a warm server.", header, rows)
    yield Table("Seconds on the command line.", header, paired(by_command, lambda each: each.seconds))
    caption = "Peak megabytes of the command and its worker, sampled every 50 ms."
    yield Table(caption, header, paired(by_command, lambda each: each.megabytes))
    yield Table("Seconds to list runs.", ["stored", "client, latest 20", "client, all", "`featsift runs`"], listing())

"""The command that repeats a run, quoted for a POSIX shell."""

import json
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from featsift_server.records import Record

# What the client calls a data frame, a stream and standard input.
NOT_FILES = ("", "table", "stream", "<stdin>")
PLAIN_SETTINGS = ("k", "keep", "exclude", "task", "weight", "group", "time", "evaluate", "score", "model", "folds")
SERIES_SETTINGS = ("series", "period", "period_column", "from_run")
FLAGS = {"k": "-k", "time_limit_seconds": "--time-limit", "kinds": "--kind"}
LINE_LENGTH = 88


def command_of(run: Record, dataset: Record) -> str:
    name, is_file = run["dataset_name"], run["dataset_name"] not in NOT_FILES
    data = ("./" * name.startswith("-") + name) if is_file else f"@{dataset['id']}"
    start = shlex.join(["featsift", "compare" if run["settings"]["compare"] else "select", data])
    options = _settings(run) | (_reading(dataset["reading"]) if is_file else {})
    return " \\\n    ".join(_wrapped([start, *_options(options)]))


def _settings(run: Record) -> Record:
    """Parameters that were left at their defaults stay so: the versions fix those."""
    settings, params = run["settings"], run["asked"].get("params", {})
    if settings["compare"]:
        params = {f"{selector}.{key}": value for selector, own in params.items() for key, value in own.items()}
    return {
        "target": run["asked"]["targets"],
        "selector": settings["contestants"] if settings["compare"] else settings["selector"],
        "set": [f"{key}={_parameter(value)}" for key, value in sorted(params.items())],
        **{name: settings.get(name) for name in (*PLAIN_SETTINGS, *SERIES_SETTINGS, "time_limit_seconds")},
        "seed": str(settings["seed"]),
    }


def _reading(reading: Record) -> Record:
    """All that the reader decided, as the record does not say which of it the user chose."""
    return reading | {
        "delimiter": {"\t": "tab", " ": "space"}.get(reading["delimiter"], reading["delimiter"]),
        # Here a point is the only guess, and naming it would overrule the columns that show a comma.
        "decimal": "" if (reading["delimiter"], reading["decimal"]) == (",", ".") else reading["decimal"],
        "kinds": [f"{name}={kind}" for name, kind in reading["kinds"].items()],
    }


def _options(values: Record) -> Iterator[str]:
    for name, value in values.items():
        flag = FLAGS.get(name, f"--{name.replace('_', '-')}")
        for each in value if isinstance(value, list) else filter(None, [value]):
            yield flag if each is True else shlex.join([flag, str(each)])


def _parameter(value: Any) -> str:
    """`--set` reads JSON where it can, so only text that is not JSON may go bare."""
    if isinstance(value, str):
        with suppress(ValueError):
            json.loads(value)
            return json.dumps(value, ensure_ascii=False)
        return value
    is_whole = isinstance(value, float) and value.is_integer()
    return json.dumps(int(value) if is_whole else value, ensure_ascii=False, separators=(",", ":"))


def _wrapped(parts: list[str]) -> list[str]:
    lines: list[str] = []
    for part in parts:
        if lines and len(lines[-1]) + len(part) < LINE_LENGTH:
            lines[-1] += f" {part}"
        else:
            lines.append(part)
    return lines

"""Between the API's messages and plain Python values."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import Message

from featsift.errors import InputError
from featsift_api.v1.dataset_pb2 import Kind, ReadOptions
from featsift_api.v1.settings_pb2 import Settings, Task

Names = str | Sequence[str]
Output = str | Path

MAPS = ("params", "details", "params_schema", "versions", "kinds")


class Reading(TypedDict, total=False):
    """Overrides for the reader's guesses; see ReadOptions in dataset.proto."""

    format: str
    delimiter: str
    decimal: str
    encoding: str
    header: int | str
    sheet: str
    date_order: str
    missing: Names
    kinds: Mapping[str, str]


class Options(TypedDict, total=False):
    """What a run is asked to do; see Settings in settings.proto. `weight`, `group` and `time` may be arrays."""

    selector: str
    params: Mapping[str, Any]
    k: int | None
    seed: int
    keep: Names
    exclude: Names
    task: str
    weight: Any
    group: Any
    time: Any
    evaluate: bool
    score: str
    model: str
    folds: int
    time_limit: float
    compare: bool
    contestants: Names
    series: str
    period: str
    period_column: str
    from_run: str
    reading: Reading


def read_options(reading: Mapping[str, Any]) -> ReadOptions:
    given = _given(reading, Reading)
    kinds = {str(name): _member(Kind, "kind", kind) for name, kind in given.pop("kinds", {}).items()}
    missing = names(given.pop("missing", ()))
    return ReadOptions(kinds=kinds, missing=missing, **{key: str(value) for key, value in given.items()})


def settings(targets: Any, options: Mapping[str, Any]) -> Settings:
    message = Settings(targets=names(targets))
    for key, value in _given(options, Options).items():
        try:
            if key == "params":
                message.params.update(_builtin(value))
            elif key == "task":
                message.task = _member(Task, "task", value)
            elif key == "time_limit":
                message.time_limit_seconds = value
            elif key in ("keep", "exclude", "contestants"):
                getattr(message, key).extend(names(value))
            elif key != "reading":
                setattr(message, key, str(value) if isinstance(getattr(message, key), str) else value)
        except InputError:
            raise
        except (AttributeError, TypeError, ValueError):
            raise InputError(f"{key} cannot be {value!r}", reason="BAD_SETTING") from None
    return message


def names(given: Any) -> list[str]:
    """One name or several, as text: a data frame's columns may be numbers."""
    if given is None:
        return []
    return [str(name) for name in given] if hasattr(given, "__iter__") and not isinstance(given, str) else [str(given)]


def as_dict(message: Message) -> dict[str, Any]:
    """The message as proto3 JSON, in snake_case and with its defaults."""
    fields = MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)
    return dict(_tidy(fields, message.DESCRIPTOR.name == "Struct"))


def word(enum: Any, number: int) -> str:
    """STATUS_SET_ASIDE as `set_aside`."""
    return str(enum.Name(number)).partition("_")[2].lower()


def _given(options: Mapping[str, Any], known: type) -> dict[str, Any]:
    for key in options.keys() - known.__annotations__.keys():
        if key in Reading.__annotations__:
            raise TypeError(f"{key} is for the reader: pass reading={{{key!r}: ...}}")
        hint = "; a selector's own go in params={...}" if known is Options else ""
        raise TypeError(f"no option {key!r}; choose from {', '.join(known.__annotations__)}{hint}")
    return {key: value for key, value in options.items() if value is not None}


def _member(enum: Any, what: str, wanted: str) -> Any:
    members = {word(enum, number): number for number in enum.values() if number}
    if wanted not in members:
        raise InputError(f'no {what} "{wanted}"; choose from {", ".join(members)}', reason="BAD_SETTING")
    return members[wanted]


def _builtin(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _builtin(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_builtin(each) for each in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _tidy(value: Any, in_map: bool) -> Any:
    """A map's keys come in another order in each process, and a Struct's numbers as doubles: `bins` would be 10.0."""
    if isinstance(value, dict):
        return {key: _tidy(value[key], in_map or key in MAPS) for key in (sorted(value) if in_map else value)}
    if isinstance(value, list):
        return [_tidy(each, in_map) for each in value]
    return int(value) if in_map and isinstance(value, float) and value.is_integer() and abs(value) < 2**53 else value

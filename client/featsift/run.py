"""A run as Python users hold it."""

import csv
import io
from pathlib import Path
from typing import Any

from featsift.errors import FeatsiftError, InputError
from featsift.files import write_whole
from featsift.messages import Output, as_dict, word
from featsift_api.v1 import run_pb2
from featsift_api.v1.result_pb2 import Feature, Status

FIGURES = ("rank", "score", "step_score", "pick_rate", "worth")
FEATURE_FIELDS = ("name", "status", *FIGURES, "reason_code", "reason", "related")
ACTIVE = (run_pb2.STATE_QUEUED, run_pb2.STATE_RUNNING)


class Run:
    """A selection on a dataset. It has every field of the API's Run, such as `result`, `features` and `warnings`."""

    def __init__(self, message: run_pb2.Run) -> None:
        self.message = message

    def __getattr__(self, name: str) -> Any:
        if name not in run_pb2.Run.DESCRIPTOR.fields_by_name:
            raise AttributeError(f"a Run has no attribute {name!r}")
        return getattr(self.message, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *run_pb2.Run.DESCRIPTOR.fields_by_name]

    @property
    def selected(self) -> list[str]:
        """The selected columns, in pick order."""
        return list(self._whole().result.selected)

    @property
    def details(self) -> dict[str, Any]:
        """What the selector adds to its answer."""
        return as_dict(self.message.result.details)

    @property
    def succeeded(self) -> bool:
        return self.message.state == run_pb2.STATE_SUCCEEDED

    def raise_if_failed(self) -> None:
        if self.message.state == run_pb2.STATE_FAILED:
            failure = self.message.error
            raise (InputError if failure.refused else FeatsiftError)(failure.message, reason=failure.reason, run=self)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return as_dict(self.message)

    def to_records(self) -> list[dict[str, Any]]:
        """One dict for each column of the table: the picks first, then the rest by rank."""
        ranked = sorted(self._whole().features, key=lambda feature: (feature.status, feature.rank))
        return [_record(feature) for feature in ranked]

    def to_frame(self) -> Any:
        """`to_records()` as a pandas DataFrame, indexed by the columns' names."""
        import pandas

        types = dict.fromkeys(FIGURES, "float64") | {"rank": "Int64"}
        return pandas.DataFrame(self.to_records(), columns=FEATURE_FIELDS).astype(types).set_index("name")

    def to_csv(self, output: Output) -> Path:
        """Writes `to_records()`. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
        text = io.StringIO()
        rows = ([_inert(cell) for cell in record.values()] for record in self.to_records())
        csv.writer(text).writerows([FEATURE_FIELDS, *rows])
        return write_whole(output, [text.getvalue().encode()])

    def _whole(self) -> run_pb2.Run:
        if self.message.result.selected_count and not self.message.result.selected:
            raise InputError(f"a listed run comes without its columns; get them with client.run({self.id!r})")
        return self.message

    def __repr__(self) -> str:
        message, state = self.message, word(run_pb2.State, self.message.state)
        return f"<Run {message.id} on {message.dataset_name!r}: {state}, {message.result.selected_count} selected>"

    def __str__(self) -> str:
        from featsift.views import result, terminal

        return terminal.as_text(result.warnings(self.message.warnings) + result.describe(self.message))

    def _repr_html_(self) -> str:
        from featsift.views import notebook, result

        return notebook.as_html(result.warnings(self.message.warnings) + result.describe(self.message))


def run_id(run: "Run | str") -> str:
    if not isinstance(run, str | Run | run_pb2.Run):
        raise TypeError(f"expected a Run or its id, not a {type(run).__name__}")
    return run if isinstance(run, str) else str(run.id)


def _record(feature: Feature) -> dict[str, Any]:
    record = {field: getattr(feature, field) for field in FEATURE_FIELDS}
    absent = [field for field in FIGURES if not feature.HasField(field)]  # type: ignore[arg-type]
    return record | dict.fromkeys(absent) | {"status": word(Status, feature.status)}


def _inert(cell: Any) -> Any:
    risky = isinstance(cell, str) and (cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@")))
    return f"'{cell}" if risky else cell

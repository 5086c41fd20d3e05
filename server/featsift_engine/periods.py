"""Cutting a table into periods, and telling one period's rows from another's."""

import hashlib
import json
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from featsift_engine.columns import as_codes, as_numbers, codes_of_numbers, label_text
from featsift_engine.kinds import Kind, kind_of
from featsift_engine.table import Table
from featsift_sdk import Ints, Refusal

MOST_PERIODS = 10_000
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def rows_by_period(table: pa.Table, name: str) -> dict[str, Ints]:
    """In order of date or number; other labels in order of first appearance."""
    kind = kind_of(table[name].type)
    ordered = kind in (Kind.NUMBER, Kind.TIME)
    codes, values = codes_of_numbers(as_numbers(table[name])) if ordered else as_codes(table[name])
    if lost := int(np.isnan(codes).sum()):
        raise Refusal("MISSING_PERIOD", f'the period column "{name}" has no value in {lost:,} of its rows')
    if len(values) > MOST_PERIODS:
        message = f'the period column "{name}" has {len(values):,} values; a file may hold {MOST_PERIODS:,} periods'
        raise Refusal("TOO_MANY_PERIODS", message)
    rows = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes.astype(np.intp)))[:-1])
    labelled = list(zip(map(_date_text if kind is Kind.TIME else label_text, values), rows, strict=True))
    if not ordered:
        labelled.sort(key=lambda pair: pair[1][0])
        if len({type(_moment(label)) for label, _ in labelled}) == 1:  # dates or numbers that were read as text
            labelled.sort(key=lambda pair: _moment(pair[0]) or 0)
    return dict(labelled)


def is_earlier(label: str, other: str) -> bool:
    """Only two dates, or two whole numbers, have an order."""
    first, second = _moment(label), _moment(other)
    return first is not None and type(first) is type(second) and bool(first < second)


@lru_cache(2 * MOST_PERIODS)  # each new period is compared with all the earlier ones
def identity(label: str) -> object:
    """The same for two spellings of one date or number."""
    moment = _moment(label)
    return label if moment is None else moment


def take(table: pa.Table, rows: Ints) -> pa.Table:
    if rows[-1] - rows[0] + 1 == len(rows):
        return table.slice(rows[0], len(rows))
    return table.take(pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows.astype(np.int64))]))


def fingerprint(table: pa.Table, ignored: Sequence[str]) -> str:
    """The same for the same cells, whatever the file's format and the order of its columns."""
    digest, cells = hashlib.sha256(), Table.from_arrow(table.select(sorted(set(table.column_names) - set(ignored))))
    np.add(cells.values, 0.0, out=cells.values)  # no negative zero
    cells.values[np.isnan(cells.values)] = np.nan  # and one kind of NaN
    for column, (name, values) in enumerate(zip(cells.names, cells.values.T, strict=True)):
        digest.update(json.dumps([name, *map(label_text, cells.labels.get(column, ()))]).encode())
        digest.update(values)
    return digest.hexdigest()[:32]


def _moment(label: str) -> Any:
    """A date that starts with its year and month, as a tuple, or a whole number; for any other label, None."""
    if re.fullmatch(r"\d{4}-\d\d?(-\d\d?([ T][\d:]+)?)?", label):
        parts = tuple(map(int, re.findall(r"\d+", label)))
        return parts + (0, 0, 1, 0, 0, 0)[len(parts) :]  # a month is its first day
    return int(label) if re.fullmatch(r"-?\d{1,18}", label) else None


def _date_text(seconds: float) -> str:
    moment = (EPOCH + timedelta(seconds=seconds)).replace(tzinfo=None)
    return moment.isoformat(" ").removesuffix(" 00:00:00")

"""A block's columns, read a strip at a time.

A strip is one matrix. That keeps a long table's cells in the cache, and spares a wide table a call for each column.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featsift_server.ingest.arrays import Bools, Floats, Ints, array, bools, floats, strings
from featsift_server.ingest.cells.dates import only_iso
from featsift_server.ingest.cells.missing import Spellings
from featsift_server.ingest.cells.numbers import EXACT, matches, plain
from featsift_server.ingest.cells.words import Words

STRIP_CELLS = 1 << 17
FEWEST_DATE_ROWS = 1000  # shorter columns are quicker to read together, as words


@dataclass(frozen=True)
class NumberStrip:
    """Columns that hold nothing but plain numbers here."""

    columns: Ints
    values: Floats  # (columns, rows), NaN for missing


@dataclass(frozen=True)
class DateStrip:
    """A column that holds nothing but ISO dates here."""

    column: int
    cells: pa.Array
    moments: Ints  # NO_DATE for missing


@dataclass(frozen=True)
class WordStrip:
    columns: Ints
    words: Words


Strip = NumberStrip | DateStrip | WordStrip


def read_strips(
    block: Sequence[pa.Array], groups: Mapping[Spellings, Ints], as_words: Bools, as_dates: Bools
) -> Iterator[Strip]:
    """The columns of `groups`, which are strings or floats. Those not wanted `as_words` are tried as plain numbers."""
    width = max(1, STRIP_CELLS // len(block[0]))
    for spellings, group in groups.items():
        dated = list(_date_strips(block, group[as_dates[group]], spellings))
        yield from dated
        rest = group[~np.isin(group, [strip.column for strip in dated])]
        worded, tried = [rest[as_words[rest]]], rest[~as_words[rest]]
        parsed = np.array([block[column].type == pa.float64() for column in tried.tolist()], bool)
        for columns in (*_runs(tried[parsed], width), *_runs(tried[~parsed], width)):
            fits, values = _plain_numbers([block[column] for column in columns.tolist()], spellings)
            worded.append(columns[~fits])
            if fits.any():
                for number in spellings.numbers:
                    values[values == number] = np.nan
                yield NumberStrip(columns[fits], values)
        for columns in _runs(np.concatenate(worded), width):
            texts = [block[column].cast(pa.string()) for column in columns.tolist()]
            yield WordStrip(columns, Words(texts, spellings))


def _runs(columns: Ints, width: int) -> list[Ints]:
    return [columns[start : start + width] for start in range(0, len(columns), width)]


def _date_strips(block: Sequence[pa.Array], columns: Ints, spellings: Spellings) -> Iterator[DateStrip]:
    if len(block[0]) >= FEWEST_DATE_ROWS:
        for column in columns.tolist():
            if not spellings.has_dates and (moments := only_iso(block[column].cast(pa.string()))) is not None:
                yield DateStrip(column, block[column], moments)


def _plain_numbers(columns: list[pa.Array], spellings: Spellings) -> tuple[Bools, Floats]:
    """Which columns hold only plain numbers, and the values of those."""
    flat, shape = pa.concat_arrays(columns), (len(columns), len(columns[0]))
    if flat.type == pa.float64():
        return np.ones(len(columns), bool), floats(flat).reshape(shape)
    if spellings.decimal == "." and (values := _cast(flat)) is not None:
        return np.ones(len(columns), bool), values.reshape(shape)
    flat = pc.ascii_trim_whitespace(flat)
    present = bools(flat.is_valid()) & ~bools(pc.is_in(flat, strings(spellings.words)))
    fits: Bools = np.logical_and.reduce((matches(flat, plain(spellings.decimal)) | ~present).reshape(shape), axis=1)
    cells = np.flatnonzero(np.repeat(fits, shape[1]))
    flat = flat.take(array(cells, present[cells]))
    return fits, floats(pc.replace_substring(flat, spellings.decimal, ".")).reshape(-1, shape[1])


def _cast(flat: pa.Array) -> Floats | None:
    try:
        flat[:16].cast(pa.float64())  # a failing cast is slow, so fail on few
        values = floats(flat)
    except pa.ArrowInvalid:
        return None
    return None if np.fmax.reduce(np.abs(values)) >= EXACT else values

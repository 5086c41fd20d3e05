"""Cells as the arrays that are stored. Whatever does not fit its column's form becomes missing."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featsift_server.ingest.arrays import Bools, Floats, Ints, array, bools, floats, split, strings
from featsift_server.ingest.cells.dates import NO_DATE, from_numbers
from featsift_server.ingest.cells.missing import Spellings
from featsift_server.ingest.cells.strips import DateStrip, NumberStrip, Strip
from featsift_server.ingest.cells.words import Words
from featsift_server.ingest.columns.plan import Form, Plan

TYPES = {
    Form.WHOLE: pa.int64(),
    Form.REAL: pa.float64(),
    Form.TIME: pa.timestamp("us"),
    Form.CATEGORY: pa.dictionary(pa.int32(), pa.string()),
    Form.TEXT: pa.string(),
}


def converted(strip: Strip, plan: Plan) -> Iterator[tuple[int, pa.Array]]:
    """Each column of the strip that is stored, with its array."""
    if isinstance(strip, DateStrip):
        yield strip.column, array(strip.moments, strip.moments != NO_DATE).view(TYPES[Form.TIME])
        return
    forms = plan.forms[strip.columns]
    for form in TYPES:
        if not (chosen := forms == form).any():
            continue
        columns = strip.columns[chosen]
        if isinstance(strip, NumberStrip):
            flat = _numbers(strip.values if chosen.all() else strip.values[chosen], form)
        elif form in (Form.WHOLE, Form.REAL):
            flat = _written_numbers(strip.words, strip.words.codes[chosen], plan.decimal_comma[columns], form)
        elif form == Form.TIME:
            flat = _moments(strip.words, strip.words.codes[chosen], plan.day_first[columns])
        else:
            codes = strip.words.codes[chosen]
            flat = strip.words.texts.take(array(codes, strip.words.present[codes]))
        arrays = split(flat, len(columns))
        yield from zip(
            columns.tolist(), map(pc.dictionary_encode, arrays) if form == Form.CATEGORY else arrays, strict=True
        )


def without(column: pa.Array, missing: Spellings) -> pa.Array:
    """A column that is finished otherwise, with the user's spellings of missing as nulls."""
    if pa.types.is_dictionary(column.type):
        return pc.dictionary_encode(without(column.dictionary_decode(), missing))
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        width = np.float32 if column.type == pa.float32() else np.float64
        is_missing = np.isin(floats(column), missing.numbers.astype(width))
    else:
        is_missing = bools(pc.is_in(column.cast(pa.string()), strings(missing.words)))
    return column.take(array(np.arange(len(column)), ~is_missing)) if is_missing.any() else column


def _numbers(values: Floats, form: Form) -> pa.Array:
    if form not in (Form.WHOLE, Form.REAL):  # the plan that says so has the block read again, as words
        return pa.nulls(values.size, pa.string() if form == Form.CATEGORY else TYPES[form])
    with np.errstate(invalid="ignore"):
        return array(values.astype(np.int64) if form == Form.WHOLE else values, ~np.isnan(values))


def _written_numbers(words: Words, codes: Ints, decimal_comma: Bools, form: Form) -> pa.Array:
    either = np.stack([words.numbers.read_with("."), words.numbers.read_with(",")])
    if form == Form.WHOLE:
        is_long, exact = words.long_integers
        with np.errstate(invalid="ignore"):
            either = np.where(is_long, exact, either.astype(np.int64))
    return array(either[decimal_comma.astype(np.intp)[:, None], codes], words.is_number[codes])


def _moments(words: Words, codes: Ints, day_first: Bools) -> pa.Array:
    either = np.stack([words.dates.month_first, words.dates.day_first])
    either = np.where(either == NO_DATE, either[::-1], either)
    if words.is_number.any():
        either = np.where(words.is_number, from_numbers(words.texts, words.numbers.read_with(".")), either)
    moments = either[day_first.astype(np.intp)[:, None], codes]
    return array(moments, (moments != NO_DATE) & words.present[codes]).view(TYPES[Form.TIME])

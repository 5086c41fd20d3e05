"""Totals and notes below a table."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featsift_server.ingest.arrays import Bools, Floats, bools, floats
from featsift_server.ingest.cells.numbers import Numbers
from featsift_server.ingest.formats.rows import sampled
from featsift_server.ingest.formats.source import Block

NOTE = re.compile(r"(?s)#.*|(?=.*?[^\W\d]{2}).*? .*")  # a comment, or a line of prose
MOST_NOTES = 20
_TOTAL = re.compile(r"(?i)(grand |sub-?)?(totals?|sum|summe|gesamt(ergebnis)?|totaal|totale)( result| \(.*\))?:?")
_SUMMARY = re.compile(r"(?i)(average|avg|mean|median|min|max|minimum|maximum|count):?")
FEWEST_SUMMED = 5


def foot_of(block: Block, decimal: str, is_whole: bool) -> tuple[int, list[str]]:
    """How many of the block's rows are data, and the first cell of each row after them that is not empty."""
    length = len(block[0])
    end, labels, passed = length, [], []
    sums = _sum_rows(block, decimal) if is_whole else np.zeros(length, bool)
    for row in reversed(range(max(1, length - MOST_NOTES), length)):
        label, is_word, is_alone = _first_cell(block, row)
        passed += [label] * bool(label)
        is_total = sums[row] or (is_word and _TOTAL.fullmatch(label))
        is_note = not label or (is_word and is_alone and NOTE.fullmatch(label))
        if is_total or (is_note and end == row + 1):
            end, labels = row, passed.copy()
        elif not (is_note or (is_word and (is_alone or _SUMMARY.fullmatch(label)))):  # those count only below a total
            break
    return end, labels


def _first_cell(block: Block, row: int) -> tuple[str, bool, bool]:
    """Its text; whether that is a word which stands nowhere else in its column; and whether the row holds no more."""
    filled = (column for column in block if column[row].is_valid and str(column[row]).strip(" \t\x1a"))
    if (first := next(filled, None)) is None:
        return "", False, False
    is_word = first.type == pa.string() and bools(pc.equal(first, first[row])).sum() == 1
    return str(first[row]).strip(), is_word, len(block) > 2 and next(filled, None) is None


def _sum_rows(block: Block, decimal: str) -> Bools:
    """Those in which at least two numbers, and half of them, are the sums of all above, whatever the row is called."""
    agreeing, numbers = np.zeros((2, len(block[0])), int)
    for column in (block[at] for at in sampled(len(block))):
        if np.isnan(_values(column[-MOST_NOTES:], decimal)).all():
            continue
        values = _values(column, decimal)
        numbers += np.isfinite(values)
        values = np.where(np.isfinite(values), values, 0)
        with np.errstate(over="ignore", invalid="ignore"):
            is_sum = np.isclose(2 * values, np.cumsum(values), rtol=1e-4, atol=0) & (values != 0)
        # A sum stands out, which keeps one that is there by chance among small whole numbers from counting.
        is_sum[1:] &= np.abs(values[1:]) > 2 * np.maximum.accumulate(np.abs(values[:-1]))
        agreeing += is_sum & (np.cumsum(values != 0) > FEWEST_SUMMED)
    are_sums: Bools = (agreeing >= 2) & (2 * agreeing >= numbers)
    return are_sums


def _values(column: pa.Array, decimal: str) -> Floats:
    return Numbers.of(column).read_with(decimal) if column.type == pa.string() else floats(column)

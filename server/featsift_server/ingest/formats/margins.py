"""Leaving out the rows of a text file or a sheet that are not data: empty ones, and totals and notes at the foot."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featsift_server.ingest.arrays import Bools, array, bools
from featsift_server.ingest.cells.numbers import matches
from featsift_server.ingest.formats.source import Block
from featsift_server.ingest.records import Notice

_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|totaal|totale):?")
NOTE = re.compile(r"(?s)#.*|(?=.*?[^\W\d]{2}).*? .*")  # a comment, or a line of prose
MOST_NOTES = 20


def without_margins(blocks: Iterable[Block], notices: list[Notice]) -> Iterator[Block]:
    """The foot's notice is added to `notices`."""
    last = None
    for block in blocks:
        empty = empty_rows(block)
        if not empty.all():
            if last:
                yield last
            last = [column.filter(array(~empty)) for column in block] if empty.any() else block
    if last:
        length = len(last[0])
        while length > max(1, len(last[0]) - MOST_NOTES) and (label := _foot(last, length - 1)):
            length -= 1
            notice = Notice("ROW_LEFT_OUT", f'The row "{label[:40]}" below the table is not data, so it was left out.')
            if notice not in notices:
                notices.append(notice)
        yield last if length == len(last[0]) else [column[:length] for column in last]


def empty_rows(block: Block) -> Bools:
    empty = np.ones(len(block[0]), bool)
    for column in block:
        if not empty.any():
            break
        empty &= ~(matches(column, r"[^\s\x1a]") if column.type == pa.string() else bools(column.is_valid()))
    return empty


def _foot(block: Block, row: int) -> str:
    """The row's first cell, if it announces a total or is all that the row holds, and stands nowhere else."""
    first = next((column for column in block if column[row].as_py() not in (None, "")), None)
    if first is None or first.type != pa.string():
        return ""
    label: str = first[row].as_py().strip()
    if not (_TOTAL.fullmatch(label) or NOTE.fullmatch(label)) or bools(pc.equal(first, first[row])).sum() > 1:
        return ""
    is_alone = empty_rows([column.slice(row, 1) for column in block if column is not first] or [first])[0]
    return label if _TOTAL.fullmatch(label) or (is_alone and len(block) > 2) else ""

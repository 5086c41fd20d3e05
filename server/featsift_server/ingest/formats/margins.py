"""Leaving out the rows of a text file or a sheet that are not data: empty ones, the header again, and the foot."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from featsift_server.errors import Invalid
from featsift_server.ingest.arrays import Bools, array, bools, strings
from featsift_server.ingest.cells.numbers import matches
from featsift_server.ingest.formats.foot import foot_of
from featsift_server.ingest.formats.layout import Layout
from featsift_server.ingest.formats.rows import is_value, sampled
from featsift_server.ingest.formats.source import Block
from featsift_server.ingest.records import Notice


def without_margins(blocks: Iterable[Block], layout: Layout, decimal: str, keep_gaps: bool) -> Iterator[Block]:
    """Notices are added to the layout's. `keep_gaps` spares empty rows amid the data, so that answers line up."""
    held: list[Block] = []  # the last block with data, and the empty ones since
    is_whole, has_data = True, False
    witness = _witness(layout)
    for block in blocks:
        block = _without(block, _header_rows(block, layout, witness))
        if not (empty := empty_rows(block)).all():
            yield from held
            is_whole, has_data, held = is_whole and not held, True, []
        kept = block if keep_gaps else _without(block, empty)
        if len(kept[0]):
            held.append(kept)
    if has_data:
        last = _without(held[0], np.logical_and.accumulate(empty_rows(held[0])[::-1])[::-1])
        length, labels = foot_of(last, decimal, is_whole)
        for label in labels:
            _tell(layout, f'The row "{label[:40]}" below the table is not data, so it was left out.')
        yield last if length == len(last[0]) else [column[:length] for column in last]


def empty_rows(block: Block) -> Bools:
    empty = np.ones(len(block[0]), bool)
    for column in block:
        if not empty.any():
            break
        empty &= ~(matches(column, r"[^\s\x1a]") if column.type == pa.string() else bools(column.is_valid()))
    return empty


def _witness(layout: Layout) -> int | None:
    """A column in which the header would stand out: a name among numbers or dates, since labels may equal names."""
    for at in sampled(len(layout.names)):
        name = layout.names[at]
        if name and not is_value(name) and any(is_value(row.cell(at)) for row in layout.body[:5]):
            return at
    return None


def _header_rows(block: Block, layout: Layout, witness: int | None) -> Bools:
    """As files that were joined have."""
    names, found = layout.names, np.zeros(len(block[0]), bool)
    if witness is None or block[witness].type != pa.string():
        return found
    for row in np.flatnonzero(bools(pc.is_in(block[witness], strings([name for name in names if name])))).tolist():
        cells = [str(each[row].as_py() or "").strip().removeprefix("\ufeff") for each in block]
        if cells == names:
            found[row] = True
            _tell(layout, "The header stands again further down, so it was left out there.")
        elif sorted(cells) == sorted(names):
            raise Invalid("BAD_ROW", "the header stands again further down, in another order; join the parts by name")
    return found


def _without(block: Block, rows: Bools) -> Block:
    return [column.filter(array(~rows)) for column in block] if rows.any() else block


def _tell(layout: Layout, message: str) -> None:
    """Once, though the rows may be read twice."""
    if (notice := Notice("ROW_LEFT_OUT", message)) not in layout.notices:
        layout.notices.append(notice)

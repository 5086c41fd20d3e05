"""One sheet of an Excel workbook. Its cells become text, so that they are judged as those of a text file are."""

import datetime
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from featsift_engine.names import no_such
from featsift_server.errors import Invalid, OverLimit
from featsift_server.ingest.arrays import Bools
from featsift_server.ingest.cells.words import PADDING
from featsift_server.ingest.formats.layout import find_decimal, find_layout
from featsift_server.ingest.formats.margins import without_margins
from featsift_server.ingest.formats.packing import ZIP, first_bytes, refusing_damage
from featsift_server.ingest.formats.rows import HEAD_ROWS, Row
from featsift_server.ingest.formats.source import Block, Source, Upload, blocks_of
from featsift_server.ingest.limits import check_shape
from featsift_server.ingest.records import Notice, ReadOptions

SPARSE_CELLS = 10_000_000  # a sheet is held as a full rectangle, so a larger one may not be nearly empty


def open_source(upload: Upload) -> Source:
    _check_sheet_sizes(upload)
    sheet, notices = _choose_sheet(upload)
    header = int(upload.options.header) if upload.options.header.isdecimal() else 1

    def head(decimal: str | None) -> list[Row]:
        rows = (row for row in _rows(sheet, decimal) if row.line >= header and row.filled)
        return list(islice(rows, HEAD_ROWS))

    decimal, is_shown = find_decimal(head(None), "", upload)
    if not (rows := head(decimal)):
        raise Invalid("EMPTY_TABLE", f'sheet "{sheet.name}" has no rows' + f" from row {header} on" * (header > 1))
    width = len(rows[0].cells)
    layout = find_layout(rows, width, upload)
    layout.notices[:0] = notices

    def blocks(_: Bools) -> Iterator[Block]:
        below = (row.cells for row in _rows(sheet, decimal) if row.line > layout.after)
        return without_margins(blocks_of(below, width), layout, decimal, upload.like is not None)

    return Source(
        layout.names,
        blocks,
        ReadOptions("excel", decimal=decimal, header=layout.header, sheet=sheet.name),
        row_names=layout.row_names,
        shows_decimal=is_shown or not any("," in cell for row in head(None) for cell in row.cells),
        notices=layout.notices,
    )


def _choose_sheet(upload: Upload) -> tuple[CalamineSheet, list[Notice]]:
    """The first that is not dwarfed by another, as a cover or a sheet of notes is."""
    with _refusing_bad_workbooks(), upload.path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        load = lru_cache(1)(partial(book.get_sheet_by_name, load_merged_cells=True))
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        if upload.options.sheet and upload.options.sheet not in names:
            raise Invalid("UNKNOWN_SHEET", no_such("sheet", upload.options.sheet, names))
        if (named := upload.options.sheet or (upload.like.reading.sheet if upload.like else "")) in names:
            return load(named), []
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
        sizes = {name: _size(load(name)) for name in visible}
        if not sizes:
            raise Invalid("EMPTY_TABLE", "the workbook has no worksheet")
        chosen, *others = (name for name, size in sizes.items() if 5 * size >= max(sizes.values()))
        listed = ", ".join(f'"{name}"' for name in others)
        message = f'Sheet "{chosen}" was read. The workbook also has {listed}; choose with --sheet.'
        return load(chosen), [Notice("OTHER_SHEETS", message)] if others else []


def _size(sheet: CalamineSheet) -> float:
    return sheet.height * (sheet.width - 0.9)  # one column is prose, not a table


def _rows(sheet: CalamineSheet, decimal: str | None) -> Iterator[Row]:
    """Numbers are written with `decimal`, or left out if that is None. A cell that is merged downwards repeats."""
    with _refusing_bad_workbooks():
        first_column = sheet.start[1] if sheet.start else 0
        ends: dict[int, dict[int, int]] = {}  # by first line and column, the last line
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            if left == right and 0 <= left - first_column < sheet.width:
                ends.setdefault(top + 1, {})[left - first_column] = bottom + 1
        merged: dict[int, tuple[int, str]] = {}
        for line, cells in enumerate(sheet.iter_rows() if sheet.height else (), 1):
            texts = [_text(cell, decimal) for cell in cells]
            merged |= {column: (end, texts[column]) for column, end in ends.get(line, {}).items()}
            for column, (end, text) in merged.items():
                texts[column] = text if line <= end else texts[column]
            yield Row(line, texts)


def _text(cell: Any, decimal: str | None) -> str:
    if isinstance(cell, str):
        return cell.strip(PADDING)
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime.date | datetime.time):
        return str(cell)
    number = cell.total_seconds() if isinstance(cell, datetime.timedelta) else cell
    return repr(number).removesuffix(".0").replace(".", decimal) if decimal else ""


@contextmanager
def _refusing_bad_workbooks() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # A panic in calamine is not an Exception, and its class cannot be imported.
        if not isinstance(error, CalamineError | ValueError) and type(error).__name__ != "PanicException":
            raise
        raise Invalid("UNREADABLE_FILE", f"the workbook cannot be read: {error}") from error


def _check_sheet_sizes(upload: Upload) -> None:
    """From the cells' addresses, since loading a sheet allocates it. An .xls sheet is small by its format."""
    if not first_bytes(upload).startswith(ZIP):
        return
    with refusing_damage(), zipfile.ZipFile(upload.path) as archive:
        for member in archive.infolist():
            rows = columns = cells = 0
            with archive.open(member) as part:
                while chunk := part.read(1 << 22) + part.readline(4096):
                    # A cell that only has a style closes its tag at once, and takes no room.
                    if found := re.findall(rb"""\br=["']([A-Za-z]{1,6})([0-9]{1,10})["'][^<>]*+(?<!/)>""", chunk):
                        letters, numbers = map(set, zip(*found, strict=True))
                        rows, cells = max(rows, *map(int, numbers)), cells + len(found)
                        columns = max(columns, *map(_column_number, letters))
            check_shape(upload.limits, rows - HEAD_ROWS, columns)
            if rows * columns > max(SPARSE_CELLS, 50 * cells):
                span = f"{rows:,} rows by {columns:,} columns, but has only {cells:,} cells"
                raise OverLimit("TOO_MANY_CELLS", f"a sheet spans {span}; clear the stray ones, or save it as CSV")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))

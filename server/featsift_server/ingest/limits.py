"""Refusing what is too large, before room is made for it."""

from featsift_server.errors import OverLimit
from featsift_server.ingest.records import Limits


def check_shape(limits: Limits, rows: int, columns: int) -> None:
    """The counts may be those so far."""
    if columns > limits.columns:
        raise _over("TOO_MANY_COLUMNS", f"the table has at least {columns:,} columns", limits, "columns")
    if rows > limits.rows:
        raise _over("TOO_MANY_ROWS", f"the table has at least {rows:,} rows", limits, "rows")
    if rows * columns > limits.cells:
        size = f"the table has at least {rows:,} rows of {columns:,} columns, which is {rows * columns:,} cells"
        raise _over("TOO_MANY_CELLS", size, limits, "cells")


def check_unpacked(limits: Limits, size: int) -> None:
    if size > limits.unpacked_bytes:
        raise _over("UNPACKS_TOO_LARGE", f"the file unpacks to at least {size:,} bytes", limits, "unpacked_bytes")


def _over(reason: str, size: str, limits: Limits, name: str) -> OverLimit:
    return OverLimit(
        reason, f"{size}; this server's limit is {getattr(limits, name):,} (--max-{name.replace('_', '-')})"
    )

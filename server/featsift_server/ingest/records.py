"""What goes into reading a file, and what comes out. The names are those of dataset.proto."""

from dataclasses import dataclass, field

from featsift_engine.kinds import Kind


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 16 * 2**30
    unpacked_bytes: int = 32 * 2**30
    rows: int = 100_000_000
    columns: int = 2_000_000
    cells: int = 1_000_000_000


@dataclass(frozen=True)
class ReadOptions:
    """Overrides for the reader's guesses; empty means guess. In a `TableInfo`, what was decided."""

    format: str = ""  # delimited, parquet, arrow, excel, arff, libsvm, jsonl
    delimiter: str = ""
    decimal: str = ""
    encoding: str = ""
    header: str = ""  # the header's line number, or "none"
    sheet: str = ""
    date_order: str = ""  # dmy or mdy
    missing: list[str] = field(default_factory=list)  # further spellings of missing: VALUE or COL=VALUE
    kinds: dict[str, Kind] = field(default_factory=dict)  # by name, pattern or range; a TableInfo has exact names


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing_count: int
    # Why the column's order cannot be trusted, such as dates that read both ways. It stops a run that needs the order.
    doubt: str = ""


@dataclass(frozen=True)
class Notice:
    code: str
    message: str
    columns: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class TableInfo:
    row_count: int
    columns: list[Column]
    reading: ReadOptions
    warnings: list[Notice] = field(default_factory=list)

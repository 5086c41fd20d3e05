"""What is settled before any cell is looked at: by the user, else by an earlier table, else by the file's own types."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from featsift_engine.kinds import Kind
from featsift_engine.names import match_columns, no_such
from featsift_server.errors import Invalid
from featsift_server.ingest.arrays import Bools, Ints
from featsift_server.ingest.cells.missing import TYPED_FORMATS, Spellings, usual_spellings
from featsift_server.ingest.formats.source import Source
from featsift_server.ingest.records import ReadOptions, TableInfo


@dataclass(frozen=True)
class Wishes:
    overrides: dict[str, Kind]  # the user's, by exact name
    kinds: list[Kind | None]  # of each column
    missing: list[str]  # as the user wrote them, for this table and the earlier one
    spellings: dict[Spellings, Ints]  # with the columns that each is for
    date_order: str
    is_typed: bool  # whether a string that looks like a number may be meant as a label
    known: Bools  # the columns that the earlier table has

    @classmethod
    def of(cls, source: Source, names: list[str], options: ReadOptions, like: TableInfo | None) -> "Wishes":
        overrides: dict[str, Kind] = {}
        # An exact name wins over a pattern, in whatever order they come.
        for wanted in sorted(options.kinds, key=lambda wanted: (wanted in names, -wanted.count("*"), wanted)):
            if not (found := match_columns(wanted, names)):
                raise Invalid("UNKNOWN_COLUMN", no_such("column", wanted, names))
            overrides |= dict.fromkeys(found, Kind(options.kinds[wanted]))
        earlier = {column.name: column for column in like.columns} if like else {}
        kinds = {name: each.kind for name, each in earlier.items() if like and each.missing_count < like.row_count}
        kinds |= overrides
        missing = list(dict.fromkeys([*(like.reading.missing if like else []), *options.missing]))
        _refuse_misspelt_columns(options.missing, names)
        is_sure = like and not any(column.doubt for column in like.columns)
        decimal = source.reading.decimal or "."
        usual = Spellings(usual_spellings(source.reading.format, like), decimal, bool(options.decimal))
        return cls(
            overrides,
            [kinds.get(name) or source.declared.get(column) for column, name in enumerate(names)],
            missing,
            _spellings(missing, names, usual),
            options.date_order or (like.reading.date_order if like and is_sure else ""),
            source.reading.format in TYPED_FORMATS,
            np.array([name in earlier for name in names], bool),
        )

    def are(self, *kinds: Kind | None) -> Bools:
        return np.array([kind in kinds for kind in self.kinds], bool)


def _spellings(missing: Sequence[str], names: list[str], usual: Spellings) -> dict[Spellings, Ints]:
    everywhere, own = usual.words, dict[str, tuple[str, ...]]()
    for entry in missing:
        columns, value = _parted(entry, names)
        everywhere += () if columns else (value,)
        own |= {name: (*own.get(name, ()), value) for name in columns}
    groups: dict[tuple[str, ...], list[int]] = {}
    for column, name in enumerate(names):
        groups.setdefault(own.get(name, ()), []).append(column)
    return {replace(usual, words=(*everywhere, *words)): np.array(columns) for words, columns in groups.items()}


def _parted(entry: str, names: list[str]) -> tuple[list[str], str]:
    """`COL=VALUE`, where either may hold a `=` too; or just `VALUE`, which is for no column in particular."""
    for at in range(1, len(entry)):
        if entry[at] == "=" and (columns := match_columns(entry[:at], names)):
            return columns, entry[at + 1 :].strip()
    return [], entry.strip()


def _refuse_misspelt_columns(missing: Sequence[str], names: list[str]) -> None:
    for entry in missing:
        column = entry.partition("=")[0]
        if column != entry and any(map(str.isalnum, column)) and not _parted(entry, names)[0]:
            raise Invalid("UNKNOWN_COLUMN", no_such("column", column, names))

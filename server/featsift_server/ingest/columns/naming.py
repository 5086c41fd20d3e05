"""A name of its own for every column."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from featsift_server.ingest.columns.wording import listed
from featsift_server.ingest.records import Notice


def unique_names(given: Sequence[str]) -> tuple[list[str], list[Notice]]:
    """A column without a name is `column_N`. Of those with the same name the first keeps it, then come `NAME_2`, ..."""
    given = [name if name.isascii() else unicodedata.normalize("NFC", _encodable(name)) for name in given]
    taken = set(given) - {""}
    if len(taken) == len(given):
        return given, []
    names, seen, suffixes = [], set[str](), Counter[str]()
    for column, name in enumerate(given):
        stem = new = name or f"column_{column + 1}"
        while new in (seen if new == name else taken):
            suffixes[stem] += 1
            new = f"{stem}_{suffixes[stem] + 1}"
        seen.add(new)
        taken.add(new)
        names.append(new)
    repeated = {name: None for name, count in Counter(given).items() if name and count > 1}
    if not repeated:
        return names, []
    involved = [new for name, new in zip(given, names, strict=True) if name in repeated]
    message = f"More than one column is called {listed(list(repeated))}. The first keeps the name; the next gets _2."
    return names, [Notice("DUPLICATE_NAMES", message, involved)]


def _encodable(name: str) -> str:
    return name.encode(errors="replace").decode()

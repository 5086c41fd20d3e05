"""Finding what a user named, and saying what they may have meant."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase


def match_columns(wanted: str, names: Sequence[str]) -> list[str]:
    """The columns that an exact name, else a range `FIRST..LAST`, else a pattern such as `label_*` stands for."""
    if wanted in names:
        return [wanted]
    for at in range(len(wanted)):
        first, last = wanted[:at], wanted[at + 2 :]
        if wanted.startswith("..", at) and first in names and last in names:
            start, stop = sorted((names.index(first), names.index(last)))
            return list(names[start : stop + 1])
    return [name for name in names if fnmatchcase(name, wanted)]


def no_such(what: str, wanted: str, known: Iterable[str], where: str = "") -> str:
    """A message such as `no column "clas" in wine.csv; did you mean "class"?`."""
    by_folded = {name.casefold(): name for name in known}
    message = f'no {what} "{wanted}"' + (f" in {where}" if where else "")
    if nearest := get_close_matches(wanted.casefold(), list(by_folded)[:50_000], n=1):
        return f'{message}; did you mean "{by_folded[nearest[0]]}"?'
    if not by_folded:
        return f"{message}; there are none"
    names = list(by_folded.values())
    return f"{message}; choose from {', '.join(names if len(names) <= 16 else [*names[:10], '...', *names[-3:]])}"


def first_few(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names[:5]) + ", ..." * (len(names) > 5)

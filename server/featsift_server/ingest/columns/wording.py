"""Lists in messages."""

from collections.abc import Sequence

MOST_SHOWN = 5


def listed(names: Sequence[str]) -> str:
    return joined([f'"{name[:60]}"' for name in names[:MOST_SHOWN]], len(names))


def joined(phrases: Sequence[str], count: int, separator: str = ", ") -> str:
    """The first few of `count` phrases."""
    return separator.join(phrases[:MOST_SHOWN]) + (f" and {count - MOST_SHOWN:,} more" if count > MOST_SHOWN else "")

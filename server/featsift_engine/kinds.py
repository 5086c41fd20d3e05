"""The kinds of column, and the Arrow types that stand for them."""

from enum import StrEnum

import pyarrow as pa


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    TIME = "time"
    TEXT = "text"


KINDS = {
    **{each.id: Kind.CATEGORY for each in (pa.dictionary(pa.int32(), pa.string()), pa.bool_())},
    **{each.id: Kind.TIME for each in (pa.timestamp("s"), pa.date32(), pa.date64())},
    **{pa.type_for_alias(f"{sign}int{bits}").id: Kind.NUMBER for sign in ("", "u") for bits in (8, 16, 32, 64)},
    **{each.id: Kind.NUMBER for each in (pa.float16(), pa.float32(), pa.float64(), pa.null())},
}


def kind_of(arrow_type: pa.DataType) -> Kind:
    """Stored tables say what a column is by its type alone: a category is a dictionary or a boolean."""
    return KINDS.get(arrow_type.id, Kind.TEXT)


def differs_in_nearly_every_row(distinct: int, present: int) -> bool:
    """Whether strings are names or free text, from which nothing can be learned, and not categories."""
    return present >= 10 and distinct > 0.9 * present

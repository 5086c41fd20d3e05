"""The kinds of column, and the Arrow types that stand for them."""

from enum import StrEnum

import pyarrow as pa


class Kind(StrEnum):
    NUMBER = "number"
    CATEGORY = "category"
    TIME = "time"
    TEXT = "text"


def kind_of(arrow_type: pa.DataType) -> Kind:
    """Stored tables say what a column is by its type alone: a category is a dictionary or a boolean."""
    if pa.types.is_dictionary(arrow_type) or pa.types.is_boolean(arrow_type):
        return Kind.CATEGORY
    if pa.types.is_timestamp(arrow_type) or pa.types.is_date(arrow_type):
        return Kind.TIME
    if pa.types.is_integer(arrow_type) or pa.types.is_floating(arrow_type) or pa.types.is_null(arrow_type):
        return Kind.NUMBER
    return Kind.TEXT


def differs_in_nearly_every_row(distinct: int, present: int) -> bool:
    """Whether strings are names or free text, from which nothing can be learned, and not categories."""
    return present >= 10 and distinct > 0.9 * present

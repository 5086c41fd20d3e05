"""One Arrow column as NumPy. It reads the buffers itself, since PyArrow's own conversions import pandas."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from featsift_engine.kinds import Kind, kind_of
from featsift_sdk import Floats, Refusal

TICKS_A_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}


def as_numbers(column: pa.ChunkedArray, out: Floats | None = None) -> Floats:
    """float64, with NaN for missing. A time becomes seconds since 1970."""
    out = np.empty(len(column)) if out is None else out
    if pa.types.is_null(column.type):
        out[:] = np.nan
        return out
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("s"))
    start = 0
    for chunk in column.chunks:
        _copy(chunk, out[start : start + len(chunk)])
        start += len(chunk)
    if pa.types.is_timestamp(column.type):
        out /= TICKS_A_SECOND[column.type.unit]
    return out


def as_codes(column: pa.ChunkedArray) -> tuple[Floats, list[Any]]:
    """Codes, with NaN for missing, and the labels that occur. These are sorted, so that row order changes nothing."""
    if kind_of(column.type) is Kind.NUMBER and not pa.types.is_integer(column.type):
        return codes_of_numbers(as_numbers(column))
    encoded = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
    chunks = encoded.unify_dictionaries().chunks
    words = chunks[0].dictionary.to_pylist() if chunks else []
    positions = as_numbers(pa.chunked_array([chunk.indices for chunk in chunks], encoded.type.index_type))
    places = np.nan_to_num(positions, copy=False, nan=len(words)).astype(np.intp)
    occurs = np.bincount(places, minlength=len(words) + 1)
    labels = sorted({word for word, count in zip(words, occurs, strict=False) if count and word is not None})
    code_of = {label: code for code, label in enumerate(labels)}
    return np.array([code_of.get(word, np.nan) for word in [*words, None]], np.float64)[places], labels


def codes_of_numbers(numbers: Floats) -> tuple[Floats, list[Any]]:
    distinct = np.unique(numbers[np.isfinite(numbers)])
    return np.where(np.isfinite(numbers), np.searchsorted(distinct, numbers), np.nan), distinct.tolist()


def with_stored_type(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    """A data frame's column in one of the types that a stored table has. Strings are categories."""
    if pa.types.is_decimal(column.type):
        return column.cast(pa.float64())
    if pa.types.is_duration(column.type):
        return column.cast(pa.int64())
    if pa.types.is_nested(column.type):
        raise Refusal("BAD_COLUMN", f'column "{name}" holds {column.type}; spread it over columns, or leave it out')
    return column.dictionary_encode() if kind_of(column.type) is Kind.TEXT else column


def label_text(label: Any) -> str:
    """One spelling for a label, whether a file gave it as 1, 1.0 or "1"."""
    return str(int(label) if isinstance(label, float) and label.is_integer() else label)


def _copy(chunk: pa.Array, out: NDArray[Any]) -> None:
    if not len(chunk):
        return
    validity, data = chunk.buffers()
    kind = "f" if pa.types.is_floating(chunk.type) else "u" if pa.types.is_unsigned_integer(chunk.type) else "i"
    stop = chunk.offset + len(chunk)
    out[:] = np.frombuffer(data, f"{kind}{chunk.type.byte_width}", stop)[chunk.offset :]
    if chunk.null_count:
        present = np.unpackbits(np.frombuffer(validity, np.uint8), count=stop, bitorder="little")
        out[present[chunk.offset :] == 0] = np.nan

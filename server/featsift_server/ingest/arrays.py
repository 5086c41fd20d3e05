"""Between Python, NumPy and Arrow by way of buffers, since PyArrow's own conversions import pandas."""

import unicodedata
from collections.abc import Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# The SDK has these names too, but importing it would slow the start of every command.
Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def strings(texts: Sequence[str]) -> pa.Array:
    joined = "".join(texts)
    sizes = map(len, texts if joined.isascii() else (text.encode(errors="replace") for text in texts))
    offsets = np.zeros(len(texts) + 1, np.int32)
    np.cumsum(np.fromiter(sizes, np.int32, len(texts)), out=offsets[1:])
    data = joined.encode(errors="replace")
    return pa.Array.from_buffers(pa.string(), len(texts), [None, pa.py_buffer(offsets), pa.py_buffer(data)])


def normalised(texts: pa.Array, form: Literal["NFC", "NFKC"]) -> pa.Array:
    """Arrow's own `utf8_normalize` splits an accent from its letter and, in many versions, never joins them again."""
    accented = array(bools(pc.invert(pc.string_is_ascii(texts))))
    words = [unicodedata.normalize(form, word) for word in texts.filter(accented).to_pylist()]
    return pc.replace_with_mask(texts, accented, strings(words).cast(texts.type))


def array(values: NDArray[Any], present: Bools | None = None) -> pa.Array:
    """Numbers or booleans of any shape, flattened; null where not `present`."""
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values).reshape(-1))
    validity = None if present is None or present.all() else _bits(present)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), values.size, [validity, data])


def floats(values: pa.Array) -> Floats:
    """Numbers, or strings that are nothing else, with NaN for null."""
    values = values.cast(pa.float64(), safe=False)
    numbers: Floats = view(values, np.float64).copy()
    if values.null_count:
        numbers[~bools(values.is_valid())] = np.nan
    return numbers


def bools(flags: pa.Array) -> Bools:
    """False for null."""
    truth, validity = (_unpacked(flags, buffer) for buffer in reversed(flags.buffers()))
    return truth & validity


def view(values: pa.Array, dtype: type) -> NDArray[Any]:
    """The fixed-width values as they lie in memory; those under a null mean nothing."""
    return np.frombuffer(values.buffers()[1] or b"", dtype, values.offset + len(values))[values.offset :]


def split(flat: pa.Array, count: int) -> list[pa.Array]:
    """`count` equal columns that lie end to end."""
    length = len(flat) // max(count, 1)
    return [flat.slice(index * length, length) for index in range(count)]


def _bits(flags: Bools) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _unpacked(flags: pa.Array, buffer: pa.Buffer | None) -> Bools:
    if buffer is None:
        return np.ones(len(flags), bool)
    bits = np.unpackbits(np.frombuffer(buffer, np.uint8), count=flags.offset + len(flags), bitorder="little")
    return bits[flags.offset :].view(bool)

"""Counting with a bit a row: the rows that two codes share are the set bits of one AND.

Eight columns lie side by side, so that one vector instruction counts 64 rows of each, with no sum across lanes.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from featsift_sdk import Floats, Ints
from featsift_sdk.jit import kernel

LANES = 8
MASKS_AT_ONCE = 4
_WORDS = ir.VectorType(ir.IntType(64), LANES)


def pack(codes: Ints, depth: int) -> Ints:
    """(..., rows) codes to (depth, ..., words): bit r of a word says whether its row r holds that code."""
    padded = np.full((*codes.shape[:-1], -(-codes.shape[-1] // 64) * 64), 255, np.uint8)
    padded[..., : codes.shape[-1]] = codes
    found = np.equal.outer(np.arange(depth, dtype=np.uint8), padded)
    return np.packbits(found, bitorder="little").view(np.uint64).reshape(depth, *codes.shape[:-1], -1)


@kernel()
def concentrations(planes: Ints, depths: Ints, masks: Ints, terms: Floats, out: Floats) -> None:
    """Σ terms[count] over the table of each column against `masks`, (a multiple of MASKS_AT_ONCE, words).

    `planes` is (groups, levels, words, LANES), of which a group uses `depths[group]` levels; `out` is (groups, LANES).
    """
    for group in range(len(planes)):
        for level in range(depths[group]):
            for mask in range(0, len(masks), MASKS_AT_ONCE):
                a = b = c = d = _spread(0)
                for word in range(masks.shape[1]):
                    rows = _load(planes, ((group * planes.shape[1] + level) * planes.shape[2] + word) * LANES)
                    a = _add_shared(a, rows, _spread(masks[np.uint64(mask), word]))
                    b = _add_shared(b, rows, _spread(masks[np.uint64(mask + 1), word]))
                    c = _add_shared(c, rows, _spread(masks[np.uint64(mask + 2), word]))
                    d = _add_shared(d, rows, _spread(masks[np.uint64(mask + 3), word]))
                for lane in range(LANES):
                    out[group, lane] += (terms[_lane(a, lane)] + terms[_lane(b, lane)]) + (
                        terms[_lane(c, lane)] + terms[_lane(d, lane)]
                    )


# Numba has no vector type and no popcount, so these few steps are written as LLVM's, which fits them to any processor.


class _Words(types.Type):  # type: ignore[misc]
    pass


_words = _Words("eight words")
register_model(_Words)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WORDS))


@intrinsic  # type: ignore[untyped-decorator]
def _load(_: Any, array: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        first = builder.gep(context.make_array(array)(context, builder, given[0]).data, [given[1]])
        return builder.load(builder.bitcast(first, _WORDS.as_pointer()), align=8)

    return _words(array, types.intp), build


@intrinsic  # type: ignore[untyped-decorator]
def _spread(_: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        first = builder.insert_element(_WORDS(None), given[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return _words(types.uint64), build


@intrinsic  # type: ignore[untyped-decorator]
def _lane(_: Any, words: Any, lane: Any) -> Any:
    return types.uint64(_words, types.intp), lambda context, builder, _, given: builder.extract_element(*given)


@intrinsic  # type: ignore[untyped-decorator]
def _add_shared(_: Any, total: Any, first: Any, second: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        kind = ir.FunctionType(_WORDS, [_WORDS])
        popcount = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{LANES}i64")
        return builder.add(given[0], builder.call(popcount, [builder.and_(given[1], given[2])]))

    return _words(_words, _words, _words), build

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
MASKS_AT_ONCE = 5
NO_LEVEL = 255
_WORDS = ir.VectorType(ir.IntType(64), LANES)


@kernel()
def pack(codes: Ints, places: Ints, groups: Ints, depths: Ints, planes: Ints) -> None:
    """Bit r of `planes[group, level, word, lane]` says that row 64·word + r of `groups[group, lane]` has that code.

    If there are `places`, each row first moves to its own.
    """
    line = np.empty(64 * planes.shape[2], np.uint8)
    for row in range(len(line)):
        line[row] = NO_LEVEL
    for group in range(len(groups)):
        for lane in range(groups.shape[1]):
            column = groups[group, lane]
            for row in range(len(places)):
                line[places[row]] = codes[column, row]
            for row in range(len(places), codes.shape[1]):
                line[np.uint64(row)] = codes[column, np.uint64(row)]
            for level in range(depths[group]):
                for word in range(planes.shape[2]):
                    planes[group, level, word, lane] = _equal_bits(line, 64 * word, level)


@kernel()
def concentrations(planes: Ints, depths: Ints, masks: Ints, bounds: Ints, terms: Floats, out: Floats) -> None:
    """Σ terms[count] over each column's tables against `masks`, one table for the words between each two `bounds`.
    Where those are several, that of the one table of all words is subtracted.

    `planes` is (groups, levels, words, LANES), of which a group uses `depths[group]` levels; `out` is (groups, LANES);
    `masks` is (a multiple of MASKS_AT_ONCE, words).
    """
    for group in range(len(planes)):
        for level in range(depths[group]):
            first = (group * planes.shape[1] + level) * planes.shape[2]
            for mask in range(0, len(masks), MASKS_AT_ONCE):
                all_a = all_b = all_c = all_d = all_e = _spread(0)
                for stretch in range(len(bounds) - 1):
                    a = b = c = d = e = _spread(0)
                    for word in range(np.uint64(bounds[stretch]), np.uint64(bounds[stretch + 1])):
                        rows = _load(planes, (first + np.int64(word)) * LANES)
                        a = _add_shared(a, rows, _spread(masks[np.uint64(mask), word]))
                        b = _add_shared(b, rows, _spread(masks[np.uint64(mask + 1), word]))
                        c = _add_shared(c, rows, _spread(masks[np.uint64(mask + 2), word]))
                        d = _add_shared(d, rows, _spread(masks[np.uint64(mask + 3), word]))
                        e = _add_shared(e, rows, _spread(masks[np.uint64(mask + 4), word]))
                    for lane in range(LANES):
                        out[group, lane] += _sum_terms(terms, lane, a, b, c, d, e)
                    all_a, all_b, all_c = _add(all_a, a), _add(all_b, b), _add(all_c, c)
                    all_d, all_e = _add(all_d, d), _add(all_e, e)
                if len(bounds) > 2:
                    for lane in range(LANES):
                        out[group, lane] -= _sum_terms(terms, lane, all_a, all_b, all_c, all_d, all_e)


@kernel(inline="always")
def _sum_terms(terms: Floats, lane: int, a: Any, b: Any, c: Any, d: Any, e: Any) -> Any:
    some = terms[_lane(a, lane)] + terms[_lane(b, lane)] + terms[_lane(c, lane)]
    return some + terms[_lane(d, lane)] + terms[_lane(e, lane)]


# Numba has no vector type and no popcount, so these few steps are written as LLVM's, which fits them to any processor.


class _Words(types.Type):  # type: ignore[misc]
    pass


_words = _Words("eight words")
register_model(_Words)(lambda manager, kind: models.PrimitiveModel(manager, kind, _WORDS))


def _vector_at(context: Any, builder: Any, kind: Any, array: Any, place: Any, count: int) -> Any:
    first = builder.gep(context.make_array(kind)(context, builder, array).data, [place])
    vector = ir.VectorType(context.get_data_type(kind.dtype), count)
    return builder.load(builder.bitcast(first, vector.as_pointer()), align=1)


def _repeated(builder: Any, value: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, count)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), count)(None))


@intrinsic  # type: ignore[untyped-decorator]
def _equal_bits(_: Any, line: Any, start: Any, level: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, given: Any) -> Any:
        found = _vector_at(context, builder, line, given[0], given[1], 64)
        return builder.bitcast(builder.icmp_unsigned("==", found, _repeated(builder, given[2], 64)), ir.IntType(64))

    return types.uint64(line, types.intp, types.uint8), build


@intrinsic  # type: ignore[untyped-decorator]
def _load(_: Any, array: Any, place: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, given: Any) -> Any:
        return _vector_at(context, builder, array, given[0], given[1], LANES)

    return _words(array, types.intp), build


@intrinsic  # type: ignore[untyped-decorator]
def _spread(_: Any, word: Any) -> Any:
    return _words(types.uint64), lambda context, builder, _, given: _repeated(builder, given[0], LANES)


@intrinsic  # type: ignore[untyped-decorator]
def _lane(_: Any, words: Any, lane: Any) -> Any:
    return types.uint64(_words, types.intp), lambda context, builder, _, given: builder.extract_element(*given)


@intrinsic  # type: ignore[untyped-decorator]
def _add(_: Any, first: Any, second: Any) -> Any:
    return _words(_words, _words), lambda context, builder, _, given: builder.add(*given)


@intrinsic  # type: ignore[untyped-decorator]
def _add_shared(_: Any, total: Any, first: Any, second: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        kind = ir.FunctionType(_WORDS, [_WORDS])
        popcount = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{LANES}i64")
        return builder.add(given[0], builder.call(popcount, [builder.and_(given[1], given[2])]))

    return _words(_words, _words, _words), build

"""Counting bits in sixteen words side by side, inside compiled kernels.

Numba's own vectoriser is unreliable on the cascade's short loops, and keeps their sums in memory. So the one step
that they repeat is written here as LLVM vectors, which compile to whatever vectors the processor has.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

LANES = 16
_WORDS = ir.VectorType(ir.IntType(64), LANES)
_COUNTS = ir.VectorType(ir.IntType(32), LANES)


def _count_ring(context: Any, first: Any, second: Any, word: Any, offset: Any, out: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first, second, word, offset, out = values
        first_type, second_type, _, _, out_type = signature.args
        population = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_WORDS, [_WORDS]), f"llvm.ctpop.v{LANES}i64"
        )

        def pointer(kind: Any, array: Any, vector: Any, *indices: Any) -> Any:
            at = [context.get_constant(types.intp, each) if isinstance(each, int) else each for each in indices]
            item = cgutils.get_item_pointer(
                context, builder, kind, context.make_array(kind)(context, builder, array), at
            )
            return builder.bitcast(item, vector.as_pointer())

        def load(kind: Any, array: Any, *indices: Any) -> Any:
            return builder.load(pointer(kind, array, _WORDS, *indices), align=8)

        compared, differing = (cgutils.alloca_once_value(builder, _WORDS(None)) for _ in range(2))
        length = builder.extract_value(context.make_array(first_type)(context, builder, first).shape, 2)
        with cgutils.for_range_slice(builder, length.type(0), length, length.type(LANES)) as (here, _):
            there = builder.add(here, offset)
            for row in (word, builder.add(word, word.type(1))):
                both = builder.and_(load(first_type, first, 1, row, here), load(second_type, second, 1, row, there))
                signs = builder.xor(load(first_type, first, 0, row, here), load(second_type, second, 0, row, there))
                for total, bits in ((compared, both), (differing, builder.and_(signs, both))):
                    builder.store(builder.add(builder.load(total), builder.call(population, [bits])), total)
        for row, total in enumerate((compared, differing)):
            builder.store(builder.trunc(builder.load(total), _COUNTS), pointer(out_type, out, _COUNTS, row, 0), align=4)

    return types.void(first, second, types.intp, types.intp, out), generate


count_ring: Callable[[Any, Any, int, int, Any], None] = intrinsic(_count_ring)
"""`count_ring(first, second, word, offset, out)` compares the rows `word` and `word + 1` of two packed codes.

The second is read `offset` words further on. (2, 16) int32 `out` gets each sector's bits that are sure in both codes,
and those of them that differ. Nothing checks the arrays' bounds.
"""

"""A hint to the processor, for tables too large for its nearest cache. It changes no result."""

from typing import Any

import numba
import numpy as np
from numba.core.cgutils import int32_t, ir, voidptr_t
from numba.extending import intrinsic, overload

from blackjack_lab.model.jit import INLINED


def prefetch(table: np.ndarray, row: int) -> None:
    """Begin to fetch a row that will soon be needed. Plain Python has no use for this."""


@overload(prefetch, jit_options=INLINED, strict=False)
def _compiled_prefetch(table: Any, row: Any) -> Any:
    return lambda table, row: _touch(np.int64(table.ctypes.data) + row * table.strides[0] + table.itemsize)


@intrinsic
def _touch(_context: Any, address: Any) -> Any:
    def touch(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        how = int32_t(0), int32_t(3), int32_t(1)  # to read; into every cache; data, not code
        function = builder.module.declare_intrinsic("llvm.prefetch", [voidptr_t], kind)
        builder.call(function, [builder.inttoptr(arguments[0], voidptr_t), *how])

    return numba.void(numba.int64), touch

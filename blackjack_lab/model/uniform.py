"""`rng.random()` for the inner loop, where a call into NumPy would cost a fifth of the time."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic, overload

from blackjack_lab.model.jit import INLINED


def make_rng(seed: int) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(seed))


def uniform(rng: np.random.Generator) -> float:
    """A number from 0 up to 1. The generator must come from `make_rng`."""
    return rng.random()


@overload(uniform, jit_options=INLINED, strict=False)
def _compiled_uniform(rng: Any) -> Callable[..., float]:
    def step_sfc64(rng: Any) -> float:
        """The generator's own step, on its own four words, so the numbers are the same."""
        words = _state_of(rng.bit_generator)
        a, b, c, counter = words[0], words[1], words[2], words[3]
        drawn = a + b + counter
        words[0] = b ^ (b >> np.uint64(11))
        words[1] = c + (c << np.uint64(3))
        words[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + drawn
        words[3] = counter + np.uint64(1)
        return np.int64(drawn >> np.uint64(11)) * 2.0**-53

    return step_sfc64


@intrinsic
def _state_of(_context: Any, bit_generator: Any) -> Any:
    def pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        fields = cgutils.create_struct_proxy(bit_generator)(context, builder, value=arguments[0])
        return builder.inttoptr(fields.state_address, context.get_value_type(signature.return_type))

    return numba.types.CPointer(numba.uint64)(bit_generator), pointer

"""Random numbers for the inner loop, where a call into NumPy, or a detour through floats, would be felt."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from numba.core import cgutils
from numba.extending import intrinsic, overload

from blackjack_lab.model.jit import INLINED, jitable

FRACTION_BITS = 37  # which leaves 26 bits of an integer for a count


def make_rng(seed: int) -> np.random.Generator:
    """The one kind of generator that the functions below may be given."""
    return np.random.Generator(np.random.SFC64(seed))


@jitable
def uniform(rng: np.random.Generator) -> float:
    """The same number as `rng.random()`."""
    return random_bits(rng) * 2.0**-53


@jitable
def spin(rng: np.random.Generator, count: int) -> tuple[int, int]:
    """`rng.random() * count`, as its whole part and the first bits of its fraction."""
    drawn = random_bits(rng)
    scaled = (drawn >> 16) * count + ((drawn & 0xFFFF) * count >> 16)  # in two parts, so as not to overflow
    return scaled >> FRACTION_BITS, scaled & (2**FRACTION_BITS - 1)


def random_bits(rng: np.random.Generator) -> int:
    """A whole number below 2**53."""
    return int(rng.random() * 2**53)


@overload(random_bits, jit_options=INLINED, strict=False)
def _compiled_bits(rng: Any) -> Callable[..., Any]:
    def step_sfc64(rng: Any) -> Any:
        """The generator's own step, on its own four words, so the numbers are the same."""
        words = _state_of(rng.bit_generator)
        a, b, c, counter = words[0], words[1], words[2], words[3]
        drawn = a + b + counter
        words[0] = b ^ (b >> np.uint64(11))
        words[1] = c + (c << np.uint64(3))
        words[2] = ((c << np.uint64(24)) | (c >> np.uint64(40))) + drawn
        words[3] = counter + np.uint64(1)
        return np.int64(drawn >> np.uint64(11))

    return step_sfc64


@intrinsic
def _state_of(_context: Any, bit_generator: Any) -> Any:
    def pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        fields = cgutils.create_struct_proxy(bit_generator)(context, builder, value=arguments[0])
        return builder.inttoptr(fields.state_address, context.get_value_type(signature.return_type))

    return numba.types.CPointer(numba.uint64)(bit_generator), pointer

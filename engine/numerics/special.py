"""Special functions for compiled code, most of them SciPy's."""

import math
from typing import Any

import llvmlite.binding
import numba
import numpy as np
from numba.extending import get_cython_function_address

from engine.numerics.jit import jit_inline


def _linked(name: str, arguments: int) -> Any:
    """It is linked by name, since code that holds an address cannot be cached."""
    address = get_cython_function_address("scipy.special.cython_special", name)
    llvmlite.binding.add_symbol(f"manyarms_{name}", address)
    # Cython adds a last argument that matters only to methods. Give 0.
    signature = numba.float64(*[numba.float64] * arguments, numba.intc)
    return numba.types.ExternalFunction(f"manyarms_{name}", signature)


beta_quantile = _linked("__pyx_fuse_0betaincinv", 3)
normal_quantile = _linked("ndtri", 1)
beta_cdf = _linked("__pyx_fuse_0betainc", 3)
student_cdf = _linked("__pyx_fuse_0stdtr", 2)


# Adding this rounds a number to a whole one, and leaves that in the low bits.
_ROUNDING = 1.5 * 2**52
_LN2_HIGH, _LN2_LOW = 0.693145751953125, 1.4286068203094173e-06
_TAYLOR = tuple(tuple(1 / math.factorial(n + k) for k in range(4)) for n in (8, 4, 0))


@jit_inline
def split_exponent(x: float) -> tuple[float, float]:
    """r near 0 and a power of two p, with eˣ = eʳ·p, for x ≤ 0. x counts as at least −700.

    With `exp_near_zero` it gives 14 digits and, unlike the C library's function, vectorises.
    """
    x = x if x > -700 else -700.0
    shifted = x * (1 / math.log(2)) + _ROUNDING
    rest = x - (shifted - _ROUNDING) * _LN2_HIGH - (shifted - _ROUNDING) * _LN2_LOW
    exponent = np.float64(shifted).view(np.uint64) + np.uint64(1023) << np.uint64(52)
    return rest, float(np.uint64(exponent).view(np.float64))


@jit_inline
def exp_near_zero(x: float) -> float:
    # Four short chains of Horner's rule overlap, where one long chain would wait for itself.
    square, (a, b, c, d) = x * x, _TAYLOR[0]
    for next_a, next_b, next_c, next_d in _TAYLOR[1:]:
        a, b = a * (square * square) + next_a, b * (square * square) + next_b
        c, d = c * (square * square) + next_c, d * (square * square) + next_d
    return a + b * x + (c + d * x) * square

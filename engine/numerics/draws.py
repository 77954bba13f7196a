"""Counter-based random numbers.

A draw is a pure function of a key and a counter, so it does not depend on what was drawn before,
on how runs are split into chunks, or on which policy asks. The generator is SplitMix64: Steele, Lea
and Flood (2014), doi:10.1145/2660193.2660195.
"""

import numpy as np

from engine.numerics.jit import jit_anywhere

Key = np.uint64

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_ONE = np.float64(1).view(np.uint64)


@jit_anywhere
def advanced(key: Key, draws: int) -> Key:
    """The key of the same stream, from so many draws on."""
    return np.uint64(key) + np.uint64(draws) * _GOLDEN


@jit_anywhere
def bits(key: Key, counter: int) -> Key:
    """64 random bits, which also serve as the key of a stream of their own."""
    z = np.uint64(key) + (np.uint64(counter) + np.uint64(1)) * _GOLDEN
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@jit_anywhere
def run_key(seed: int, run: int) -> Key:
    return bits(bits(np.uint64(seed), 0), run)


@jit_anywhere
def one_and(fraction: Key) -> float:
    """1 + fraction·2⁻⁵². Unlike a conversion from an integer, it vectorises without AVX-512."""
    return float(np.uint64(fraction | _ONE).view(np.float64))


@jit_anywhere
def uniform(key: Key, counter: int) -> float:
    """Uniform on (0, 1), ends excluded."""
    return one_and(bits(key, counter) >> np.uint64(12)) - (1 - 2.0**-53)

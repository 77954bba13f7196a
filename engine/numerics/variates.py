"""Random variates, each a pure function of its key.

The ziggurat: doi:10.18637/jss.v005.i08. Gamma: doi:10.1145/358407.358414. Poisson:
doi:10.1016/0167-6687(93)90997-4.
"""

import math

import numpy as np

from engine.numerics.draws import Key, bits, one_and, uniform
from engine.numerics.jit import jit_inline, jit_outline
from engine.spec.schema import Floats

# Marsaglia and Tsang's ziggurat of 256 layers: where its tail starts, and each layer's area.
_TAIL = 3.6541528853610088
_AREA = 0.00492867323399
_SPARE_VALUES = 2**12
_SIGN = np.uint64(2**63)


def _ziggurat_edges() -> Floats:
    edges = [_AREA / math.exp(-(_TAIL**2) / 2), _TAIL]
    for _ in range(254):
        edges.append(math.sqrt(-2 * math.log(_AREA / edges[-1] + math.exp(-(edges[-1] ** 2) / 2))))
    return np.array([*edges, 0.0])


_EDGES = _ziggurat_edges()
_HEIGHTS = np.exp(-(_EDGES**2) / 2)


@jit_inline
def _signed_fraction(word: Key) -> float:
    """The high 44 bits as a midpoint in (−1, 1), with no conversion that would not vectorise."""
    return 2 * one_and((word ^ _SIGN) >> np.uint64(20) << np.uint64(8) | np.uint64(128)) - 3


@jit_inline
def _ziggurat_point(word: Key) -> tuple[int, float]:
    """The low 8 bits pick a layer, and the high 44 a point in it."""
    layer = int(np.int64(word) & 255)
    return layer, _signed_fraction(word) * _EDGES[layer]


@jit_inline
def _spare(word: Key) -> float:
    """The bits that the ziggurat leaves, as the leading ones of a uniform variate."""
    return one_and(word << np.uint64(44) >> np.uint64(52) << np.uint64(40)) - 1


@jit_inline
def quick_normal(word: Key) -> float:
    """`normal`, or NaN in the few cases that need a branch."""
    layer, x = _ziggurat_point(word)
    return x if abs(x) < _EDGES[layer + 1] else math.nan


@jit_inline
def normal(word: Key) -> float:
    x = quick_normal(word)
    return _normal_near_edge(word) if math.isnan(x) else x


@jit_outline
def _normal_near_edge(word: Key) -> float:
    while True:
        layer, x = _ziggurat_point(word)
        if abs(x) < _EDGES[layer + 1]:
            return x
        if layer == 0:
            return math.copysign(_normal_tail(word), x)
        height = _HEIGHTS[layer] + uniform(word, 0) * (_HEIGHTS[layer + 1] - _HEIGHTS[layer])
        if height < math.exp(-x * x / 2):
            return x
        word = bits(word, 1)


@jit_inline
def _normal_tail(key: Key) -> float:
    while True:
        excess = exponential(key, 0) / _TAIL
        if 2 * exponential(key, 1) > excess * excess:
            return _TAIL + excess
        key = bits(key, 2)


@jit_inline
def exponential(key: Key, counter: int) -> float:
    return -math.log(uniform(key, counter))


@jit_inline
def gamma_scale(shape: float) -> float:
    """Marsaglia and Tsang's method for shapes from 1 gives (s + x/3)³/s, x normal. This is s."""
    return math.sqrt(shape - 1 / 3)


@jit_inline
def quick_cube(s: float, word: Key, x: float) -> float:
    """That cube, from the word's `quick_normal`, or NaN in the few cases that need a branch."""
    root = s + x * (1 / 3)
    # The chance of rejection is at most x⁴/(108·s·min(s, root)), so spare bits mostly decide.
    is_accepted = 108 * _spare(word) * s * (root if root < s else s) > (x * x) * (x * x)
    return root * root * root if is_accepted else math.nan


@jit_inline
def _gamma(shape: float, word: Key) -> float:
    s = gamma_scale(shape)
    cube = quick_cube(s, word, quick_normal(word))
    return gamma_in_full(s, word) if math.isnan(cube) else cube / s


@jit_outline
def gamma_in_full(s: float, word: Key) -> float:
    while True:
        x = normal(word)
        cube = (1 + x / (3 * s)) ** 3
        if not math.isnan(quick_cube(s, word, x)):
            return s * s * cube
        u = _spare(word) + uniform(word, -1) / _SPARE_VALUES
        if cube > 0 and math.log(1 - u) < x * x / 2 + s * s * (1 - cube + math.log(cube)):
            return s * s * cube
        word = bits(word, -2)


@jit_inline
def beta(a: float, b: float, key: Key) -> float:
    first, second = _gamma(a + (a < 1), bits(key, 0)), _gamma(b + (b < 1), bits(key, 1))
    if a < 1 or b < 1:
        second *= _small_shapes(a, b, key)
    return first / (first + second)


@jit_inline
def gamma(shape: float, key: Key) -> float:
    value = _gamma(shape + (shape < 1), bits(key, 0))
    return value * math.exp(-exponential(key, 2) / shape) if shape < 1 else value


@jit_outline
def _small_shapes(a: float, b: float, key: Key) -> float:
    """A shape below 1 takes a factor U^(1/shape). This is b's over a's, as each may underflow."""
    shrink_a = exponential(key, 2) / max(a, 1e-300) if a < 1 else 0.0
    shrink_b = exponential(key, 3) / max(b, 1e-300) if b < 1 else 0.0
    return math.exp(shrink_a - shrink_b)


@jit_outline
def poisson(mean: float, key: Key) -> float:
    """By inversion for small means, and else by Hörmann's transformed rejection."""
    if mean < 10:
        count, mass = 0.0, math.exp(-mean)
        left = uniform(key, 0) - mass
        while left > 0 and mass > 0:
            count += 1
            mass *= mean / count
            left -= mass
        return count
    b = 0.931 + 2.53 * math.sqrt(mean)
    a = 0.02483 * b - 0.059
    while True:
        u, v = uniform(key, 0) - 0.5, uniform(key, 1)
        inside = 0.5 - abs(u)
        count = float(np.floor((2 * a / inside + b) * u + mean + 0.43))
        if inside >= 0.07 and v <= 0.9277 - 3.6224 / (b - 2):
            return count
        height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (inside * inside) + b)
        if count >= 0 and math.log(height) <= count * math.log(mean) - mean - math.lgamma(
            count + 1
        ):
            return count
        key = bits(key, 2)


@jit_outline
def binomial(trials: float, p: float, key: Key) -> float:
    """The middle one of n uniform draws has a Beta law, so each such draw halves the trials."""
    count, left = 0.0, int(trials)
    while left > 32:
        rank, key = 1 + left // 2, bits(key, 4)
        middle = beta(1.0 * rank, 1.0 + left - rank, key)
        if middle < p:
            count, left, p = count + rank, left - rank, (p - middle) / (1 - middle)
        else:
            left, p = rank - 1, p / middle
    return count + count_below(key, 8, left, p)


@jit_inline
def lognormal(mean: float, sd: float, key: Key) -> float:
    variance = math.log1p(min(sd / mean, 1e150) ** 2)
    return mean * math.exp(math.sqrt(variance) * normal(key) - variance / 2)


@jit_inline
def category(cumulative: Floats, start: int, size: int, u: float) -> int:
    """Bisect the `size` cumulative probabilities from `start`, with no branch on the data."""
    found = 0
    while size > 1:
        half = size >> 1
        found += half * (cumulative[start + found + half - 1] <= u)
        size -= half
    return found


@jit_inline
def count_below(key: Key, first: int, count: int, chance: float) -> int:
    """How many of `count` uniform draws from counter `first` on lie below `chance`."""
    # Comparing the integers gives the same answers, and vectorises on more processors.
    limit, below = np.int64(np.ceil(chance * 2.0**52 - 0.5)), 0
    for counter in range(first, first + count):
        below += int(np.int64(bits(key, counter) >> np.uint64(12)) < limit)
    return below

"""Random variates, each a pure function of its key."""

import math

import numpy as np

from engine.draws import Key, bits, uniform
from engine.jit import step, subroutine
from engine.schema import Floats

# Marsaglia and Tsang's ziggurat of 256 layers: where its tail starts, and each layer's area.
_TAIL = 3.6541528853610088
_AREA = 0.00492867323399


def _ziggurat_edges() -> Floats:
    edges = [_AREA / math.exp(-(_TAIL**2) / 2), _TAIL]
    for _ in range(254):
        edges.append(math.sqrt(-2 * math.log(_AREA / edges[-1] + math.exp(-(edges[-1] ** 2) / 2))))
    return np.array([*edges, 0.0])


_EDGES = _ziggurat_edges()
_HEIGHTS = np.exp(-(_EDGES**2) / 2)


@step
def _ziggurat_point(word: Key) -> tuple[int, float]:
    layer = int(np.int64(word) & 255)
    return layer, float(np.int64(word) >> 11) * 2.0**-52 * _EDGES[layer]


@step
def normal(word: Key) -> float:
    layer, x = _ziggurat_point(word)
    return x if abs(x) < _EDGES[layer + 1] else _normal_near_edge(word)


@subroutine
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


@step
def _normal_tail(key: Key) -> float:
    while True:
        excess = exponential(key, 0) / _TAIL
        if 2 * exponential(key, 1) > excess * excess:
            return _TAIL + excess
        key = bits(key, 2)


@step
def exponential(key: Key, counter: int) -> float:
    return -math.log(uniform(key, counter))


@step
def _gamma(shape: float, key: Key) -> float:
    """Marsaglia and Tsang's method, for a shape of 1 or more."""
    mode = shape - 1 / 3
    spread = 1 / math.sqrt(9 * mode)
    while True:
        x = normal(bits(key, 0))
        root = 1 + spread * x
        cube, square, u = root * root * root, x * x, uniform(key, 1)
        if root > 0 and (
            u < 1 - 0.0331 * square * square
            or math.log(u) < square / 2 + mode * (1 - cube + math.log(cube))
        ):
            return mode * cube
        key = bits(key, 2)


@subroutine
def beta(a: float, b: float, key: Key) -> float:
    first = _gamma(a + (a < 1), bits(key, 0))
    second = _gamma(b + (b < 1), bits(key, 1))
    if a < 1 or b < 1:
        # Each small shape takes a factor U^(1/shape). They are joined as logs, or both underflow.
        shrink_first = exponential(key, 2) / max(a, 1e-300) if a < 1 else 0.0
        shrink_second = exponential(key, 3) / max(b, 1e-300) if b < 1 else 0.0
        second *= math.exp(shrink_first - shrink_second)
    return first / (first + second)


@subroutine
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


@step
def category(cumulative: Floats, start: int, size: int, u: float) -> int:
    """Bisect the `size` cumulative probabilities from `start`, with no branch on the data."""
    found = 0
    while size > 1:
        half = size >> 1
        found += half * (cumulative[start + found + half - 1] <= u)
        size -= half
    return found

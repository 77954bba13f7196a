"""Online ridge regression, by Bierman's UD form of recursive least squares.

With A = ridge·I + Σ xxᵀ, a model holds θ̂ = A⁻¹ Σ r·x and A⁻¹ = U·D·Uᵀ, where U is unit upper
triangular and D diagonal. An update only multiplies D by ratios in (0, 1], so A⁻¹ stays positive
definite whatever the rounding, which Sherman and Morrison's formula does not promise. It is one of
the square-root filters that follow Kaminski, Bryson and Schmidt (1971),
doi:10.1109/TAC.1971.1099816; see Bierman, Factorization Methods for Discrete Sequential Estimation.

U is stored in tiles of 4 × 4, each as four columns. A panel is the tiles of four whole columns,
from the top down to the diagonal, and panels follow one another.
"""

import math

import numpy as np

from engine.numerics.draws import Key, bits
from engine.numerics.jit import jit_inline, jit_outline
from engine.numerics.quads import (
    dot,
    four_dots,
    lanes,
    load,
    padded,
    padded_zeros,
    quad,
    splat,
    splats,
    store,
    total,
)
from engine.numerics.variates import normal
from engine.spec.schema import Floats

_NOTHING = -1


@jit_inline
def _panel_start(panel: int) -> int:
    return 8 * panel * (panel + 1)


@jit_inline
def _place(row: int, column: int) -> int:
    return _panel_start(column >> 2) + 16 * (row >> 2) + 4 * (column & 3) + (row & 3)


def factor_size(features: int) -> int:
    """How many numbers one model's U takes."""
    return _panel_start(padded(features) // 4)


class Ridge:
    """Several independent models. A vector x is padded, and its `tag` tells it from the others."""

    constants = ("features", "panels", "prior")
    shared = ("weights", "_factor", "_diagonal", "_projection", "_given", "_combined")

    def __init__(self, models: int, features: int, ridge: float) -> None:
        self.features, self.panels, self.prior = features, padded(features) // 4, 1 / ridge
        self.weights = padded_zeros(padded(models), features)  # θ̂
        self._factor = padded_zeros(models, factor_size(features))  # U
        self._diagonal = padded_zeros(models, features)  # D
        # Uᵀx for the x last asked about, which spares an update with that x a third of its work.
        self._projection, self._tags = padded_zeros(models, features), np.full(models, _NOTHING)
        self._given, self._combined = padded_zeros(2, features)

    def clear(self) -> None:
        self.weights.fill(0.0)
        self._factor.fill(0.0)
        self._diagonal.fill(self.prior)
        self._tags.fill(_NOTHING)
        for model in range(len(self._factor)):
            for feature in range(self.features):
                self._factor[model, _place(feature, feature)] = 1.0

    def variance(self, model: int, x: Floats, tag: int) -> float:
        """xᵀA⁻¹x."""
        own, sums = np.uint64(model), splat(0.0)
        factor, diagonal, projection = self._factor[own], self._diagonal[own], self._projection[own]
        for panel in range(self.panels):
            f = four_dots(factor, _panel_start(panel), 4, 16, x, panel + 1)
            store(projection, 4 * panel, f)
            sums += f * f * load(diagonal, 4 * panel)
        self._tags[own] = tag
        return total(sums)

    def update(self, model: int, x: Floats, tag: int, reward: float) -> None:
        """With f = Uᵀx and v = D·f, column j takes its share of αⱼ = 1 + Σ fᵢvᵢ over i ≤ j."""
        own = np.uint64(model)
        if self._tags[own] != tag:
            self.variance(model, x, tag)
        self._tags[own] = _NOTHING
        factor, diagonal, projection = self._factor[own], self._diagonal[own], self._projection[own]
        weights, gain, alpha = self.weights[own], self._combined, 1.0
        for panel in range(self.panels):
            f, d = load(projection, 4 * panel), load(diagonal, 4 * panel)
            v = f * d
            share0, share1, share2, share3 = lanes(f * v)
            alpha0 = alpha + share0
            alpha1 = alpha0 + share1
            alpha2 = alpha1 + share2
            before, alpha = quad(alpha, alpha0, alpha1, alpha2), alpha2 + share3
            store(diagonal, 4 * panel, d * (before / quad(alpha0, alpha1, alpha2, alpha)))
            pulls, pushes = splats(f / before), splats(v)
            # The gain is U·v over the columns so far, and so is 0 from the diagonal down.
            store(gain, 4 * panel, splat(0.0))
            for tile in range(panel + 1):
                start, part = _panel_start(panel) + 16 * tile, load(gain, 4 * tile)
                for column in range(4):
                    old = load(factor, start + 4 * column)
                    store(factor, start + 4 * column, old - part * pulls[column])
                    part += old * pushes[column]
                store(gain, 4 * tile, part)
        step = splat((reward - dot(weights, x)) / alpha)
        for panel in range(self.panels):
            store(weights, 4 * panel, load(weights, 4 * panel) + load(gain, 4 * panel) * step)

    def draw(self, model: int, sd: float, key: Key, drawn: Floats) -> None:
        """Fill `drawn` with a θ from N(θ̂, sd²·A⁻¹)."""
        for feature in range(self.features):
            spread = sd * math.sqrt(self._diagonal[model, feature])
            self._given[feature] = spread * normal(bits(key, feature))
        self._combine(model, 0, drawn)
        for feature in range(self.features):
            drawn[feature] += self.weights[model, feature]

    @jit_outline
    def eigenvalue_bound(self, model: int) -> float:
        """Gershgorin's bound on A⁻¹: its largest absolute row sum. It takes O(d³)."""
        factor, bound = self._factor[model], 0.0
        for row in range(self.features):
            for column in range(row & -4, self.features):
                self._given[column] = factor[_place(row, column)] * self._diagonal[model, column]
            self._combine(model, row >> 2, self._combined)
            row_sum = 0.0
            for entry in self._combined:
                row_sum += abs(entry)
            bound = max(bound, row_sum)
        return bound

    def _combine(self, model: int, first_panel: int, combined: Floats) -> None:
        """U times `_given`, whose entries before that panel count as 0."""
        factor = self._factor[model]
        combined.fill(0.0)
        for panel in range(first_panel, self.panels):
            given = splats(load(self._given, 4 * panel))
            for tile in range(panel + 1):
                start, part = _panel_start(panel) + 16 * tile, load(combined, 4 * tile)
                for column in range(4):
                    part += load(factor, start + 4 * column) * given[column]
                store(combined, 4 * tile, part)

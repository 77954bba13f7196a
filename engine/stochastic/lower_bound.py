"""Lai and Robbins' asymptotic rate of regret."""

import math

import numpy as np

from engine.results import Note
from engine.schema import Ints
from engine.stochastic.divergences import FAMILIES, divergence
from engine.stochastic.laws import GAUSSIAN
from engine.stochastic.world import World


def asymptotic_bound(world: World, ticks: Ints) -> tuple[list[float] | None, list[Note]]:
    """C·ln t, with C = Σ Δ_k / kl(μ_k, μ*) over the arms that are not among the best."""
    if len(world.laws) > 1 or world.is_drawn:
        return _undefined("needs arms that stay the same, in time and from run to run")
    if len(world.kinds) > 1 or not world.kinds <= set(FAMILIES.values()):
        return _undefined(f"needs arms that are all of one of these types: {', '.join(FAMILIES)}")
    arms, duration = world.laws[0], world.problem.use_duration
    best = world.sign * float((world.sign * arms["mean"][arms["best"] == 1]).min())
    may_measure = duration > 1 and world.sign > 0 and best > 0
    constant = 0.0
    for family, mean, sd in arms[arms["best"] == 0][["kind", "mean", "second"]].tolist():
        gap = abs(best - mean)
        pair = (0.0, min(gap / sd, 1e150)) if family == GAUSSIAN else (mean, best)
        information = divergence(family, *pair)
        cost = min(gap, best / duration) if may_measure else gap
        constant += cost / information if information > 0 else math.inf
    if constant > 1e300:
        return _undefined("is too large to compute, since some arms are almost as good as the best")
    notes = []
    if may_measure:
        message = (
            "With measures, the asymptotic bound charges each sample the cheaper of a use and a "
            "measure. This extension of Lai and Robbins' theorem is our own, and is not proved."
        )
        notes.append(Note(code="unproved_bound", message=message))
    return (constant * np.log(ticks)).tolist(), notes


def _undefined(reason: str) -> tuple[None, list[Note]]:
    return None, [Note(code="no_asymptotic_bound", message=f"Lai and Robbins' bound {reason}.")]

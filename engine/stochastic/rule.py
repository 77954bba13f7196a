"""What the loop needs to run a policy."""

import math
from collections.abc import Callable
from typing import NamedTuple

from engine.case import Pulse
from engine.schema import Floats
from engine.stochastic.laws import Record

Choose = Callable[[Record, Floats, Floats], int]
# Also takes the arm, its signal, and the probability with which it was chosen.
Learn = Callable[[Record, Floats, Floats, int, float, float], None]


class Scale(NamedTuple):
    """How a sample becomes a signal, for which higher is always better."""

    origin: float
    factor: float
    clips: bool = False  # to [0, 1]
    flips: bool = False  # a coin, to give 0 or 1

    def signal(self, sample: float) -> float:
        return (sample - self.origin) * self.factor


class Speed(NamedTuple):
    """Rough costs, from which chunks are sized."""

    arm_nanoseconds: float = 2.0
    """To score one arm."""
    has_shortcut: bool = False
    explores: float = 0.02
    """The share of steps that a long run spends outside streaks."""
    measures: float = 0
    """How many decisions a run may spend on measures, if they can far outnumber its uses."""
    is_lazy: bool = False
    """Whether it scores arms only while it explores, even with no streaks."""
    grain: int = 1
    """How many runs should share a chunk, to pay for what they have in common."""


class Rule(NamedTuple):
    choose: Choose
    scale: Scale
    settings: tuple[float, ...] = ()
    speed: Speed = Speed()
    learn: Learn | None = None
    """Called after each sample is counted, for a policy that needs more than sums."""
    memory: int = 0
    fill_memory: Callable[[Floats, Pulse], None] | None = None
    window: float = math.inf
    forgetting: float = 1.0
    lockstep: bool = False
    """Whether scores depend only on the time and each arm's mean, width and variance."""
    explores_by_measuring: bool = False
    """Tells `lockstep` to measure the chosen arm if `is_exploring`."""


def learn_nothing(
    agent: Record, table: Floats, memory: Floats, arm: int, signal: float, probability: float
) -> None:
    """Stands in for `learn`, as compiled arguments cannot be None."""

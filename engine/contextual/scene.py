"""What a policy sees when it chooses or learns."""

import numpy as np

from engine.numerics.draws import Key, bits
from engine.numerics.quads import padded, padded_zeros

# The streams of a run.
POLICY_STREAM, PARAMETER_STREAM, EVENT_STREAM, REWARD_STREAM = range(4)
# The streams of one choice.
EXPLORING, TIES, POSTERIOR = range(3)


class Scene:
    shared = ("context", "vectors")

    def __init__(self, features: int, vectors: int = 0) -> None:
        self.context = padded_zeros(features)
        self.vectors = padded_zeros(padded(vectors), features)  # where arms are vectors
        self.key = np.uint64(0)  # of the policy's draws in this run
        self.tick = 0
        self.steps = 0  # the events that have counted: all ticks so far, except on a log
        self.event = 0  # whose context this is: a tick, or a row of a table
        self.probability = 0.0  # of a choice; it comes back to `learn` with the reward

    def draws(self, stream: int) -> Key:
        return bits(bits(self.key, self.tick), stream)

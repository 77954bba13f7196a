"""Arms as compiled code sees them, and their samples."""

from typing import Any

import numpy as np

from engine.numerics import variates
from engine.numerics.draws import Key, bits, run_key, uniform
from engine.numerics.jit import jit_inline, jit_outline, lean_kernel
from engine.numerics.structs import BoundMethod, Packed, call_for_float
from engine.spec.schema import Floats

# numba reads the fields of a NumPy record as attributes, which NumPy's types cannot express.
Record = Any
Records = Any

BERNOULLI, GAUSSIAN, BETA, EXPONENTIAL, POISSON, UNIFORM, CONSTANT, DISCRETE = range(8)
BINOMIAL, LOGNORMAL, CHAIN, TRACE = range(8, 12)

LAW = np.dtype(
    [
        ("kind", "i8"),
        ("first", "f8"),  # parameters; for a trace, how many rows it may start from
        ("second", "f8"),  # for a trace, the rows in a block, or 0 to keep time order
        ("start", "i8"),  # where its values lie in the shared data, with probabilities after them
        ("size", "i8"),  # how many values, states or rows
        ("since", "i8"),  # the tick from which it holds
        ("mean", "f8"),
        ("gap", "f8"),  # the regret of one whole use
        ("best", "f8"),  # 1 for a best arm
        ("ranked", "i8"),  # in the law of arm k, the arm with the k-th best mean
    ],
    align=True,
)

# One arm in one run.
SOURCE = np.dtype(
    [
        ("key", "u8"),
        ("drawn", "i8"),
        ("chain_state", "i8"),
        ("chain_tick", "i8"),  # when the chain was in that state
        ("last_use", "i8"),  # the latest round of uses that it was part of
        ("last_probe", "i8"),  # the round of uses before which it was last probed
    ],
    align=True,
)

# The streams of a run. Arm k has stream ARM_STREAMS + k.
POLICY_STREAM, TRACE_STREAM, PARAMETER_STREAM, ARM_STREAMS = range(4)


@jit_inline
def restart(source: Record, key: Key, arm: int) -> None:
    """Ready an arm for the run with that key."""
    source.key = bits(key, ARM_STREAMS + arm)
    source.drawn, source.chain_tick, source.last_use, source.last_probe = 0, -1, 0, -1


@jit_inline
def bernoulli_sample(p: float, key: Key, number: int) -> float:
    return 1.0 if uniform(key, number) < p else 0.0


@jit_inline
def _simple_sample(law: Record, data: Floats, key: Key, number: int) -> float:
    first: float = law.first
    second: float = law.second
    if law.kind == BERNOULLI:
        return bernoulli_sample(first, key, number)
    if law.kind == GAUSSIAN:
        return first + second * variates.normal(bits(key, number))
    if law.kind == EXPONENTIAL:
        return first * variates.exponential(key, number)
    if law.kind == UNIFORM:
        return first + (second - first) * uniform(key, number)
    if law.kind == DISCRETE:
        value = variates.category(data, law.start + law.size, law.size, uniform(key, number))
        return float(data[law.start + value])
    return first


@jit_inline
def _is_elaborate(kind: Any) -> Any:
    return (kind == BETA) | (kind == POISSON) | (kind == BINOMIAL) | (kind == LOGNORMAL)


@jit_inline
def _elaborate_sample(law: Record, key: Key) -> float:
    if law.kind == BETA:
        return variates.beta(law.first, law.second, key)
    if law.kind == POISSON:
        return variates.poisson(law.first, key)
    if law.kind == BINOMIAL:
        return variates.binomial(law.first, law.second, key)
    return variates.lognormal(law.first, law.second, key)


class _Sampler:
    def sample(self, law: Record, key: Key) -> float:
        return _elaborate_sample(law, key)


_SAMPLER = Packed(_Sampler())


def sampler_of(*laws: Records) -> BoundMethod:
    """For the laws whose code is long. It is compiled once, and only if some of these need it."""
    if not any(_is_elaborate(own["kind"]).any() for own in laws):
        return BoundMethod()
    return BoundMethod.of(_SAMPLER, "sample", float, np.zeros(1, LAW)[0], Key(0))


@jit_outline
def independent_sample(law: Record, problem: Any, key: Key, number: int) -> float:
    """`problem` has the laws' `data` and their `sampler`."""
    if _is_elaborate(law.kind):
        return float(call_for_float(problem.sampler, law, bits(key, number)))
    return _simple_sample(law, problem.data, key, number)


@jit_outline
def chain_sample(law: Record, data: Floats, source: Record, tick: int) -> float:
    """A chain catches up when it is sampled. It draws by tick, so all policies see one path."""
    size, state = law.size, source.chain_state
    if source.chain_tick < law.since:
        state, source.chain_tick = -1, law.since - 1
    for moment in range(source.chain_tick + 1, tick + 1):
        # The stationary distribution lies just before the first row, as the row of state −1.
        row = law.start + (state + 2) * size
        state = variates.category(data, row, size, uniform(~source.key, moment))
    source.chain_state, source.chain_tick = state, tick
    return float(data[law.start + state])


@jit_inline
def _trace_sample(law: Record, data: Floats, key: Key, tick: int) -> float:
    block, offset = divmod(tick, int(law.second)) if law.second else (0, tick)
    row = int(uniform(bits(key, TRACE_STREAM), block) * law.first) + offset
    return float(data[law.start + (row if row < law.size else row % law.size)])


@jit_inline
def has_path(law: Record) -> bool:
    """Whether its value follows from the tick, whoever looks at it."""
    return bool((law.kind == TRACE) | (law.kind == CHAIN))


@jit_inline
def path_value(law: Record, data: Floats, source: Record, key: Key, tick: int) -> float:
    if law.kind == TRACE:
        return _trace_sample(law, data, key, tick)
    return chain_sample(law, data, source, tick)


@jit_inline
def next_sample(law: Record, problem: Any, source: Record, key: Key, tick: int) -> float:
    """The arm's next sample, for an action that starts at `tick` of the run with that key."""
    source.drawn += 1
    if law.kind == BERNOULLI:
        return bernoulli_sample(law.first, source.key, source.drawn)
    if has_path(law):
        return path_value(law, problem.data, source, key, tick)
    return independent_sample(law, problem, source.key, source.drawn)


@lean_kernel
def draw_parameter(
    prior: Records, data: Floats, seed: int, first_run: int, slot: int, values: Floats
) -> None:
    """Fill values[run, copy]. Slots number the parameters of a problem, copy after copy."""
    for run in range(values.shape[0]):
        key = bits(run_key(seed, first_run + run), PARAMETER_STREAM)
        for copy in range(values.shape[1]):
            if _is_elaborate(prior[0].kind):
                values[run, copy] = _elaborate_sample(prior[0], bits(key, slot + 2 * copy))
            else:
                values[run, copy] = _simple_sample(prior[0], data, key, slot + 2 * copy)

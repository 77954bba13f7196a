"""From trees to a class. Its source is made of the fixed pieces here, and of no user's text."""

import hashlib
import itertools
import math
import types
from collections.abc import Iterator
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from engine.numerics.draws import bits, uniform
from engine.numerics.variates import normal
from engine.policies.formula import runtime
from engine.policies.formula.language import DRAWS, OPERATORS, Term
from engine.policies.formula.runtime import CompiledFormula

_READS = {
    "n": "agent.count[arm]",
    "mean": "agent.mean[arm]",
    "variance": "agent.estimate(arm).variance",
    "total": "agent.total[arm]",
    "idle": "(tick - self._sampled_at[arm])",
    "arm": "float(arm)",
    "arms": "self.arms",
    "t": "t",
    "tick": "tick",
    "horizon": "self.horizon",
    "best_mean": "best",
    "use_duration": "self.use_duration",
    "sample": "sample",
    "probability": "chance",
}
_TEMPLATES = {
    "negated": "(-{0})",
    "not": "(0.0 if {0} != 0 else 1.0)",
    "if": "({1} if {0} != 0 else {2})",
    "sqrt()": "math.sqrt({0})",
    "log()": "math.log({0})",
    "exp()": "math.exp({0})",
    "abs()": "abs({0})",
    "kl()": "self.kl({0}, {1})",
    "kl_upper()": "self.kl_upper({0}, {1})",
    "uniform()": "uniform({key}, 0)",
    "normal()": "normal({key})",
    "beta()": "checked_beta({0}, {1}, {key})",
    "gamma()": "checked_gamma({0}, {key})",
}
_FOLDS = {"min()": "least", "max()": "greatest"}
_DRAWS = {f"{name}()" for name in DRAWS}
_CALLED = {"math": math, "bits": bits, "uniform": uniform, "normal": normal} | {
    name: vars(runtime)[name] for name in ("least", "greatest", "checked_beta", "checked_gamma")
}


class Shape(NamedTuple):
    """All that compiled code depends on. Parameter i is called `#i` here, and variable i `@i`."""

    score: Term
    epsilon: Term | None
    measure: Term | None
    updates: tuple[tuple[int, Term], ...]
    parameters: int
    is_softmax: bool
    forgets: bool

    def symbols(self) -> set[str | float]:
        terms = (self.score, self.epsilon, self.measure, *(term for _, term in self.updates))
        return {symbol for term in terms if term for symbol in term.symbols()}


def _source(term: Term, draws: Iterator[int]) -> str:
    match term:
        case Term("sqrt()", (Term("/", (numerator, Term("n"))),)):
            # The agent keeps 1/√n, and a root of what all arms share is taken only once.
            width = "(agent.width[arm] if agent.width[arm] > 0 else math.inf)"
            return f"(math.sqrt({_source(numerator, draws)}) * {width})"
    symbol, operands = term.symbol, [_source(operand, draws) for operand in term.operands]
    if isinstance(symbol, float):
        return repr(symbol)
    if symbol in _READS:
        return _READS[symbol]
    if symbol[0] in "#@":
        return (
            f"self.p{int(symbol[1:])}"
            if symbol[0] == "#"
            else f"self._state[{int(symbol[1:])}, arm]"
        )
    if symbol in _TEMPLATES:
        # Each place that draws has its own stream.
        stream = next(draws) if symbol in _DRAWS else 0
        return _TEMPLATES[symbol].format(
            *operands, key=f"bits(key, {16 + stream})" if stream else "key"
        )
    if symbol in _FOLDS:
        return reduce(lambda a, b: f"{_FOLDS[symbol]}({a}, {b})", operands)
    if symbol[0] in "<>=!":
        rest = "".join(f" {op} {x}" for op, x in zip(symbol.split(), operands[1:], strict=True))
        return f"(1.0 if {operands[0]}{rest} else 0.0)"
    assert symbol in OPERATORS.values()
    return f"({f' {symbol} '.join(operands)})"


def _methods(shape: Shape) -> Iterator[str]:
    draws, parts = (
        itertools.count(),
        {"index": shape.score, "epsilon": shape.epsilon, "measure": shape.measure},
    )
    for name, term in parts.items():
        yield f"def {name}_at(self, agent, arm, t, tick, best):"
        yield "    key = agent.arm_key(arm)"
        yield f"    return {_source(term or Term(0.0), draws)}"
    yield "def update(self, agent, arm, best, sample, chance):"
    yield "    t, tick, key = agent.samples, 1.0 * agent.tick, bits(~agent.run_key, self._updates)"
    for variable, term in shape.updates:
        yield f"    new{variable} = {_source(term, draws)}"
        yield f"    if math.isnan(new{variable}): return False"
    for variable, _ in shape.updates:
        yield f"    self._state[{variable}, arm] = new{variable}"
    yield "    return True"


@lru_cache(maxsize=256)
def class_of(shape: Shape) -> type[CompiledFormula]:
    members: dict[str, Any] = {}
    exec("\n".join(_methods(shape)), {"__name__": __name__, **_CALLED}, members)
    symbols, scored = shape.symbols(), set(shape.score.symbols())
    if keeps_state := bool(shape.updates or shape.forgets or "idle" in symbols):
        members["learn"] = CompiledFormula.keep_state
    is_plain = not (keeps_state or shape.epsilon or shape.measure or shape.is_softmax)
    has_variables = any(str(symbol)[0] == "@" for symbol in scored)
    members |= {
        "is_softmax": shape.is_softmax,
        "explores": bool(shape.epsilon),
        "may_measure": bool(shape.measure),
        "forgets": shape.forgets,
        "reads_best_mean": "best_mean" in symbols,
        "reads_probability": "probability" in symbols,
        "is_local": not (shape.forgets or scored & {"t", "tick", "idle", "best_mean", *_DRAWS}),
        "runs_in_lanes": is_plain and not (has_variables or scored & {"arm", "best_mean", *_DRAWS}),
        "__annotations__": {f"p{number}": float for number in range(shape.parameters)},
        "__module__": __name__,
    }
    name = f"Formula{hashlib.sha256(repr(shape).encode()).hexdigest()[:12]}"
    return types.new_class(name, (CompiledFormula,), exec_body=lambda body: body.update(members))

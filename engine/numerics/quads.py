"""Four floats in one vector register, for compiled code.

LLVM vectorises a sum only under fastmath, which lets each processor add in its own order. Here the
code spells out the order, so that every processor gives the same bits. A quad has + − × and /.
Nothing checks bounds: rows are padded with zeros to a multiple of four.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.types.containers import UniTuple
from numba.core.typing.templates import ConcreteTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

from engine.numerics.jit import jit_inline
from engine.numerics.structs import aligned_zeros
from engine.spec.schema import Floats

Quad = Any
_VECTOR, _LANE = ir.VectorType(ir.DoubleType(), 4), ir.IntType(32)


def padded(length: int) -> int:
    return length + -length % 4


def padded_zeros(*shape: int) -> Floats:
    """With the last axis padded, and no quad across two cache lines."""
    shape = (*shape[:-1], padded(shape[-1]))
    zeros: Floats = aligned_zeros(shape, float)
    return zeros


class _QuadType(types.Type):
    """numba's name for it."""


_QUAD = _QuadType("Quad")


@register_model(_QuadType)
class _QuadModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _QuadType) -> None:
        super().__init__(manager, kind, _VECTOR)


def _define(function: Callable[..., Any], instruction: str) -> None:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(*values)

    cases = [_QUAD(_QUAD, _QUAD)]
    infer_global(function)(type(instruction, (ConcreteTemplate,), {"cases": cases}))
    lower_builtin(function, _QuadType, _QuadType)(generate)


_define(operator.add, "fadd")
_define(operator.iadd, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
_primitive: Callable[[Callable[..., Any]], Callable[..., Any]] = intrinsic


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]], inbounds=True), _VECTOR.as_pointer())


def _gathered(builder: Any, scalars: Any) -> Any:
    vector = _VECTOR(ir.Undefined)
    for number, scalar in enumerate(scalars):
        vector = builder.insert_element(vector, scalar, _LANE(number))
    return vector


@_primitive
def load(typing: Any, array: Any, start: Any) -> Any:
    """Four entries of a contiguous array, counted as if it were flat."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _QUAD(array, types.intp), generate


@_primitive
def store(typing: Any, array: Any, start: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(array, types.intp, _QUAD), generate


@_primitive
def quad(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _gathered(builder, values)

    return _QUAD(*[types.float64] * 4), generate


@_primitive
def splat(typing: Any, value: Any) -> Any:
    """Four copies of a number."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _gathered(builder, [values[0]] * 4)

    return _QUAD(types.float64), generate


@_primitive
def lanes(typing: Any, value: Any) -> Any:
    """A quad's four numbers."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        scalars = [builder.extract_element(values[0], _LANE(number)) for number in range(4)]
        return context.make_tuple(builder, signature.return_type, scalars)

    return UniTuple(types.float64, 4)(_QUAD), generate


@_primitive
def totals(typing: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """The `total` of each of four quads, as a quad."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def folded(pair: Any, *picks: list[int]) -> Any:
            masks = (ir.VectorType(_LANE, 4)(own) for own in picks)
            return builder.fadd(*(builder.shuffle_vector(*pair, mask) for mask in masks))

        halves = [folded(values[n : n + 2], [0, 4, 2, 6], [1, 5, 3, 7]) for n in (0, 2)]
        return folded(halves, [0, 1, 4, 5], [2, 3, 6, 7])

    return _QUAD(*[_QUAD] * 4), generate


def _counter(relation: str) -> Callable[..., Any]:
    @_primitive
    def count(typing: Any, counts: Any, a: Any, b: Any) -> Any:
        """Add 1 where the relation holds. The counts are integers, to be stored as such."""

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            integers = ir.VectorType(ir.IntType(64), 4)
            holds = builder.zext(builder.fcmp_ordered(relation, *values[1:]), integers)
            sums = builder.add(builder.bitcast(values[0], integers), holds)
            return builder.bitcast(sums, _VECTOR)

        return _QUAD(*[_QUAD] * 3), generate

    return count


count_above, count_at_least = _counter(">"), _counter(">=")


@jit_inline
def total(value: Quad) -> float:
    a, b, c, d = lanes(value)
    return float((a + b) + (c + d))


@jit_inline
def splats(value: Quad) -> tuple[Quad, Quad, Quad, Quad]:
    a, b, c, d = lanes(value)
    return splat(a), splat(b), splat(c), splat(d)


@jit_inline
def dot(x: Floats, y: Floats) -> float:
    sums = splat(0.0)
    for block in range(len(x) >> 2):
        sums += load(x, 4 * block) * load(y, 4 * block)
    return total(sums)


@jit_inline
def four_dots(matrix: Floats, start: int, apart: int, step: int, x: Floats, blocks: int) -> Quad:
    """The first `blocks` quads of x times four vectors that lie in `matrix`.

    Quad q of vector v begins at `start` + v·`apart` + q·`step`.
    """
    a = b = c = d = splat(0.0)
    for block in range(blocks):
        place, part = start + block * step, load(x, 4 * block)
        a += load(matrix, place) * part
        b += load(matrix, place + apart) * part
        c += load(matrix, place + 2 * apart) * part
        d += load(matrix, place + 3 * apart) * part
    return totals(a, b, c, d)


@jit_inline
def multiply(matrix: Floats, x: Floats, product: Floats) -> None:
    """`matrix` is [len(product), len(x)], with both axes padded."""
    width = len(x)
    for block in range(len(product) >> 2):
        store(product, 4 * block, four_dots(matrix, 4 * block * width, width, 4, x, width >> 2))

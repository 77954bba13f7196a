"""Plain Python objects in compiled code, behind one pointer and with no allocation.

`Packed` lays an object's attributes out in one buffer: numbers, arrays, and other such objects.
Compiled code reads and sets them by name, and calls the methods of the object's class. The buffer
keeps a copy of itself, to which `restore` goes back at the start of a run.

An array is part of that copy unless its class lists it in `shared`. Whatever lies in a NamedTuple
is shared and constant, as is what a class lists in `constants`. An array that it lists in
`scratch` is not restored either, but each packing has its own.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from types import FunctionType
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, imputils, types
from numba.core.types.containers import StarArgTuple
from numba.core.types.misc import unliteral
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import NativeValue, intrinsic, models, register_model, unbox

from engine.numerics.compile_cache import digest
from engine.numerics.jit import machine_code, method_dispatcher

# So that no vector straddles two cache lines.
_LINE = 64
_SCALARS: dict[type, type] = {bool: np.bool_, int: np.int64, float: np.float64}
_NUMBERS = (int, float, np.generic)


class Slot(NamedTuple):
    kind: Any  # a numba type
    offset: int
    is_constant: bool


class StructType(types.Type):
    def __init__(self, owner: type, members: tuple[tuple[str, Any, bool], ...]) -> None:
        self.owner, self.members = owner, members
        # The header starts with the address and size of the copy.
        self.dtype = np.dtype([("<copy>", "i8", 2), *((m[0], _dtype(m[1])) for m in members)], True)
        offsets: Any = self.dtype.fields
        self.slots = {name: Slot(kind, offsets[name][1], fixed) for name, kind, fixed in members}
        super().__init__(f"{owner.__name__}#{digest((owner, repr(members)))[:8]}")

    @property
    def key(self) -> object:
        return self.owner, self.members

    def __reduce__(self) -> Any:
        # Cached code is loaded only for types that this process has already made.
        return _named, (self.name,)


_TYPES: dict[str, StructType] = {}
# Hashing numba's types is slow, and each exists only once.
_BY_IDENTITY: dict[tuple[object, ...], StructType] = {}


def _named(name: str) -> StructType:
    return _TYPES[name]


def _dtype(kind: Any) -> Any:
    if isinstance(kind, types.Array):
        return np.dtype(("i8", 1 + kind.ndim))  # its address and shape
    return kind.dtype if isinstance(kind, StructType) else np.dtype(str(kind))


def _members(value: Any) -> Any:
    if isinstance(value, tuple):
        return dict(zip(value._fields, value, strict=True))  # type: ignore[attr-defined]
    return value.members() if hasattr(value, "members") else vars(value)


_array_type = cache(lambda dtype, axes: types.Array(numba.from_dtype(dtype), axes, "C"))
_number_type: Any = cache(lambda kind: numba.from_dtype(np.dtype(_SCALARS.get(kind, kind))))


def _type_of(value: Any) -> Any:
    if isinstance(value, _NUMBERS):
        return _number_type(type(value))
    if isinstance(value, np.ndarray):
        return _array_type(value.dtype, value.ndim)
    members = _members(value)
    kinds = list(map(_type_of, members.values()))
    if (key := (type(value), *members, *map(id, kinds))) not in _BY_IDENTITY:
        constants = members if isinstance(value, tuple) else getattr(value, "constants", ())
        fixed = [name in constants for name in members]
        struct = StructType(type(value), tuple(zip(members, kinds, fixed, strict=True)))
        _BY_IDENTITY[key] = _TYPES[struct.name] = struct
    return _BY_IDENTITY[key]


def _leaves(value: Any) -> list[tuple[Any, bool]]:
    """Each number and array, and whether it is an array to be copied."""
    leaves: list[tuple[Any, bool]] = []
    for name, own in _members(value).items():
        if isinstance(own, _NUMBERS):
            leaves.append((own, False))
        elif not isinstance(own, np.ndarray):
            leaves += _leaves(own)
        elif name in getattr(value, "scratch", ()):
            leaves.append((aligned_zeros(own.shape, own.dtype), False))
        else:
            is_shared = isinstance(value, tuple) or name in getattr(value, "shared", ())
            leaves.append((own, not is_shared))
    return leaves


@cache
def _leaf_slots(struct: StructType) -> list[Slot]:
    """In the order of `_leaves`, with offsets from the outermost header."""
    slots = []
    for slot in struct.slots.values():
        if isinstance(slot.kind, StructType):
            inner = _leaf_slots(slot.kind)
            slots += [own._replace(offset=own.offset + slot.offset) for own in inner]
        else:
            slots.append(slot)
    return slots


@cache
def _flat_header(struct: StructType) -> Any:
    """One assignment to it writes every leaf."""
    fields: Any = {str(own.offset): (_dtype(own.kind), own.offset) for own in _leaf_slots(struct)}
    return np.dtype(fields | {"<copy>": (("i8", 2), 0)})


def packed_bytes(value: object) -> int:
    """The memory that its arrays take once it is packed."""
    return sum(getattr(own, "nbytes", 0) * (1 + 2 * copied) for own, copied in _leaves(value))


def aligned_zeros(shape: tuple[int, ...], dtype: Any = np.uint8) -> Any:
    room = np.zeros(math.prod(shape) * np.dtype(dtype).itemsize + _LINE, np.uint8)
    return np.ndarray(shape, dtype, room, -room.ctypes.data % _LINE)


class Packed:
    """An argument for compiled code. `packed["a"]["b"]` reads the present value of `a.b`."""

    def __init__(self, value: object) -> None:
        self._numba_type_ = struct = _type_of(value)
        self._leaves, size, places = _leaves(value), struct.dtype.itemsize, {}
        for number, (own, is_copied) in enumerate(self._leaves):
            if is_copied:
                places[number] = size = size + -size % (_LINE if own.nbytes > 4 * _LINE else 8)
                size += own.nbytes
        size += -size % _LINE
        self._places = places
        self._buffer = buffer = aligned_zeros((2 * size,))
        self._header = buffer[: struct.dtype.itemsize].view(struct.dtype)[0]
        self.address = buffer.ctypes.data
        fields, memory = [(self.address + size, size)], buffer.data
        for number, (own, is_copied) in enumerate(self._leaves):
            if is_copied:
                memory[places[number] : places[number] + own.nbytes] = own.tobytes()
                own = self.address + places[number], *own.shape
            elif isinstance(own, np.ndarray):
                assert own.flags.c_contiguous
                own = own.ctypes.data, *own.shape
            fields.append(own)
        np.ndarray(1, _flat_header(struct), buffer)[0] = tuple(fields)
        buffer[size:] = buffer[:size]

    def variables(self) -> Iterator[Any]:
        """Views of each array and number, but for the numbers in a NamedTuple."""
        pairs = zip(self._leaves, _leaf_slots(self._numba_type_), strict=True)
        for number, ((own, is_copied), slot) in enumerate(pairs):
            if isinstance(own, np.ndarray):
                yield self._buffer[self._places[number] :][: own.nbytes] if is_copied else own
            elif not slot.is_constant:
                yield self._buffer[slot.offset :][: _dtype(slot.kind).itemsize]

    @property
    def owner(self) -> Any:
        return self._numba_type_.owner

    def overrides(self, method: Callable[..., Any]) -> bool:
        return getattr(self.owner, method.__name__) is not method

    def __getitem__(self, name: str) -> Any:
        return self._header[name]


def pack(value: object) -> Any:
    return Packed(value)


class _MethodType(types.BoundFunction):
    def __init__(self, this: StructType, function: FunctionType) -> None:
        self.this = this
        self.inner: Any = types.Dispatcher(method_dispatcher(function))
        types.Type.__init__(self, f"{this}.{function.__name__}")

    @property
    def key(self) -> Any:
        return self.this, self.inner

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        arguments = (self.this, *map(unliteral, arguments))
        keywords = {name: unliteral(kind) for name, kind in dict(keywords).items()}
        return self.inner.get_call_type(context, arguments, keywords).as_method()

    def get_impl_key(self, signature: Any) -> Any:
        return self.inner.get_impl_key(signature)


@register_model(StructType)
class _Pointer(models.OpaqueModel):  # type: ignore[misc]
    def from_argument(self, builder: Any, value: Any) -> Any:
        # Only then may LLVM move a load out of a branch, as it must to vectorise the loop.
        if isinstance(value, ir.Argument):
            value.attributes.dereferenceable = self.fe_type.dtype.itemsize
            value.attributes.align = 8
        return value


register_model(_MethodType)(models.OpaqueModel)


@unbox(StructType)  # type: ignore[untyped-decorator]
def _unbox(struct: StructType, value: Any, c: Any) -> Any:
    number = c.pyapi.object_getattr_string(value, "address")
    pointer = c.pyapi.long_as_voidptr(number)
    c.pyapi.decref(number)
    return NativeValue(pointer)


@infer_getattr
class _Attributes(AttributeTemplate):  # type: ignore[misc]
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        if name in struct.slots:
            return struct.slots[name].kind
        member = getattr(struct.owner, name, None)
        if isinstance(member, FunctionType):
            return _MethodType(struct, member)
        return numba.typeof(member) if type(member) in _SCALARS else None


@imputils.lower_getattr_generic(StructType)  # type: ignore[untyped-decorator]
def _get(context: Any, builder: Any, struct: StructType, pointer: Any, name: str) -> Any:
    if name not in struct.slots:
        constant = getattr(struct.owner, name)
        return context.get_constant(numba.typeof(constant), constant)
    kind, offset, is_constant = struct.slots[name]
    if isinstance(kind, StructType):
        return builder.gep(pointer, [cgutils.intp_t(offset)], inbounds=True)

    def load(stored: Any, word: int, is_constant: bool) -> Any:
        place = builder.gep(pointer, [cgutils.intp_t(offset + 8 * word)], inbounds=True)
        value = builder.load(builder.bitcast(place, stored.as_pointer()))
        if is_constant:  # Or LLVM would load it again after each store, and not vectorise.
            value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    if not isinstance(kind, types.Array):
        value = load(context.get_data_type(kind), 0, is_constant)
        return context.data_model_manager[kind].from_data(builder, value)
    array = context.make_array(kind)(context, builder)
    shape = [load(cgutils.intp_t, 1 + axis, True) for axis in range(kind.ndim)]
    strides = [cgutils.intp_t(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    data = load(array.data.type, 0, True)
    context.populate_array(
        array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None
    )
    return array._getvalue()


@imputils.lower_setattr_generic(StructType)  # type: ignore[untyped-decorator]
def _set(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    slot = signature.args[0].slots.get(name)
    if not slot or slot.is_constant or isinstance(slot.kind, types.Array | StructType):
        raise numba.TypingError(f"`{name}` can't be set. Only numbers in the state can")
    if isinstance(signature.args[1], types.Float) and isinstance(slot.kind, types.Integer):
        raise numba.TypingError(f"`{name}` starts as an integer. Start it as a float, such as 0.0")
    value = context.cast(builder, values[1], signature.args[1], slot.kind)
    value = context.data_model_manager[slot.kind].as_data(builder, value)
    place = builder.gep(values[0], [cgutils.intp_t(slot.offset)], inbounds=True)
    builder.store(value, builder.bitcast(place, value.type.as_pointer()))


def _intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    return intrinsic(definition)  # type: ignore[no-any-return]


@_intrinsic
def restore(typing: Any, packed: Any) -> Any:
    """Put a packed object, or the one at that address, back as it was packed."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        is_address = isinstance(packed, types.Integer)
        target = builder.inttoptr(values[0], cgutils.voidptr_t) if is_address else values[0]
        words = builder.bitcast(target, cgutils.intp_t.as_pointer())
        copy, size = (builder.load(builder.gep(words, [cgutils.intp_t(n)])) for n in range(2))
        cgutils.raw_memcpy(builder, target, builder.inttoptr(copy, cgutils.voidptr_t), size, 1)

    return types.void(packed), generate


@_intrinsic
def packed_at(typing: Any, like: Any, address: Any) -> Any:
    """The packed object at that address, which must have the type of `like`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[1], cgutils.voidptr_t)

    return like(like, address), generate


def _caller(result: Any) -> Callable[..., Any]:
    @_intrinsic
    def call(typing: Any, method: Any, *arguments: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            code, address = (_get(context, builder, method, values[0], n) for n in method.slots)
            given = [builder.inttoptr(address, cgutils.voidptr_t)]
            given += cgutils.unpack_tuple(builder, values[1])
            kinds = (types.voidptr, *arguments)
            shape = context.call_conv.get_function_type(result, kinds)
            function = builder.inttoptr(code, shape.as_pointer())
            status, value = context.call_conv.call_function(builder, function, result, kinds, given)
            with cgutils.if_unlikely(builder, status.is_error):
                context.call_conv.return_status_propagate(builder, status)
            return value

        return result(method, StarArgTuple.from_types(arguments)), generate

    return call


class BoundMethod(NamedTuple):
    """A compiled method of a packed object. Its callers compile once, whatever its class."""

    code: int = 0
    address: int = 0

    @classmethod
    def of(cls, packed: Packed, name: str, result: type | None, *examples: object) -> BoundMethod:
        """Call it with arguments like `examples`, by the `call` that returns its `result`."""
        struct = packed._numba_type_
        returned = types.void if result is None else _type_of(result())
        kinds = (
            numba.typeof(own) if isinstance(own, np.void) else _type_of(own) for own in examples
        )
        return cls(machine_code(struct.owner, name, returned(struct, *kinds)), packed.address)


call, call_for_int, call_for_float = map(_caller, (types.void, types.int64, types.float64))

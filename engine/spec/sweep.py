"""The cases of a sweep."""

import math
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, JsonValue, ValidationError

from engine.metrics.results import Note
from engine.spec.base import BaseSpec
from engine.spec.errors import Fault, Path, SpecError
from engine.spec.schema import suggest

UNSWEPT = ("name", "sweep", "mode")


def case_count(spec: BaseSpec) -> int:
    return math.prod(map(len, (spec.sweep or {}).values()))


def _choices(spec: BaseSpec, case: int) -> dict[str, Any]:
    """The place or the name of each path's value in that case, counting in row-major order."""
    choices = {}
    for path, values in reversed((spec.sweep or {}).items()):
        case, place = divmod(case, len(values))
        choices[path] = list(values)[place] if isinstance(values, dict) else place
    return dict(reversed(choices.items()))


def parameters(spec: BaseSpec, case: int) -> dict[str, JsonValue]:
    """Each path's value, or its name if it has one."""
    sweep, choices = spec.sweep or {}, _choices(spec, case).items()
    return {path: key if isinstance(key, str) else sweep[path][key] for path, key in choices}


def case_spec[AnySpec: BaseSpec](spec: AnySpec, case: int) -> AnySpec:
    """The spec with that case's values in place."""
    if not spec.sweep:
        return spec
    document = {**dict(spec), "sweep": None}
    for path, choice in _choices(spec, case).items():
        keys, value = path.split("."), spec.sweep[path][choice]
        try:
            if keys[0] in UNSWEPT:
                raise ValueError(f"`{keys[0]}` is the same for all cases. Sweep another field")
            if any(other.startswith(path + ".") for other in spec.sweep):
                raise ValueError("Another swept path lies inside this one. Sweep only one of them")
            document = with_value(document, keys, value)
        except ValueError as error:
            raise SpecError.at("sweep", path, detail=str(error)) from None
    try:
        return type(spec).model_validate(document)
    except ValidationError as error:
        raise SpecError.from_validation(error) from None


def with_value(node: Any, keys: list[str], value: JsonValue) -> Any:
    """A copy along the path only: the rest stays validated, however large its matrices."""
    if not keys:
        return value
    key, *rest = keys
    if isinstance(node, list | tuple):
        if not (key.isdecimal() and int(key) < len(node)):
            raise ValueError(f"The list has no item `{key}`. Count from 0 to {len(node) - 1}")
        items = list(node)
        items[int(key)] = with_value(node[int(key)], rest, value)
        return items
    if not isinstance(node, BaseModel | dict):
        raise ValueError(f"The spec has no object there to hold `{key}`. Give one, or end the path")
    # A model would also list its cached properties.
    names = node if isinstance(node, dict) else type(node).model_fields
    fields = {name: own for name, own in dict(node).items() if name in names}
    if key not in fields:
        if key in getattr(type(fields.get("problem")), "model_fields", ()):
            raise ValueError(f"Unknown key `{key}` in this path. Did you mean `problem.{key}`?")
        raise ValueError(f"Unknown key `{key}` in this path. {suggest(key, fields)}")
    return {**fields, key: with_value(fields[key], rest, value)}


def replacement_notes(spec: BaseSpec) -> Iterator[Note]:
    """For each swept field to which the spec also gives a value that no case has."""
    stride = case_count(spec)
    for path, values in (spec.sweep or {}).items():
        stride //= len(values)
        value, default = _field(spec, path)
        # A missing seed has been drawn by now, and looks like one that was given.
        if path == "seed" or value == default:
            continue
        cases = (case_spec(spec, choice * stride) for choice in range(len(values)))
        if all(_field(case, path)[0] != value for case in cases):
            message = (
                f"The sweep replaces `{path}`, so no case has the value that the spec gives it. "
                "To run that value, add it to the sweep or remove the path from the sweep."
            )
            yield Note(code="replaced_by_sweep", message=message)


def _field(node: Any, path: str) -> tuple[object, object]:
    """The value at that path, and its default."""
    default = None
    for key in path.split("."):
        if isinstance(node, BaseModel):
            node, default = getattr(node, key), type(node).model_fields[key].default
        else:
            node, default = node[key if isinstance(node, dict) else int(key)], None
    return node, default


def blame(spec: BaseSpec, case: int, error: SpecError) -> SpecError:
    """Point a case's faults at the swept values that caused them, or else name the case."""
    choices = _choices(spec, case)

    def moved(path: Path, detail: str) -> Fault:
        dotted = "".join(f"{key}." for key in path if not str(key).startswith("<"))
        for swept, choice in choices.items():
            if dotted.startswith(swept + "."):
                inner = dotted.removeprefix(swept + ".").split(".")[:-1]
                keys = (int(key) if key.isdecimal() else key for key in inner)
                return Fault(("sweep", swept, choice, *keys), detail)
        if choices and path[:1] != ("sweep",):
            detail += f" (in case {case} of the sweep)"
        return Fault(path, detail)

    return SpecError(*(moved(*fault) for fault in error.faults))

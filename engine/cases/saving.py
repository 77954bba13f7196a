"""Saving a long run between two slices, so that after a fault it goes on with the same numbers."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import msgpack
import numpy as np

from engine.numerics.structs import Packed

# Saving takes at most this share of a run's time.
_MOST_OVERHEAD = 0.02
_MOST_BYTES = 2**28


class _Saves:
    """A chunk always runs the same loops in the same order, so their number tells them apart."""

    def __init__(self, saved: bytes | None, store: Callable[[bytes], None], seconds: float) -> None:
        self.store, self.seconds, self.loops = store, seconds, 0
        self.saved: list[bytes]
        self.saved_loop: int
        self.saved_loop, self.saved = msgpack.unpackb(saved) if saved else (0, [])
        self.due = time.monotonic() + seconds


_SAVES: ContextVar[_Saves | None] = ContextVar("saves", default=None)


@contextmanager
def saving(saved: bytes | None, store: Callable[[bytes], None], seconds: float) -> Iterator[None]:
    """Around a chunk: go on from what was `saved`, and `store` its state every so many seconds."""
    with _SAVES.set(_Saves(saved, store, seconds)):
        yield


def _variables(state: Any) -> Iterator[Any]:
    if isinstance(state, Packed | tuple | list):
        for own in state.variables() if isinstance(state, Packed) else state:
            yield from _variables(own)
    elif isinstance(state, np.ndarray) and state.flags.writeable:
        yield state.reshape(-1, order="A").view(np.uint8)


def resume(*state: object) -> Callable[[], None]:
    """Call it before a loop, with all that the loop writes to, and its result after each slice.

    An array that holds addresses must be read-only, as they differ in the next process.
    """
    if not (saves := _SAVES.get()):
        return lambda: None
    saves.loops = loop = saves.loops + 1
    if loop == saves.saved_loop:
        for variable, content in zip(_variables(state), saves.saved, strict=True):
            variable[:] = np.frombuffer(content, np.uint8)

    def save() -> None:
        if loop >= saves.saved_loop and (started := time.monotonic()) >= saves.due:
            variables = list(_variables(state))
            if sum(map(len, variables)) <= _MOST_BYTES:
                saves.store(msgpack.packb([loop, [own.data for own in variables]]))
            taken = time.monotonic() - started
            saves.due = started + max(saves.seconds, taken / _MOST_OVERHEAD)

    return save

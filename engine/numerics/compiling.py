"""Which threads wait for the compiler."""

import threading
from collections import Counter
from typing import Any

from numba.core import event


class _Depths(event.Listener):  # type: ignore[misc]
    def __init__(self, kind: str) -> None:
        self.by_thread: Counter[int] = Counter()
        event.register(kind, self)

    def on_start(self, details: Any) -> None:
        self.by_thread[threading.get_ident()] += 1

    def on_end(self, details: Any) -> None:
        self.by_thread[threading.get_ident()] -= 1


# Loading code from the cache takes the lock too, but is no compilation.
_LOCKS, _COMPILATIONS = _Depths("numba:compiler_lock"), _Depths("numba:compile")


def is_compiling(thread: int) -> bool:
    return _LOCKS.by_thread[thread] > 0 and any(list(_COMPILATIONS.by_thread.values()))

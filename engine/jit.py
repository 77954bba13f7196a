"""How the engine compiles its loops."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from platformdirs import user_cache_path

from engine.version import fingerprint

Function = TypeVar("Function", bound=Callable[..., Any])

_CACHE_ROOT = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("manyarms"))


@cache
def _cache_directory(package: str) -> str:
    # numba misses changes to a callee in another file, so the directory names all the sources.
    return str(_CACHE_ROOT / fingerprint("jit.py", "draws.py", f"{package}/**/*.py"))


def kernel(function: Function) -> Function:
    """Compile an entry point on its first call, and keep the machine code on disk.

    It releases the GIL, so that the API and lease renewals go on beside it. There is no fastmath,
    which would make results depend on the processor.
    """
    numba.config.CACHE_DIR = _cache_directory(function.__module__.split(".")[1])
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inline(function: Function) -> Function:
    """Compile a function into each kernel that calls it."""
    options = {"error_model": "numpy", "forceinline": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(**options)(function))

"""Machine code on disk, in files named by a digest of all that went into it.

numba's own cache watches only the file that defines a function. It would keep stale code after a
callee changed, and drop good code after a comment did. It also refuses generated functions.
"""

import functools
import hashlib
import inspect
import itertools
import os
import pickle
import secrets
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from contextvars import ContextVar
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba.core import bytecode, caching, compiler, serialize, sigutils
from platformdirs import user_cache_path

DIRECTORY = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("manyarms"))
MAX_BYTES = 2**29
# A process marks what it has begun to compile, and others wait up to so long from then.
_BEGUN, _PATIENCE_SECONDS = ".begun", 20
IS_AHEAD = ContextVar("is_ahead", default=False)
"""Whether it compiles for later. It then raises `InterruptedError` where it would wait."""
_LIBRARIES = {"llvmlite", "numba", "numpy", "scipy", *sys.stdlib_module_names} - {"__main__"}

# numba tells closures of one name apart by this counter. Were it to start at 1 in each process,
# two of them could come back from disk with the same symbol.
bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(48))


class CompileCache(caching.NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: object, context: Any) -> object:
        context.refresh()
        path = self._path(signature, context.codegen())
        while _is_begun_elsewhere(path):
            if IS_AHEAD.get():
                raise InterruptedError
            time.sleep(0.05)
        try:
            parts = pickle.loads(path.read_bytes())
        except OSError, EOFError, pickle.UnpicklingError:  # A power cut can leave part of a file.
            with suppress(OSError):
                DIRECTORY.mkdir(parents=True, exist_ok=True)
                path.with_suffix(_BEGUN).write_text(str(os.getpid()))
            return None
        with suppress(OSError):
            path.touch()
        return compiler.CompileResult._rebuild(context, *parts)

    def save_overload(self, signature: object, compiled: Any) -> None:
        path = self._path(signature, compiled.codegen)
        # Without a place to write, each process compiles for itself.
        with suppress(OSError), ExitStack() as cleanup:
            cleanup.callback(path.with_suffix(_BEGUN).unlink, missing_ok=True)
            if compiled.library.has_dynamic_globals:  # Addresses hold only in this process.
                return
            with tempfile.NamedTemporaryFile(suffix=".nbc", dir=DIRECTORY, delete=False) as file:
                file.write(serialize.dumps(compiled._reduce()))
                file.flush()
                os.fsync(file)
            Path(file.name).replace(path)
            _drop_least_recently_used()

    def _path(self, signature: object, codegen: Any) -> Path:
        arguments, _ = sigutils.normalize_signature(signature)
        toolchain = (sys.version, numba.__version__, np.__version__, codegen.magic_tuple())
        name = digest((self._function, arguments, toolchain, numba.config.BOUNDSCHECK))
        return DIRECTORY / f"{self._function.__name__}-{name}.nbc"


def _is_begun_elsewhere(path: Path) -> bool:
    mark = path.with_suffix(_BEGUN)
    try:
        is_awaited = not path.exists() and mark.read_text() != str(os.getpid())
        return is_awaited and 0 <= time.time() - mark.stat().st_mtime + 1 < _PATIENCE_SECONDS
    except OSError:
        return False


def _drop_least_recently_used() -> None:
    files = sorted((file.stat().st_mtime, file) for file in DIRECTORY.glob("*.nbc"))
    kept = 0
    for _, file in reversed(files):
        kept += file.stat().st_size
        if kept > MAX_BYTES:
            file.unlink()


def digest(value: object) -> str:
    """A hash of a value and, for a function, of all the code and constants that it reaches."""
    seen: dict[Any, int] = {}
    words = list(_describe(value, seen))
    # Any name that the code uses may be a method or a constant of a packed object's class.
    done: set[tuple[type, str]] = set()
    while True:
        functions = (own for own in seen if isinstance(own, FunctionType))
        names = sorted({name for function in functions for name in _names(function.__code__)})
        pairs = itertools.product([own for own in seen if isinstance(own, type)], names)
        if not (fresh := [pair for pair in pairs if pair not in done]):
            return hashlib.sha256("\0".join(words).encode()).hexdigest()[:24]
        done.update(fresh)
        for owner, name in fresh:
            member = next((vars(base)[name] for base in owner.__mro__ if name in vars(base)), None)
            if isinstance(member, FunctionType | int | float):
                words += [name, *_describe(member, seen)]


def _describe(value: Any, seen: dict[Any, int]) -> Iterator[str]:
    match value:
        case FunctionType() if value in seen:
            yield f"function {seen[value]}"
        case FunctionType() if not _is_library(value.__module__):
            seen[value] = len(seen)
            yield from _describe(_ingredients(value), seen)
        case numba.types.Type(owner=owner, members=members):
            seen.setdefault(owner, len(seen))
            yield _packing()
            yield from _describe((owner, members), seen)
        case CodeType():
            has_docstring = bool(value.co_flags & inspect.CO_HAS_DOCSTRING)
            code = (value.co_code, value.co_exceptiontable, value.co_argcount, value.co_names)
            yield from _describe((*code, value.co_consts[has_docstring:]), seen)
        case tuple() | list():
            yield f"{len(value)} {getattr(value, '_fields', '')}"
            for item in value:
                yield from _describe(item, seen)
        case np.ndarray():
            yield from (f"{value.dtype} {value.shape}", value.tobytes().hex())
        case numba.types.BaseNamedTuple():
            yield from _describe((value.instance_class, value.types), seen)
        case type() | FunctionType():
            yield f"{value.__module__}.{value.__qualname__} {getattr(value, '_fields', '')}"
            yield repr(getattr(value, "_field_defaults", ""))
        case ModuleType():
            yield value.__name__
        case _ if hasattr(value, "__wrapped__"):  # A kernel or an intrinsic.
            yield from _describe(value.__wrapped__, seen)
        case _:
            yield repr(value)


@functools.cache
def _packing() -> str:
    """Packed objects reach machine code through numba's registries, which no function names."""
    return hashlib.sha256(Path(__file__).with_name("structs.py").read_bytes()).hexdigest()


def _ingredients(function: FunctionType) -> list[object]:
    names = sorted(set(_names(function.__code__)))
    read = [function.__globals__[name] for name in names if name in function.__globals__]
    read += [cell.cell_contents for cell in function.__closure__ or ()]
    for module in [value for value in read if isinstance(value, ModuleType)]:
        if not _is_library(module.__name__):
            read += [vars(module)[name] for name in names if name in vars(module)]
    options = getattr(function, "jit_options", None)
    return [function.__module__, function.__code__, function.__defaults__, options, read]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _is_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES

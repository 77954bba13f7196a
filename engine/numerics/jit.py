"""How the engine compiles its loops. There is no fastmath, which would vary by processor."""

import linecache
import re
import sys
from collections.abc import Callable
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.errors import NumbaError
from numba.extending import overload, register_jitable

from engine.numerics.compile_cache import CompileCache
from engine.numerics.helpers import HelperCompiler

# Division by zero gives inf, as in NumPy, and not a check before every division.
_OPTIONS: dict[str, object] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_HELPER: dict[str, object] = {"_nrt": False, "pipeline_class": HelperCompiler}


class AuthorError(Exception):
    """A mistake in a policy. Its text is the whole message for the policy's author."""


def _options(function: Any, **options: object) -> dict[str, object]:
    """Kept on the function, where the cache finds them."""
    function.jit_options = options = _OPTIONS | options
    return options


def kernel[Function: Callable[..., Any]](function: Function, allocates: bool = True) -> Function:
    """Compile an entry point on its first call, and keep the machine code on disk.

    It releases the GIL, so that the API and lease renewals go on beside it.
    """
    dispatcher = numba.njit(**_options(function, nogil=True, _nrt=allocates))(function)
    dispatcher._cache = CompileCache(function)
    return cast(Function, dispatcher)


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that allocates nothing, and so need not count references to its arrays."""
    return kernel(function, allocates=False)


@lru_cache(maxsize=2048)
def method_dispatcher(method: Callable[..., Any]) -> Any:
    """A packed object's method is copied into its callers, unless it is marked `jit_outline`."""
    options = getattr(method, "jit_options", _OPTIONS | _HELPER | {"forceinline": True})
    return numba.njit(**options, **_as_method(method))(method)


def _as_method(method: Callable[..., Any]) -> dict[str, bool]:
    """Code from outside the engine has its indices checked, so that no slip corrupts memory."""
    return {"no_cpython_wrapper": True, "boundscheck": not method.__module__.startswith("engine.")}


@lru_cache(maxsize=2048)
def _compiled(owner: type, name: str, signature: Any) -> Any:
    method = getattr(owner, name)
    dispatcher = numba.njit(**_OPTIONS, **_as_method(method), _nrt=False)(method)
    dispatcher._cache = CompileCache(method)
    try:
        dispatcher.compile(signature)
    except NumbaError as error:
        raise AuthorError(_briefly(owner, method, error)) from None
    return dispatcher.overloads[signature.args]


def machine_code(owner: type, name: str, signature: Any) -> int:
    """The address of a method, compiled for those types."""
    compiled = _compiled(owner, name, signature)
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))


def _briefly(owner: type, method: Callable[..., Any], error: Exception) -> str:
    """The cause and the author's own line, out of the pages that numba reports."""
    report = re.sub(r"\x1b\[\d*m|#[0-9a-f]{8}", "", str(error))
    causes = (line.strip() for line in report.splitlines())
    cause = next(line for line in causes if line and not line.startswith("Failed in"))
    places = re.findall(r'File "(.+?)", line (\d+)| at (\S.*?) \((\d+)\)', report)
    lines = [(Path(file or other).resolve(), int(line or at)) for file, line, other, at in places]
    source = Path(getattr(sys.modules.get(owner.__module__), "__file__", "")).resolve()
    own = [place for place in lines if place[0] == source]
    file, line = [
        *own,
        *lines,
        (Path(method.__code__.co_filename), method.__code__.co_firstlineno),
    ][0]
    text = linecache.getline(str(file), line).strip()
    place = f"{file.name}, line {line}"
    return f"`{owner.__name__}` does not compile. {place}:\n    {text}\n{cause[:300]}"


def inline_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function into each kernel that calls it."""
    return cast(Function, numba.njit(**_options(function, forceinline=True))(function))


def jit_inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `inline_kernel`, for a function that allocates nothing. Python runs it uncompiled."""
    options = _options(function, forceinline=True, **_HELPER)
    return cast(Function, register_jitable(**options)(function))


def jit_outline[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `jit_inline` for a function that is too large to copy into each caller."""
    return cast(Function, register_jitable(**_options(function, **_HELPER))(function))


def jit_anywhere[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `jit_inline`, but Python runs it compiled too, so that its integers wrap alike."""
    dispatcher = numba.njit(**_OPTIONS)(function)
    entry = wraps(function)(lambda *arguments: dispatcher(*arguments))
    options = _options(function, forceinline=True, **_HELPER)
    overload(entry, jit_options=options, strict=False)(lambda *arguments: function)
    return cast(Function, entry)

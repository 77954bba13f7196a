"""Compiling a function that only other compiled code calls.

numba would optimise each one and make machine code for it, and then do both again in every caller,
at every level. Here only the entry point is, which saves most of the time to compile.
"""

from typing import Any

import llvmlite.binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkedOnly(JITCodeLibrary):  # type: ignore[misc]
    _final_module: Any

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """Keep the code for callers, and load only the variables that numba goes on to set."""
        self._finalized = True
        variables = map(str, self._get_module_for_linking().global_variables)
        environments = [own for own in variables if own.startswith("@_ZN08NumbaEnv")]
        self._final_module = llvmlite.binding.parse_assembly("\n".join(environments))
        super()._finalize_final_module()


class HelperCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, _LinkedOnly(target.codegen(), "helper"), *others)

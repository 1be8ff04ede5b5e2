"""How kernels are compiled. With NUMBA_DISABLE_JIT=1 each is ordinary Python over NumPy."""

import functools
import pickle
from collections.abc import Callable
from typing import Any, TypeVar

import numba
from numba.core import compiler, serialize
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin

from bpviz.kernels import cache, store

Function = TypeVar("Function", bound=Callable[..., Any])

# Compiled, these are a raw address, a SIMD register and a struct. Otherwise they are NumPy's.
Pointer = Any
Lanes = Any
Record = Any

# Kernels allocate nothing, so they need no reference counting.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _Fragment(JITCodeLibrary):
    """Code that is optimised and assembled only as part of an entry point.

    `njit` does both again at every level of calls, which takes minutes for these kernels.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.blocks and "alwaysinline" not in function.attributes:
                function.attributes.add("noinline")
                function.attributes.add("optsize")  # the loops that matter are unrolled by hand
        super().add_ir_module(module)


def _register(function: Function, inline: bool) -> Function:
    @functools.cache
    def compiled(args: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.nrt, flags.error_model, flags.forceinline = False, "numpy", inline
        typing, target = cpu_target.typing_context, cpu_target.target_context
        library = _Fragment(target.codegen(), function.__name__)
        return compiler.compile_extra(typing, target, function, args, None, flags, {}, library)

    class Call(AbstractTemplate):
        key = function

        def generic(self, args: Any, keywords: Any) -> Any:
            return compiled(tuple(map(numba.types.unliteral, args))).signature

    infer_global(function, numba.types.Function(Call))

    @lower_builtin(function, numba.types.VarArg(numba.types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = compiled(signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, args)

    return function


def kernel(function: Function) -> Function:
    """Let other kernels call a function."""
    return _register(function, inline=False)


def inlined(function: Function) -> Function:
    """The same, but copied into each caller because a call would show in the profile."""
    return _register(function, inline=True)


class _Files:
    """Takes the place of Numba's index, which fails for good once a file is cut off, and which
    two processes that compile at once can leave pointing at the wrong code."""

    def __init__(self, name: str) -> None:
        self.name = name

    def load(self, key: Any) -> Any:
        code = store.read(store.place(cache.folder(), f"{self.name}{key}"))
        return None if code is None else pickle.loads(code)

    def save(self, key: Any, compiled: Any) -> None:
        store.write(store.place(cache.folder(), f"{self.name}{key}"), serialize.dumps(compiled))


class _LeanCache(FunctionCache):
    """Loads without first importing the whole compiler, which is a third of a command's time."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _Files(function.__name__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, and keep the result on disk."""
    previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache.folder())
    try:
        dispatcher = numba.njit(**_OPTIONS)(function)
        if not numba.config.DISABLE_JIT:
            dispatcher._cache = _LeanCache(function)
        return dispatcher
    finally:
        numba.config.CACHE_DIR = previous


def primitive(meaning: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Declare a Numba intrinsic together with what it means in NumPy."""
    return lambda typer: meaning if numba.config.DISABLE_JIT else intrinsic(typer)

"""How kernels are compiled. With NUMBA_DISABLE_JIT=1 each is ordinary Python over NumPy."""

import functools
import inspect
import pickle
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numba
from numba import types
from numba.core import cgutils, compiler, serialize
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.imputils import impl_ret_borrowed
from numba.core.registry import cpu_target
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)
from numba.extending import intrinsic, lower_builtin, lower_getattr

from bpviz.kernels.machine import cache, store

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


@functools.cache
def _compiled(function: Callable[..., Any], inline: bool, args: tuple[Any, ...]) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", inline
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = _Fragment(target.codegen(), function.__name__)
    return compiler.compile_extra(typing, target, function, args, None, flags, {}, library)


def _call(context: Any, builder: Any, compiled: Any, args: Any) -> Any:
    context.add_linking_libs([compiled.library])
    return context.call_internal(builder, compiled.fndesc, compiled.signature, args)


def _register(function: Function, inline: bool) -> Function:
    parameters = inspect.signature(function)

    class Call(AbstractTemplate):
        key = function

        def generic(self, args: Any, keywords: Any) -> Any:
            given = parameters.bind(*args, **keywords).arguments
            kinds = (
                types.unliteral(given[name]) if name in given else numba.typeof(parameter.default)
                for name, parameter in parameters.parameters.items()
            )
            return _compiled(function, inline, tuple(kinds)).signature.replace(pysig=parameters)

    infer_global(function, types.Function(Call))

    @lower_builtin(function, types.VarArg(types.Any))
    def call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(context, builder, _compiled(function, inline, signature.args), args)

    return function


def kernel(function: Function, variant: str = "") -> Function:
    """Let other kernels call a function. Entry points from the cache find it by name, so each
    `variant` that one closure makes needs a name of its own, or they would call another's code."""
    if "<locals>" in function.__qualname__ and not variant:
        raise TypeError(f"{function.__qualname__} needs a variant")
    function.__qualname__ += variant
    return _register(function, inline=False)


def inlined(function: Function) -> Function:
    """The same, but copied into each caller because a call would show in the profile."""
    return _register(function, inline=True)


def with_properties(named_tuple: Function) -> Function:
    """Let kernels read the properties of a named tuple. They are inlined."""
    getters = {name: p.fget for name, p in vars(named_tuple).items() if isinstance(p, property)}

    @infer_getattr
    class Properties(AttributeTemplate):
        key = types.BaseNamedTuple

        def generic_resolve(self, kind: Any, name: str) -> Any:
            if kind.instance_class is named_tuple and name in getters:
                return _compiled(getters[name], True, (kind,)).signature.return_type
            return None

    for name in getters:
        lower_getattr(types.BaseNamedTuple, name)(functools.partial(_attribute, name=name))
    return named_tuple


def _attribute(context: Any, builder: Any, kind: Any, value: Any, name: str) -> Any:
    if name in kind.fields:  # a field of some other named tuple
        field = builder.extract_value(value, kind.fields.index(name))
        return impl_ret_borrowed(context, builder, kind[kind.fields.index(name)], field)
    getter = getattr(kind.instance_class, name).fget
    return _call(context, builder, _compiled(getter, True, (kind,)), [value])


def switch(functions: Sequence[Callable[..., Any]]) -> Any:
    """`chosen(code, args)`, which is `functions[code](*args)`. They must return the same type."""

    @primitive(lambda code, args: functions[code](*args))
    def chosen(typing: Any, code: Any, args: Any) -> Any:
        cases = [_compiled(function, True, tuple(args)) for function in functions]
        returned = cases[0].signature.return_type

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            result = cgutils.alloca_once(builder, context.get_value_type(returned))
            operands = cgutils.unpack_tuple(builder, values[1])
            *blocks, end = (builder.append_basic_block() for _ in range(len(cases) + 1))
            branches = builder.switch(values[0], blocks[-1])
            for number, (case, block) in enumerate(zip(cases, blocks, strict=True)):
                branches.add_case(number, block)
                builder.position_at_end(block)
                builder.store(_call(context, builder, case, operands), result)
                builder.branch(end)
            builder.position_at_end(end)
            return builder.load(result)

        return returned(types.intp, args), emit

    return chosen


class _Files:
    """Takes the place of Numba's index, which fails for good once a file is cut off, and which
    two processes that compile at once can leave pointing at the wrong code."""

    def __init__(self, name: str) -> None:
        self.name = name

    def load(self, key: Any) -> Any:
        code = store.read(cache.place(f"{self.name}{key}"))
        return None if code is None else pickle.loads(code)

    def save(self, key: Any, compiled: Any) -> None:
        store.write(cache.place(f"{self.name}{key}"), serialize.dumps(compiled))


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


def compile_for(function: Any, examples: Sequence[Any]) -> None:
    """Compile an entry point for arguments like these, or load it from the cache."""
    if not numba.config.DISABLE_JIT:
        function.compile(tuple(map(numba.typeof, examples)))


def primitive(meaning: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Declare a Numba intrinsic together with what it means in NumPy."""
    return lambda typer: meaning if numba.config.DISABLE_JIT else intrinsic(typer)

"""What training asks of the processor itself: sharing work, prefetching, and no denormals."""

import platform
import sys
import threading
import time
from typing import Any

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils

from bpviz.kernels.machine.jit import Pointer, inlined, kernel, primitive
from bpviz.kernels.machine.simd import I32, VECTOR_BITS, at, lanes

_LOCK = threading.Lock()
_SPINS = 2000
_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
_REGISTERS_IN_A_LINE = 512 // VECTOR_BITS  # of the cache
# Flush results, and operands, that are too small for the normal format to zero.
FLUSHING_MODE = 0x9FC0


def _locked_swap(counter: np.ndarray, old: int, new: int) -> bool:
    with _LOCK:
        if found := counter[0] == old:
            counter[0] = new
        return found


@primitive(_locked_swap)
def _swap(typing: Any, counter: Any, old: Any, new: Any) -> Any:
    """Change a counter only if it still holds `old`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.extract_value(builder.cmpxchg(*args, "seq_cst", "seq_cst"), 1)

    return types.boolean(counter, types.int64, types.int64), emit


@primitive(lambda counter: counter[0])
def _read(typing: Any, counter: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(args[0], "acquire", 8, typ=ir.IntType(64))

    return types.int64(counter), emit


def _call(builder: Any, name: str, result: Any, *args: Any) -> None:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


@primitive(lambda: time.sleep(0))
def _give_way(typing: Any) -> Any:
    name = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
    return types.void(), lambda context, builder, *_: _call(builder, name, I32)


@primitive(lambda: None)
def _pause(typing: Any) -> Any:
    """Leave the core to another thread that runs on it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if _IS_X86:
            _call(builder, "llvm.x86.sse2.pause", ir.VoidType())

    return types.void(), emit


@primitive(lambda pointer: None)
def _touch(typing: Any, pointer: Any) -> Any:
    """Write what is there already."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        if _IS_X86:
            binding.initialize_native_asmparser()
            builder.asm(
                ir.FunctionType(ir.VoidType(), [args[0].type]),
                "orb $$0, ($0)",
                "r,~{flags}",
                args,
                True,
            )

    return types.void(pointer), emit


@inlined
def take_over(values: Pointer, count: int) -> None:
    """Move numbers from another core's cache into this one's. Reading would leave them in both,
    and that core's next write would then take several times as long. Nobody may be writing them."""
    for i in range(0, count, lanes(values) * _REGISTERS_IN_A_LINE):
        _touch(at(values, i))


@primitive(lambda pointer: None)
def prefetch(typing: Any, pointer: Any) -> Any:
    """Start bringing this address into the cache, and go on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = builder.bitcast(args[0], cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, I32(0), I32(3), I32(1))

    return types.void(pointer), emit


@primitive(lambda mode: 0)
def swap_float_mode(typing: Any, mode: Any) -> Any:
    """Set x86's floating-point mode and return the last. Adam's moments decay into denormal
    numbers, which are slow there and nowhere else."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        old, new = (cgutils.alloca_once_value(builder, args[0]) for _ in range(2))
        if _IS_X86:
            for name, slot in ("stmxcsr", old), ("ldmxcsr", new):
                address = builder.bitcast(slot, cgutils.voidptr_t)
                _call(builder, f"llvm.x86.sse.{name}", ir.VoidType(), address)
        return builder.load(old)

    return types.int32(types.int32), emit


@inlined
def count_on(counter: Pointer, reached: int) -> bool:
    """Raise a counter to `reached`, unless another thread has. What this thread has written so far
    is then there for whoever sees the new count."""
    return _swap(counter, reached - 1, reached)


@kernel
def wait_for(counter: Pointer, least: int, dismissed: Pointer) -> int:
    """The count once it is at least that, or -1 if the wait is given up. It spins, because a batch
    is over before a sleeping thread wakes."""
    spins = 0
    while _read(counter) < least:
        if _read(dismissed):
            return -1
        spins += 1
        _pause()
        if spins > _SPINS:
            _give_way()
    return _read(counter)

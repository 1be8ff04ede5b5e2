"""What training asks of the processor itself: sharing work, prefetching, and no denormals."""

import platform
import sys
import threading
import time
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from bpviz.kernels import plan
from bpviz.kernels.machine.jit import Pointer, inlined, kernel, primitive
from bpviz.kernels.machine.simd import I32, at

_LOCK = threading.Lock()
_SPINS = 2000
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
        if platform.machine().lower() in ("x86_64", "amd64"):
            for name, slot in ("stmxcsr", old), ("ldmxcsr", new):
                address = builder.bitcast(slot, cgutils.voidptr_t)
                _call(builder, f"llvm.x86.sse.{name}", ir.VoidType(), address)
        return builder.load(old)

    return types.int32(types.int32), emit


@inlined
def add(team: Pointer, slot: int, amount: int) -> None:
    counter = at(team, slot)
    seen = _read(counter)
    while not _swap(counter, seen, seen + amount):
        seen = _read(counter)


@kernel
def next_ticket(team: Pointer, leading: bool) -> int:
    """The number of a task that is now this thread's to do. It is -1 for the leader once all are
    done, and for a helper once it is dismissed.

    Whoever is free takes a task, so a helper with no core of its own holds nobody up. Waiting
    spins, because a batch is over before a sleeping thread wakes.
    """
    spins = 0
    while True:
        offered, ticket = _read(at(team, plan.OFFERED)), _read(at(team, plan.TAKEN))
        if ticket < offered and _swap(at(team, plan.TAKEN), ticket, ticket + 1):
            return ticket
        if (
            _read(at(team, plan.DONE)) == offered
            if leading
            else _read(at(team, plan.DISMISSED)) > 0
        ):
            return -1
        spins += 1
        if spins > _SPINS:
            _give_way()

"""What the training loop asks of the processor itself: a barrier, and no denormal numbers."""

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
from bpviz.kernels.jit import Pointer, kernel, primitive
from bpviz.kernels.simd import I32, at

_LOCK = threading.Lock()
_SPINS = 2000
# Flush results, and operands, that are too small for the normal format to zero.
FLUSHING_MODE = 0x9FC0


def _locked_add(counter: np.ndarray, amount: int) -> int:
    with _LOCK:
        counter[0] += amount
        return int(counter[0]) - amount


@primitive(_locked_add)
def _fetch_add(typing: Any, counter: Any, amount: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw("add", *args, "seq_cst")

    return types.int64(counter, types.int64), emit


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


@kernel
def meet(team: Pointer, parts: int) -> bool:
    """Wait for the other threads, spinning because a batch is over before a sleeper wakes.
    False if the job was abandoned."""
    turn = _read(at(team, plan.ROUND))
    if _fetch_add(at(team, plan.ARRIVED), 1) == parts - 1:
        _fetch_add(at(team, plan.ARRIVED), -parts)
        _fetch_add(at(team, plan.ROUND), 1)
    spins = 0
    while _read(at(team, plan.ROUND)) == turn:
        spins += 1
        if spins > _SPINS:
            if _read(at(team, plan.ABANDONED)):
                return False
            _give_way()
    return True

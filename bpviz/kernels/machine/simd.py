"""A SIMD register as a Numba type, so that kernels do arithmetic on many numbers at once.

LLVM does not vectorise the short loops of a small network, nor `exp`. With `load`, `store` and
the usual operators, kernels stay readable and are the same source for float32 and float64.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import lower_builtin, models, register_model, type_callable

from bpviz.kernels.machine.jit import primitive
from bpviz.kernels.plan import MOST_CASES, PAD

_FEATURES = (config.CPU_FEATURES or codegen.get_host_cpu_features()).split(",")
VECTOR_BITS = 512 if "+avx512f" in _FEATURES else 256 if "+avx" in _FEATURES else 128
I32 = ir.IntType(32)
LIST_LENGTH = MOST_CASES


def lanes_of(dtype: Any) -> int:
    """`lanes`, for Python to ask."""
    return PAD if config.DISABLE_JIT else VECTOR_BITS // (8 * np.dtype(dtype).itemsize)


class LanesType(types.Type):
    def __init__(self, dtype: Any, in_a_register: int = 1) -> None:
        self.dtype = dtype
        self.count = VECTOR_BITS // dtype.bitwidth // in_a_register
        element = ir.FloatType() if dtype.bitwidth == 32 else ir.DoubleType()
        self.vector = ir.VectorType(element, self.count)
        super().__init__(f"Lanes({dtype}, {self.count})")

    def constant(self, value: float) -> Any:
        return ir.Constant(self.vector, [value] * self.count)

    def spread(self, builder: Any, scalar: Any) -> Any:
        empty = ir.Constant(ir.VectorType(scalar.type, self.count), ir.Undefined)
        first = builder.insert_element(empty, scalar, I32(0))
        return shuffle(builder, first, first, [0] * self.count)

    def convert(self, context: Any, builder: Any, value: Any, kind: Any) -> Any:
        """Lanes as they are; a scalar in every lane, at the lanes' own precision."""
        if kind == self:
            return value
        return self.spread(builder, context.cast(builder, value, kind, self.dtype))

    def load(self, builder: Any, pointer: Any, offset: Any) -> Any:
        return builder.load(self._address(builder, pointer, offset), align=1)

    def store(self, builder: Any, pointer: Any, offset: Any, value: Any) -> None:
        builder.store(value, self._address(builder, pointer, offset), align=1)

    def call(self, builder: Any, name: str, *values: Any) -> Any:
        kind = ir.FunctionType(self.vector, [self.vector] * len(values))
        name = f"llvm.{name}.v{self.count}f{self.dtype.bitwidth}"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)

    def _address(self, builder: Any, pointer: Any, offset: Any) -> Any:
        return builder.bitcast(builder.gep(pointer, [offset]), self.vector.as_pointer())


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, kind.vector)


def shuffle(builder: Any, left: Any, right: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(left, right, ir.Constant(ir.VectorType(I32, len(picks)), picks))


def _endless(values: np.ndarray, offset: int) -> np.ndarray:
    flat = values.reshape(-1)
    if isinstance(flat.base, np.ndarray) and flat.base.ndim == 1:  # reach the padding behind it
        offset += (flat.ctypes.data - flat.base.ctypes.data) // flat.itemsize
        flat = flat.base.view(flat.dtype)
    return flat[offset:]


@primitive(_endless)
def at(typing: Any, values: Any, offset: Any) -> Any:
    """A pointer `offset` elements into an array or past another pointer."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_array = isinstance(values, types.Array)
        start = context.make_array(values)(context, builder, args[0]).data if is_array else args[0]
        return builder.gep(start, [args[1]])

    return types.CPointer(values.dtype)(values, types.intp), emit


@primitive(lambda pointer: pointer[0])
def record_at(typing: Any, pointer: Any) -> Any:
    """A tuple that held the record itself would be returned with a copy of it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(pointer.dtype))

    return pointer.dtype(pointer), emit


@primitive(lambda pointer: pointer.view(np.int32))
def as_table(typing: Any, pointer: Any) -> Any:
    """The same memory as 32-bit offsets."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], I32.as_pointer())

    return types.CPointer(types.int32)(pointer), emit


@primitive(lambda: np.empty(LIST_LENGTH, np.int32))
def new_list(typing: Any) -> Any:
    """Room on the stack for LIST_LENGTH numbers."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once(builder, I32, LIST_LENGTH)

    return types.CPointer(types.int32)(), emit


@primitive(lambda pointer: np.empty(LIST_LENGTH, pointer.dtype))
def new_values(typing: Any, pointer: Any) -> Any:
    """The same, for numbers like this pointer's."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(pointer.dtype), LIST_LENGTH)

    return pointer(pointer), emit


@primitive(lambda pointer: PAD)
def lanes(typing: Any, pointer: Any) -> Any:
    """How many of this pointer's numbers fill a register."""
    count = LanesType(pointer.dtype).count
    return types.intp(pointer), lambda context, *_: context.get_constant(types.intp, count)


@primitive(lambda pointer, offset: pointer[offset : offset + PAD].copy())
def load(typing: Any, pointer: Any, offset: Any) -> Any:
    kind = LanesType(pointer.dtype)
    return kind(pointer, types.intp), lambda _, builder, __, args: kind.load(builder, *args)


@primitive(lambda pointer, offset, value: pointer[offset : offset + PAD].__setitem__(..., value))
def store(typing: Any, pointer: Any, offset: Any, value: Any) -> Any:
    kind = LanesType(pointer.dtype)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind.store(builder, args[0], args[1], kind.convert(context, builder, args[2], value))

    return types.void(pointer, types.intp, value), emit


def any_of(count: int) -> Any:
    """`found(pointer)`, which says whether any of that many numbers is not zero."""

    @primitive(lambda pointer: pointer[:count].any())
    def found(typing: Any, pointer: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            bits = ir.IntType(count * pointer.dtype.bitwidth)
            value = builder.load(builder.bitcast(args[0], bits.as_pointer()), align=1)
            return builder.icmp_unsigned("!=", value, bits(0))

        return types.boolean(pointer), emit

    return found


def _lanes_among(*operands: Any) -> Any:
    return next((operand for operand in operands if isinstance(operand, LanesType)), None)


def _lanewise(emit: Callable[..., Any], *operands: Any) -> Any:
    """Type an operation whose operands are lanes, or scalars to be spread over lanes."""
    kind = _lanes_among(*operands)

    def convert_and_emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        values = [
            kind.convert(context, builder, *pair) for pair in zip(args, operands, strict=True)
        ]
        return emit(kind, builder, *values)

    return kind(*operands), convert_and_emit


def _define_operator(symbol: Any, instruction: str) -> None:
    def emit(kind: LanesType, builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, instruction)(left, right, flags=["contract"])

    @type_callable(symbol)
    def result_type(typing: Any) -> Any:
        return lambda left, right: _lanes_among(left, right)

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _lanewise(emit, *signature.args)[1](context, builder, signature, args)

    for operands in (LanesType, LanesType), (LanesType, types.Number), (types.Number, LanesType):
        lower_builtin(symbol, *operands)(lower)


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")


@primitive(
    lambda test, positive, other: np.asarray(np.where(test > 0, positive, other), test.dtype)
)
def where_positive(typing: Any, test: Any, positive: Any, other: Any) -> Any:
    def emit(kind: LanesType, builder: Any, test: Any, positive: Any, other: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", test, kind.constant(0)), positive, other)

    return _lanewise(emit, test, positive, other)


@primitive(lambda value, count, rest: np.where(np.arange(PAD) < count, value, rest))
def first(typing: Any, value: Any, count: Any, rest: Any) -> Any:
    """The first `count` lanes of a value, with `rest` in the others."""

    def emit(kind: LanesType, builder: Any, value: Any, count: Any, rest: Any) -> Any:
        positions = ir.Constant(kind.vector, list(map(float, range(kind.count))))
        return builder.select(builder.fcmp_ordered("<", positions, count), value, rest)

    return _lanewise(emit, value, count, rest)


def _larger(kind: LanesType, builder: Any, value: Any, floor: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", floor, value), floor, value)  # NaN survives


@primitive(np.maximum)
def maximum(typing: Any, value: Any, floor: Any) -> Any:
    return _lanewise(_larger, value, floor)


@primitive(np.ones_like)
def ones_like(typing: Any, value: Any) -> Any:
    return _lanewise(lambda kind, builder, value: kind.constant(1), value)


@primitive(np.abs)
def magnitude(typing: Any, value: Any) -> Any:
    return _lanewise(lambda kind, builder, value: kind.call(builder, "fabs", value), value)


@primitive(np.sqrt)
def sqrt(typing: Any, value: Any) -> Any:
    return _lanewise(lambda kind, builder, value: kind.call(builder, "sqrt", value), value)


def _across(combine: Callable[..., Any], kind: LanesType) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, half = args[0], kind.count // 2
        while half:
            swapped = shuffle(builder, value, value, [lane ^ half for lane in range(kind.count)])
            value, half = combine(kind, builder, value, swapped), half // 2
        return builder.extract_element(value, I32(0))

    return kind.dtype(kind), emit


@primitive(np.sum)
def total(typing: Any, value: Any) -> Any:
    return _across(lambda kind, builder, left, right: builder.fadd(left, right), value)


@primitive(np.max)
def largest(typing: Any, value: Any) -> Any:
    return _across(_larger, value)


def _emit_exp(kind: LanesType, builder: Any, x: Any) -> Any:
    # e^x = 2^n · e^r with |r| <= ln(2)/2, where a short Taylor series is exact to the last bit.
    bound, fraction_bits, terms = (80, 23, 8) if kind.dtype.bitwidth == 32 else (700, 52, 14)
    ln2_parts = (
        [math.log(2)] if kind.dtype.bitwidth == 32 else [355 / 512, -2.121944400546905827e-4]
    )
    number = kind.constant

    def multiply_add(*values: Any) -> Any:
        return kind.call(builder, "fmuladd", *values)

    x = _larger(kind, builder, x, number(-bound))
    x = builder.select(builder.fcmp_ordered("<", number(bound), x), number(bound), x)
    rounder = number(1.5 * 2**fraction_bits)  # adding this leaves n in the low bits
    shifted = multiply_add(x, number(1 / math.log(2)), rounder)
    n = builder.fsub(shifted, rounder)
    r = x
    for part in ln2_parts:
        r = multiply_add(n, number(-part), r)
    series = [number(1 / math.factorial(power)) for power in range(terms)]
    while len(series) > 1:  # Estrin's scheme, for a short chain of dependent operations
        pairs = [multiply_add(b, r, a) for a, b in zip(series[::2], series[1::2], strict=False)]
        series, r = pairs + series[2 * len(pairs) :], builder.fmul(r, r)
    integers = ir.VectorType(ir.IntType(kind.dtype.bitwidth), kind.count)
    exponent = builder.shl(builder.bitcast(shifted, integers), integers(fraction_bits))
    power = builder.add(exponent, builder.bitcast(number(1), integers))
    return builder.fmul(series[0], builder.bitcast(power, kind.vector))


@primitive(lambda value: np.exp(np.clip(value, -80, 80)))
def exp(typing: Any, value: Any) -> Any:
    return _lanewise(_emit_exp, value)

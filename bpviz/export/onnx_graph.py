"""A model's steps as an ONNX graph."""

import json
import math
from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from bpviz.data.answer_steps import (
    FLOOR,
    LARGEST_POWER,
    AnswerStep,
    Ceiling,
    Levels,
    Logarithm,
    NonNegative,
    Rescale,
    SecondOfTwo,
    Shares,
)
from bpviz.data.notation import LARGEST
from bpviz.export.inputs import Input
from bpviz.export.networks import Interval, Network, Stage
from bpviz.export.onnx_labels import patterns
from bpviz.export.steps import Steps
from bpviz.network.activations import GELU_CUBE, GELU_GAIN, LEAK, TIE

# IR version and opset. Matching text needs newer ones, which other models are spared.
_NUMBERS_ONLY, _WITH_TEXT = (8, 17), (9, 20)

_OPERATORS = {"sigmoid": "Sigmoid", "tanh": "Tanh", "relu": "Relu", "softmax": "Softmax"}
_POOLS = {"meanpool": "AveragePool", "maxpool": "MaxPool"}


class Graph:
    """Values are known by name. Any other operand becomes a constant."""

    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: Any, name: str = "") -> str:
        name = name or f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def add(self, operator: str, *operands: Any, result: str = "", **attributes: Any) -> str:
        inputs = [one if isinstance(one, str) else self.constant(one) for one in operands]
        result = result or f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def cast(self, value: str, dtype: Any) -> str:
        return self.add("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def model(
        self,
        inputs: list[ValueInfoProto],
        outputs: list[ValueInfoProto],
        metadata: dict[str, Any],
        producer: str = "bpviz",
    ) -> ModelProto:
        has_text = any(one.type.tensor_type.elem_type == TensorProto.STRING for one in inputs)
        ir_version, opset = _WITH_TEXT if has_text else _NUMBERS_ONLY
        model = helper.make_model(
            helper.make_graph(self.nodes, "network", inputs, outputs, self.constants),
            ir_version=ir_version,
            opset_imports=[helper.make_opsetid("", opset)],
            producer_name=producer,
        )
        texts = {key: json.dumps(value, ensure_ascii=False) for key, value in metadata.items()}
        helper.set_model_props(model, texts)
        return model


def build(
    steps: Steps, text_inputs: dict[int, str], interval: Interval | None = None
) -> ModelProto:
    graph, describe = Graph(), helper.make_tensor_value_info
    numeric = [index for index in range(len(steps.sources)) if index not in text_inputs]
    inputs = [describe("input", TensorProto.DOUBLE, ["rows", len(numeric)])] if numeric else []
    inputs += [describe(name, TensorProto.STRING, ["rows"]) for name in text_inputs.values()]
    x = features(graph, steps, *_raw(graph, steps, numeric, text_inputs))
    y = mean(graph, steps, x)
    results = {"probabilities" if steps.classifies else "values": y}
    if interval:
        results |= _ends(graph, steps, interval, x, y)
    for name, value in results.items():
        graph.add("Identity", value, result=name)
    outputs = [describe(name, TensorProto.DOUBLE, ["rows", len(steps.answers)]) for name in results]
    if steps.classifies:
        graph.add("Gather", np.array(steps.answers, object), _best(graph, steps, y), result="class")
        outputs.append(describe("class", TensorProto.STRING, ["rows"]))
    names: dict[str, Any] = {
        "input_names": [steps.sources[index].name for index in numeric],
        "input_units": [one.unit for at, one in enumerate(steps.inputs) if at not in text_inputs],
        "target_units": [] if steps.classifies else steps.answer_units,
        "dates": [source.name for source in steps.sources if source.kind == "date"],
        "categories": {steps.sources[i].name: steps.sources[i].labels for i in text_inputs},
        "targets": steps.model.encoder.targets,
        "classes": steps.model.encoder.classes,
        "origin": steps.model.origin,
    }
    if steps.threshold:
        names["threshold_class"] = steps.answers[steps.threshold.rare]
    if interval:
        names["level"] = interval.level
    return graph.model(inputs, outputs, names, "bpviz interval" if interval else "bpviz")


def _raw(graph: Graph, steps: Steps, numeric: list[int], text_inputs: dict[int, str]) -> list[str]:
    """Each feature's raw cell: a number without sentinels, or a category's position. Then, if any
    feature has two, the last of each."""
    inputs = steps.inputs
    parts = [numbers(graph, [inputs[index] for index in numeric])] if numeric else []
    for index, name in text_inputs.items():
        parts.append(graph.add("Unsqueeze", position(graph, inputs[index], name), [1]))
    raw = graph.add("Concat", *parts, axis=1) if len(parts) > 1 else parts[0]

    def cells(sources: tuple[int, ...]) -> str:
        columns = np.argsort([*numeric, *text_inputs])[list(sources)]
        unmoved = np.array_equal(columns, np.arange(len(steps.sources)))
        return raw if unmoved else graph.add("Gather", raw, columns.astype(np.int64), axis=1)

    ends = (tuple(f.sources[end] for f in steps.features) for end in (0, -1))
    return list(map(cells, dict.fromkeys(ends)))


def position(graph: Graph, category: Input, name: str) -> str:
    found = graph.constant(-1.0)
    for own, pattern in reversed(patterns(category) or [(-1, " ")]):
        fits = graph.add("RegexFullMatch", name, pattern=pattern)
        found = graph.add("Where", fits, float(own), found)
    return found


def numbers(graph: Graph, inputs: Sequence[Input], name: str = "input") -> str:
    raw = _without_huge(graph, name)
    raw = _replaced(graph, raw, [one.markers for one in inputs], math.nan)
    instead = np.array([one.source.replacement for one in inputs], float)
    return _replaced(graph, raw, [one.source.sentinels for one in inputs], instead)


def _without_huge(graph: Graph, value: str) -> str:
    huge = graph.add("Greater", graph.add("Abs", value), LARGEST)
    return graph.add("Where", huge, math.nan, value)


def _replaced(graph: Graph, raw: str, codes: Sequence[Sequence[float]], instead: Any) -> str:
    """`codes` has those of each column."""
    for turn in zip_longest(*codes, fillvalue=math.nan):
        raw = graph.add("Where", graph.add("Equal", raw, np.array(turn, float)), instead, raw)
    return raw


def features(graph: Graph, steps: Steps, raw: str, other: str = "") -> str:
    """Every operation is applied to all columns, and kept where it belongs."""
    ops = np.array([feature.op for feature in steps.features])
    argument, fill, offset, scale = np.array(
        [(f.argument, f.fill, f.offset, f.scale) for f in steps.features], float
    ).T
    value, cycles = raw, np.isin(ops, ("sin", "cos"))
    waves = cycles | np.isin(ops, ("sine", "cosine"))
    if waves.any():
        # Runtimes long lacked a float64 cosine, so it is a shifted sine.
        angle = graph.add("Mul", raw, 2 * np.pi / np.where(cycles, argument, 2 * np.pi))
        wave = graph.add(
            "Sin", graph.add("Add", angle, np.isin(ops, ("cos", "cosine")) * np.pi / 2)
        )
        value = graph.add("Where", waves, wave, value)
    for op, test in {"is": ("Equal", raw, argument), "missing": ("IsNaN", raw)}.items():
        if op in ops:
            value = graph.add("Where", ops == op, graph.cast(graph.add(*test), np.float64), value)
    further = {
        "power": lambda: graph.add("Pow", raw, np.where(ops == "power", argument, 1)),
        "product": lambda: graph.add("Mul", raw, other or raw),
        "ratio": lambda: graph.add("Div", raw, other or raw),
        "log": lambda: graph.add("Log", graph.add("Add", raw, argument)),
    }
    for op in (op for op in further if op in ops):
        value = graph.add("Where", ops == op, _without_huge(graph, further[op]()), value)
    value = graph.add("Where", graph.add("IsNaN", value), graph.constant(fill, "fill"), value)
    value = graph.add("Sub", value, graph.constant(offset, "offset"))
    return graph.add("Mul", value, graph.constant(scale, "scale"))


def mean(graph: Graph, steps: Steps, x: str) -> str:
    answers = [_answer(graph, steps, network, x) for network in steps.members]
    if not steps.is_committee:
        return answers[0]
    shares = [graph.constant(float(n.member.share), f"{n.prefix}share") for n in steps.members]
    return graph.add("Sum", *(graph.add("Mul", *p) for p in zip(answers, shares, strict=True)))


def _best(graph: Graph, steps: Steps, probabilities: str) -> str:
    if not steps.threshold:
        return graph.add("ArgMax", probabilities, axis=1, keepdims=0)
    rare, level = steps.threshold
    own = graph.add("Gather", probabilities, np.int64(rare), axis=1)
    found = graph.add("Greater", own, graph.constant(float(level), "threshold"))
    return graph.add("Where", found, np.int64(rare), np.int64(1 - rare))


def _ends(graph: Graph, steps: Steps, interval: Interval, x: str, y: str) -> dict[str, str]:
    factors = graph.constant(interval.factors, "interval_factors")
    half = graph.add("Mul", _answer(graph, steps, interval.width, x), factors)
    if interval.logarithm:
        y = graph.add("Log", graph.add("Add", y, np.array(interval.logarithm.shift, float)))
    return {
        "low": ending(graph, interval.low_ending, graph.add("Sub", y, half)),
        "high": ending(graph, interval.high_ending, graph.add("Add", y, half)),
    }


def _answer(graph: Graph, steps: Steps, network: Network, x: str) -> str:
    architecture, stages = network.architecture, iter(network.stages)
    # ONNX Runtime convolves and pools in float32 only.
    x = graph.cast(x, np.float32 if architecture.convolutional else steps.dtype)
    if architecture.convolutional and architecture.image:
        x = graph.add("Reshape", x, [-1, 1, *architecture.image])
    for layer in architecture.layers:
        window = [layer.size] * 2
        if layer.kind == "flatten":
            x = graph.cast(graph.add("Flatten", x), steps.dtype)
        elif layer.kind in _POOLS:
            x = graph.add(_POOLS[layer.kind], x, kernel_shape=window, strides=window)
        else:
            x = _weighted(graph, network.prefix, next(stages), x)
    return ending(graph, network.ending, graph.cast(x, np.float64))


def _weighted(graph: Graph, prefix: str, stage: Stage, x: str) -> str:
    layer, weights, biases = stage.layer, stage.W, stage.b
    if layer.kind == "conv":
        filters = weights.reshape(layer.units, layer.size, layer.size, -1).transpose(0, 3, 1, 2)
        weights, biases = filters.astype(np.float32), biases.astype(np.float32)
    named = (
        graph.constant(weights, f"{prefix}W{stage.number}"),
        graph.constant(biases, f"{prefix}b{stage.number}"),
    )
    z = (
        graph.add("Conv", x, *named)
        if layer.kind == "conv"
        else graph.add("Gemm", x, *named, transB=1)
    )
    real = weights.dtype.type
    # The operators for these three take float32 only.
    if layer.activation == "leaky_relu":
        return graph.add("Max", z, graph.add("Mul", z, real(LEAK)))
    if layer.activation == "gelu":
        cube = graph.add("Mul", graph.add("Pow", z, real(3)), real(GELU_CUBE))
        t = graph.add("Tanh", graph.add("Mul", graph.add("Add", z, cube), real(GELU_GAIN)))
        return graph.add("Mul", graph.add("Mul", z, real(0.5)), graph.add("Add", t, real(1)))
    if layer.activation == "softsign":
        return graph.add("Div", z, graph.add("Add", graph.add("Abs", z), real(1)))
    if layer.activation == "step":
        return graph.add("Where", graph.add("Greater", z, real(TIE)), real(1), real(0))
    return z if layer.activation == "linear" else graph.add(_OPERATORS[layer.activation], z)


def ending(graph: Graph, steps: Sequence[AnswerStep], y: str) -> str:
    for step in steps:
        y = _backward(graph, step, y)
    return y


def _backward(graph: Graph, step: AnswerStep, y: str) -> str:
    match step:
        case Rescale(offset, scale):
            return graph.add(
                "Add", graph.add("Mul", y, np.array(scale, float)), np.array(offset, float)
            )
        case Logarithm(shift):
            power = graph.add("Exp", graph.add("Min", y, float(LARGEST_POWER)))
            return graph.add("Sub", power, np.array(shift, float))
        case Ceiling(most):
            return graph.add("Min", y, float(most))
        case NonNegative(columns):
            return graph.add("Max", y, np.where(columns, 0.0, -np.inf))
        case Levels(low):
            return graph.add("Div", graph.add("Sub", y, float(low)), float(step.span))
        case SecondOfTwo():
            share = graph.add("Clip", y, 0.0, 1.0)
            return graph.add("Concat", graph.add("Sub", 1.0, share), share, axis=1)
        case Shares():
            gap = graph.add("Sub", 2 * FLOOR, graph.add("Min", y, FLOOR))
            lifted = graph.add("Div", FLOOR**2, gap)
            share = graph.add("Where", graph.add("Less", y, FLOOR), lifted, y)
            return graph.add("Div", share, graph.add("ReduceSum", share, [1]))
    raise NotImplementedError(step)

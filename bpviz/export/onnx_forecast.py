"""A forecast as an ONNX graph: one series in, and its next steps out."""

import math
from typing import Any

import numpy as np
from onnx import ModelProto, TensorProto, helper

from bpviz.export import onnx_graph
from bpviz.export.forecast import Forecast, Given
from bpviz.export.onnx_graph import Graph
from bpviz.export.onnx_labels import BLANK
from bpviz.export.steps import Steps

_RESULTS = "values", "low", "high"
_NO_FORECAST = (
    "Every output is NaN if the history has a gap or a sentinel, or if the time or a known "
    "column's value ahead is missing."
)


def build(steps: Steps, forecast: Forecast, names: list[str]) -> ModelProto:
    """`names` are the graph's for each of the inputs."""
    graph, framing, count = Graph(), forecast.framing, len(forecast.framing.lags)
    window, horizon = framing.window, framing.horizon
    pairs = list(zip(forecast.inputs, names, strict=True))
    raw = [_read(graph, *pair) for pair in pairs]
    effect = _effect(graph, forecast, raw)
    z = graph.add("Sub", _scaled(graph, forecast, raw[0]), _part(graph, effect, 0, window))
    course = graph.add("MatMul", graph.constant(framing.matrix, "matrix"), z)
    moves = graph.add("Sub", _part(graph, z, 1, window), _part(graph, z, 0, window - 1))
    move = graph.add("ReduceSum", graph.add("Abs", moves))
    move = graph.add("Mul", move, framing.unit_follows / (window - 1))
    unit = graph.add("Add", move, graph.constant(float(framing.least_unit), "least_unit"))

    lags = graph.add("Gather", z, window - 1 - np.array(framing.lags, np.int64))
    cells = [graph.add("Div", graph.add("Sub", lags, _part(graph, course, 0, count)), unit)]
    for column, offset, relative in forecast.taps:
        cells.append(_part(graph, raw[column], window - 1 + offset, window + offset))
        if relative:
            cells[-1] = graph.add("Sub", cells[-1], _part(graph, raw[column], window - 1, window))
    row = graph.add("Concat", *cells, *raw[len(forecast.columns) :], axis=0)
    row = graph.add("Gather", row, np.array([[f.source for f in steps.features]], np.int64))
    answers = onnx_graph.mean(graph, steps, onnx_graph.features(graph, steps, row))
    trust = graph.constant(float(framing.trust), "trust")
    correction = graph.add("Mul", graph.add("Reshape", answers, [horizon]), trust)

    ahead = _part(graph, effect, window, window + horizon)
    usual = graph.add("Add", _part(graph, course, count, count + horizon), ahead)
    widths, refused = (
        graph.constant(forecast.widths, "widths"),
        _refused(graph, forecast, raw, names),
    )
    ends = correction, graph.add("Sub", correction, widths), graph.add("Add", correction, widths)
    for name, end in zip(_RESULTS, ends, strict=True):
        y = graph.add("Add", usual, graph.add("Mul", end, unit))
        blank = graph.add("Or", refused, graph.add("IsNaN", y))  # Min and Max may drop a NaN
        graph.add(
            "Where", blank, math.nan, onnx_graph.ending(graph, forecast.ending, y), result=name
        )

    describe = helper.make_tensor_value_info
    sizes = [*(window + one.ahead for one in forecast.columns), 1]
    inputs = [
        describe(name, TensorProto.STRING if _is_text(one) else TensorProto.DOUBLE, [size])
        for (one, name), size in zip(pairs, sizes, strict=False)
    ]
    outputs = [describe(name, TensorProto.DOUBLE, [horizon]) for name in _RESULTS]
    return graph.model(inputs, outputs, _metadata(steps, forecast, names))


def _is_text(one: Given) -> bool:
    return one.source.kind == "category"


def _read(graph: Graph, one: Given, name: str) -> str:
    if _is_text(one):
        return onnx_graph.position(graph, one, name)
    return onnx_graph.numbers(graph, [one], name)


def _part(graph: Graph, values: str, start: int, end: int) -> str:
    return graph.add("Slice", values, [start], [end])


def _scaled(graph: Graph, forecast: Forecast, values: str) -> str:
    scale = forecast.framing.scale
    if scale.shift is None:
        return values
    least = graph.add("Max", values, float(scale.lowest))
    return graph.add("Log", graph.add("Add", least, float(scale.shift)))


def _effect(graph: Graph, forecast: Forecast, raw: list[str]) -> str:
    parts = [graph.constant(np.zeros(forecast.framing.window + forecast.framing.horizon))]
    for column, (op, argument, size) in forecast.terms:
        term: Any = 1.0 if op == "one" else raw[column]
        if op == "above":
            term = graph.add("Max", graph.add("Sub", term, float(argument)), 0.0)
        elif op == "is":
            term = graph.cast(graph.add("Equal", term, float(argument)), np.float64)
        term = graph.add("Mul", term, float(size))
        parts.append(graph.add("Where", graph.add("IsNaN", raw[column]), 0.0, term))
    return graph.add("Sum", *parts)


def _refused(graph: Graph, forecast: Forecast, raw: list[str], names: list[str]) -> str:
    window = forecast.framing.window
    gaps = [graph.add("IsNaN", each) for each in (raw[0], *raw[len(forecast.columns) :])]
    for one, values, name in zip(forecast.columns, raw, names, strict=False):
        if one.ahead:
            blank = (
                graph.add("RegexFullMatch", name, pattern=BLANK)
                if _is_text(one)
                else graph.add("IsNaN", values)
            )
            gaps.append(_part(graph, blank, window, window + one.ahead))
    count = graph.add("ReduceSum", graph.cast(graph.add("Concat", *gaps, axis=0), np.float64))
    return graph.add("Greater", count, 0.0)


def _metadata(steps: Steps, forecast: Forecast, names: list[str]) -> dict[str, Any]:
    framing, sources = forecast.framing, [one.source for one in forecast.inputs]
    return {
        "about": " ".join([*forecast.summary, _NO_FORECAST]),
        "inputs": dict(zip(names, forecast.wanted(longer=False), strict=True)),
        "input_names": [source.name for source in sources],
        "input_units": [one.unit for one in forecast.inputs],
        "categories": {s.name: s.labels for s in sources if s.kind == "category"},
        "targets": [framing.layout.target],
        "step": forecast.step,
        "window": framing.window,
        "horizon": framing.horizon,
        "origin": steps.model.origin,
    }

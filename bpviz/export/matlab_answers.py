"""The functions of an exported `.m` file that lead from the features to the answers."""

import textwrap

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
from bpviz.export.matlab_text import comment, matrix, number, row, string
from bpviz.export.networks import Interval, Network
from bpviz.export.steps import Steps
from bpviz.network.activations import GELU_CUBE, GELU_GAIN, LEAK, TIE

_ACTIVATIONS = {
    "linear": "a = z;",
    "sigmoid": "a = 1 ./ (1 + exp(-z));",
    "tanh": "a = tanh(z);",
    "relu": "a = max(z, 0);",
    "leaky_relu": f"a = max(z, {LEAK} * z);",
    "gelu": f"a = z / 2 .* (1 + tanh({GELU_GAIN} * (z + {GELU_CUBE} * z .^ 3)));",
    "softsign": "a = z ./ (1 + abs(z));",
    "step": f"a = double(z > {TIE});",
    "softmax": "a = exp(z - max(z, [], 2));\na = a ./ sum(a, 2);",
}


def signature(steps: Steps, name: str) -> str:
    outputs = "[p, label]" if steps.classifies else "[y, low, high]" if steps.interval else "y"
    return f"{outputs} = {name}(x)"


def functions(steps: Steps, name: str) -> str:
    """The function that the file is named after, and then one for each network."""
    lines = ["a = scaled_features(raw_values(x));"]
    if steps.classifies:
        lines += [*answers(steps, "p"), *_labels(steps)]
    else:
        lines += [*answers(steps, "y"), *(_interval(steps.interval) if steps.interval else [])]
    return "\n\n".join([_function(signature(steps, name), *lines), network_functions(steps)])


def network_functions(steps: Steps) -> str:
    return "\n\n".join(map(_network, steps.networks))


def weights(network: Network) -> str:
    lines = [
        f"    w.{letter}{stage.number} = {matrix(values)};"
        for stage in network.stages
        for letter, values in (("W", stage.W), ("b", stage.b[None]))
    ]
    return "\n".join([f"function w = {network.prefix}stored_weights()", *lines, "end"])


def answers(steps: Steps, y: str) -> list[str]:
    if not steps.is_committee:
        return [f"{y} = network_answers(a);"]
    terms = [
        f"{number(one.member.share)} * {one.prefix}network_answers(a)" for one in steps.members
    ]
    return [
        "% Each member of the committee has its share.",
        f"{y} = " + " + ...\n    ".join(terms) + ";",
    ]


def _labels(steps: Steps) -> list[str]:
    if steps.model.encoder.numeric_classes:
        labels = "[" + "; ".join(number(float(name)) for name in steps.answers) + "]"
    else:
        labels = "{\n" + "".join(f"    {string(name)};\n" for name in steps.answers) + "}"
    choice = ["[~, best] = max(p, [], 2);"]
    if threshold := steps.threshold:
        rare, usual = threshold.rare + 1, 2 - threshold.rare
        choice = [
            f"% Above this probability, the answer is {comment(steps.answers[rare - 1])}",
            f"threshold = {number(threshold.level)};",
            f"best = repmat({usual}, size(p, 1), 1);",
            f"best(p(:, {rare}) > threshold) = {rare};",
        ]
    return [f"labels = {labels};", *choice, "label = labels(best);"]


def _interval(interval: Interval) -> list[str]:
    middle = f"log(y + {row(interval.logarithm.shift)})" if interval.logarithm else "y"
    lines = [
        f"half = {interval.width.prefix}network_answers(a) .* {row(interval.factors)};",
        f"low = {middle} - half;",
        f"high = {middle} + half;",
        *(backward(step, "low") for step in interval.low_ending),
        *(backward(step, "high") for step in interval.high_ending),
    ]
    return [_block("if nargout > 1", *lines)]


def _network(network: Network) -> str:
    return _function(
        f"a = {network.prefix}network_answers(a)",
        "persistent w",
        _block("if isempty(w)", f"w = {network.prefix}stored_weights();"),
        *(
            f"z = a * w.W{s.number}.' + w.b{s.number};\n{_ACTIVATIONS[s.layer.activation]}"
            for s in network.stages
        ),
        *(backward(step, "a") for step in network.ending),
    )


def _function(head: str, *lines: str) -> str:
    return _block(f"function {head}", *lines)


def _block(head: str, *lines: str) -> str:
    return f"{head}\n" + textwrap.indent("\n".join(lines), "    ") + "\nend"


def backward(step: AnswerStep, y: str) -> str:
    match step:
        case Rescale(offset, scale):
            return f"{y} = {y} .* {row(scale)} + {row(offset)};"
        case Logarithm(shift):
            return f"{y} = exp(min({y}, {LARGEST_POWER})) - {row(shift)};"
        case Ceiling(most):
            return f"{y} = min({y}, {number(most)});"
        case NonNegative(columns):
            return f"{y}({y} < 0 & {row(columns)}) = 0;  % these cannot be negative"
        case Levels(low):
            return f"{y} = ({y} - {number(low)}) / {number(step.span)};"
        case SecondOfTwo():
            return f"{y} = min(max([1 - {y}, {y}], 0), 1);"
        case Shares():
            return (
                f"least = {FLOOR!r};  % smaller shares stay above zero, and in order\n"
                f"{y}({y} < least) = least ^ 2 ./ (2 * least - {y}({y} < least));\n"
                f"{y} = {y} ./ sum({y}, 2);"
            )
    raise NotImplementedError(step)

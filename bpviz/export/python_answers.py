"""The functions of an exported module that lead from the features to the answers."""

import textwrap
from collections.abc import Sequence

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
from bpviz.export.networks import Interval, Network
from bpviz.export.steps import Steps


def constants(steps: Steps) -> str:
    """Those that a user may want to edit, each line after a line break."""
    lines = []
    if steps.is_committee:
        shares = [float(member.share) for member in steps.model.members]
        lines += ["# How much each member of the committee counts.", f"SHARES = {shares}"]
    if threshold := steps.threshold:
        rare = f"CLASSES[{threshold.rare}], {steps.answers[threshold.rare]!r},"
        lines += [f"# {rare} is answered where its probability is above this."]
        lines += [f"THRESHOLD = {float(threshold.level)}"]
    if interval := steps.interval:
        lines += [f"# For each target, half a {interval.level:.0%} interval is this many widths."]
        lines += [f"INTERVAL_FACTORS = {interval.factors}"]
    return "".join(f"\n{line}" for line in lines)


def functions(steps: Steps) -> str:
    """The body of `predict`, and the functions that follow it."""
    parts = _classes(steps) if steps.classifies else _quantities(steps)
    return "\n\n\n".join([*parts, network_functions(steps)])


def network_functions(steps: Steps) -> str:
    """`answers(x)`, and one for each other network."""
    parts = []
    if steps.is_committee:
        members = ", ".join(network.name for network in steps.members)
        mean = "return sum(share * member(x) for share, member in zip(SHARES, members))"
        parts.append(_function("answers(x)", f"members = [{members}]", mean))
    return "\n\n\n".join([*parts, *map(_network, steps.networks)])


def _classes(steps: Steps) -> list[str]:
    best = "probabilities(rows).argmax(axis=1)"
    if steps.threshold:
        rare = steps.threshold.rare
        best = f"np.where(probabilities(rows)[:, {rare}] > THRESHOLD, {rare}, {1 - rare})"
    kind = "" if steps.model.encoder.numeric_classes else ", object"
    about = '"""A column for each of CLASSES."""'
    return [
        f"    return np.array(CLASSES{kind})[{best}]",
        _function("probabilities(rows)", about, "return answers(features(rows))"),
    ]


def _quantities(steps: Steps) -> list[str]:
    return [
        "    return shaped(answers(features(rows)))",
        *([_interval(steps.interval)] if steps.interval else []),
        _function("shaped(y)", "return y[:, 0] if len(TARGETS) == 1 else y"),
    ]


def _interval(interval: Interval) -> str:
    middle = "answers(x)"
    if interval.logarithm:
        middle = f"np.log({middle} + {_floats(interval.logarithm.shift)})"
    return _function(
        "interval(rows)",
        f'"""The low and high ends of each {interval.level:.0%} interval, shaped as in predict."""',
        "x = features(rows)",
        f"middle, half = {middle}, width(x) * INTERVAL_FACTORS",
        "low, high = middle - half, middle + half",
        *(backward(step, "low") for step in interval.low_ending),
        *(backward(step, "high") for step in interval.high_ending),
        "return shaped(low), shaped(high)",
    )


def _network(network: Network) -> str:
    return _function(
        f"{network.name or 'answers'}(x)",
        f"y = forward(x, {network.prefix.upper()}LAYERS)",
        *(backward(step, "y") for step in network.ending),
        "return y",
    )


def _function(head: str, *lines: str) -> str:
    return f"def {head}:\n" + textwrap.indent("\n".join(lines), "    ")


def _floats(values: Sequence[float]) -> tuple[float, ...]:
    return tuple(map(float, values))


def backward(step: AnswerStep, y: str) -> str:
    match step:
        case Rescale(offset, scale):
            return f"{y} = {y} * {_floats(scale)} + {_floats(offset)}"
        case Logarithm(shift):
            return f"{y} = np.exp(np.minimum({y}, {LARGEST_POWER})) - {_floats(shift)}"
        case Ceiling(most):
            return f"{y} = np.minimum({y}, {float(most)})"
        case NonNegative(columns):
            return f"{y}[({y} < 0) & {columns}] = 0  # these cannot be negative"
        case Levels(low):
            return f"{y} = ({y} - {float(low)}) / {float(step.span)}"
        case SecondOfTwo():
            return f"{y} = np.hstack([1 - {y}, {y}]).clip(0, 1)"
        case Shares():
            lifted = f"floor**2 / (2 * floor - np.minimum({y}, floor))"
            return (
                f"floor = {FLOOR!r}  # smaller shares stay above zero, and in order\n"
                f"{y} = np.where({y} < floor, {lifted}, {y})\n"
                f"{y} = {y} / {y}.sum(axis=1, keepdims=True)"
            )
    raise NotImplementedError(step)

"""The parts of an exported `.m` file that make it a forecast."""

import numpy as np

from bpviz.export import matlab_answers
from bpviz.export.forecast import GAPS, Forecast
from bpviz.export.matlab_text import comment, matrix, number, row
from bpviz.export.source_text import filled, shortened, statements, typical_cell
from bpviz.export.steps import Steps

_TERMS = {"one": "{size}", "value": "{size} * x", "above": "{size} * max(x - {argument}, 0)"}


def signature(forecast: Forecast, name: str) -> str:
    return f"[y, low, high] = {name}({', '.join(forecast.arguments)})"


def functions(steps: Steps, forecast: Forecast, name: str) -> str:
    scale, scaled = forecast.framing.scale, []
    if scale.shift is not None:
        lowest = number(scale.lowest)
        scaled = [f"z(z < {lowest}) = {lowest};", f"z = log(z + {number(scale.shift)});"]
    return filled(
        "forecast.m.txt",
        signature=signature(forecast, name),
        arguments=", ".join(forecast.arguments),
        effects=statements(_effects(forecast)),
        scaled=statements(scaled),
        row="[row, raw{end}]" if forecast.time else "row",
        answers=statements(matlab_answers.answers(steps, "correction"))[1:],
        ending=statements([matlab_answers.backward(step, "y") for step in forecast.ending]),
        networks=matlab_answers.network_functions(steps),
    ).rstrip()


def _effects(forecast: Forecast) -> list[str]:
    lines = []
    for at, one in enumerate(forecast.columns, 1):
        terms = [
            f"{number(size)} * (x == {number(argument + 1)})"
            if op == "is"
            else _TERMS[op].format(size=number(size), argument=number(argument))
            for op, argument, size in one.terms
        ]
        if terms:
            lines += [f"x = raw{{{at}}};  % {comment(one.source.name)}"]
            lines += ["own = " + " + ...\n    ".join(terms) + ";", "own(isnan(x)) = 0;"]
            lines += ["effect = effect + own;"]
    return lines


def stored(forecast: Forecast) -> str:
    framing = forecast.framing
    taps = "; ...\n        ".join(row((at + 1, *rest))[1:-1] for at, *rest in forecast.taps)
    lines = [
        "f.inputs = described_inputs();",
        f"f.ahead = {row(one.ahead for one in forecast.columns)};",
        *(
            f"f.{name} = {number(getattr(framing, name))};"
            for name in (
                "window",
                "horizon",
                "season",
                "gap_fade",
                "least_unit",
                "unit_follows",
                "trust",
            )
        ),
        f"f.lags = {matrix(np.array([framing.lags]))};",
        "% input, steps from now, whether its value now is subtracted",
        f"f.taps = [{taps}];",
        "% Half the band at each step ahead, in units.",
        f"f.widths = {matrix(forecast.widths[None]).replace('nan', 'NaN')};",
        "% From the window to its smoothed course: a row for each lag, then for each step ahead.",
        f"f.matrix = {matrix(framing.matrix)};",
    ]
    return "\n".join(["function f = stored_framing()", *(f"    {line}" for line in lines), "end"])


def help_lines(forecast: Forecast, name: str) -> list[str]:
    lines = [*map(comment, forecast.summary), "", f"    {signature(forecast, name)}", ""]
    for argument, words, one in zip(
        forecast.arguments, forecast.wanted(), forecast.inputs, strict=True
    ):
        lines.append(f"{argument}: {comment(words)}")
        if one.source.kind == "category":
            lines.append(f"    as a cell array of {comment(shortened(list(one.source.labels)))}")
        elif one.source.kind == "date":
            lines.append(f"    as a datenum, {one.unit}, or text such as 2024-03-31 14:00")
    ends = "y, low and high are columns in real units, with a row for each step ahead."
    return [*lines, "", ends, "A missing value is NaN, or an empty cell.", GAPS]


def calling(forecast: Forecast, name: str) -> str:
    pairs = zip(forecast.arguments, forecast.wanted(), strict=True)
    lines = [f"% {argument}: {comment(words)}" for argument, words in pairs]
    if forecast.time:
        lines[-1] += f", such as '{typical_cell(forecast.time.source)}'"
    return "\n".join([*lines, signature(forecast, name), f"% {comment(forecast.outcome)}"])

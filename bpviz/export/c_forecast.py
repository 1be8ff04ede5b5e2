"""The parts of a C export that make it a forecast.

The history is read once and never copied, so the RAM that it needs does not grow with the window.
"""

import textwrap
from pathlib import Path

import numpy as np

from bpviz.export import c_answers, c_header, c_text
from bpviz.export.c_text import comment, number
from bpviz.export.forecast import GAPS, Forecast, Given
from bpviz.export.forecast_example import Example
from bpviz.export.source_text import filled, statements
from bpviz.export.steps import Steps

CORRECTIONS = "static void corrections(const double *input, double *output)"

_TERMS = {"one": "1", "value": "x", "above": "fmax(x - {}, 0)", "is": "(x == {})"}
_REFUSALS = {
    "TOO_SHORT": "fewer than WINDOW values, counting from the first real one",
    "LAST_MISSING": "the history ends with a missing value",
    "AHEAD_MISSING": "a known column is missing at a step ahead",
    "TIME_MISSING": "the time is missing",
}


def _arguments(forecast: Forecast) -> list[str]:
    """`time` is taken in C."""
    return ["when" if name == "time" else name for name in forecast.arguments]


def _signature(forecast: Forecast, prefix: str) -> str:
    others = [
        "double when" if name == "when" else f"const double *{name}"
        for name in _arguments(forecast)[1:]
    ]
    lines = [
        "const double *history, long count",
        *others,
        *(f"double {name}[{prefix.upper()}_HORIZON]" for name in ("values", "low", "high")),
    ]
    return f"int {prefix}_forecast(\n    " + ",\n    ".join(lines) + ")"


def header(steps: Steps, forecast: Forecast, prefix: str, needs: list[str]) -> str:
    framing, upper = forecast.framing, prefix.upper()
    about = [*map(comment, forecast.summary), "", "Pass raw values, with NAN for a missing one."]
    about += [*_wanted(forecast), GAPS, "", *needs]
    sizes = [
        f"#define {upper}_WINDOW {framing.window}",
        f"#define {upper}_HORIZON {framing.horizon}",
    ]
    sizes += ["", "/* Why there is no forecast. */"]
    sizes += [
        f"#define {upper}_{name} {code} /* {reason} */"
        for code, (name, reason) in enumerate(_REFUSALS.items(), 1)
    ]
    declarations = [
        "/* Fills in the next values and the ends of their band, in real units, and returns 0.\n"
        " * Or else it fills them with NAN, and returns the reason. */\n"
        f"{_signature(forecast, prefix)};"
    ]
    if any(one.source.labels for one in forecast.columns):
        declarations.append(
            "/* The value to pass for a category in column1, column2, ..., in any letter case.\n"
            " * One that was never seen is -1, which has no effect. */\n"
            f"double {prefix}_category(int column, const char *text);"
        )
    return c_header.assembled(steps, prefix, about, "\n".join(sizes) + "\n", declarations)


def _wanted(forecast: Forecast) -> list[str]:
    lines = []
    for name, words, one in zip(
        _arguments(forecast), forecast.wanted(), forecast.inputs, strict=True
    ):
        lines.append(f"{name}: {comment(words)}" + f", in {one.unit}" * (name == "when"))
        if one.source.labels:
            lines.append(f"    {c_header.codes(one.source)}")
    return [lines[0], "count: how many values the history has", *lines[1:]]


def matrix_of(steps: Steps, forecast: Forecast) -> np.ndarray:
    """(values, offsets), without the oldest values where they count for nothing."""
    matrix = forecast.framing.matrix.T.astype(steps.dtype)
    matrix[np.abs(matrix) < np.finfo(steps.dtype).tiny] = 0
    return matrix[matrix.any(axis=1).argmax() :]


def source(steps: Steps, forecast: Forecast, prefix: str) -> str:
    framing, scale, matrix = forecast.framing, forecast.framing.scale, matrix_of(steps, forecast)
    scaled = []
    if scale.shift is not None:
        lowest = number(scale.lowest)
        scaled = [f"value = log((value < {lowest} ? {lowest} : value) + {number(scale.shift)});"]
    choices = [
        f"if (row >= {at})\n    return AT({name}, (row - {at}) * (LAGS + HORIZON));"
        for name, at, _ in c_text.blocks("matrix", matrix)[:0:-1]
    ]
    return filled(
        "forecast.c.txt",
        PREFIX=prefix.upper(),
        lag_count=len(framing.lags),
        season=framing.season,
        gap_fade=framing.gap_fade,
        reach=len(matrix),
        lags=_numbers(list(map(str, framing.lags))),
        widths=_numbers(list(map(number, forecast.widths))),
        matrix=c_text.tables("matrix", matrix),
        matrix_row=statements([*choices, "return AT(matrix, row * (LAGS + HORIZON));"]),
        readers="\n".join(_reader(*pair) for pair in enumerate(forecast.columns)),
        effects=statements(_effects(forecast))[1:],
        scaled=statements(scaled),
        ending=statements([c_answers.backward(step, "y", 1) for step in forecast.ending]),
        signature=_signature(forecast, prefix),
        given=", ".join(forecast.arguments[: len(forecast.columns)]),
        row_size=len(steps.sources),
        checks=statements(_checks(forecast, prefix.upper())),
        least_unit=number(framing.least_unit),
        unit_follows=int(framing.unit_follows),
        taps=statements(_taps(forecast)),
        trust=number(framing.trust),
    )


def _numbers(words: list[str]) -> str:
    indent = "    "
    return textwrap.fill(
        ", ".join(words),
        100,
        initial_indent=indent,
        subsequent_indent=indent,
        break_on_hyphens=False,
    )


def _reader(at: int, one: Given) -> str:
    body = statements(["value = reading(value);", *c_answers.without_codes(one), "return value;"])
    return f"static double read{at}(double value) /* {comment(one.source.name)} */\n{{{body}\n}}\n"


def _effects(forecast: Forecast) -> list[str]:
    if not forecast.terms:
        return ["(void)given, (void)at;", "return 0;"]
    lines = ["double x, sum = 0;"]
    for at, one in enumerate(forecast.columns):
        terms = [f"{number(n)} * {_TERMS[op].format(number(of))}" for op, of, n in one.terms]
        if terms:
            lines += [f"x = read{at}(given[{at}][at]);", "if (!isnan(x))"]
            lines += ["    sum += " + "\n        + ".join(terms) + ";"]
    return [*lines, "return sum;"]


def _checks(forecast: Forecast, upper: str) -> list[str]:
    lines = [
        f"for (int i = 0; i < HORIZON; i++)\n    if (isnan(read{at}(column{at}[count + i])))\n"
        f"        return {upper}_AHEAD_MISSING;"
        for at, one in enumerate(forecast.columns)
        if one.ahead
    ]
    return lines + [f"if (isnan(reading(when)))\n    return {upper}_TIME_MISSING;"] * bool(
        forecast.time
    )


def _taps(forecast: Forecast) -> list[str]:
    def cell(column: int, offset: int) -> str:
        at = f" {'-' if offset < 0 else '+'} {abs(offset)}" if offset else ""
        return f"read{column}(given[{column}][last{at}])"

    cells = [
        cell(column, offset) + f" - {cell(column, 0)}" * relative
        for column, offset, relative in forecast.taps
    ]
    cells += ["when"] if forecast.time else []
    return [f"row[{at}] = {one};" for at, one in enumerate(cells, len(forecast.framing.lags))]


def self_test(steps: Steps, forecast: Forecast, prefix: str) -> str:
    example, window = Example.of(steps, forecast, gap=True), forecast.framing.window
    arrays = {
        f"example{at}": column.values[: window + one.ahead]
        for at, (one, column) in enumerate(zip(forecast.columns, example.columns, strict=False))
    }
    history, *others = arrays
    time = [number(example.columns[-1].values[window - 1])] if forecast.time else []
    answers = {"expected": example.expected.ravel(), "allowed": example.allowed.ravel()}
    return filled(
        "forecast_test.c.txt",
        prefix=prefix,
        arrays="".join(
            f"{'static STORED' if name in answers else 'static const'} double {name}[] = {{\n"
            f"{_numbers(list(map(number, values)))}\n}};\n"
            for name, values in (arrays | answers).items()
        ),
        arguments=", ".join([history, "WINDOW", *others, *time]),
    )


def calling(forecast: Forecast, path: Path) -> str:
    prefix = c_text.identifier(path.stem)
    history, *others = _arguments(forecast)
    arguments = ", ".join([history, "count", *others, "values", "low", "high"])
    return "\n".join(
        [
            f'#include "{path.stem}.h"',
            *(f"/* {line} */" for line in _wanted(forecast)),
            f"enum {{ AHEAD = {prefix.upper()}_HORIZON }};",
            "double values[AHEAD], low[AHEAD], high[AHEAD];",
            f"int refused = {prefix}_forecast(\n    {arguments});",
            f"/* {comment(forecast.outcome)} */",
        ]
    )

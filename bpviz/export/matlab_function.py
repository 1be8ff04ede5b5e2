"""`.m`: one function for MATLAB and Octave, which needs no toolbox."""

import re
from collections.abc import Iterator
from pathlib import Path

from bpviz.data.features import Feature
from bpviz.data.names import DECIMAL
from bpviz.data.notation import LARGEST
from bpviz.errors import InputError
from bpviz.export import matlab_answers, matlab_forecast
from bpviz.export.format import Format
from bpviz.export.inputs import MISSING_WORDS, Input, titled
from bpviz.export.matlab_text import comment, identifier, number, row, string
from bpviz.export.source_text import filled, shortened, typical_cell
from bpviz.export.steps import Steps

_TEMPLATE = "function.m.txt"
# The keywords of both languages, and the functions that the file calls with no brackets.
_RESERVED = re.compile(
    "break|case|catch|classdef|continue|do|else|elseif|for|function|global|if|otherwise|parfor|"
    "persistent|return|spmd|switch|try|until|unwind_protect(_cleanup)?|while|nargin|nargout|pi|true|"
    "end(|arguments|classdef|enumeration|events|for|function|if|methods|parfor|properties|spmd|"
    "switch|while|_try_catch|_unwind_protect)"
)


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    name, inputs = path.stem, steps.given
    if name != identifier(name):
        raise InputError(
            f"MATLAB calls a function by its file's name, and cannot call {path.name}; "
            f"name it {identifier(name)}.m."
        )
    framing = [matlab_forecast.stored(steps.forecast)] if steps.forecast else []
    parts = {
        "help": "\n".join(f"% {line}".rstrip() for line in _help(steps, name)),
        "features": "\n".join(_feature(steps, feature) for feature in steps.features),
        "largest": repr(LARGEST),
        "decimal": string(f"^{DECIMAL.pattern}$"),
        "missing": "\n".join(f"        {string(word)};" for word in MISSING_WORDS if word),
        "count": len(inputs),
        "inputs": "\n".join(
            f"    inputs({at}).{field} = {value};"
            for at, one in enumerate(inputs, 1)
            for field, value in _fields(one)
        ),
        "weights": "\n\n".join([*map(matlab_answers.weights, steps.networks), *framing]),
    }
    code = filled(_TEMPLATE, functions=_functions(steps, ""), **dict.fromkeys(parts))
    if _RESERVED.fullmatch(name) or name in _functions_in(code):
        raise InputError(f"In MATLAB, {name} already means something; name it {name}_net.m.")
    text = filled(_TEMPLATE, functions=_functions(steps, name), **parts)
    return {path: text.encode()}


def _functions(steps: Steps, name: str) -> str:
    if steps.forecast:
        return matlab_forecast.functions(steps, steps.forecast, name)
    return filled("rows.m.txt", functions=matlab_answers.functions(steps, name)).rstrip()


def _functions_in(code: str) -> set[str]:
    """Those that it calls, which a file of the same name would hide."""
    code = re.sub("%.*", "", code)
    return set(re.findall(r"(\w+)\(", code)) - {"x", *re.findall(r"(\w+) = ", code)}


def _help(steps: Steps, name: str) -> list[str]:
    title = comment(", from ".join(filter(None, [steps.title, steps.model.origin]))) + "."
    if steps.forecast:
        return [title, "", *matlab_forecast.help_lines(steps.forecast, name)]
    titles = list(map(titled, steps.answers, steps.answer_units))
    if steps.classifies:
        about = ["label is each row's class, and p has a column for the probability of each:"]
    else:
        about = ["y has a row for each case, and these columns in real units:"]
    lines = [f"    {matlab_answers.signature(steps, name)}", "", *about, *_numbered(titles)]
    if interval := steps.interval:
        lines.append(f"low and high are the ends of the {interval.level:.0%} interval.")
    return [
        *(title, "", *lines, ""),
        "x is a matrix of raw values with a row for each case, or a cell array if some are text.",
        "A missing value is NaN, or an empty cell. The columns are:",
        *_numbered(list(map(_described, steps.inputs))),
    ]


def _numbered(titles: list[str]) -> list[str]:
    return [f"{at:5}  {comment(title)}" for at, title in enumerate(titles, 1)]


def _described(one: Input) -> str:
    if one.source.kind == "date":
        return f"{one.source.name} (a datenum, {one.unit}, or text such as 2024-03-31)"
    if one.source.kind == "category":
        return f"{one.source.name}: {shortened(list(one.source.labels))}"
    return one.title


def _feature(steps: Steps, feature: Feature) -> str:
    is_label = steps.sources[feature.source].kind == "category"
    numbers = feature.argument + is_label, feature.fill, feature.offset, feature.scale
    cells = [str(feature.source + 1), feature.op.upper(), *map(number, numbers)]
    cells.append(str(feature.other + 1))
    return f"            {', '.join(cells)};  % {comment(feature.name)}"


def _fields(one: Input) -> Iterator[tuple[str, str]]:
    """Where the input differs from a plain number."""
    source = one.source
    yield "name", string(source.name)
    if source.kind != "number":
        yield "kind", string(source.kind)
    if one.markers:
        yield "markers", row(one.markers)
    if one.notation.markers:
        yield "words", "{" + ", ".join(map(string, one.notation.markers)) + "}"
    if source.sentinels:
        yield "sentinels", row(source.sentinels)
        yield "replacement", number(source.replacement)
    if source.labels:
        rows = (
            [string(s.text), str(s.position + 1), str(s.exact).lower(), number(s.number)]
            for s in one.spellings
        )
        yield "spellings", "{\n" + "".join(f"        {', '.join(r)};\n" for r in rows) + "    }"


def _calling(steps: Steps, path: Path) -> str:
    cells = list(map(typical_cell, steps.sources))
    words = shortened([_shown(cell) for cell in cells])
    x = f"{{{words}}}" if any(isinstance(cell, str) for cell in cells) else f"[{words}]"
    outputs = "[p, label]" if steps.classifies else "y"
    ends = "" if steps.classifies else "\n% With error bars, ask for [y, low, high]."
    return (
        f"% A row for each case: {comment(shortened([one.title for one in steps.inputs]))}\n"
        f"{outputs} = {path.stem}({x})\n"
        f"% gives {'one of ' * steps.classifies}{comment(shortened(list(steps.answers)))}{ends}"
    )


def _shown(cell: str | float | None) -> str:
    return "'" + comment(cell).replace("'", "''") + "'" if isinstance(cell, str) else number(cell)


FORMAT = Format(
    title="MATLAB function",
    purpose="One readable function for MATLAB and Octave, which needs no toolbox.",
    files=_files,
    calling=_calling,
    forecasting=lambda forecast, path: matlab_forecast.calling(forecast, path.stem),
    most_weights=2_000_000,
)

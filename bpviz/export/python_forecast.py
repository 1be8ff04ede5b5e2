"""The parts of an exported module that make it a forecast."""

from bpviz.export import python_answers
from bpviz.export.forecast import GAPS, Forecast
from bpviz.export.python_text import docstring, literal, matrix
from bpviz.export.source_text import filled, typical_cell
from bpviz.export.steps import Steps


def parts(steps: Steps, forecast: Forecast) -> dict[str, str]:
    """Of `module.py.txt`."""
    scale, scaled = forecast.framing.scale, "raw[0]"
    if scale.shift is not None:
        scaled = f"np.log(raw[0].clip({float(scale.lowest)}) + {float(scale.shift)})"
    entry = filled(
        "forecast.py.txt",
        scaled=scaled,
        ending="".join(f"\n    {python_answers.backward(step, 'y')}" for step in forecast.ending),
        functions=python_answers.network_functions(steps),
    )
    names = ["history", *(f"others[{name!r}]" for name in forecast.framing.others), "time"]
    wanted = [f"{name}: {words}" for name, words in zip(names, forecast.wanted(), strict=False)]
    call = f"    values, low, high = forecast({', '.join(_arguments(forecast))})"
    return {
        "about": "\n".join(map(docstring, [*forecast.summary, "", call, "", *wanted, GAPS])),
        "answers": _sizes(forecast),
        "entry": entry.rstrip(),
        "more": f"\n\n{_constants(forecast)}",
    }


def _arguments(forecast: Forecast) -> list[str]:
    others = ["others"] if forecast.framing.others else []
    return ["history", *others, *(["time=time"] if forecast.time else [])]


def _sizes(forecast: Forecast) -> str:
    framing = forecast.framing
    return _assigned(
        TARGET=framing.layout.target,
        STEP=forecast.step,
        WINDOW=framing.window,
        HORIZON=framing.horizon,
        OTHERS=list(framing.others),
        KNOWN=list(framing.known),
        NEEDS_TIME=bool(forecast.time),
    )


def _constants(forecast: Forecast) -> str:
    framing = forecast.framing
    effects = [
        (at, op, float(argument), float(size)) for at, (op, argument, size) in forecast.terms
    ]
    widths = literal(list(framing.widths)) if framing.widths else "np.nan"
    return "\n".join(
        [
            "# What the known columns add to the series: column, op, argument, size.",
            _assigned(EFFECTS=effects),
            "# After the lags, the row has these raw values: column, steps from now, less now.",
            _assigned(TAPS=list(map(tuple, forecast.taps)), LAGS=list(framing.lags)),
            _assigned(
                SEASON=framing.season,
                GAP_FADE=framing.gap_fade,
                LEAST_UNIT=float(framing.least_unit),
            ),
            _assigned(UNIT_FOLLOWS=framing.unit_follows, TRUST=float(framing.trust)),
            "# Half the band at each step ahead, in units.",
            f"WIDTHS = np.array({widths})",
            "# From the window to its smoothed course: a row for each lag, then each step ahead.",
            f"MATRIX = {matrix(framing.matrix)}",
        ]
    )


def _assigned(**constants: object) -> str:
    return "\n".join(f"{name} = {literal(value)}" for name, value in constants.items())


def calling(forecast: Forecast, opening: str) -> str:
    history, *others = (f"# {docstring(words)}" for words in forecast.wanted())
    lines = [opening, f"history = [...]  {history}"]
    if names := forecast.framing.others:
        lines += [
            "others = {",
            *(f"    {n!r}: [...],  {w}" for n, w in zip(names, others, strict=False)),
            "}",
        ]
    if forecast.time:
        lines.append(f"time = {typical_cell(forecast.time.source)!r}  {others[-1]}")
    lines.append(f"values, low, high = forecast({', '.join(_arguments(forecast))})")
    return "\n".join([*lines, f"# {docstring(forecast.outcome)}"])

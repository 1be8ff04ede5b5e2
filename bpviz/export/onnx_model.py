"""`.onnx`: the table entry. The graph is built in `onnx_graph`, which is slow to import."""

from pathlib import Path

from bpviz.export.forecast import Forecast
from bpviz.export.format import Format, interval_file
from bpviz.export.python_text import docstring
from bpviz.export.source_text import shortened, typical_cell
from bpviz.export.steps import Steps

_MOST_LABELS = 50_000


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    from bpviz.export import onnx_forecast
    from bpviz.export.onnx_graph import build

    if forecast := steps.forecast:
        return {path: onnx_forecast.build(steps, forecast, _names(forecast)).SerializeToString()}
    models = {path: build(steps, _text_inputs(steps))}
    if steps.interval:  # apart, since programs unpack all the outputs of the first
        models[interval_file(path)] = build(steps, _text_inputs(steps), steps.interval)
    return {file: model.SerializeToString() for file, model in models.items()}


def _text_inputs(steps: Steps) -> dict[int, str]:
    """The graph's name for each category column. The prefix keeps it apart from other names."""
    return {i: f"category:{s.name}" for i, s in enumerate(steps.sources) if s.kind == "category"}


def _calling(steps: Steps, path: Path) -> str:
    numeric = [source for source in steps.sources if source.kind != "category"]
    cells = [str(s.typical // 1 if s.kind == "date" else typical_cell(s)) for s in numeric]
    feeds = [f'"input": numpy.array([[{shortened(cells)}]])'] if numeric else []
    feeds += [
        f"{name!r}: [{typical_cell(steps.sources[index]) or ''!r}]"
        for index, name in _text_inputs(steps).items()
    ]
    names = [repr(one.title) for one in steps.inputs if one.source.kind != "category"]
    legend = f"# input: {shortened(names)}\n" if numeric else ""
    results = "probabilities, classes" if steps.classifies else "[values]"
    ends = f"\n# With error bars, {interval_file(path).name!r} gives values, low, high."
    return (
        "import numpy, onnxruntime\n"
        f"session = onnxruntime.InferenceSession({path.name!r})\n"
        f"{legend}"
        f"{results} = session.run(None, {{{shortened(feeds)}}})\n"
        f"# a column for each of {shortened(list(map(repr, steps.answers)))}"
        f"{'' if steps.classifies else ends}"
    )


def _names(forecast: Forecast) -> list[str]:
    """The graph's, for each of a forecast's inputs."""
    others = [
        f"{'category' if one.source.kind == 'category' else 'column'}:{one.source.name}"
        for one in forecast.columns[1:]
    ]
    return ["history", *others, *(["time"] if forecast.time else [])]


def _forecasting(forecast: Forecast, path: Path) -> str:
    notes = list(map(docstring, forecast.wanted(longer=False)))
    if forecast.time:
        notes[-1] += f", in {forecast.time.unit}"
    feeds = "".join(
        f"    {name!r}: [...],  # {note}\n"
        for name, note in zip(_names(forecast), notes, strict=True)
    )
    return (
        "import onnxruntime\n"
        f"session = onnxruntime.InferenceSession({path.name!r})\n"
        f"values, low, high = session.run(None, {{\n{feeds}}})\n"
        f"# {docstring(forecast.outcome)}\n# A gap in the history gives NaN."
    )


def _obstacle(steps: Steps) -> str | None:
    if (count := sum(len(source.labels) for source in steps.sources)) <= _MOST_LABELS:
        return None
    return (
        f"The ONNX export tries each category in turn, and holds up to {_MOST_LABELS:,} of them. "
        f"These inputs have {count:,}; ignore the columns that have most."
    )


FORMAT = Format(
    title="ONNX",
    purpose="A standard model file for ONNX Runtime in Python, C#, Java or JavaScript.",
    files=_files,
    calling=_calling,
    forecasting=_forecasting,
    convolution=True,
    obstacle=_obstacle,
    interval_mark=rb"(?s)\x08.\x12.bpviz interval",  # the IR version and the producer
)

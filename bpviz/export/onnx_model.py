"""`.onnx`: the table entry. The graph is built in `onnx_graph`, which is slow to import."""

from pathlib import Path

from bpviz.export.format import Format, interval_file
from bpviz.export.source_text import shortened, typical_cell
from bpviz.export.steps import Steps


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    from bpviz.export.onnx_graph import build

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


FORMAT = Format(
    title="ONNX",
    purpose="A standard model file for ONNX Runtime in Python, C#, Java or JavaScript.",
    files=_files,
    calling=_calling,
    convolution=True,
    interval_mark=rb"(?s)\x08.\x12.bpviz interval",  # the IR version and the producer
)

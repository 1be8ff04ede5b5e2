"""`.xlsx`: the table entry. The sheets are written in `workbook_sheets`."""

from pathlib import Path

from bpviz.export.format import Format
from bpviz.export.source_text import shortened
from bpviz.export.steps import Steps

_MOST_COLUMNS = 16_384  # of a sheet
_MOST_LIMITS = 100  # that fit in the 8,192 characters of a formula


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    from bpviz.export.workbook_sheets import build

    return {path: build(steps)}


def _obstacle(steps: Steps) -> str | None:
    for one in steps.inputs:
        if len(one.notation.limits) > _MOST_LIMITS:
            return (
                f"A formula holds up to {_MOST_LIMITS} limits such as <5, and '{one.source.name}' "
                "has more; export .py, .c or .onnx."
            )
    neurons = sum(stage.layer.units for stage in steps.stages)
    needed = 2 * (len(steps.sources) + neurons + len(steps.answers) + 1) + len(steps.features)
    needed += len(steps.sources)
    if needed <= _MOST_COLUMNS:
        return None
    return (
        f"A sheet has {_MOST_COLUMNS:,} columns, and this network needs {needed:,}: about four "
        "for each input and two for each neuron; use fewer, or export .py, .c or .onnx."
    )


def _calling(steps: Steps, path: Path) -> str:
    targets = [f"predicted {name}" for name in steps.model.encoder.targets]
    return (
        f"Open {path.name} in Excel or LibreOffice, at the Predict sheet.\n"
        f"Type or paste raw values under {shortened([repr(one.title) for one in steps.inputs])}.\n"
        f"Read {shortened(list(map(repr, targets)))} beside them.\n"
        "For more rows, select a whole row and fill it down."
    )


FORMAT = Format(
    title="Excel workbook",
    purpose="Live formulas without macros: type raw values in a row and read the prediction.",
    files=_files,
    calling=_calling,
    most_weights=200_000,
    obstacle=_obstacle,
)

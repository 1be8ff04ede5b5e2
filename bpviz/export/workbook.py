"""`.xlsx`: the table entry. The sheets are written in `workbook_sheets`."""

from collections.abc import Sequence
from pathlib import Path

from bpviz.errors import InputError
from bpviz.export.forecast import Forecast
from bpviz.export.format import Format, shrinking
from bpviz.export.networks import Network
from bpviz.export.source_text import shortened
from bpviz.export.steps import Steps

_MOST_COLUMNS = 16_384  # of a sheet
_MOST_LIMITS = 100  # that fit in the 8,192 characters of a formula


def _files(steps: Steps, path: Path) -> dict[Path, bytes]:
    from bpviz.export.workbook_sheets import build

    if refusal := _too_wide(steps, steps.networks):
        raise InputError(refusal)
    return {path: build(steps)}


def _obstacle(steps: Steps) -> str | None:
    for one in steps.given:
        if len(one.notation.limits) > _MOST_LIMITS:
            return (
                f"A formula holds up to {_MOST_LIMITS} limits such as <5, and '{one.source.name}' "
                "has more."
            )
    return _too_wide(steps, steps.members)


def _too_wide(steps: Steps, networks: Sequence[Network]) -> str | None:
    neurons = sum(stage.layer.units for network in networks for stage in network.stages)
    # A network takes up to two columns for each answer, and an interval two more.
    answers = len(steps.answers) * (2 * len(networks) + (3 if len(networks) > 1 else 0))
    needed = 3 * len(steps.sources) + len(steps.features) + 2 * neurons + answers + 2
    if needed <= _MOST_COLUMNS:
        return None
    return (
        f"A sheet has {_MOST_COLUMNS:,} columns, and this model needs {needed:,}: about four for "
        f"each input and two for each neuron; {shrinking(steps)}."
    )


def _calling(steps: Steps, path: Path) -> str:
    targets = [f"predicted {name}" for name in steps.model.encoder.targets]
    return (
        f"Open {path.name} in Excel or LibreOffice, at the Predict sheet.\n"
        f"Type or paste raw values under {shortened([repr(one.title) for one in steps.inputs])}.\n"
        f"Read {shortened(list(map(repr, targets)))} beside them.\n"
        "For more rows, select a whole row and fill it down."
    )


def _forecasting(forecast: Forecast, path: Path) -> str:
    return "\n".join(
        [
            f"Open {path.name} in Excel or LibreOffice.",
            "On the History sheet, replace the made-up values with:",
            *(f"  {words}" for words in forecast.wanted()),
            f"The Forecast sheet {forecast.outcome}.",
        ]
    )


FORMAT = Format(
    title="Excel workbook",
    purpose="Live formulas without macros: type or paste raw values, and read the answer.",
    files=_files,
    calling=_calling,
    forecasting=_forecasting,
    most_weights=2_000_000,
    obstacle=_obstacle,
)

"""The sentences that go beside a table of scores."""

from typing import Any

from bpviz.analysis.score_text import interval_text
from bpviz.analysis.scores import CROSSED
from bpviz.data.dataset import Dataset
from bpviz.data.wording import counted
from bpviz.model import Model
from bpviz.model.error_bars import LEVEL


def split_words(model: Model, dataset: Dataset) -> str:
    """Which rows are held out, and why."""
    if not model.crossed or dataset.series:
        return dataset.split_words
    rows = f"{len(model.crossed.rows):,} rows in {counted(model.crossed.fold_count, 'fold')}"
    return f"{dataset.division.reason} Networks that had not seen them answered {rows}."


def band_words(covered: float) -> str:
    return f"The {LEVEL:.0%} band holds {covered:.0%} of the test period's values."


def remarks_on_scores(
    model: Model, dataset: Dataset, scores: dict[str, dict[str, Any]]
) -> list[str]:
    remarks = [f"Cross-validated {interval_text(scores[CROSSED])}."] if CROSSED in scores else []
    if (covered := scores.get("test", {}).get("covered")) is not None:
        remarks.append(band_words(covered))
    if threshold := model.threshold:
        rare = dataset.encoder.classes[threshold.rare]
        remarks.append(f"'{rare}' is answered where its probability is over {threshold.level:g}.")
    return remarks

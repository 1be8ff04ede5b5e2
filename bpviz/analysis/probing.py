"""The network's answers over a line or a plane of raw inputs, for drawing beside the data."""

from dataclasses import dataclass

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.encoder import Encoder
from bpviz.data.matrices import busiest
from bpviz.model import Answers, Model, RawRows, TableRows, TypicalRows
from bpviz.model.calibration import Calibration
from bpviz.model.threshold import Threshold
from bpviz.remembering import while_it_lives

Span = tuple[float, float]

_MOST_GRID_VALUES = 2**21
_MARGIN = 0.08
BUSY_INPUTS = 1000  # of sparse rows, those that a picture of the inputs is made from


@dataclass(frozen=True, eq=False)
class InputGrid:
    """Rows that vary one or two inputs, the second slowest. Others stay at typical values."""

    axes: tuple[np.ndarray, ...]
    rows: RawRows

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis) for axis in reversed(self.axes))


def answers_for(model: Model, rows: RawRows) -> Answers:
    """Ready to draw: with no probability undefined, and the threshold worked out already."""
    answers = model.predict(rows)
    values = np.nan_to_num(answers.values) if answers.of_classes else answers.values
    return Answers(values, answers.of_classes, Calibration(model.threshold))


def leanings(shares: np.ndarray, threshold: Threshold | None) -> np.ndarray:
    """Probabilities, reweighted so that the class answered is the one with the most."""
    if not threshold:
        return shares
    level = threshold.level
    weighted = shares * np.where(np.arange(2) == threshold.rare, 1 - level, level)
    return weighted / np.maximum(weighted.sum(axis=-1, keepdims=True), 1e-30)


def plottable(encoder: Encoder) -> list[int]:
    """The raw inputs that can be an axis."""
    if encoder.image:
        return []
    return [i for i, s in enumerate(encoder.inputs) if s.kind == "number" and s.high > s.low]


def span_shown(dataset: Dataset, low: float, high: float) -> Span:
    margin = _MARGIN * (high - low) * (2 if len(dataset.table) < 10 else 1)
    return float(low - margin), float(high + margin)


@while_it_lives
def grid_over(
    dataset: Dataset, sources: tuple[int, ...], steps: int, spans: tuple[Span, ...] = ()
) -> InputGrid:
    """Without `spans`, a little beyond the training rows."""
    encoder = dataset.encoder
    width = encoder.coder.typical_row.nnz + 2 if encoder.sparse else len(encoder.features)
    steps = min(steps, max(int((_MOST_GRID_VALUES / width) ** (1 / len(sources))), 8))
    inputs = (encoder.inputs[index] for index in sources)
    spans = spans or tuple(span_shown(dataset, source.low, source.high) for source in inputs)
    axes = [np.linspace(*span, steps) for span in spans]
    varied = dict(zip(sources, (axis.ravel() for axis in np.meshgrid(*axes)), strict=True))
    return InputGrid(tuple(axes), TypicalRows(steps ** len(sources)).varied(varied))


@dataclass(frozen=True, eq=False)
class Sample:
    """As many rows as a plot can show, from the training and the held-out rows."""

    rows: TableRows
    held_out: np.ndarray
    actual: np.ndarray


@while_it_lives
def sample_of(dataset: Dataset, most: int = 900) -> Sample:
    """Test rows stay out of sight until the scores, so that they do not steer the user."""
    shown = [dataset.rows[split] for split in ("train", "validation")]
    step = max(sum(map(len, shown)) / most, 1)
    parts = [rows[np.arange(0, len(rows), step).astype(int)] for rows in shown]
    rows = np.concatenate(parts)
    actual = dataset.encoder.actual(dataset.table, rows)
    return Sample(TableRows(dataset.table, rows), np.arange(len(rows)) >= len(parts[0]), actual)


def telling_inputs(dataset: Dataset, sample: Sample) -> list[int]:
    """The plottable inputs, those that say most about the target on their own first."""
    classify = dataset.encoder.task == "classify"
    target = sample.actual if classify else np.nan_to_num(sample.actual[:, 0])
    groups = target if classify else np.argsort(np.argsort(target)) * 8 // len(target)
    backwards = reversed(list(enumerate(dataset.encoder.features)))
    first_feature = {source: at for at, feature in backwards for source in feature.sources}

    coded, places = busiest(sample.rows.compact(dataset.encoder, "float64"), BUSY_INPUTS)
    columns = dict(zip(places.tolist(), coded.T, strict=True))

    def explained(source: int) -> float:
        if (values := columns.get(first_feature[source])) is None:
            return 0.0
        values = values - values.mean()
        between = np.bincount(groups, values) ** 2 / np.maximum(np.bincount(groups), 1)
        return float(between.sum() / max(values @ values, 1e-30))

    sources = [source for source in plottable(dataset.encoder) if source in first_feature]
    return sources if len(sources) <= 2 else sorted(sources, key=explained, reverse=True)

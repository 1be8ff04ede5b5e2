"""What differs between runs, and which of their scores can stand side by side."""

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from bpviz.analysis.measures import main_measure
from bpviz.analysis.reconstruction import column_weights
from bpviz.analysis.score_text import SPLIT_TITLES
from bpviz.analysis.scores import CROSSED
from bpviz.data.dataset import Dataset
from bpviz.data.splitting.holding import DEFAULT_SHARE
from bpviz.data.wording import counted
from bpviz.model.periods import period_of
from bpviz.remembering import while_it_lives
from bpviz.settings import NAMES, Settings, as_text, label
from bpviz.training.history import Change
from bpviz.training.run import Run
from bpviz.training.snapshot import epoch_text

# Left out of comparisons: these either change no result, or only set other settings, which are
# listed themselves.
_UNLISTED = ("preset", "initial_weights", "history_mb")
_NO_EFFECT = object()
_OF_A_COMMITTEE = ("data", "rows", "target", "threshold")  # the rest is its first member's alone


def compared_split(dataset: Dataset) -> str:
    """Choosing among runs by their test scores would make those scores too hopeful."""
    return "validation" if len(dataset.rows["validation"]) else "train"


def judged_split(dataset: Dataset) -> str:
    """The same for scores. A short series has a validation period too short to give rows."""
    has_period = dataset.series and period_of(dataset.series, "validation")
    return "validation" if has_period else compared_split(dataset)


def ranking_splits(run: Run) -> list[str]:
    """The rows that its weights in use can be ranked by, the fairest first."""
    own = judged_split(run.dataset)
    if not (run.crossed and run.crossed.seen == run.cursor.seen):
        return [own]
    return [CROSSED] if run.committee or own == "train" else [CROSSED, own]


def shared_split(runs: Sequence[Run], current: Run) -> str:
    """Of those that rank the current run, the one that most runs have."""
    every = [split for run in runs for split in ranking_splits(run)]
    return max(ranking_splits(current), key=every.count)


def nearest_split(run: Run, wanted: str) -> str:
    splits = ranking_splits(run)
    return wanted if wanted in splits else splits[0]


def unlike_scores(run: Run, other: Run, wanted: str) -> str:
    """As `unlike`, where `other` is scored on the `wanted` rows. Out-of-fold scores compare if
    they come from one table, dealt in one way."""
    ours, theirs, split = run.dataset, other.dataset, nearest_split(run, wanted)
    if _aim(ours) != _aim(theirs):
        return "other target"
    if split != wanted:
        return f"{SPLIT_TITLES[split].lower()} rows"
    if split != CROSSED:
        return unlike(run, other)
    dealt = [(d.table.name, len(d.table), d.division.method) for d in (ours, theirs)]
    return "" if dealt[0] == dealt[1] else "other rows"


def unlike(run: Run, other: Run) -> str:
    """Why the two runs' scores do not compare, in two words; empty if they do."""
    ours, theirs = run.dataset, other.dataset
    if ours is theirs:
        return ""
    if _aim(ours) != _aim(theirs):
        return "other target"
    if judged_split(ours) != judged_split(theirs):
        return "training rows" if judged_split(ours) == "train" else "validation rows"
    if _scored_rows(ours) != _scored_rows(theirs):
        return "other rows"
    one, two = (
        column_weights(each.encoder) for each in (ours, theirs)
    )  # of an autoencoder's score
    return "other scale" if ours.encoder.autoencodes and not np.array_equal(one, two) else ""


def unlike_errors(run: Run, other: Run) -> str:
    """The same for their error curves, which are in the loss's units and not the user's."""
    losses = [
        (each.problem.loss, len(coder.output_names), coder.low, coder.high, coder.target_scale)
        for each in (run, other)
        for coder in [each.dataset.encoder]
    ]
    return unlike(run, other) or ("other scale" if losses[0] != losses[1] else "")


def _aim(dataset: Dataset) -> tuple[Any, ...]:
    encoder = dataset.encoder
    return encoder.targets, encoder.classes, main_measure(dataset), encoder.autoencodes


@while_it_lives
def _scored_rows(dataset: Dataset) -> bytes:
    split = judged_split(dataset)
    if series := dataset.series:  # the scores are of its values, however it is framed
        values = period_of(series, split).actual
        return hashlib.sha256(dataset.table.name.encode() + values.tobytes()).digest()
    rows, actual = dataset.rows[split].astype(np.int64), dataset.actual(split)
    return hashlib.sha256(dataset.table.name.encode() + rows.tobytes() + actual.tobytes()).digest()


def settings_in_force(dataset: Dataset, settings: Settings) -> dict[str, Any]:
    """What each setting came to, including those that were chosen from the data."""
    division, encoder, image = dataset.division, dataset.encoder, dataset.encoder.image
    shares = {
        split: round(len(dataset.rows[split]) / max(len(dataset.table), 1), 2)
        for split in ("validation", "test")
        if getattr(settings, split) is None
    }
    found = {
        **dict(settings),
        **shares,
        "target": encoder.targets,
        "task": encoder.task,
        "image": f"{image[0]}x{image[1]}" if image else "none",
        "split": division.method,
        "group": division.group or "none",
        "time": division.clock if division.method == "time" else "none",
        "split_seed": settings.seed_of_split,
        "non_negative": any(encoder.non_negative),
        "target_transform": "log" if encoder.log_shift else "none",
    }
    if encoder.autoencodes:
        labels = tuple(dataset.table.names[at] for at in dataset.roles.targets)
        return found | {"target": labels, "task": "autoencode"}
    if not (series := dataset.series):
        return found
    framing, layout = series.framing, series.framing.layout
    return (
        found
        | dict.fromkeys(shares, DEFAULT_SHARE * series.holds_out)
        | {
            "target": (layout.target,),
            "task": "forecast",
            "horizon": framing.horizon,
            "lags": len(framing.lags),
            "season": framing.seasons,
            "split": "time",
            "group": layout.group or "none",
            "time": layout.timing.columns,
            "non_negative": framing.scale.non_negative,
            "target_transform": "none" if framing.scale.shift is None else "log",
        }
    )


def settings_behind(run: Run) -> Settings:
    """Those that led to the weights in use. A later change may have brought no better ones."""
    cursor = run.cursor
    return run.history.before(cursor.seen - 1).settings if cursor.seen else cursor.settings


def differences(runs: Sequence[Run]) -> list[list[str]]:
    """For each run: its value of every setting on which the runs differ, first those that were
    chosen and then the automatic ones; and what was done to it by hand."""
    values = [_listed_values(run) for run in runs]
    names = dict.fromkeys(name for own in values for name in own)
    varied = [name for name in names if len({own[name] for own in values if name in own}) > 1]
    single = [run.asked for run in runs if not run.committee]
    automatic = {name for name in NAMES if len({getattr(asked, name) for asked in single}) == 1}
    varied.sort(key=lambda name: name in automatic)
    return [
        [
            *_committee_text(run),
            *(_setting_text(n, own[n]) for n in varied if own.get(n, _NO_EFFECT) is not _NO_EFFECT),
            *(_change_text(run, change) for change in run.history.changes[-2:]),
        ]
        for run, own in zip(runs, values, strict=True)
    ]


def _listed_values(run: Run) -> dict[str, Any]:
    settings = settings_behind(run)
    values = settings_in_force(run.dataset, settings) | {"threshold": run.asked.threshold}
    listed = {
        "data": run.dataset.table.name,
        "rows": len(run.dataset.file.table),
        "first weights": "imported" if run.dataset.past else "new",
        **{
            name: values[name] if settings.applies(name) else _NO_EFFECT
            for name in NAMES
            if name not in _UNLISTED
        },
    }
    return {name: listed[name] for name in _OF_A_COMMITTEE} if run.committee else listed


def _committee_text(run: Run) -> list[str]:
    if not (committee := run.committee):
        return []
    return [counted(len(committee.seats), "network"), f"effort {committee.effort}"]


def _setting_text(name: str, value: Any) -> str:
    return f"{label(name).lower()} {'auto' if value is None else as_text(value)}"


def _change_text(run: Run, change: Change) -> str:
    text = f"at epoch {epoch_text(change.seen / run.problem.rows)}: {change.text}"
    in_vain = run.cursor.seen <= change.seen < run.latest.seen
    return f"{text} (after the weights that are scored)" if in_vain else text

"""The results of a sweep, as a project keeps them."""

import math
from dataclasses import astuple, dataclass, field
from typing import Any

from bpviz.data.dataset import Dataset
from bpviz.project.members import plain, require, texts
from bpviz.project.source import Source
from bpviz.settings import Settings, make_settings

RunKey = tuple[int, int, int]  # combination, fold, seed
MAX_RUNS = 100_000


@dataclass(frozen=True)
class Outcome:
    score: float | None = None  # by `main_measure`; None if the run diverged or was refused
    squared_error: float = 0.0  # of the probabilities, to order equal accuracies
    epochs: float = 0.0
    seconds: float = 0.0
    weights: int = 0
    problem: str = ""  # why it was refused


@dataclass(frozen=True, eq=False)
class SweepRecord:
    """What was asked, and the runs that have finished. Outcomes are only ever added."""

    source: Source
    dataset: Dataset
    asked: Settings
    vary: dict[str, tuple[Any, ...]]
    seeds: int
    folds: int | None
    notices: list[str]
    outcomes: dict[RunKey, Outcome] = field(default_factory=dict)

    @property
    def combinations(self) -> int:
        return math.prod(map(len, self.vary.values()))

    @property
    def total(self) -> int:
        return self.combinations * self.seeds * (self.folds or 1)

    def to_json(self, outcomes: dict[RunKey, Outcome]) -> dict[str, Any]:
        """With `outcomes` as they were at some moment, since the sweep may be going on."""
        return {
            "asked": self.asked.model_dump(mode="json", exclude_unset=True),
            "vary": {
                name: [make_settings(**{name: v}).model_dump(mode="json")[name] for v in values]
                for name, values in self.vary.items()
            },
            "seeds": self.seeds,
            "folds": self.folds,
            "notices": self.notices,
            "outcomes": [
                [*job, *(plain(v) if isinstance(v, float) else v for v in astuple(outcome))]
                for job, outcome in outcomes.items()
            ],
        }

    @classmethod
    def from_json(cls, entry: Any, source: Source, dataset: Dataset) -> "SweepRecord":
        vary = {
            name: tuple(_setting(name, value) for value in values)
            for name, values in entry["vary"].items()
        }
        asked, notices = make_settings(**entry["asked"]), list(texts(entry["notices"]))
        seeds, folds = int(entry["seeds"]), int(entry["folds"] or 0) or None
        record = cls(source, dataset, asked, vary, seeds, folds, notices)
        require(seeds > 0 and 0 < record.total <= MAX_RUNS, "a sweep's size is impossible")
        for number, fold, seed, score, squared, epochs, seconds, weights, why in entry["outcomes"]:
            require(0 <= number < record.combinations, "a sweep's run is not in its grid")
            record.outcomes[int(number), int(fold), int(seed)] = Outcome(
                None if score is None else float(score),
                float(squared),
                float(epochs),
                float(seconds),
                int(weights),
                str(why),
            )
        return record


def _setting(name: str, value: Any) -> Any:
    return None if value is None else getattr(make_settings(**{name: value}), name)

"""What cross-validation found, and a committee of runs that answer together."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.wording import counted
from bpviz.settings import Settings

if TYPE_CHECKING:
    from bpviz.training.run import Run

Mix = tuple[tuple[Settings, float], ...]  # recipes, with their shares


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """Each row's answer from networks that were not trained on it."""

    rows: np.ndarray  # of the table, rising
    folds: np.ndarray  # the one that held each row out
    values: np.ndarray  # probabilities, or real units
    seen: int  # the moment of the run that they speak for

    @property
    def fold_count(self) -> int:
        return int(self.folds.max()) + 1

    def splits(self, dataset: Dataset) -> list[dict[str, np.ndarray]]:
        """For each fold, the rows that it could learn from, and its own as the test rows."""
        known, result = np.union1d(dataset.rows["train"], dataset.rows["validation"]), []
        for fold in range(self.fold_count):
            barred = self.folds >= fold if dataset.division.looks_ahead else self.folds == fold
            train, test = np.setdiff1d(known, self.rows[barred]), self.rows[self.folds == fold]
            result.append({"train": train, "validation": known[:0], "test": test})
        return result


@dataclass(frozen=True, eq=False)
class Seat:
    run: "Run"  # named after its recipe
    share: float


@dataclass(frozen=True, eq=False)
class Sequel:
    """A forecast's networks, trained again with no values held out."""

    seats: tuple[Seat, ...]
    seen: int  # the moment of the run that they follow from


@dataclass(frozen=True)
class Placing:
    """How one recipe fared. Errors are RMSE, or the root of the Brier score, over guessing's."""

    title: str
    error: float | None = None  # None until it has finished a fold, or if it failed
    folds: int = 0
    share: float = 0
    dropped: bool = False


@dataclass(frozen=True, eq=False)
class Committee:
    seats: tuple[Seat, ...]  # by their recipes' shares, largest first
    by_fold: tuple[Mix, ...]  # what was chosen without each fold, and answered it
    asked: Settings
    effort: str
    placings: tuple[Placing, ...]
    trace: tuple[float, ...]  # the error of the best mixture of the worst 1, 2, … recipes
    seconds: float
    complete: bool = True  # False if the search was stopped

    @property
    def outcome(self) -> str:
        tried = counted(sum(placing.folds > 0 for placing in self.placings), "recipe")
        start = f"Tried {tried}" if self.complete else f"Stopped early, with {tried} tried"
        return f"{start}, and kept {counted(len(self.seats), 'network')}."

"""What is known so far about one combination of settings."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bpviz.project.sweeps import Outcome


@dataclass(frozen=True, eq=False)
class Combination:
    """Means are over the runs that gave a score, and are None until there is one."""

    number: int  # the combination's place in the grid, which never changes
    values: dict[str, Any]  # of the varied settings
    outcomes: Sequence[Outcome]

    @property
    def scores(self) -> list[float]:
        return sorted(outcome.score for outcome in self.outcomes if outcome.score is not None)

    @property
    def runs(self) -> int:
        return len(self.scores)

    @property
    def mean(self) -> float | None:
        return self._mean_of("score")

    @property
    def spread(self) -> float | None:
        """The standard deviation of the scores."""
        return statistics.stdev(self.scores) if self.runs > 1 else None

    @property
    def epochs(self) -> float | None:
        return self._mean_of("epochs")

    @property
    def seconds(self) -> float | None:
        return self._mean_of("seconds")

    @property
    def weights(self) -> int:
        return max((outcome.weights for outcome in self.outcomes), default=0)

    @property
    def diverged(self) -> int:
        return sum(outcome.score is None and not outcome.problem for outcome in self.outcomes)

    @property
    def problem(self) -> str:
        """Why these settings were refused, if they were."""
        return next((outcome.problem for outcome in self.outcomes if outcome.problem), "")

    @property
    def remark(self) -> str:
        return self.problem or (f"{self.diverged} diverged" if self.diverged else "")

    def rank(self, higher_is_better: bool) -> tuple[float, ...]:
        """Sorts the best first. Settings that sometimes diverge follow all that never do."""
        if self.mean is None:
            return (2, self.number)
        score = round(-self.mean, 12) if higher_is_better else self.mean
        return (self.diverged > 0, score, self._mean_of("squared_error") or 0, self.number)

    def to_json(self) -> dict[str, Any]:
        facts = "mean", "spread", "runs", "diverged", "epochs", "seconds", "weights", "problem"
        return {"settings": self.values, **{name: getattr(self, name) for name in facts}}

    def _mean_of(self, name: str) -> float | None:
        values = [getattr(outcome, name) for outcome in self.outcomes if outcome.score is not None]
        return statistics.fmean(values) if values else None

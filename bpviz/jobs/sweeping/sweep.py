"""A grid of settings, trained on one fixed split."""

import itertools
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from bpviz.analysis.comparison import judged_split
from bpviz.analysis.measures import is_higher_better, main_measure
from bpviz.analysis.score_text import MEASURE_TITLES
from bpviz.data import dataset as datasets
from bpviz.data.dataset import Dataset
from bpviz.data.limits import TINY
from bpviz.data.splitting.holding import DEFAULT_SHARE
from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.jobs.pooling import as_finished, is_local
from bpviz.jobs.sweeping.member import train_member
from bpviz.jobs.sweeping.results import Combination
from bpviz.jobs.sweeping.vary import checked
from bpviz.project import Project, Source
from bpviz.project.sweeps import MAX_RUNS, Outcome, RunKey, SweepRecord
from bpviz.settings import Settings
from bpviz.training.defaults import resolve
from bpviz.training.problem import coded
from bpviz.training.revising import outdated, revised
from bpviz.training.run import Run
from bpviz.training.trainer import Interrupt, never

_ROWS_TO_RANK_BY = 50


class Sweep:
    """The seeds change the first weights and the order of rows, but never the split: a row that
    is a test row in one run must not help to rank another."""

    def __init__(self, record: SweepRecord) -> None:
        self.record, self.source, self.dataset = record, record.source, record.dataset
        self.asked, self.vary, self.notices = record.asked, record.vary, record.notices
        self.seeds, self.total, self._outcomes = record.seeds, record.total, record.outcomes
        self.split = "validation" if record.folds else judged_split(self.dataset)
        self.measure = main_measure(self.dataset)
        grid = itertools.product(*self.vary.values())
        self._grid = [dict(zip(self.vary, values, strict=True)) for values in grid]

    @classmethod
    def plan(
        cls,
        source: Source,
        asked: Settings,
        vary: Mapping[str, Any] | None = None,
        seeds: int = 5,
        folds: int | None = None,
    ) -> "Sweep":
        """A sweep that has yet to run. Without `vary`, it repeats the settings as they are."""
        if not isinstance(seeds, int) or seeds < 1:
            raise InputError("A sweep needs a whole number of seeds, 1 or more.")
        if folds is not None and (not isinstance(folds, int) or folds < 2):
            raise InputError("Cross-validation needs a whole number of folds, 2 or more.")
        dataset, remarks = source.dataset(asked), []
        varied = checked(vary or {})
        if not varied:
            remarks.append("Nothing is varied. To find the most accurate model, use Best fit.")
        rows, with_bayes = dataset.rows, "bayes" in varied.get("optimizer", ())
        if dataset.series and folds:
            raise InputError("Forecasts are ranked on their validation period. Leave folds out.")
        if not dataset.series and varied.keys() & {"lags", "season"}:
            raise InputError("Lags and a season belong to a forecast. Give a horizon as well.")
        if dataset.series:  # or else another season would bring another horizon
            asked = asked.changed(horizon=dataset.series.framing.horizon)
        if not folds and judged_split(dataset) == "train" and len(rows["train"]) >= TINY:
            asked = asked.changed(validation=DEFAULT_SHARE)
            dataset = source.dataset(asked)
            remarks.append(f"{DEFAULT_SHARE:.0%} of the rows are held out to rank the settings.")
        elif asked.validation is None and with_bayes and len(rows["validation"]):
            asked = asked.changed(validation=DEFAULT_SHARE)
            remarks.append(f"To be ranked, bayes too trains with validation {DEFAULT_SHARE}.")
        if not folds and judged_split(dataset) == "train":
            remarks.append("The ranking is on training rows. Use folds for a fairer one.")
        elif not folds and (count := len(dataset.rows["validation"])) < _ROWS_TO_RANK_BY:
            remarks.append(
                f"With {count} validation rows, luck decides much of the ranking, and the best "
                f"score flatters. Use {'' if dataset.series else 'folds, or '}Best fit."
            )
        notices = [*dataset.notices, dataset.split_words, *remarks]
        record = SweepRecord(source, dataset, asked, varied, seeds, folds, notices)
        if record.total > MAX_RUNS:
            raise InputError(
                f"This sweep has {record.total:,} runs, and the limit is {MAX_RUNS:,}. "
                "Try fewer values, seeds or folds."
            )
        return cls(record)

    @property
    def done(self) -> int:
        return len(self._outcomes)

    @property
    def title(self) -> str:
        """What the combinations' scores measure."""
        rows = "Training" if self.split == "train" else "Validation"
        return f"{rows} {MEASURE_TITLES[self.measure]}"

    def rows(self) -> list[Combination]:
        """Every combination, best first. Any thread may ask while the sweep runs."""
        outcomes: list[list[Outcome]] = [[] for _ in self._grid]
        for key, outcome in self._outcomes.copy().items():
            outcomes[key[0]].append(outcome)
        rows = map(Combination, itertools.count(), self._grid, outcomes)
        return sorted(rows, key=lambda row: row.rank(is_higher_better(self.measure)))

    def best(self) -> Combination | None:
        return first if (first := self.rows()[0]).runs else None

    def settings_for(self, row: Combination) -> Settings:
        return self._settings(row.values)

    def start(self, row: Combination, name: str = "Run 1") -> Run:
        """An untrained run of that combination with the first seed, on the sweep's own split."""
        asked = self.settings_for(row)
        return Run.start(self._dataset_for(asked, self.dataset.rows), asked, name)

    def project_for(self, row: Combination) -> Project:
        """An untrained run of that combination, with the results of the sweep."""
        run = self.start(row)
        return Project(run, {run: self.source}, [self.record])

    def dtypes(self) -> set[str]:
        """The precisions that the runs need compiled."""
        deciding = [name for name in ("optimizer", "dtype") if name in self.vary]
        found = set()
        for values in {tuple(map(v.get, deciding)): v for v in self._grid}.values():
            with suppress(InputError):
                found.add(str(resolve(self._settings(values), self.dataset).dtype))
        return found

    def run(
        self,
        executor: Executor | None = None,
        progress: Progress | None = None,
        interrupted: Interrupt = never,
    ) -> "Sweep":
        """Train the runs that are not done yet. Finished ones are kept however this ends."""

        def asked_to_stop() -> bool:
            if progress:
                progress(self.done / self.total)
            return interrupted()

        jobs, table = self._jobs(is_local(executor)), self.dataset.table
        for key, outcome in as_finished(train_member, jobs, table, executor, asked_to_stop):
            self._outcomes[key] = outcome
        return self

    def _settings(self, values: dict[str, Any]) -> Settings:
        return revised(self.asked, **values)

    def _jobs(self, local: bool) -> Iterator[tuple[RunKey, tuple[Dataset, Settings, str]]]:
        """Runs that share their coded rows come together, so few datasets are alive at once."""
        groups: dict[tuple[Any, ...], list[int]] = {}
        for number, values in enumerate(self._grid):
            groups.setdefault(tuple(self._settings(values).of_dataset().values()), []).append(
                number
            )
        count = self.record.folds
        folds = datasets.folds(self.dataset, count, self.asked) if count else [self.dataset.rows]
        for numbers, (fold, rows) in itertools.product(groups.values(), enumerate(folds)):
            dataset = None
            for seed, number in itertools.product(range(self.seeds), numbers):
                if (key := (number, fold, seed)) in self._outcomes:
                    continue
                asked = self._settings(self._grid[number])
                try:
                    dataset = dataset or self._dataset_for(asked, rows)
                    dtype = str(resolve(asked, dataset).dtype)
                except InputError as error:
                    self._outcomes[key] = Outcome(problem=str(error))
                    continue
                if local:  # or else every thread would code the same rows at once
                    coded(dataset, "train", dtype)
                yield key, (dataset, asked.changed(seed=(asked.seed + seed) % 2**31), self.split)

    def _dataset_for(self, asked: Settings, rows: dict[str, np.ndarray]) -> Dataset:
        dataset = self.dataset
        if outdated(self.asked, asked).dataset:
            dataset = self.source.dataset(asked)
            same_targets = dataset.file.roles.targets == self.dataset.file.roles.targets
            own, first = dataset.encoder, self.dataset.encoder
            if own.autoencodes or first.autoencodes:  # its inputs are its targets
                same_targets = own.targets == first.targets and asked.scaling == self.asked.scaling
            if dataset.series and same_targets:  # its periods stay, whatever its rows are
                return dataset
            if not same_targets or not np.array_equal(dataset.rows["predict"], rows["predict"]):
                raise InputError("These settings change the targets, so scores would not compare.")
            dataset = replace(dataset, division=self.dataset.division)
        return dataset if dataset.rows is rows else dataset.with_rows(rows, asked)

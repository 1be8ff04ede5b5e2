"""The search for a committee. Sizes and the seed decide all that it does, and never a clock."""

import itertools
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from bpviz.data.autoencoding import NO_BEST_FIT, refuse_autoencoder
from bpviz.data.dataset import ALL_TRAINED
from bpviz.data.series.roles import is_forecast
from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.jobs.fitting.recipes import EFFORTS, Candidate, Codings, candidates_for
from bpviz.jobs.fitting.seating import committee_run, seated
from bpviz.jobs.fitting.tally import Tally, without_pairs
from bpviz.jobs.opening import read_source, with_held_out_files
from bpviz.jobs.pooling import as_finished, is_local
from bpviz.model.folding import FOLDS, Rows, answer_fold, fold_rows
from bpviz.project import Source, is_project, load_project
from bpviz.settings import Settings, make_settings, place
from bpviz.training.crossed import Committee, Placing
from bpviz.training.defaults import resolve
from bpviz.training.revising import outdated, revised
from bpviz.training.run import Run
from bpviz.training.starting import cuts_of
from bpviz.training.trainer import Interrupt, never

FEWEST_ROWS = 15
_FEWEST_ORIGINS = 6
_ROWS_TO_JUDGE_BY = 1200  # with so many answered, the recipes that trail are dropped
_MOST_AFTER_A_STOP = 3
_ROWS_TO_NEST = 200  # under this, the score needs a cross-validation within each fold
_SEARCHING = 0.8  # of the progress bar
_NO_VALIDATION = (
    "Best fit cross-validates, so it sets no validation rows aside. To keep rows back, set test."
)


def data_settings(asked: Settings) -> Settings:
    """Without those of the network and its training, which the search chooses."""
    given = asked.given()
    kept = [n for n in given if place(n).group not in ("network", "training") and n != "preset"]
    kept += ["class_weight"] if "class_weight" in given else []
    return make_settings(**{name: given[name] for name in kept if name != "target_coding"})


def _holds_out_in_vain(asked: Settings) -> bool:
    """Unless a share of validation rows stops the training, it only starves the members. Its score
    would flatter too, since those rows help to choose the mixture."""
    is_share = bool(asked.validation) and not isinstance(asked.validation, str)
    return is_share and asked.stop in (None, "never")


def plan_search(data: Any, effort: str, given: dict[str, Any]) -> "Search":
    """A project or a preset lends its data settings. Settings in `given` hold for every recipe."""
    if is_project(data):
        project = load_project(data)
        before = project.current.asked
        asked = revised(data_settings(before), **given)
        if outdated(before, asked).table:
            raise InputError("A project's data is read already. Fit the data file to read it anew.")
        return Search(with_held_out_files(project.source, asked, before=before), asked, effort)
    source, asked = read_source(data, make_settings(**given))
    return Search(source, data_settings(asked).changed(**given | {"preset": None}), effort)


class Search:
    """One thread calls `run` and then `finish`. Any may read `placings`, `trace` and `done`."""

    def __init__(self, source: Source, asked: Settings, effort: str = "normal") -> None:
        if (name := str(effort).strip().lower()) not in EFFORTS:
            raise InputError(f"Effort cannot be {effort!r}: choose from {', '.join(EFFORTS)}.")
        self._started, self._name, self._effort = time.perf_counter(), name, EFFORTS[name]
        self.source, self.given = source, asked
        # Every row is scored by networks that have not seen it, so none needs to be kept back.
        # A forecast loses nothing by its periods, since it is trained again on the whole series.
        is_series = is_forecast(source.table, asked)
        idle = _holds_out_in_vain(asked) and not is_series
        validation = 0 if idle else asked.validation or 0
        held = {} if is_series else {"validation": validation, "test": asked.test or 0}
        self.asked = asked.changed(**held)
        dataset = source.dataset(self.asked)
        refuse_autoencoder(dataset.encoder, NO_BEST_FIT)
        notices = tuple(notice for notice in dataset.notices if not notice.startswith(ALL_TRAINED))
        self.dataset = replace(dataset, notices=notices + ((_NO_VALIDATION,) if idle else ()))
        rows = len(dataset.rows["train"]) + len(dataset.rows["validation"])
        if rows < (fewest := _FEWEST_ORIGINS if is_series else FEWEST_ROWS):
            raise InputError(
                f"Best fit compares networks on held-out rows, which takes {fewest} or more. "
                f"With {rows}, train one network."
            )
        self.candidates = candidates_for(self.dataset, self.asked, self._effort)
        folds = self._folds(rows)
        nests = rows < _ROWS_TO_NEST and len(folds) >= FOLDS and not dataset.division.looks_ahead
        self._splits = folds + (without_pairs(folds) if nests else [])
        self._tally = Tally(
            self.dataset, self._splits, len(folds), self._effort.members, len(self.candidates)
        )
        self._racing = list(range(len(self.candidates)))
        self.placings = tuple(Placing(each.title) for each in self.candidates)
        self.trace: tuple[float, ...] = ()
        self._traced: object = None
        self.done = 0

    @property
    def total(self) -> int:
        """Networks to train in the search. It falls when recipes are dropped."""
        left = itertools.product(self._racing, range(len(self._splits)))
        return self.done + sum(key not in self._tally.answers for key in left)

    def dtypes(self) -> set[str]:
        return {str(resolve(each.asked, self.dataset).dtype) for each in self.candidates}

    def run(
        self,
        executor: Executor | None = None,
        progress: Progress | None = None,
        interrupted: Interrupt = never,
    ) -> "Search":
        """Try the recipes, until all are tried or it is interrupted."""

        def asked_to_stop() -> bool:
            if progress:
                progress(_SEARCHING * self.done / self.total)
            return interrupted()

        answered = np.cumsum([len(rows["test"]) for rows in self._splits])
        first = int(np.searchsorted(answered, _ROWS_TO_JUDGE_BY)) + 1
        folds = range(len(self._splits))
        for heat in (folds[:first], folds[first:]) if first < FOLDS else (folds,):
            jobs = self._jobs(heat, is_local(executor))
            table = self.dataset.table
            for key, values in as_finished(answer_fold, jobs, table, executor, asked_to_stop):
                self._tally.add(*key, values)
                self.done += 1
                self._publish()
            if interrupted():
                break
            if heat and heat.stop < len(folds):
                self._racing = self._tally.leaders(self._racing)
        return self

    def finish(
        self,
        executor: Executor | None = None,
        progress: Progress | None = None,
        name: str = "Best fit",
    ) -> Run:
        """Train the chosen recipes on all the rows. After a stop, few are chosen."""
        complete, tally = self.done == self.total, self._tally
        if not complete:
            tally.most = min(tally.most, _MOST_AFTER_A_STOP)
        if not (mixture := tally.mixture(self._racing)):
            raise InputError(
                "Every recipe diverged. Leave the learning rate and the scaling automatic."
                if complete
                else "Best fit was stopped before any network had finished."
            )
        self._publish()
        shares = [(self.candidates[at], share) for at, share in mixture.shares.items()]
        seats = seated(
            shares, tally.most, self.dataset, executor,
            progress and (lambda share: progress(_SEARCHING + (1 - _SEARCHING) * share)),
        )  # fmt: skip
        seconds = time.perf_counter() - self._started
        crossed, chosen = tally.out_of_fold(mixture)
        by_fold = tuple(
            tuple((self.candidates[at].asked, share) for at, share in own.items()) for own in chosen
        )
        committee = Committee(
            seats, by_fold, self.given, self._name, self.placings, self.trace, seconds, complete
        )
        return committee_run(committee, crossed, name)

    def _folds(self, rows: int) -> list[Rows]:
        """A small table is dealt several times over. Of a large one, a few folds are enough."""
        effort, splits = self._effort, list[Rows]()
        repeats = min(max(effort.repeat_to // rows, 1), effort.repeats)
        for repeat in range(1 if self.dataset.division.looks_ahead else repeats):
            seed = (self.asked.seed_of_split + repeat) % 2**31
            splits += fold_rows(self.dataset, self.asked.changed(split_seed=seed))
            if len(splits) < FOLDS:  # each is one group, however they are dealt
                return splits
        wanted = -(-effort.answered * FOLDS // rows)
        return splits if wanted >= FOLDS else splits[-wanted:]

    def _jobs(self, folds: Sequence[int], local: bool) -> Iterator[tuple[tuple[int, int], tuple]]:
        for fold in folds:
            codings = Codings(self.dataset, self._splits[fold])
            for at in self._racing:
                asked = self._seeded(self.candidates[at], fold)
                if local and asked.init == "steps":  # or else every thread would look for them
                    cuts_of(codings.of(asked), asked.dtype or "float32")
                yield (at, fold), (codings.of(asked), asked)

    def _seeded(self, candidate: Candidate, fold: int) -> Settings:
        seed = (candidate.asked.seed + 1000 + fold) % 2**31
        return candidate.asked.changed(seed=seed)

    def _publish(self) -> None:
        tally = self._tally
        mixture = tally.mixture(self._racing)
        self.placings = tuple(
            Placing(
                each.title, *tally.error_of(at), mixture.shares.get(at, 0) if mixture else 0,
                dropped=at not in self._racing,
            )
            for at, each in enumerate(self.candidates)
        )  # fmt: skip
        if mixture and self._traced != (basis := (mixture.recipes, mixture.folds)):
            self._traced, self.trace = basis, tally.trace(mixture)

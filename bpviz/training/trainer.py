"""Carries a snapshot forward. The result depends on neither pace nor pauses."""

import math
import time
from collections.abc import Callable
from contextlib import nullcontext

import numpy as np

from bpviz.engine.engine import kernels
from bpviz.engine.inputs import filled_cells
from bpviz.engine.layout import spans
from bpviz.errors import Cancelled
from bpviz.kernels import plan
from bpviz.kernels.plan import aligned, aligned_copy
from bpviz.training.crews import Crew, crew_for
from bpviz.training.headcount import Headcount
from bpviz.training.objective import Objective
from bpviz.training.optimizers import optimizer_of
from bpviz.training.optimizers.base import State
from bpviz.training.problem import Coded, Problem
from bpviz.training.recipe import batch_rows, recipe_for
from bpviz.training.shortcuts import way_for
from bpviz.training.snapshot import Snapshot
from bpviz.training.threads import CORES, in_parallel, serial_blas

Interrupt = Callable[[], bool]

_CURVE_POINTS = 16384


def never() -> bool:
    return False


class Trainer:
    def __init__(self, problem: Problem, start: Snapshot) -> None:
        self.problem, self.settings = problem, start.settings
        self.optimizer = optimizer_of(self.settings)
        engine = problem.engine(self.settings.rule, self.settings.freeze)
        self._batch, train = batch_rows(self.settings, problem.rows), problem.coded("train")
        self.way = way = way_for(engine, self.settings, self._batch, train.inputs)
        self._engine = engine.holding(self._batch) if way.shortcut == "shared_layers" else engine
        self.recipes = recipe_for(
            self.settings, way, problem.rows, problem.validation_rows, problem.points
        )
        self.positions, self.memory = start.positions.copy(), start.memory
        self.weights = aligned_copy(start.weights, problem.dtype)
        self.optimizer_arrays = aligned_copy(start.optimizer_arrays, problem.dtype)
        self.gradients = aligned((way.threads, problem.layout.size), problem.dtype)
        self.work, self._spans = self._engine.work(way.threads), spans(engine.layers)
        self._crews: dict[int, Crew] = {}
        self._headcount, self._tallies = Headcount(), np.zeros((plan.MOST_CASES // plan.GROUP, 2))
        self._data, self._order = self._rows_of("train"), np.full(problem.rows + 1, -1)
        held = self._data if self.recipes[0].remeasure else self._rows_of("validation")
        self._held = (*held, np.arange(len(held[-1])))
        self._curve = np.empty(_CURVE_POINTS, plan.POINT)
        if self.optimizer.step:
            self._objective = Objective(problem, self.settings, self.weights)

    @property
    def seen(self) -> int:
        return int(self.positions["epoch"][0] * self.problem.rows + self.positions["offset"][0])

    @property
    def stopped(self) -> bool:
        return bool(self.positions["stopped"][0])

    def snapshot(self) -> Snapshot:
        weights = aligned_copy(self.weights, self.weights.dtype)
        optimizer_arrays, positions = self.optimizer_arrays.copy(), self.positions.copy()
        return Snapshot(
            weights, optimizer_arrays, self.memory, positions, self.settings, self.problem.rows
        )

    def advance(self, until: int, interrupted: Interrupt = never) -> np.ndarray:
        """Make whole updates until `until` rows have been seen. Returns new points of the curve."""
        points = [self._curve[:0]]
        with serial_blas() if self.optimizer.step else nullcontext():
            while self.seen < until and not self.stopped and not interrupted():
                if self.optimizer.step:
                    points.append(self._full_batch_epoch(interrupted))
                else:
                    points.append(self._loop(self._data, self._order, until))
        return points[1] if len(points) == 2 else np.concatenate(points, dtype=plan.POINT)

    def upcoming(self) -> np.ndarray:
        """The training rows that the next update would take."""
        recipe, position = self.recipes[0], self.positions[0]
        if self.optimizer.step:
            return np.arange(recipe.rows)
        kernels().shuffled(self.recipes, int(position.epoch), self._order)
        return self._order[: recipe.rows][position.offset :][: recipe.batch_size].copy()

    def update_on(self, batch: Coded) -> np.ndarray:
        """Make the next per-batch update on these rows, which are as many as `upcoming` gives."""
        order = np.arange(self.problem.rows + 1) - self.positions["offset"][0]
        order[-1] = self.positions["epoch"][0]
        assert batch.inputs.shape[0] == len(batch.targets) == len(self.upcoming())
        dtype = self.problem.dtype
        inputs = (
            filled_cells(batch.inputs, dtype)
            if self.way.listed
            else self._engine.taken(batch.inputs)
        )
        return self._loop((*inputs, aligned_copy(batch.targets, dtype)), order, self.seen + 1)

    def _rows_of(self, split: str) -> tuple[np.ndarray, ...]:
        inputs, targets = self.problem.coded(split)
        return *(
            self.problem.filled(split) if self.way.listed else self._engine.taken(inputs)
        ), targets

    def _loop(self, data: tuple[np.ndarray, ...], order: np.ndarray, until: int) -> np.ndarray:
        engine, asked = self._engine, self.settings.threads
        threads = self.way.threads_within(asked or CORES.free)
        self.recipes["threads"] = threads = threads if asked else self._headcount.within(threads)
        if threads not in self._crews:
            shape = self.way, self._batch, threads, self.work.shape[1]
            self._crews[threads] = crew_for(engine.layers, *shape)
        lines = aligned(threads * plan.TEAM_LINE, np.int64)
        arguments = (
            self.recipes, self.positions, engine.scorings, engine.layers, self._spans,
            *self._crews[threads], self.weights, self.optimizer_arrays, self.gradients, self.work,
            *data, order, *self._held, self._curve, lines, self._tallies, until,
        )  # fmt: skip
        train, seen, started = kernels().train, self.seen, time.perf_counter()
        counts = in_parallel(
            lambda thread: train(*arguments, thread),
            range(threads),
            dismiss=lambda: lines.put(plan.DISMISSED, 1),
        )
        self._headcount.note(self.seen - seen, time.perf_counter() - started)
        return self._curve[: counts[0]].copy()

    def _full_batch_epoch(self, interrupted: Interrupt) -> np.ndarray:
        assert self.optimizer.step
        objective, position, free = self._objective, self.positions[0], self._objective.free
        objective.interrupted = interrupted
        before = State(
            self.weights[free].astype(float),
            self.optimizer_arrays[:, free].astype(float),
            self.memory,
        )
        try:
            with np.errstate(all="ignore"):  # overflow shows as divergence
                after = self.optimizer.step(objective, before, self.settings) if len(free) else None
                measured = objective.measure((after or before).w, with_gradient=True)
        except Cancelled:
            return self._curve[:0]
        self.weights[free], self.optimizer_arrays[:, free], self.memory = after or before
        position.loss_sum, position.hits = measured.loss, measured.hits
        position.rate = self.memory.get("rate", math.nan)
        position.offset = position.counted = 0  # a per-batch method may have stopped mid-epoch
        points = self._loop(self._data, self._order, self.seen + 1)
        if after is None and not position.stopped:
            position.stopped = plan.Stopped.converged
        return points

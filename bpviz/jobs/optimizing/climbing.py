"""From one start to the best point near it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from bpviz.jobs.optimizing.goal import Goal
from bpviz.jobs.optimizing.points import Coding
from bpviz.jobs.optimizing.space import Space
from bpviz.jobs.optimizing.territory import Territory
from bpviz.model import Model
from bpviz.model.member import mean_answer
from bpviz.model.slopes import answer_and_slopes

APART = 0.2  # between distinct answers, as a share of the inputs' play
BROKEN = 1e6  # the least merit of a point that breaks a rule
_MARGIN = 0.995  # the solver may overstep a curved limit by a little
_MOST_MOVING = 50  # the solver's time grows with the cube of this
_ROUNDS, _STEPS, _MOST_TRIED, _GAIN = 12, 60, 1000, 1e-4
_MEASURED_AT_ONCE = 32
_STEP = 0.1  # of an input's play, for a slope of 1
_LENGTHS = np.geomspace(1e-3, 1e4, 48)  # of a stride, in the play of the steepest input


class Sloped(NamedTuple):
    """A function of a point. The solver asks for many more values than slopes."""

    value: Callable[[np.ndarray], float]
    slopes: Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class Climber:
    model: Model
    goal: Goal
    space: Space
    tell: Callable[[], None]  # called often, and may cancel
    territory: Territory | None = None  # to stay in
    allowance: float = 1.0  # the distance from it that is allowed
    unit: float = 1.0
    taken: tuple[np.ndarray, ...] = ()  # earlier answers, to keep apart from

    @cached_property
    def coding(self) -> Coding:
        return Coding(self.model.encoder)

    def values(self, points: np.ndarray) -> np.ndarray:
        coded = self.coding.coded(points).astype(self.model.dtype, order="C")
        return mean_answer(self.model.members, coded)[:, self.goal.at]

    def merits(self, points: np.ndarray) -> np.ndarray:
        """Lower is better. Points that break a rule come last, in the order of how badly."""
        faults = np.maximum(self.space.off_sums(points) - 1e-8, 0)
        if self.territory:
            distances = self.territory.distances(self.coding.coded(points))
            faults += np.maximum(distances / self.allowance - 1, 0)
        for other in self.taken:
            gaps = np.linalg.norm(self.space.offsets(points, other), axis=1)
            faults += np.maximum(1 - gaps / APART, 0)
        costs = self.goal.cost(self.values(points), self.unit)[0].clip(max=BROKEN / 2)
        return np.where(faults > 0, BROKEN * (1 + faults), np.nan_to_num(costs, nan=np.inf))

    def climb(self, start: np.ndarray) -> np.ndarray:
        """The points on the way. The last is the best, and has valid whole numbers."""
        space, trail = self.space, [start]
        if space.whole.any():  # they first move as other numbers do
            trail += self._stride(start, space.sliding)
            trail += self._descend(trail[-1], space.sliding)
        rounded = space.rounded(trail[-1])
        assert rounded is not None
        trail.append(rounded)
        smooth, merit = space.sliding & ~space.whole, self.merits(rounded[None])[0]
        for _ in range(_ROUNDS):
            trail += self._stride(trail[-1], smooth)
            trail += self._descend(trail[-1], smooth)
            hops = self._hop(trail[-1])
            trail += hops
            before, merit = merit, self.merits(trail[-1][None])[0]
            if before - merit < _GAIN or not (hops or smooth.sum() > _MOST_MOVING):
                break
        return np.array(trail)

    def approach(self, start: np.ndarray) -> np.ndarray:
        """The point that the limits allow nearest to the data."""
        way = [start, *self._slide(start, self._remoteness(start), self.space.sliding, [])]
        rounded = self.space.rounded(way[-1])
        assert rounded is not None
        return rounded

    def _stride(self, start: np.ndarray, free: np.ndarray) -> list[np.ndarray]:
        """More inputs than the solver can take move all at once, as far downhill as is best."""
        space = self.space
        if free.sum() <= _MOST_MOVING:
            return []
        downhill = -self._cost.slopes(start) * space.width * free
        downhill *= space.width / np.abs(downhill).max(initial=1e-200)
        ends = (start + _LENGTHS[:, None] * downhill).clip(space.low, space.high)
        ends = np.vstack([start, space.onto_sums(ends, free)])
        return [ends[best]] if (best := self.merits(ends).argmin()) else []

    def _descend(self, start: np.ndarray, free: np.ndarray) -> list[np.ndarray]:
        """The solver's steps that beat all before them. Its others overshoot."""
        rules = [self._remoteness(start)] if self.territory else []
        rules += map(self._crowding, self.taken)
        way = np.array([start, *self._slide(start, self._cost, free, rules)])
        return list(way[1:][np.diff(np.minimum.accumulate(self.merits(way))) < 0])

    def _hop(self, point: np.ndarray) -> list[np.ndarray]:
        """Categories and whole numbers have no slope to follow, so their neighbours are tried."""
        hops: list[np.ndarray] = []
        while len(others := self.space.neighbours(point)) and len(hops) * len(others) < _MOST_TRIED:
            self.tell()
            if (better := self._better(point, others)) is None:
                break
            hops.append(point := better)
        return hops

    def _better(self, point: np.ndarray, others: np.ndarray) -> np.ndarray | None:
        """The best of the others, or all their good moves at once, if that beats the point."""
        # Distances take longest, and can only make a merit worse, so they are measured last.
        hopes = replace(self, territory=None).merits(others)
        best, merit = None, self.merits(point[None])[0] - 1e-6
        order = np.argsort(hopes, kind="stable")[: np.sum(hopes < merit)]
        merged = point
        for other in others[order[::-1]]:
            merged = np.where(other != point, other, merged)
        for start in range(0, len(order), _MEASURED_AT_ONCE):
            if hopes[order[start]] >= merit:
                break
            tried = np.vstack([others[order[start : start + _MEASURED_AT_ONCE]], merged])
            if (merits := self.merits(tried)).min() < merit:
                best, merit = tried[merits.argmin()], merits.min()
        return best

    @property
    def _cost(self) -> Sloped:
        def value(point: np.ndarray) -> float:
            self.tell()
            return self.goal.cost(self.values(point[None]), self.unit)[0][0]

        def slopes(point: np.ndarray) -> np.ndarray:
            coded = self.coding.coded(point[None])
            answer, by_coded = answer_and_slopes(self.model, coded, self.goal.at)
            by_answer = self.goal.cost(answer, self.unit)[1]
            return np.nan_to_num(by_answer * self.coding.passed_back(point, by_coded[0]))

        return Sloped(value, slopes)

    def _remoteness(self, start: np.ndarray) -> Sloped:
        """The squared distance from the data, less the most that is allowed."""
        territory, coding, most = self.territory, self.coding, self.allowance**2
        assert territory
        offset_of = territory.offsets_near(coding.coded(start[None])[0])

        def offset(point: np.ndarray) -> np.ndarray:
            return offset_of(coding.coded(point[None])[0])

        return Sloped(
            lambda point: np.square(offset(point)).sum() / most - _MARGIN**2,
            lambda point: coding.passed_back(point, 2 * (territory.stretch @ offset(point))) / most,
        )

    def _crowding(self, other: np.ndarray) -> Sloped:
        def offsets(point: np.ndarray) -> np.ndarray:
            return self.space.offsets(point, other) / APART

        return Sloped(
            lambda point: _MARGIN**-2 - np.square(offsets(point)).sum(),
            lambda point: -2 * offsets(point) / APART / self.space.width,
        )

    def _slide(
        self, start: np.ndarray, cost: Sloped, free: np.ndarray, rules: list[Sloped]
    ) -> list[np.ndarray]:
        """The steps of SciPy's SLSQP, whose unknowns are the moves of the free inputs.
        Each of the `rules` is to stay at 0 or under."""
        from scipy.optimize import Bounds, LinearConstraint, minimize

        space, way = self.space, []
        if not len(moving := self._steepest(start, cost, free)):
            return []
        scale = _STEP**0.5 * space.width[moving]

        def point_at(moves: np.ndarray) -> np.ndarray:
            point = start.copy()
            point[moving] += scale * moves
            return point.clip(space.low, space.high)

        def by_moves(function: Sloped, sign: int = 1) -> dict[str, Any]:
            return {
                "fun": lambda moves: sign * function.value(point_at(moves)),
                "jac": lambda moves: sign * function.slopes(point_at(moves))[moving] * scale,
            }

        constraints: list[Any] = [{"type": "ineq", **by_moves(rule, -1)} for rule in rules]
        for terms, totals in zip(space.terms, space.totals, strict=True):
            if play := terms[moving] @ scale:
                ends = (totals - terms @ start) / play
                constraints.append(LinearConstraint(terms[moving] * scale / play, *ends))
        found = minimize(
            **by_moves(cost),
            x0=np.zeros(len(moving)),
            method="SLSQP",
            bounds=Bounds(*((end - start)[moving] / scale for end in (space.low, space.high))),
            constraints=constraints,
            callback=lambda moves: way.append(point_at(moves)),
            options={"maxiter": _STEPS, "ftol": 1e-6},
        )
        return [point for point in (*way, point_at(found.x)) if np.isfinite(point).all()]

    def _steepest(self, point: np.ndarray, cost: Sloped, free: np.ndarray) -> np.ndarray:
        """Of many free inputs, those with most to gain move in each round."""
        places, space = np.flatnonzero(free), self.space
        if len(places) <= _MOST_MOVING:
            return places
        slopes = cost.slopes(point)
        room = np.where(slopes < 0, space.high - point, point - space.low)
        return np.sort(places[np.argsort(-np.abs(slopes * room)[places])[:_MOST_MOVING]])

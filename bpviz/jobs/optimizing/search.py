"""The search for a few distinct answers. The question and its seed decide all that it does."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.encoder import Encoder
from bpviz.data.table import Progress
from bpviz.errors import InputError
from bpviz.jobs.optimizing.answers import Answer, answers_at
from bpviz.jobs.optimizing.climbing import APART, BROKEN, Climber
from bpviz.jobs.optimizing.goal import Goal
from bpviz.jobs.optimizing.points import Coding, points_of
from bpviz.jobs.optimizing.question import Question
from bpviz.jobs.optimizing.space import Space
from bpviz.jobs.optimizing.territory import Territory, territory_of
from bpviz.model import Model, SplitRows
from bpviz.training.threads import serial_blas

_DRAWS = 1500  # of made-up points, and of rows, among which the starts are chosen
_STARTS, _LATER_STARTS, _FEWEST_STARTS, _APPROACHES = 20, 2, 3, 4
_INPUTS_FOR_ALL_STARTS = 40
_TIE = 1e-5
_MOST_INPUTS = 2000  # the territory of the data takes memory by their square


def why_unsearchable(encoder: Encoder) -> str:
    """Empty if its inputs are such as a user could choose."""
    if encoder.autoencodes:
        return "An autoencoder answers with its own inputs, so it has no best inputs to look for."
    if len(encoder.features) > _MOST_INPUTS and not encoder.image:
        return (
            f"Best inputs are looked for among at most {_MOST_INPUTS:,} network inputs, and this "
            f"network has {len(encoder.features):,}."
        )
    inputs = "pixels" if encoder.image else "the past of a series" if encoder.framing else ""
    return inputs and f"This network's inputs are {inputs}, so it has no best inputs to look for."


class InputSearch:
    """One thread calls `run`. Any may read `trails`. `dataset` is None for an export."""

    def __init__(self, model: Model, dataset: Dataset | None, question: Question) -> None:
        if reason := why_unsearchable(model.encoder):
            raise InputError(reason)
        if not model.is_finite:
            raise InputError("This network has diverged. Train it with a lower learning rate.")
        self.model, self.dataset, self.question = model, dataset, question
        self.goal = Goal.of(question, model.encoder)
        self.space = Space.of(question, model.encoder, dataset)
        self.trails: tuple[np.ndarray, ...] = ()  # the points of each climb

    def run(self, progress: Progress = lambda share: None) -> list[Answer]:
        """Best first."""
        inputs = max(int(self.space.sliding.sum()), _INPUTS_FOR_ALL_STARTS)
        starts = max(_STARTS * _INPUTS_FOR_ALL_STARTS // inputs, _FEWEST_STARTS)
        rounds = [starts] + [_LATER_STARTS] * (self.question.count - 1)

        def tell() -> None:
            progress(len(self.trails) / (sum(rounds) + 1))

        with serial_blas(), np.errstate(all="ignore"):
            climber, pool = self._prepare(Climber(self.model, self.goal, self.space, tell))
            taken: tuple[np.ndarray, ...] = ()
            for count in rounds:
                best = self._next_best(replace(climber, taken=taken), pool, count)
                if best is None:
                    break
                taken += (best,)
            if not taken:
                raise InputError("The network gives no usable answer within these limits.")
            points = np.array(taken)
            points = points[np.argsort(np.rint(climber.merits(points) / _TIE), kind="stable")]
            return answers_at(points, self, self.territory, _TIE**0.5 * climber.unit)

    @cached_property
    def territory(self) -> Territory | None:
        """The dataset's is a sample, so the best of all the training rows are added."""
        if not (dataset := self.dataset):
            return None
        values = self.model.predict(SplitRows(dataset, "train", slice(None))).values
        order = np.argsort(self.goal.cost(values[:, self.goal.at], 1)[0], kind="stable")
        points = points_of(dataset, dataset.rows["train"][order[:_STARTS]])
        return territory_of(dataset).joined_by(points, Coding(dataset.encoder).coded(points))

    def _prepare(self, climber: Climber) -> tuple[Climber, np.ndarray]:
        """The climber with its rules, and the points that it may start from."""
        random, space = np.random.default_rng(self.question.seed), self.space
        pool = space.drawn(_DRAWS, random)
        if territory := self.territory:
            pool = np.vstack([space.confined(territory.points[:_DRAWS], random), pool])
        levels = self.goal.level(climber.values(pool))[0]
        spread = np.std(levels[np.isfinite(levels)])
        climber = replace(climber, unit=float(spread) if spread > 0 else 1.0)
        if not territory or self.question.leave_data:
            return climber, pool
        climber = replace(climber, territory=territory)
        distances = territory.distances(climber.coding.coded(pool))
        nearest = np.array([climber.approach(pool[at]) for at in distances.argsort()[:_APPROACHES]])
        least = territory.distances(climber.coding.coded(nearest)).min()
        # Limits that lead away from the data are obeyed, as near to the data as may be.
        allowance = 1.0 if least <= 1 else float(np.hypot(least, 1))
        return replace(climber, allowance=allowance), np.vstack([nearest, pool])

    def _next_best(self, climber: Climber, pool: np.ndarray, count: int) -> np.ndarray | None:
        queue = pool[np.argsort(climber.merits(pool), kind="stable")]
        for _ in range(count):
            if len(queue):
                self.trails += (climber.climb(start := queue[0]),)
                # Starts lie apart, so that a hill that seems lower is climbed too.
                gaps = np.linalg.norm(self.space.offsets(queue, start), axis=1)
                queue = queue[gaps > 1.5 * APART]
        ends = np.array([trail[-1] for trail in self.trails])
        merits = climber.merits(ends)
        best = int(np.rint(merits / _TIE).argmin())
        usable = np.isfinite(merits[best]) and self.space.off_sums(ends[[best]])[0] < 1e-6
        return ends[best] if merits[best] < BROKEN or (usable and not climber.taken) else None

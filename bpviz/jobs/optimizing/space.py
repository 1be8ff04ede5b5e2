"""The values that the inputs may take."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bpviz.data.dataset import Dataset
from bpviz.data.encoder import Encoder
from bpviz.data.features import Source
from bpviz.data.wording import quoted
from bpviz.errors import InputError
from bpviz.jobs.optimizing.points import points_of
from bpviz.jobs.optimizing.question import (
    Question,
    Span,
    input_named,
    inputs_named,
    labels_from,
    span_from,
    value_text,
)

_LEAST_GUESSED_SPAN = 3  # under this, whole ends are as likely those of a share or a coded factor
_MOST_LOOKED_AT, _MOST_NEIGHBOURS = 20_000, 2000


@dataclass(frozen=True, eq=False)
class Space:
    low: np.ndarray
    high: np.ndarray
    typical: np.ndarray
    whole: np.ndarray  # whether each input is a whole number
    choices: dict[int, list[int]]  # the labels that each category may take
    terms: np.ndarray  # (sums, inputs): 1 where an input is part of a sum
    totals: np.ndarray  # (sums, 2): the least and the most of each

    @classmethod
    def of(cls, question: Question, encoder: Encoder, dataset: Dataset | None) -> "Space":
        limits = {input_named(name, encoder): given for name, given in question.limits.items()}
        if len(limits) < len(question.limits):
            raise InputError("One input has two limits. Give both ends at once, as in 100..400.")
        whole, choices, spans = whole_inputs(question, encoder, dataset), {}, list[Span]()
        used = {at for f in encoder.features if f.scale and f.op != "missing" for at in f.sources}
        for at, source in enumerate(encoder.inputs):
            if source.kind == "category":
                every = list(range(len(source.labels))) or [-1]
                choices[at] = labels_from(limits[at], source) if at in limits else every
                spans.append((choices[at][0], choices[at][-1]))
                continue
            span = _allowed(source, limits.get(at), question.leave_data, bool(whole[at]))
            if at not in used:  # any value would be as good, which is no advice
                typical = np.clip(np.rint(source.typical) if whole[at] else source.typical, *span)
                span = typical, typical
            spans.append(span)
        low, high = np.array(spans, float).T
        usual = np.array([source.typical for source in encoder.inputs])
        space = cls(low, high, usual, whole & (low < high), choices, *_sums(question, encoder))
        space._check_sums(encoder)
        return space

    @cached_property
    def width(self) -> np.ndarray:
        return np.where(self.high > self.low, self.high - self.low, 1)

    @cached_property
    def labelled(self) -> np.ndarray:
        return np.isin(np.arange(len(self.low)), list(self.choices))

    @cached_property
    def sliding(self) -> np.ndarray:
        """Whether each input is a number that is free to move."""
        return (self.high > self.low) & ~self.labelled

    def drawn(self, count: int, random: np.random.Generator) -> np.ndarray:
        return self.confined(random.uniform(self.low, self.high, (count, len(self.low))), random)

    def confined(self, points: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Moved within the limits, and about onto the sums."""
        points = np.where(np.isnan(points), self.typical, points)
        for at, allowed in self.choices.items():
            others = random.choice(allowed, len(points))
            points[:, at] = np.where(np.isin(points[:, at], allowed), points[:, at], others)
        points = self.onto_sums(points.clip(self.low, self.high), self.sliding)
        return points.clip(self.low, self.high)

    def onto_sums(self, points: np.ndarray, free: np.ndarray) -> np.ndarray:
        """The `free` terms of each sum in turn make up what it lacks, as far as they can."""
        for terms, (least, most) in zip(self.terms, self.totals, strict=True):
            totals = points @ terms
            lack = (totals.clip(least, most) - totals)[:, None]
            room = np.where(lack > 0, self.high - points, points - self.low) * terms * free
            share = np.abs(lack) / room.sum(axis=1, keepdims=True).clip(min=1e-200)
            points = points + np.sign(lack) * room * share.clip(max=1)
        return points

    def off_sums(self, points: np.ndarray) -> np.ndarray:
        """How far each point misses the sums, as a share of their play."""
        totals = points @ self.terms.T
        misses = np.abs(totals - totals.clip(*self.totals.T))
        return np.sum(misses / (self.terms @ self.width), axis=1)

    def rounded(self, point: np.ndarray) -> np.ndarray | None:
        """The nearest point with whole numbers that keeps the sums, if there is one."""
        plain = np.where(self.whole, np.rint(point), point)
        if self.off_sums(plain[None])[0] < 1e-9:
            return plain
        from scipy.optimize import Bounds, LinearConstraint, milp

        # The unknowns are the sums' terms, and how far each lies from where it was.
        own = self.terms.any(axis=0)
        eye, terms, near = np.eye(count := int(own.sum())), self.terms[:, own], point[own]
        found = milp(
            np.append(np.zeros(count), 1 / self.width[own]),
            integrality=np.append(self.whole[own], np.zeros(count)),
            bounds=Bounds([*self.low[own], *[0] * count], [*self.high[own], *[np.inf] * count]),
            constraints=[
                LinearConstraint(np.hstack([terms, 0 * terms]), *self.totals.T),
                LinearConstraint(np.block([[eye, eye], [-eye, eye]]), np.append(near, -near)),
            ],
        )
        if not found.success:
            return None
        plain[own] = found.x[:count]
        return np.where(self.whole, np.rint(plain), plain).clip(self.low, self.high)

    def neighbours(self, point: np.ndarray) -> np.ndarray:
        """Each other category, and whole numbers one up or down: in pairs, within a sum."""
        moves = [[(at, label - point[at])] for at, own in self.choices.items() for label in own]
        moves += [[(at, step)] for at in np.flatnonzero(self.whole).tolist() for step in (1, -1)]
        for terms in self.terms:
            own = np.flatnonzero(self.sliding & (terms > 0)).tolist()
            pairs = ((up, down) for up in own for down in own if self.whole[[up, down]].any())
            moves += [[(up, 1), (down, -1)] for up, down in pairs if up != down]
        points = np.tile(point, (len(moves := moves[:_MOST_NEIGHBOURS]), 1))
        for moved, move in zip(points, moves, strict=True):
            for at, step in move:
                moved[at] += step
        return points[((points >= self.low) & (points <= self.high)).all(axis=1)]

    def offsets(self, points: np.ndarray, other: np.ndarray) -> np.ndarray:
        """As shares of each input's play. Another category is the whole of it."""
        return np.where(self.labelled, points != other, (points - other) / self.width)

    def _check_sums(self, encoder: Encoder) -> None:
        for terms, (least, most) in zip(self.terms, self.totals, strict=True):
            low, high = terms @ self.low, terms @ self.high
            if least > high + 1e-9 * abs(high) or most < low - 1e-9 * abs(low):
                names = quoted([encoder.inputs[at].name for at in np.flatnonzero(terms)], 12)
                raise InputError(
                    f"Within their limits and the data, {names} add up to between {low:.6g} and "
                    f"{high:.6g}. Change the sum, or give wider limits and leave the data."
                )
        if len(self.terms) and self.rounded(self.low) is None:
            raise InputError("No inputs keep these sums, within their limits and as whole numbers.")


def _allowed(source: Source, given: object, leave_data: bool, whole: bool) -> Span:
    """The part of a limit within the training range, unless that is none or may be left."""
    known = source.low, source.high
    low, high = known if given is None else span_from(given, f"'{source.name}'", source.kind)
    if not leave_data and low <= source.high and high >= source.low:
        low, high = max(low, source.low), min(high, source.high)
    low = low if np.isfinite(low) else min(source.low, high)
    high = high if np.isfinite(high) else max(source.high, low)
    if not whole or low == high:
        return low, high
    if np.ceil(low) > high:
        span = f"{value_text(low, source)} and {value_text(high, source)}"
        raise InputError(f"'{source.name}' takes whole numbers, and none lies between {span}.")
    return np.ceil(low), np.floor(high)


def whole_inputs(question: Question, encoder: Encoder, dataset: Dataset | None) -> np.ndarray:
    numbers = np.array([source.kind != "category" for source in encoder.inputs])
    if question.whole is not None:
        named = [] if question.whole == "none" else inputs_named(question.whole, encoder)
        return numbers & np.isin(np.arange(len(numbers)), named)
    if dataset is None:
        ends = np.array([(source.low, source.high) for source in encoder.inputs])
        return numbers & (ends % 1 == 0).all(axis=1) & (np.ptp(ends, axis=1) >= _LEAST_GUESSED_SPAN)
    train = dataset.rows["train"]
    rows = train[:: len(train) // _MOST_LOOKED_AT + 1]
    return numbers & ~(points_of(dataset, rows) % 1 > 0).any(axis=0)


def _sums(question: Question, encoder: Encoder) -> tuple[np.ndarray, np.ndarray]:
    terms, totals = np.zeros((len(question.sums), len(encoder.inputs))), []
    for own, (names, total) in zip(terms, question.sums.items(), strict=True):
        places = inputs_named(names, encoder)
        if others := [s.name for at in places if (s := encoder.inputs[at]).kind != "number"]:
            raise InputError(f"Only numbers can be added up, and not {quoted(others)}.")
        if len(set(places)) < max(len(places), 2):
            raise InputError(f"A sum takes two or more different inputs, not '{names}'.")
        own[places] = 1
        totals.append(span_from(total, "the sum"))
    return terms, np.array(totals, float).reshape(-1, 2)

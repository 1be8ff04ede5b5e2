"""One student's way through one update."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from bpviz.analysis.naming import Neuron, Weight
from bpviz.errors import InputError
from bpviz.teaching.practice.ledger import Ledger, Place
from bpviz.teaching.practice.marking import Marker, Said, Typed
from bpviz.teaching.practice.question import Question
from bpviz.teaching.practice.route import route_through
from bpviz.teaching.practice.updates import question_at
from bpviz.teaching.walkthrough.document import Digits
from bpviz.teaching.walkthrough.explanation import usual_decimals
from bpviz.teaching.walkthrough.walk import Walk

Outcome = Literal["right", "slip", "wrong", "shown", "again"]

_LARGEST = 1e30  # beyond it, numbers that follow from an answer count as overflowing


@dataclass(frozen=True, repr=False)
class Mark:
    """What came of an answer. After `again` the question stands, and nothing is counted."""

    outcome: Outcome
    words: str
    question: Question
    slip: str = ""  # its name

    def __repr__(self) -> str:
        return self.words


class Practice:
    """Print it for the question, and call `answer` or `show`. The network is never changed."""

    def __init__(
        self, walk: Walk, selection: Neuron | Weight | None = None, decimals: int = 0
    ) -> None:
        self.walk, self.selection, self.route = walk, selection, route_through(walk, selection)
        self.decimals = decimals or usual_decimals(walk.weights.dtype)
        self.marks: list[Mark] = []
        self.ledger = Ledger(walk)
        self._corrected = [self.ledger]  # without any slip, and without the latest
        self._said: dict[Place, Said] = {}
        if not self._can_go_on(self.ledger):
            raise InputError(
                "This row's numbers are too extreme to work by hand. Choose another row, or Reset."
            )

    def afresh(self) -> "Practice":
        return Practice(self.walk, self.selection, self.decimals)

    def is_about(self, walk: Walk) -> bool:
        """Whether that walk has the same numbers."""
        own = self.walk
        pairs = (own.x, walk.x), (own.t, walk.t), (own.step.weights, walk.step.weights)
        return own.settings == walk.settings and all(np.array_equal(*pair) for pair in pairs)

    @property
    def finished(self) -> bool:
        return len(self.marks) == len(self.route)

    @property
    def question(self) -> Question:
        if self.finished:
            raise InputError("There are no questions left.")
        return question_at(self.ledger, self.route[len(self.marks)])

    def digits(self, question: Question) -> Digits:
        if question.is_negligible(self.walk.weights.dtype):
            return Digits(self.decimals)
        return question.digits(self.decimals)

    def answer(self, number: str | float) -> Mark:
        """As text, its last digit tells how it was rounded."""
        question = self.question
        try:
            typed = Typed.read(str(number))
        except InputError as error:
            return Mark("again", str(error), question)
        marker = self._marker(question, typed)
        if marker.is_anchor:
            return self._no_change(question, typed)
        is_coarse = marker.is_too_coarse()
        for loosely in False, True:
            if marker.is_right(loosely):
                return self._right(question, typed)
            if (slip := marker.slip(loosely)) and not (is_coarse and marker.is_blunt):
                return self._missed(Mark("slip", slip.words, question, slip.name), typed)
            for other in self._as_corrected(question):
                if self._marker(other, typed).is_right(loosely):
                    self.ledger = self.ledger.taking(question.place, other.value)
                    return self._right(other, typed, ", from the corrected numbers")
        if is_coarse:
            return Mark("again", "Close, but rounded too far. Keep more figures.", question)
        return self._missed(Mark("wrong", "That is not it.", question), typed)

    def show(self) -> Mark:
        """Give up on this question."""
        question = self.question
        value = self.digits(question)(question.value)
        return self._note(Mark("shown", f"It is {value}.", question))

    def stage_of(self, position: int) -> int:
        """That of a question. The tally, which follows the last, has the last stage."""
        stages = self.walk.stages
        within = position < len(self.route)
        return stages.index(self.route[position].stage) if within else len(stages) - 1

    @property
    def tally(self) -> dict:
        counts = Counter(mark.outcome for mark in self.marks)
        return {
            "questions": len(self.route),
            "right": counts["right"],
            "slips": dict(Counter(mark.slip for mark in self.marks if mark.slip)),
            "wrong": counts["wrong"],
            "shown": counts["shown"],
        }

    def __repr__(self) -> str:
        from bpviz.teaching.practice.pages import plain_turn

        return plain_turn(self, len(self.marks))

    def _marker(self, question: Question, typed: Typed) -> Marker:
        return Marker(question, typed, self.digits(question), self._said)

    def _as_corrected(self, question: Question) -> Iterator[Question]:
        """For a student who took up the right value on being told it."""
        for ledger in self._corrected if self.ledger.own else ():
            other = question_at(ledger, question.place)
            if other.value != question.value:
                yield other

    def _no_change(self, question: Question, typed: Typed) -> Mark:
        if question.is_negligible(self.walk.weights.dtype):
            return self._right(question, typed)
        words = "It is not 0. If it is small, give two figures of it, as in 3.8e-4."
        if question.place.kind in ("u", "w"):
            words = "That is the weight as it was. Give enough figures to show its change."
        return Mark("again", words, question)

    def _right(self, question: Question, typed: Typed, remark: str = "") -> Mark:
        self._remember(question, typed)
        value = self.digits(question)(question.value)
        return self._note(Mark("right", f"Right{remark}: that was {value}.", question))

    def _missed(self, mark: Mark, typed: Typed) -> Mark:
        question = mark.question
        digits, taken = self.digits(question), self.ledger.taking(question.place, typed.value)
        words = f"{mark.words} It should be {digits(question.value)}."
        if not self._can_go_on(taken):
            words += " Nothing could follow from yours, so go on from that."
        else:
            if question.place.kind not in ("L", "w"):  # from which nothing follows
                words += f" Go on from your {digits(typed.value)}."
            self._corrected, self.ledger = [self._corrected[0], self.ledger], taken
            self._remember(question, typed)
        return self._note(Mark(mark.outcome, words, question, mark.slip))

    def _remember(self, question: Question, typed: Typed) -> None:
        doubt = min(typed.unit / 2, abs(typed.value) / 20)
        self._said[question.place] = Said(typed.value, doubt)

    def _note(self, mark: Mark) -> Mark:
        self.marks.append(mark)
        return mark

    def _can_go_on(self, ledger: Ledger) -> bool:
        """Not from an output below 0, say, whose logarithm the loss would take."""
        with np.errstate(all="ignore"):
            values = [question_at(ledger, place).value for place in self.route[len(self.marks) :]]
        return bool((np.abs([*values, *ledger.own.values()]) < _LARGEST).all())

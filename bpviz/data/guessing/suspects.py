"""Leaving out a suspect input only if the other inputs can do without it."""

from bpviz.data.encoder import Task
from bpviz.data.guessing.evidence import are_enough
from bpviz.data.guessing.identifiers import can_go
from bpviz.data.guessing.positions import is_survey, series
from bpviz.data.guessing.profile import Profile
from bpviz.data.guessing.restating import restatements


def weigh(
    profiles: list[Profile],
    targets: list[int],
    inputs: list[int],
    numberings: dict[int, str],
    task: Task,
    spared: set[int],
) -> tuple[dict[int, str], dict[int, str]]:
    """The suspect inputs that can go, and those that stay since the others cannot replace them.
    A suspect that is all there is, as in y = a + b, is simply the thing to learn."""
    answers = [profiles[at].as_classes if task == "classify" else profiles[at] for at in targets]
    dropped: dict[int, str] = {}
    kept: dict[int, str] = {}

    def others(*but: int) -> list[Profile]:
        gone = {*but, *dropped, *kept, *numberings}
        return [profiles[at] for at in inputs if at not in gone]

    if is_survey(profiles, targets):
        # Floor, room and phone are things that a receiver that wants its position cannot know.
        notes = set(range(series(profiles)[-1].position + 1, len(profiles))) - spared
        dropped = {at: "noted with the position, not a signal" for at in inputs if at in notes}
    for target, answer in zip(targets, answers, strict=True):
        for found, reason in restatements(others(), profiles[target], task == "classify"):
            new = [p.position for p in found if p.position not in {*spared, *dropped, *kept}]
            if new and (rest := others(*new)):
                (dropped if are_enough(rest, answer) else kept).update(dict.fromkeys(new, reason))
    for at, reason in numberings.items():
        if at not in dropped and (rest := others() + [profiles[k] for k in kept]):
            (dropped if can_go(profiles[at], answers, rest) else kept)[at] = reason
    return dropped, dict(sorted(kept.items()))

"""How fast one of a model's answers moves with each network input, by back-propagation."""

import numpy as np

from bpviz.data import answer_steps as steps
from bpviz.model.member import Member
from bpviz.model.model import Model


def answer_and_slopes(model: Model, coded: np.ndarray, at: int) -> tuple[np.ndarray, np.ndarray]:
    """Column `at` of the answers for coded rows, and its slopes as (rows, features)."""
    values, slopes = np.zeros(len(coded)), np.zeros(coded.shape)
    with np.errstate(all="ignore"):
        for member in model.members:
            own, own_slopes = _of_member(member, coded, at)
            values += member.share * own
            slopes += member.share * own_slopes
    return values, slopes


def _of_member(member: Member, coded: np.ndarray, at: int) -> tuple[np.ndarray, np.ndarray]:
    coded = coded.astype(member.network.dtype)
    outputs, ending = member.network.outputs(coded), member.ending
    stages = [outputs.astype(float)]
    for step in ending:
        stages.append(step.backward(stages[-1]))
    pulls = np.zeros_like(stages[-1])
    pulls[:, at] = 1
    for place in reversed(range(len(ending))):
        pulls = _passed_back(ending[place], stages[place], stages[place + 1], pulls)
    return stages[-1][:, at], member.network.input_slopes(coded, outputs, pulls)


def _passed_back(
    step: steps.AnswerStep, before: np.ndarray, after: np.ndarray, pulls: np.ndarray
) -> np.ndarray:
    """The chain rule for `after = step.backward(before)`."""
    match step:
        case steps.Rescale():
            return pulls * step.scale
        case steps.Logarithm():
            return pulls * (after + step.shift)
        case steps.NonNegative() | steps.Ceiling():
            return pulls * (after == before)
        case steps.Levels():
            return pulls / step.span
        case steps.SecondOfTwo():
            return np.diff(pulls, axis=1) * (after[:, 1:] == before)
        case steps.Shares():
            lifted = step.lifted(before)
            lifting = np.minimum(lifted / steps.FLOOR, 1) ** 2
            shared = np.sum(pulls * after, axis=1, keepdims=True)
            return (pulls - shared) * lifting / lifted.sum(axis=1, keepdims=True)
    raise TypeError(f"{step} has no slope.")

"""What the held-out rows say of a network beside simpler ways to answer, and no more."""

from collections.abc import Callable

import numpy as np

from bpviz.analysis.baselines import GUESSING, LINEAR, REPEATING, baselines, best_constant
from bpviz.analysis.evidence import MOST_CASES, Outcome, compare, goes_with, independent_cases
from bpviz.analysis.score_text import number, percent, rare_class_text
from bpviz.analysis.scores import (
    Predictions,
    held_out,
    is_lopsided,
    main_measure,
    predictions,
    rare_class,
    scores_of,
)
from bpviz.data.dataset import Dataset
from bpviz.data.guessing.identifiers import IDENTIFIER, ROW_NUMBER, TIMESTAMP
from bpviz.data.wording import counted, listed, quoted
from bpviz.model import Model

_GROWN, _NEGLIGIBLE = 1.5, 0.01


def verdict(model: Model, dataset: Dataset) -> str:
    split = held_out(dataset)
    found = predictions(model, dataset, split)
    errors_of = _row_errors(found, dataset)
    with np.errstate(all="ignore"):
        own = errors_of(found.predicted)
        if not (model.is_finite and np.isfinite(own.var())):
            return "The network's answers have overflowed, so it cannot be scored."
    others = baselines(dataset, split, model.dtype)
    errors = {name: errors_of(answers) for name, answers in others.items()}
    if split == "train":
        ending = "no rows are held out, so this says nothing about new data"
    elif doubt := dataset.division.doubt:
        ending = f"{doubt}, so this may say nothing about new data"
    else:
        ending = _conclusion(found, dataset, split, errors_of, errors)
    if split == "validation":
        ending += ". These rows also chose the best epoch, so the score is on the hopeful side"
    elif split == "test" and _error_grows(model, dataset, found):
        ending += ". The error has grown since the validation rows, and may go on growing"
    return f"{_figures(found, dataset, split, own, errors)}: {ending}.{_suspicion(dataset)}"


def _suspicion(dataset: Dataset) -> str:
    if not (suspects := dataset.suspects):
        return ""
    names = quoted([dataset.table.names[at] for at in suspects], 4)
    why, one = next(iter(suspects.values())), len(suspects) == 1
    if why in (IDENTIFIER, ROW_NUMBER, TIMESTAMP):
        return f" It relies on {names}, which may be {why}; if so, ignore it."
    return (
        f" {names} alone {'gives' if one else 'give'} the answer; ignore {'it' if one else 'them'} "
        f"if {'it' if one else 'they'} will not be known for new rows."
    )


def _error_grows(model: Model, dataset: Dataset, found: Predictions) -> bool:
    """With time, as it does while the data drift ever further from the training rows."""
    if not (dataset.division.looks_ahead and len(dataset.rows["validation"])):
        return False
    spread = np.where((spread := dataset.actual("train").std(axis=0)) > 0, spread, 1)
    errors = [
        np.mean(each.predicted != each.actual)
        if each.probabilities is not None
        else np.mean(((each.predicted - each.actual) / spread) ** 2)
        for each in (predictions(model, dataset, "validation"), found)
    ]
    return bool(errors[1] > _GROWN * errors[0] + _NEGLIGIBLE)


def _row_errors(found: Predictions, dataset: Dataset) -> Callable[[np.ndarray], np.ndarray]:
    if dataset.encoder.task == "classify":
        return lambda answers: (answers != found.actual) * 1.0
    weights = np.ones(found.actual.shape[1]) / found.actual.shape[1]
    if _by_mean_r2(found, dataset):
        # Targets in different units are each measured against their own variance, if they vary.
        varies = np.ptp(found.actual, axis=0) > 0
        weights = varies / np.where(varies, found.actual.var(axis=0), 1) / varies.sum()
    return lambda answers: (answers - found.actual) ** 2 @ weights


def _by_mean_r2(found: Predictions, dataset: Dataset) -> bool:
    return main_measure(dataset) == "mean_r2" and bool(np.ptp(found.actual, axis=0).any())


def _figures(
    found: Predictions, dataset: Dataset, split: str, own: np.ndarray, errors: dict[str, np.ndarray]
) -> str:
    classify, unitless = dataset.encoder.task == "classify", _by_mean_r2(found, dataset)

    def figure(each: np.ndarray) -> str:
        if classify:
            return percent(1 - each.mean())
        return number(1 - each.mean() if unitless else each.mean() ** 0.5)

    if classify:
        result = f"gets {figure(own)} right"
        if is_lopsided(dataset):
            result = f"{rare_class_text(scores_of(found, dataset))}. It {result}"
    elif len(dataset.encoder.targets) == 1:
        result = f"has an RMSE of {figure(own)}"
    else:
        result = f"has a {'mean R²' if unitless else 'pooled RMSE'} of {figure(own)}"
    names = {GUESSING: "guessing the commonest class" if classify else "guessing the mean"}
    against = [f"{figure(each)} for {names.get(name, name)}" for name, each in errors.items()]
    rows = counted(len(own), f"{'training' if split == 'train' else split} row")
    return f"On {rows} the network {result}, against {listed(against)}"


def _conclusion(
    found: Predictions,
    dataset: Dataset,
    split: str,
    errors_of: Callable[[np.ndarray], np.ndarray],
    errors: dict[str, np.ndarray],
) -> str:
    classify, cases = dataset.encoder.task == "classify", independent_cases(dataset, split)
    own = errors_of(found.predicted)
    outcomes = {name: compare(own, each, cases, classify) for name, each in errors.items()}
    too_small = f"the {split} set is too small to tell"
    if dataset.division.group:
        groups = counted(int(cases.max()) + 1, "group")
        too_small = f"the {split} set, of {groups}, is too small to tell"

    # When a series drifts, the training mean becomes so poor a guess that almost any constant beats
    # it. So the network is also compared with the best constant for these rows.
    level = errors_of(best_constant(found.actual))
    if outcomes.get(REPEATING) == "worse":
        if not compare(own, level, cases, classify) == outcomes[GUESSING] == "better":
            return f"{REPEATING} is better, and the network shows no clear skill"
    elif outcomes[GUESSING] == "better" and not classify and own.mean() > level.mean():
        return "it does not follow their ups and downs (R² is below 0), so it shows no clear skill"
    if outcomes[GUESSING] == "unknown" and dataset.division.group and own.mean() < level.mean():
        # There are too few groups to judge by. The network still shows skill if it beats each
        # group's own best constant, since it then tells apart the rows within a group.
        guesses = np.empty_like(found.actual)
        for case in np.unique(cases):
            guesses[cases == case] = best_constant(found.actual[cases == case])
        if compare(own, errors_of(guesses), np.arange(len(own)) % MOST_CASES, classify) == "better":
            outcomes[GUESSING] = "better"
    if outcomes[GUESSING] == "better":
        return _beyond_guessing(outcomes, too_small)
    if is_lopsided(dataset):
        rare = rare_class(dataset)
        if outcomes[GUESSING] == "same" and (found.predicted[found.actual == rare] == rare).any():
            outcomes[GUESSING] = "unknown"
        if goes_with(found.predicted == rare, found.actual == rare, cases):
            name = dataset.encoder.classes[rare]
            return (
                f"it finds '{name}' more often than chance would, but is not clearly more accurate"
            )
    return {
        "worse": "it is worse than guessing",
        "same": "it is no better than guessing",
        "unknown": f"{too_small} whether it beats guessing",
    }[outcomes[GUESSING]]


def _beyond_guessing(outcomes: dict[str, Outcome], too_small: str) -> str:
    def those(outcome: Outcome) -> list[str]:
        return [name for name in outcomes if outcomes[name] == outcome]

    def definite(names: list[str]) -> str:
        return listed(["the linear model" if name == LINEAR else name for name in names])

    if len(beaten := those("better")) == len(outcomes):
        return "it clearly beats both" if len(outcomes) == 2 else "it clearly beats all three"
    if worse := those("worse"):
        rest = f"{definite(worse)} {'is' if len(worse) == 1 else 'are'} better"
    elif same := those("same"):
        rest = f"{listed(same)} {'does' if len(same) == 1 else 'do'} as well"
    else:
        rest = f"{too_small} whether it beats {definite(those('unknown')).replace(' and ', ' or ')}"
    return f"it beats {definite(beaten)}, but {rest}"

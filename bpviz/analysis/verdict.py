"""What the held-out rows say of a network beside simpler ways to answer, and no more."""

from collections.abc import Callable

import numpy as np

from bpviz.analysis.baselines import (
    GUESSING,
    LINEAR,
    REPEATING,
    baselines,
    best_constant,
    crossed_baselines,
)
from bpviz.analysis.evidence import MOST_CASES, Outcome, compare, goes_with, independent_cases
from bpviz.analysis.measures import main_measure
from bpviz.analysis.reconstruction import PCA, by_pca, mean_row, pooled_shares, unit_words
from bpviz.analysis.score_text import SPLIT_TITLES, number, percent, rare_class_text
from bpviz.analysis.scores import CROSSED, Predictions, held_out, predictions, scores_of
from bpviz.analysis.series_verdict import series_verdict
from bpviz.data.dataset import Dataset
from bpviz.data.guessing.identifiers import IDENTIFIER, ROW_NUMBER, TIMESTAMP
from bpviz.data.rarity import has_rare_class, is_lopsided, rare_class
from bpviz.data.wording import counted, listed, quoted
from bpviz.model import Model
from bpviz.model.halves import code_width

_GROWN, _NEGLIGIBLE = 1.5, 0.01


def verdict(model: Model, dataset: Dataset) -> str:
    split = held_out(model, dataset)
    if dataset.series:
        return series_verdict(model, split)
    found = predictions(model, dataset, split)
    errors_of = _row_errors(found, dataset)
    with np.errstate(all="ignore"):
        own = errors_of(_own_answers(found, dataset))
        if not (model.is_finite and np.isfinite(own.var())):
            return "The network's answers have overflowed, so it cannot be scored."
    if model.encoder.autoencodes:
        others = {GUESSING: mean_row(model.encoder), PCA: by_pca(model, dataset, found.actual)}
    elif split == CROSSED and model.crossed:
        others = crossed_baselines(dataset, model.crossed, model.dtype)
    else:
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
    elif split == "test" and not model.encoder.autoencodes and _error_grows(model, dataset, found):
        ending += ". The error has grown since the validation rows, and may go on growing"
    subject = "committee" if len(model.members) > 1 else "network"
    figures = _figures(found, dataset, own, errors)
    rows = counted(len(own), f"{SPLIT_TITLES[split].lower()} row")
    return f"On {rows} the {subject} {figures}: {ending}.{_suspicion(dataset)}{_copying(model)}"


def _copying(model: Model) -> str:
    shape = model.network.architecture
    is_wide = model.encoder.autoencodes and code_width(shape) >= shape.inputs
    return " No layer is narrower than the inputs, so it can simply copy them." * is_wide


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
    if dataset.encoder.autoencodes:
        return lambda answers: pooled_shares(dataset.encoder, found.actual, answers)
    if _by_auc(found, dataset):
        return lambda shares: _misranked(shares, found.actual, dataset)
    if dataset.encoder.task == "classify":
        return lambda shares: (shares.argmax(axis=-1) != found.actual) * 1.0
    weights = np.ones(found.actual.shape[1]) / found.actual.shape[1]
    if _by_mean_r2(found, dataset):
        # Targets in different units are each measured against their own variance, if they vary.
        varies = np.ptp(found.actual, axis=0) > 0
        weights = varies / np.where(varies, found.actual.var(axis=0), 1) / varies.sum()
    return lambda answers: (answers - found.actual) ** 2 @ weights


def _own_answers(found: Predictions, dataset: Dataset) -> np.ndarray:
    if found.probabilities is None:
        return found.predicted
    answered = found.predicted[:, None] == np.arange(len(dataset.encoder.classes))
    return found.probabilities if _by_auc(found, dataset) else answered


def _by_auc(found: Predictions, dataset: Dataset) -> bool:
    """It needs no threshold, and so is fair to the simpler models too."""
    return has_rare_class(dataset) and found.actual.min() < found.actual.max()


def _misranked(shares: np.ndarray, actual: np.ndarray, dataset: Dataset) -> np.ndarray:
    """For each row, the share of other classes' rows that outrank it for its own class. They are
    weighted so that their mean is 1 − AUC. Of two classes only the rarer counts."""
    count, errors = len(dataset.encoder.classes), np.zeros(len(actual))
    classes = [rare_class(dataset)] if count == 2 else np.unique(actual).tolist()
    shares = np.broadcast_to(shares, (len(actual), count))
    for at in classes:
        own = actual == at
        others = np.sort(shares[~own, at])
        below = sum(np.searchsorted(others, shares[own, at], side) for side in ("left", "right"))
        errors[own] = (1 - below / 2 / len(others)) / own.mean() / len(classes)
    return errors


def _by_mean_r2(found: Predictions, dataset: Dataset) -> bool:
    return main_measure(dataset) == "mean_r2" and bool(np.ptp(found.actual, axis=0).any())


def _figures(
    found: Predictions, dataset: Dataset, own: np.ndarray, errors: dict[str, np.ndarray]
) -> str:
    classify, unitless = dataset.encoder.task == "classify", _by_mean_r2(found, dataset)
    ranked = _by_auc(found, dataset)

    def figure(each: np.ndarray) -> str:
        if ranked:
            return number(1 - each.mean(), 3)
        if classify:
            return percent(1 - each.mean())
        return number(round(1 - each.mean(), 9) + 0.0 if unitless else each.mean() ** 0.5)

    if classify:
        auc = "an AUC" if len(dataset.encoder.classes) == 2 else "a mean AUC"
        result = f"has {auc} of {figure(own)}" if ranked else f"gets {figure(own)} right"
        if is_lopsided(dataset):
            result = f"{rare_class_text(scores_of(found, dataset))}. It {result}"
    elif dataset.encoder.autoencodes:
        result = f"rebuilds its inputs with an RMSE of {figure(own)} {unit_words(dataset.encoder)}"
    elif len(dataset.encoder.targets) == 1:
        result = f"has an RMSE of {figure(own)}"
    else:
        result = f"has a {'mean R²' if unitless else 'pooled RMSE'} of {figure(own)}"
    names = {GUESSING: "guessing the commonest class" if classify else "guessing the mean"}
    names = {} if ranked else names
    against = [f"{figure(each)} for {names.get(name, name)}" for name, each in errors.items()]
    return f"{result}, against {listed(against)}"


def _conclusion(
    found: Predictions,
    dataset: Dataset,
    split: str,
    errors_of: Callable[[np.ndarray], np.ndarray],
    errors: dict[str, np.ndarray],
) -> str:
    classify, cases = dataset.encoder.task == "classify", independent_cases(dataset, found.rows)
    own = errors_of(_own_answers(found, dataset))
    outcomes = {name: compare(own, each, cases, classify) for name, each in errors.items()}
    these = "the table" if split == CROSSED else f"the {split} set"
    too_small = f"{these} is too small to tell"
    if dataset.division.group:
        groups = counted(int(cases.max()) + 1, "group")
        too_small = f"{these}, of {groups}, is too small to tell"

    # When a series drifts, the training mean becomes so poor a guess that almost any constant beats
    # it. So the network is also compared with the best constant for these rows.
    def constant(actual: np.ndarray) -> np.ndarray:
        best = best_constant(actual)
        return best == np.arange(len(dataset.encoder.classes)) if classify else best

    level = errors_of(constant(found.actual))
    if outcomes.get(REPEATING) == "worse":
        if not compare(own, level, cases, classify) == outcomes[GUESSING] == "better":
            return f"{REPEATING} is better, and the network shows no clear skill"
    elif outcomes[GUESSING] == "better" and not classify and own.mean() > level.mean():
        return "it does not follow their ups and downs (R² is below 0), so it shows no clear skill"
    if outcomes[GUESSING] == "unknown" and dataset.division.group and own.mean() < level.mean():
        # There are too few groups to judge by. The network still shows skill if it beats each
        # group's own best constant, since it then tells apart the rows within a group.
        guesses = np.empty((len(own), len(dataset.encoder.answer_names)))
        for case in np.unique(cases):
            guesses[cases == case] = constant(found.actual[cases == case])
        if compare(own, errors_of(guesses), np.arange(len(own)) % MOST_CASES, classify) == "better":
            outcomes[GUESSING] = "better"
    if outcomes[GUESSING] == "better":
        return _beyond_guessing(outcomes, too_small)
    if is_lopsided(dataset) and not _by_auc(found, dataset):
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
        return listed([{LINEAR: "the linear model", PCA: "PCA"}.get(name, name) for name in names])

    if len(beaten := those("better")) == len(outcomes):
        return "it clearly beats both" if len(outcomes) == 2 else "it clearly beats all three"
    if worse := those("worse"):
        rest = f"{definite(worse)} {'is' if len(worse) == 1 else 'are'} better"
    elif same := those("same"):
        rest = f"{listed(same).replace(PCA, 'PCA')} {'does' if len(same) == 1 else 'do'} as well"
    else:
        rest = f"{too_small} whether it beats {definite(those('unknown')).replace(' and ', ' or ')}"
    return f"it beats {definite(beaten)}, but {rest}"

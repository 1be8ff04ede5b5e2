"""One sentence on whether a network beats guessing and a linear model."""

import numpy as np

from bpviz.analysis.linear import linear_predictions
from bpviz.analysis.score_text import number, percent
from bpviz.analysis.scores import held_out, main_measure, predictions
from bpviz.data.dataset import Dataset
from bpviz.data.wording import counted
from bpviz.model import Model

# A comparison that could hide a difference this large settles nothing.
_ACCURACY_THAT_MATTERS, _SHARE_OF_ERROR_THAT_MATTERS = 0.03, 0.2
_FEWEST_ROWS = 8


def verdict(model: Model, dataset: Dataset) -> str:
    split, classify = held_out(dataset), dataset.encoder.task == "classify"
    found, known = predictions(model, dataset, split), dataset.actual("train")
    guess = np.bincount(known).argmax() if classify else known.mean(axis=0)
    fitted = linear_predictions(dataset, split, model.weights.dtype.name)
    # Targets in different units are each measured against their own variance.
    unitless = main_measure(dataset) == "mean_r2"
    spreads = found.actual.var(axis=0) if unitless else np.ones(1)
    spreads = np.where(spreads > 0, spreads, 1)
    with np.errstate(all="ignore"):
        own, guessing, linear = (
            (answer != found.actual) * 1.0
            if classify
            else np.mean((answer - found.actual) ** 2 / spreads, 1)
            for answer in (found.predicted, guess, fitted)
        )
        if not (np.isfinite(model.weights).all() and np.isfinite(own.var())):
            return "The network's answers have overflowed, so it cannot be scored."
    first, second, third = (
        percent(1 - errors.mean())
        if classify
        else number(round(1 - errors.mean(), 3) + 0 if unitless else errors.mean() ** 0.5)
        for errors in (own, guessing, linear)
    )
    rows = counted(len(own), f"{'training' if split == 'train' else split} row")
    result = (
        f"gets {first} right"
        if classify
        else f"has {'a mean R²' if unitless else 'an RMSE'} of {first}"
    )
    ending = (
        "no rows are held out, so this says nothing about new data"
        if split == "train"
        else _conclusion(own, guessing, linear, classify, split)
    )
    return (
        f"On {rows} the network {result}, against {second} for guessing the "
        f"{'commonest class' if classify else 'mean'} and {third} for a linear model: {ending}."
    )


def _conclusion(
    own: np.ndarray, guessing: np.ndarray, linear: np.ndarray, classify: bool, split: str
) -> str:
    """Each array holds every row's error, so that the models are compared row by row."""
    too_small = f"the {split} set is too small to tell"
    if len(own) < _FEWEST_ROWS:
        return f"{too_small} them apart"

    def compared(other: np.ndarray) -> str:
        gain = other - own
        margin = (2 + 3 / len(gain)) * gain.std(ddof=1) / len(gain) ** 0.5  # about Student's 95%
        margin = max(margin, classify * 3 / len(gain))  # even if no row tells them apart
        if abs(gain.mean()) > margin:
            return "better" if gain.mean() > 0 else "worse"
        matters = (
            _ACCURACY_THAT_MATTERS if classify else _SHARE_OF_ERROR_THAT_MATTERS * other.mean()
        )
        return "unknown" if margin > matters else "same"

    if (outcome := compared(guessing)) != "better":
        return {
            "worse": "it is worse than guessing",
            "same": "it is no better than guessing",
            "unknown": f"{too_small} whether it beats guessing",
        }[outcome]
    return {
        "better": "it clearly beats both",
        "worse": "it beats guessing, but the linear model is better",
        "same": "it beats guessing, but a linear model does as well",
        "unknown": f"it beats guessing, but {too_small} whether it beats the linear model",
    }[compared(linear)]

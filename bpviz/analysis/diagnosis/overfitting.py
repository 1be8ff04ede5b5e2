"""Networks that fit their training rows far better than any others."""

import math
from collections.abc import Iterator
from typing import Any

from bpviz.analysis.diagnosis.case import Case
from bpviz.analysis.diagnosis.finding import Finding
from bpviz.analysis.diagnosis.trials import Result, trial
from bpviz.settings import place

_WIDE_RATIO, _GLARING_RATIO = 1.5, 8  # of held-out error to training error
_CLEAR_GAIN, _SOME_GAIN, _STANDARD_ERRORS = 0.2, 0.1, 1.5
# A regularised network should do no worse than guessing. An error this many times larger suggests
# that the held-out rows differ from the training rows.
_FAR_WORSE_THAN_GUESSING = 1.5
# Shares of guessing's error. A healthy classifier often gets every training row right.
_QUANTITY_GAP, _CLASS_GAP = 0.02, 0.15
_DECAYS = (0.1, 1, 10)  # over the number of rows
_BAYES_EPOCHS, _HORIZONS = 100, 5


def overfitting(case: Case) -> Finding | None:
    """A gap may also come from held-out rows that differ, as later ones do. So it is called
    overfitting only if a network that is held back does better on those same rows."""
    run = case.run
    # A stop rule ends every run a little past its best, and then goes back to it.
    goes_back = run.problem.validation_rows and case.settings.stop in ("patience", "rise")
    if goes_back and not case.settled:
        return None
    # Forecasts from neighbouring origins overlap, so a few of them prove nothing.
    if (
        framing := run.dataset.encoder.framing
    ) and run.problem.validation_rows < _HORIZONS * framing.horizon:
        return None
    own = case.result if goes_back else Result.of(run, case.now)
    train, held = float(own.train.mean()), float(own.unseen.mean())
    doubt = own.unseen.std() / len(own.unseen) ** 0.5
    gap = _CLASS_GAP if run.problem.classify else _QUANTITY_GAP
    if not held - doubt > max(train + gap, _WIDE_RATIO * train):
        return None
    helpful = [
        (tried, remedy, action)
        for remedy, action, rows in _remedies(case)
        if (tried := trial(run, remedy, rows, case.trial_seconds)) and _helps(tried, own)
    ]
    if not helpful:
        return None
    tried, remedy, action = min(helpful, key=lambda each: each[0].held.mean())
    if not (tried.finished or run.problem.validation_rows):
        # Nothing would stop the remedy from going past what was tried, and overfitting again.
        remedy = remedy | {"epochs": math.ceil(tried.epoch)}
    better = float(tried.unseen.mean())
    return Finding(
        "overfitting",
        "The network is overfitting: it memorises its training rows and does worse on others.",
        f"Its error is {train:.1%} of what guessing gives on training rows, but {held:.1%} on "
        f"held-out rows. A short trial of the remedy reached {better:.1%} there.",
        remedy,
        action,
        0 if all(place(name).group == "training" for name in remedy) else None,
        (("training", train), ("held out", held), ("held out, with the remedy", better)),
        "Error, where guessing is 1",
    )


def _helps(tried: Result, own: Result) -> bool:
    """Whether the held-out rows gain. The less glaring the gap, the surer the gain must be."""
    gains, before = own.unseen - tried.unseen, own.unseen.mean()
    needed = _SOME_GAIN * before
    if before < _GLARING_RATIO * own.train.mean():
        needed = max(_CLEAR_GAIN * before, _STANDARD_ERRORS * gains.std() / len(gains) ** 0.5)
    return bool(gains.mean() > needed and tried.unseen.mean() < _FAR_WORSE_THAN_GUESSING)


def _remedies(case: Case) -> Iterator[tuple[dict[str, Any], str, int]]:
    """Ways to hold the network back, each with its button's words and the rows to try it for."""
    problem, settings = case.run.problem, case.settings
    stopping = {"stop": "patience"} if problem.validation_rows else {}
    rows = problem.rows * (settings.epochs or 0) if case.now.stopped else case.trial_rows
    if settings.applies("weight_decay"):
        for decay in (float(f"{strength / problem.rows:.1g}") for strength in _DECAYS):
            if decay > (settings.weight_decay or 0):
                yield {"weight_decay": decay, **stopping}, "Add weight decay", rows
    # Its steps are costly, so it is tried once, when the run is over.
    suits = not (problem.classify or problem.architecture.convolutional or problem.dataset.series)
    if case.now.stopped and suits:
        bayes = {"optimizer": "bayes", "hidden": None, "activation": None, "epochs": _BAYES_EPOCHS}
        yield bayes | {"stop": "never"}, "Use Bayesian regularisation", _BAYES_EPOCHS * problem.rows

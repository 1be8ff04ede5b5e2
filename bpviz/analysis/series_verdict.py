"""What the held-out period says of a forecast beside repeating the past, and no more."""

import numpy as np

from bpviz.analysis.evidence import compare
from bpviz.analysis.rolling import SMOOTHING, Rolled, rolled, series_scores
from bpviz.analysis.score_text import number
from bpviz.data.series.series import Series
from bpviz.data.wording import counted, listed
from bpviz.model import Model

_MOST_CASES, _LITTLE_TRUST, _NO_DIFFERENCE = 20, 0.2, 0.02
_PERIODS = {"train": "training", "cross_validation": "cross-validated"}


def series_verdict(model: Model, split: str) -> str:
    series, found = model.forecaster.series, rolled(model, split)
    score, step = series_scores(found), series.framing.step
    if score["mae"] is None or not model.is_finite:
        return "The network's answers have overflowed, so it cannot be scored."
    others = {way: error for way, error in score["baselines"].items() if way != SMOOTHING}
    reach = int(np.isfinite(found.period.actual).any(axis=0).nonzero()[0].max()) + 1
    ending = _conclusion(found, series)
    if split == "train":
        ending = "no values are held out, so this says nothing about the future"
    elif split != "test":
        ending += ". These values also shaped the forecast, so the score is on the hopeful side"
    beside = listed([f'{number(error, 3)} for "{way}"' for way, error in others.items()])
    return (
        f"From {counted(score['rows'], 'origin')} in the {_PERIODS.get(split, split)} period, "
        f"forecasts {'up to ' * (reach > 1)}{step.span(reach)} ahead are off by "
        f"{number(score['mae'], 3)} on average, against {beside}: {ending}.{_share(model, score)}"
    )


def _conclusion(found: Rolled, series: Series) -> str:
    real = np.isfinite(found.period.actual)
    moments = series.framed.timeline.moments[found.period.windows.origins]
    moments = (moments[:, None] + np.arange(real.shape[1]))[real]
    # Forecasts of times that are close together go wrong together, so each stretch is one case.
    span = np.ptp(moments) + 1
    count = int(np.clip(span / max(real.any(axis=0).sum() / 3, 1), 1, _MOST_CASES))
    cases = np.unique((moments - moments.min()) * count // span, return_inverse=True)[1]

    def by_case(errors: np.ndarray) -> np.ndarray:
        sizes = np.abs(errors / found.scales[:, None])[real]
        return (np.bincount(cases, sizes) / np.bincount(cases)) ** 2

    own, each = by_case(found.errors), np.arange(cases.max() + 1)
    others = {f'"{way}"': by_case(e) for way, e in found.others.items() if way != SMOOTHING}
    unbeaten = [way for way in others if compare(own, others[way], each, False) != "better"]
    if not unbeaten:
        return "it clearly beats both" if len(others) > 1 else "it clearly beats that"
    best = min(unbeaten, key=lambda way: np.sqrt(others[way]).mean())
    ratio = np.sqrt(own).mean() / (np.sqrt(others[best]).mean() or 1e-300)
    if ratio > 1 + _NO_DIFFERENCE:
        return f"{best} wins, and the forecast shows no skill"
    if ratio > 1 - _NO_DIFFERENCE or not others[best].any():
        return f"{best} does as well, so the forecast shows no skill"
    return f"its lead over {best} could be chance, so it shows no clear skill"


def _share(model: Model, score: dict) -> str:
    """How much of the result is the network's."""
    if (smoothed := score["baselines"].get(SMOOTHING)) is None:
        return ""
    if model.forecaster.trust < _LITTLE_TRUST:
        return (
            " It is nearly all smoothing, since the validation period gives little support to the "
            "network's corrections."
        )
    return f" Without the network's corrections, the smoothing is off by {number(smoothed, 3)}."

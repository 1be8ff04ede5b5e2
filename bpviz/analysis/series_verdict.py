"""What the held-out period says of a forecast beside repeating the past, and no more."""

import numpy as np

from bpviz.analysis.evidence import compare
from bpviz.analysis.rolling import LAST_TIME, SMOOTHING, Rolled, rolled, series_scores
from bpviz.analysis.score_text import number
from bpviz.data.series.series import Series
from bpviz.data.wording import counted, listed
from bpviz.model import Model

_MOST_CASES, _LITTLE_TRUST, _NO_DIFFERENCE = 20, 0.2, 0.02
_SOME_LEAD, _FAIR_LEAD, _WIDE_LEAD, _FINER = 0.95, 0.85, 0.5, 5  # leads are ratios of errors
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

    def scaled(errors: np.ndarray) -> np.ndarray:
        return np.abs(errors / found.scales[:, None])[real]

    own = scaled(found.errors)
    others = {way: scaled(errors) for way, errors in found.others.items() if way != SMOOTHING}
    ratios = {way: own.mean() / others[way].mean() if others[way].any() else 1 for way in others}

    def is_beaten(way: str) -> bool:
        # Forecasts within a horizon of each other go wrong together, and a random walk's by luck
        # alone. So they count as one case, unless the lead is one that luck hardly gives.
        is_wide = ratios[way] < (_WIDE_LEAD if way == LAST_TIME else _FAIR_LEAD)
        cases = _cases(found, series, is_wide)
        ours, theirs = (np.bincount(cases, errors) ** 2 for errors in (own, others[way]))
        outcome = compare(ours, theirs, np.arange(len(ours)), False)
        return ratios[way] < _SOME_LEAD and outcome == "better"

    if not (unbeaten := [way for way in others if not is_beaten(way)]):
        return "it clearly beats both" if len(others) > 1 else "it clearly beats that"
    best = max(unbeaten, key=ratios.__getitem__)
    if ratios[best] > 1 + _NO_DIFFERENCE:
        return f'"{best}" wins, and the forecast shows no skill'
    if ratios[best] > 1 - _NO_DIFFERENCE:
        return f'"{best}" does as well, so the forecast shows no skill'
    return f'its lead over "{best}" could be chance, so it shows no clear skill'


def _cases(found: Rolled, series: Series, finely: bool) -> np.ndarray:
    """A number for each known error: its stretch of time, and if `finely` its lot of series."""
    real, origins = np.isfinite(found.period.actual), found.period.windows.origins
    timeline, reach = series.framed.timeline, real.any(axis=0).sum()
    moments = (timeline.moments[origins, None] + np.arange(real.shape[1]))[real]
    span = np.ptp(moments) + 1
    count = int(np.clip(span / (max(reach / _FINER, 1) if finely else reach), 1, _MOST_CASES))
    lots = np.broadcast_to(timeline.tracks[origins, None], real.shape)[real] % _FINER * finely
    return np.unique(
        (moments - moments.min()) * count // span * _FINER + lots, return_inverse=True
    )[1]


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

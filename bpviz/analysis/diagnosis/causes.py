"""Why a fit is poor. A cause is named only if a trial of its remedy does clearly better than the
run, and than a control trial of the same length."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from bpviz.analysis.diagnosis import mistakes, rates, underfitting, units
from bpviz.analysis.diagnosis.case import Case
from bpviz.analysis.diagnosis.finding import Finding
from bpviz.analysis.diagnosis.trials import Result, trial
from bpviz.training.optimizers import optimizer_of
from bpviz.training.recipe import batch_rows

Check = Callable[[Case], Finding | None]

# Causes come before their symptoms.
_CAUSES: Sequence[Check] = (
    mistakes.frozen, mistakes.no_biases, mistakes.bounded_output, mistakes.unscaled,
    rates.too_high, units.saturated, units.dead, mistakes.too_much_decay, mistakes.large_batches,
    mistakes.too_much_l1, mistakes.too_much_dropout,
)  # fmt: skip
# Any of those causes also looks like these, so they are tried only if none was borne out.
_LAST_RESORTS: Sequence[Check] = (units.vanishing, rates.too_low, underfitting.too_small)
_MAIN_SHARE = 0.75  # of the best remedy's gain; a smaller gain only eases a symptom
_LONGER, _LEAST_UPDATES = 10, 3000
_ENDLESS = {"stop": "never", "epochs": 10**9}
# A remedy may cost more for each row, so its trial gets this many times the usual seconds.
_SLOWEST_TRIAL = 10


def causes(case: Case) -> list[Finding]:
    if not case.struggling:
        return []
    if found := _borne_out(case, _CAUSES, case.trial_rows):
        return found
    if not case.now.stopped:
        return _borne_out(case, _LAST_RESORTS, case.trial_rows)[:1]
    # A run that was cut short would also gain from a higher rate or more neurons. So test whether
    # it only needed more training before blaming those.
    rows, rate, usual = _longer(case), case.settings.learning_rate, case.usual_rate
    crawling = rate and usual and rate * rates.UNUSUAL <= usual
    if crawling and (found := _borne_out(case, [rates.too_low], rows)):
        return found
    control = _tried(case, {}, rows)
    if control and rows > case.now.seen and control.fits_better(case.result):
        return [_with_evidence(case, underfitting.unfinished(case, rows), control)]
    return _borne_out(case, _CAUSES, rows) or _borne_out(case, _LAST_RESORTS, rows)[:1]


def _longer(case: Case) -> int:
    """Rows enough to tell whether a finished run had more to learn, if there is time for them."""
    problem, usual_epochs = case.run.problem, optimizer_of(case.settings).epochs
    batch = batch_rows(case.settings, problem.rows)
    fair = _LEAST_UPDATES * batch if case.usual_rate else usual_epochs * problem.rows
    return min(max(_LONGER * case.now.seen, fair), case.run.rows_in(case.trial_seconds))


def _borne_out(case: Case, checks: Sequence[Check], rows: int) -> list[Finding]:
    proven = []
    for suspect in filter(None, (check(case) for check in checks)):
        tried = _tried(case, suspect.remedy, rows)
        if tried and tried.fits_better(case.result):
            control = _tried(case, {}, rows)
            if control is None or tried.fits_better(control):
                proven.append((suspect, tried, case.result.held.mean() - tried.held.mean()))
    most = max((gain for *_, gain in proven), default=0)
    return [
        _with_evidence(case, suspect, tried)
        for suspect, tried, gain in proven
        if gain >= _MAIN_SHARE * most
    ]


def _tried(case: Case, change: dict[str, Any], rows: int) -> Result | None:
    return trial(case.run, change | _ENDLESS, rows, _SLOWEST_TRIAL * case.trial_seconds)


def _with_evidence(case: Case, suspect: Finding, tried: Result) -> Finding:
    own, better = float(case.result.train.mean()), float(tried.train.mean())
    evidence = (
        f"{suspect.evidence} The training error is {own:.0%} of what guessing gives; a short trial "
        f"of the remedy reached {better:.0%}."
    )
    return replace(
        suspect,
        evidence=evidence.strip(),
        bars=suspect.bars or (("this run", own), ("with the remedy", better)),
        bars_title=suspect.bars_title or "Training error, where guessing is 1",
    )

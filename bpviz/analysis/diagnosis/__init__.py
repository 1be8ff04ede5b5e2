"""What is going wrong with a run, the evidence for it, and what to try."""

import itertools

import numpy as np

from bpviz.analysis.diagnosis import fit, rates, units
from bpviz.analysis.diagnosis.case import Case
from bpviz.analysis.diagnosis.finding import Finding, apply_remedy
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot

__all__ = ["Finding", "apply_remedy", "diagnose"]

# Causes come before their symptoms.
_CAUSES = (units.identical, rates.too_high, units.saturated, units.dead, fit.too_much_decay)
# Any of those causes also looks like these, so only the first that fits is told, and only alone.
_LAST_RESORTS = (units.vanishing, rates.too_low, fit.underfitting)


def diagnose(run: Run, snapshot: Snapshot | None = None) -> list[Finding]:
    """Findings for the run so far, or as it stood at `snapshot`, most important first."""
    case = Case(run, snapshot or run.latest, snapshot or run.cursor)
    if not case.now.seen and not case.now.stopped:
        return []
    with np.errstate(all="ignore"):
        if case.now.stopped == "diverged" or not np.isfinite(case.now.weights).all():
            return [rates.diverged(case)]
        found = [finding for check in _CAUSES if (finding := check(case))]
        others = (finding for check in _LAST_RESORTS if (finding := check(case)))
        found = found or list(itertools.islice(others, 1))
        symptoms = fit.overfitting(case), fit.majority(case, found[0] if found else None)
    return found + [finding for finding in symptoms if finding]

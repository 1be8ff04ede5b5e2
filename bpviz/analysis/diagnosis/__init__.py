"""What is going wrong with a run, the evidence for it, and what to try."""

import numpy as np

from bpviz.analysis.diagnosis import fit, rates, units
from bpviz.analysis.diagnosis.case import Case
from bpviz.analysis.diagnosis.finding import Finding, apply_remedy
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot

__all__ = ["Finding", "apply_remedy", "diagnose"]

# Causes come before their symptoms.
_CAUSES = (
    units.identical,
    rates.too_high,
    units.saturated,
    units.dead,
    units.vanishing,
    fit.too_much_decay,
    rates.too_low,
)


def diagnose(run: Run, snapshot: Snapshot | None = None) -> list[Finding]:
    """Findings for the run so far, or as it stood at `snapshot`, most important first."""
    case = Case(run, snapshot or run.latest, snapshot or run.cursor)
    if not case.now.seen and not case.now.stopped:
        return []
    with np.errstate(all="ignore"):
        if case.now.stopped == "diverged" or not np.isfinite(case.now.weights).all():
            return [rates.diverged(case)]
        found = [finding for check in _CAUSES if (finding := check(case))]
        if not found and (underfit := fit.underfitting(case)):
            found.append(underfit)
        symptoms = fit.overfitting(case), fit.majority(case, found[0] if found else None)
    return found + [finding for finding in symptoms if finding]

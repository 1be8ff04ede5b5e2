"""What is going wrong with a run, the evidence for it, and what to try."""

import numpy as np

from bpviz.analysis.diagnosis import rates, underfitting, units
from bpviz.analysis.diagnosis.case import Case
from bpviz.analysis.diagnosis.causes import causes
from bpviz.analysis.diagnosis.finding import Finding, apply_remedy
from bpviz.analysis.diagnosis.overfitting import overfitting
from bpviz.analysis.diagnosis.separating import no_line
from bpviz.training.run import Run
from bpviz.training.snapshot import Snapshot

__all__ = ["Finding", "apply_remedy", "diagnose"]


def diagnose(run: Run, snapshot: Snapshot | None = None) -> list[Finding]:
    """Findings for the run so far, or as it stood at `snapshot`, most important first."""
    case = Case(run, snapshot or run.latest)
    was_searched_for = bool(run.remark)  # a committee or its imitation has no one training to mend
    if was_searched_for or not (case.now.seen or case.now.stopped):
        return []
    with np.errstate(all="ignore"):
        if case.now.stopped == "diverged" or not np.isfinite(case.now.weights).all():
            return [rates.diverged(case)]
        if case.settings.is_perceptron:  # every other finding is about gradients
            return [finding] if (finding := no_line(case)) else []
        # Identical neurons can be seen in the weights and explain any poor fit, so no trial run is
        # needed.
        copies = units.identical(case)
        if run.dataset.encoder.autoencodes:  # it is meant to lose some of what it is given
            return [copies] if copies else []
        found = [copies] if copies else causes(case)
        symptom = underfitting.majority(case, found[0]) if found else overfitting(case)
    return [*found, symptom] if symptom else found

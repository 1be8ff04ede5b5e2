"""A run over again on the same rows, with other settings."""

from typing import Any

from bpviz.settings import Settings
from bpviz.training.defaults import resolve
from bpviz.training.revising import outdated, revised
from bpviz.training.run import Run


def keeps_first_weights(run: Run, asked: Settings) -> bool:
    """Unless the change is to their shape, to how they are drawn, or to what they are fed."""
    if outdated(run.asked, asked).coding:
        return False
    return not outdated(run.settings, resolve(asked, run.dataset)).first_weights


def restarted(run: Run, asked: Settings, afresh: bool = False) -> Run:
    """Untrained, and with the same first weights, edits included, if it can and not `afresh`."""
    dataset, same = run.dataset, not afresh and keeps_first_weights(run, asked)
    if outdated(run.asked, asked).coding:
        dataset = dataset.with_rows(dataset.rows, asked)
    return Run.start(dataset, asked, weights=run.first.weights if same else None)


def retried(run: Run, change: dict[str, Any]) -> Run:
    """A change that names the first weights draws them anew, even if they were edited by hand."""
    return restarted(run, revised(run.asked, **change), afresh="initial_weights" in change)

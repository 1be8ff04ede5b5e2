"""One thing that is wrong with a run, and the run that tries its remedy."""

from dataclasses import dataclass
from typing import Any

from bpviz.settings.flags import as_flags
from bpviz.training.restarting import retried
from bpviz.training.run import Run


@dataclass(frozen=True)
class Finding:
    key: str
    sentence: str
    evidence: str
    remedy: dict[str, Any]  # settings; None returns one to automatic
    action: str  # for a button
    rewind_to: int | None = None  # rows seen; None if the remedy needs a new run
    bars: tuple[tuple[str, float], ...] = ()
    bars_title: str = ""

    def __str__(self) -> str:
        return f"{self.sentence} {self.evidence} {self.action}: {as_flags(self.remedy)}"


def apply_remedy(run: Run, finding: Finding, name: str) -> Run:
    """A run with the remedy in force, ready to train. `run` is left as it is."""
    if finding.rewind_to is not None:
        branch = run.branch(run.at(finding.rewind_to), name)
        branch.change(**finding.remedy)
        return branch
    again = retried(run, finding.remedy)
    again.name = name
    return again

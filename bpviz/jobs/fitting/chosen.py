"""The settings to start other work from."""

from bpviz.jobs.fitting.search import data_settings
from bpviz.settings import Settings
from bpviz.training.run import Run


def is_distilled(run: Run) -> bool:
    return bool(run.remark) and not run.committee


def users_settings(run: Run) -> Settings:
    """Those that the user chose. A committee's run has its first member's, and a distilled run
    has some that hardly train. Neither holds rows out unless asked."""
    asked = run.asked
    if run.committee:
        return run.committee.asked.changed(threshold=asked.threshold)
    if not is_distilled(run):
        return asked
    held = {split: getattr(asked, split) or None for split in ("validation", "test")}
    return data_settings(asked).changed(hidden=asked.hidden, activation=asked.activation, **held)

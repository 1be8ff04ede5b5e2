"""Comparing settings over several seeds and folds."""

from bpviz.jobs.sweeping.planning import plan_sweep
from bpviz.jobs.sweeping.results import Combination
from bpviz.jobs.sweeping.sweep import Sweep
from bpviz.jobs.sweeping.vary import VARIABLE, Vary, parse_vary, vary_text

__all__ = [
    "VARIABLE",
    "Combination",
    "Sweep",
    "Vary",
    "parse_vary",
    "plan_sweep",
    "vary_text",
]

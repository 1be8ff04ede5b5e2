"""Comparing settings over several seeds and folds."""

from bpviz.jobs.sweeping.planning import plan_sweep
from bpviz.jobs.sweeping.results import Combination
from bpviz.jobs.sweeping.sweep import Sweep
from bpviz.jobs.sweeping.vary import VARIABLE, Vary, good_network, parse_vary, vary_text

__all__ = [
    "VARIABLE",
    "Combination",
    "Sweep",
    "Vary",
    "good_network",
    "parse_vary",
    "plan_sweep",
    "vary_text",
]

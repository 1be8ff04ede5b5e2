"""Comparing settings over several seeds and folds."""

from bpviz.sweeping.results import Row
from bpviz.sweeping.sweep import Sweep
from bpviz.sweeping.vary import VARIABLE, Vary, good_network, parse_vary, vary_text

__all__ = ["VARIABLE", "Row", "Sweep", "Vary", "good_network", "parse_vary", "vary_text"]

"""Best fit: trying recipes under cross-validation, and keeping a committee of the best."""

from bpviz.jobs.fitting.distilling import distil
from bpviz.jobs.fitting.recipes import EFFORTS
from bpviz.jobs.fitting.search import Search, data_settings, plan_search

__all__ = ["EFFORTS", "Search", "data_settings", "distil", "plan_search"]

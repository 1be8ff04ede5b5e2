"""The best inputs: back-propagating to the inputs, under limits, where there are data."""

from bpviz.jobs.optimizing.answers import Answer
from bpviz.jobs.optimizing.question import Question
from bpviz.jobs.optimizing.search import InputSearch

__all__ = ["Answer", "InputSearch", "Question"]

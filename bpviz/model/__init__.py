"""A trained model: raw rows in, probabilities or real units out."""

from bpviz.model.member import Member
from bpviz.model.model import Answers, Model
from bpviz.model.rows import CodedRows, RawRows, SplitRows, TableRows, TypicalRows

__all__ = [
    "Answers",
    "CodedRows",
    "Member",
    "Model",
    "RawRows",
    "SplitRows",
    "TableRows",
    "TypicalRows",
]

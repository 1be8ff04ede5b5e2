"""Your turn: a student works out the numbers of one update, and each is marked."""

from bpviz.teaching.practice.session import Practice

__all__ = ["Practice"]

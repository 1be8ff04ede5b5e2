"""Every number of one update, as data (`Walk`) and as pages to read."""

from bpviz.teaching.walkthrough.explanation import Explanation, explain_bare, explain_row

__all__ = ["Explanation", "explain_bare", "explain_row"]

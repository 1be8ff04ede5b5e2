"""One self-contained HTML file about a run."""

from bpviz.report.page import write_report

__all__ = ["write_report"]

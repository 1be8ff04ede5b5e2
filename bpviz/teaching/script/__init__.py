"""Show as NumPy: a short script that trains a run's network again, to the same weights."""

from bpviz.teaching.script.script import Script, script_writer

__all__ = ["Script", "script_writer"]

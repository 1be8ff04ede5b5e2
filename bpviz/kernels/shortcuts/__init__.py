"""Faster arrangements of one update.

Each is tested equal to `learning.learn_from`, and earns its place in
`benchmarks/shortcuts.py`. `training/shortcuts.py` chooses among them.
"""

"""Turning a dataset and settings into a run whose every moment can be revisited."""

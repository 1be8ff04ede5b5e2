"""The Windows installer. `python -m platforms.installer` builds it."""

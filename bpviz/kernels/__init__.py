"""Compiled code. Only `plan` and `cache` may be imported without paying for Numba."""

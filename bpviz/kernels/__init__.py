"""Back-propagation, compiled. Start with `passes.py`.

Only `plan` and `machine.cache` may be imported without paying for Numba.
"""

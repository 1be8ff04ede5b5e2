"""SIMD, tiles, atomics, compiling and caching: the only code that knows Numba and LLVM."""

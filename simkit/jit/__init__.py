"""Turns plain Python into cached machine code that means what Python means.

Whatever a game or a strategy calls is found (`fingerprints`) and written as LLVM IR (`compiler`).
numba compiles the `@njit` functions among it, then optimises, links and loads it all (`backend`).
"""

"""Turns plain Python into cached machine code that means what Python means.

Whatever a game or a strategy calls is found (`reach`) and written as LLVM IR (`compiler`). numba
compiles the `@njit` functions among it, and then optimises, links and loads the whole (`backend`).
"""

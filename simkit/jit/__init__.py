"""Turns plain Python into cached machine code. Every numba oddity lives in this package.

Nothing outside it imports numba or wears a decorator: whatever a kernel or a strategy calls is
found (`reach`), translated (`translate`) and linked (`machine`) on demand. With a warm cache numba
is not even imported.
"""

"""Turns plain Python into cached machine code that means what Python means.

Nothing outside this package imports numba or wears a decorator: whatever a kernel or a strategy
calls is found (`reach`), compiled (`compiler`) and linked (`machine`) on demand.
"""

"""The ways in which a function can be compiled."""

import enum


class CompileStyle(enum.Enum):
    USUAL = enum.auto()
    SHAKEN = enum.auto()
    """Inexact floats get random last bits."""
    UNCHECKED = enum.auto()
    """Indices are not checked. That is for code whose data no user's code can change."""

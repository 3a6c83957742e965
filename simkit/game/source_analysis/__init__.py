"""Reads a game's source, for the enums in its piles and for lines that mislead."""

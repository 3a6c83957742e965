"""A game's state as real lists and ints, for rules that run in plain Python."""

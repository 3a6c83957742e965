"""Turns that ask questions: asking, pausing, playing a turn again, and sampling in its midst."""

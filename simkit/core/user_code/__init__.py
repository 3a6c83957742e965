"""Runs, isolates and ships the Python that users write."""

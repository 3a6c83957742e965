"""The life of a run: its schedule, its workers and its directory."""

"""Bundled Petir strategies. A file called NAME.py here is the strategy NAME, unless it starts with _."""

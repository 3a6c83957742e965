"""Bundled Petir strategies. NAME.py is the strategy NAME, unless it starts with _."""

"""Bundled games, one file each, written as a user's own are."""

"""Finds out from random games what a game does not declare, such as partners and secret decks."""

"""The designer's table of cards, and its kinds as objects."""

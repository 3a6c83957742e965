"""The state of a game with cards or questions: its lists of cards, and how the rules meet them."""

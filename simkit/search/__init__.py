"""Monte Carlo tree search for any turn-based game."""

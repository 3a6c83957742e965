"""What every game builds on: options, strategies, seats and `GameAdapter`."""

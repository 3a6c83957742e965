"""What every game builds on: options, strategies, seats and the `Game` interface."""

"""Players that teach themselves: the network, its games and its lessons."""

"""Players that teach themselves: positions as numbers, the network and PPO."""

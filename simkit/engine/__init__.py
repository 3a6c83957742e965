"""Plays any `simkit.Game`: the move loop, tables, rollouts, and the adapter that offers them."""

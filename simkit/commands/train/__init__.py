"""`simkit train`: a player that teaches itself."""

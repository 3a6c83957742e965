"""`simkit tune`: better values for a strategy's parameters."""

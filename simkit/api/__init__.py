"""The calls that users make. Each command is a thin wrapper round one of them."""

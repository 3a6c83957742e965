"""All that turn-based games share: declarations, engine, tables, look-ahead, review and play."""

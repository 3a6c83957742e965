"""Statistics: counts in, DataFrames out. Nothing here plays a game or draws a plot."""

"""Statistics that know no game: intervals, races between figures, and sequential tests."""

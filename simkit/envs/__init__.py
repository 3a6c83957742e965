"""Games that the user drives: `Table`, PettingZoo, Gymnasium and many tables at once."""

"""What each entrant of a tournament won in each role."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from simkit.core.results import Results
from simkit.jit.struct import Ints
from simkit.stats.intervals import ratio

_GROUPS = 251  # of blocks. It is a prime above the most entrants, so it is in step with no schedule


class RoleTally:
    def __init__(self, entrants: int) -> None:
        self._entrants = entrants
        self._sums: dict[str, np.ndarray] = {}
        """By role: seats, games and wins, each by group and entrant."""

    def add(self, blocks: Ints, tables: Ints, results: Results) -> None:
        """`blocks` has each game's."""
        assert results.roles is not None
        cells = (blocks % _GROUPS)[:, None] * self._entrants + tables
        wins, size = results.seats_wins, _GROUPS * self._entrants
        for name in set(results.roles.ravel()):
            holds = results.roles == name
            weights = None, 1 / holds.sum(axis=1, keepdims=True).clip(1) * holds, wins
            added = [np.bincount(cells[holds], w if w is None else w[holds], size) for w in weights]
            self._sums[name] = self._sums.get(name, 0) + np.reshape(added, (3, _GROUPS, -1))

    def table(self, labels: Sequence[str]) -> pd.DataFrame:
        rows = []
        for name, (seats, games, wins) in sorted(self._sums.items()):
            rate = ratio(wins, seats)
            low, high = rate.rate_interval(games.sum(axis=0))
            figures = seats.sum(axis=0).astype(int), rate.value, low, high
            rows += [(label, name, *row) for label, *row in zip(labels, *figures, strict=True)]
        columns = ["strategy", "role", "games", "win_rate", "ci_low", "ci_high"]
        return pd.DataFrame(rows, columns=columns).query("games > 0").reset_index(drop=True)

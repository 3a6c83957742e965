"""Every analysis of a tournament, each worked out when it is first asked for."""

from functools import cached_property

import pandas as pd

from simkit.commands.tournament import matchups, metagame, ratings, standings
from simkit.commands.tournament.tally import Tally


class Summary:
    """Rates are fractions and intervals are 95%. A run too small for one raises `NotEnoughData`."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally

    @cached_property
    def standings(self) -> pd.DataFrame:
        """A row for each strategy, best first. `games` counts its seats, and a team's once."""
        return standings.standings(self._tally)

    @cached_property
    def head_to_head(self) -> pd.DataFrame:
        """How often each strategy finished ahead of each opponent at the same table."""
        return standings.head_to_head(self._tally)

    @cached_property
    def seats(self) -> pd.DataFrame:
        """Each strategy's win rate from each seat."""
        return standings.seats(self._tally)

    @cached_property
    def roles(self) -> pd.DataFrame:
        """Each strategy's win rate in each role, if the game declares roles."""
        return self._tally.roles.table(self._tally.labels)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Each pair's gap in win rate or in mean score, corrected for comparing many pairs."""
        return standings.differences(self._tally)

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """Elo-like ratings with a mean of 1500: 400 more is 10 to 1 to finish ahead."""
        return ratings.ratings(self._tally)

    @cached_property
    def cycles(self) -> list[list[str]]:
        """Rings of strategies that beat each other like rock, paper and scissors."""
        return matchups.cycles(self._tally)

    @cached_property
    def neighbours(self) -> pd.DataFrame:
        """How a strategy's win rate changes when an opponent sits just before it."""
        return matchups.neighbours(self._tally)

    @cached_property
    def invasion(self) -> pd.DataFrame:
        """One strategy's win rate among copies of another. Needs `schedule="mixed"`."""
        return metagame.invasion(self._tally)

    @cached_property
    def mix(self) -> pd.DataFrame:
        """The shares that survive when winners are copied. Needs `schedule="mixed"`."""
        return metagame.mix(self._tally)

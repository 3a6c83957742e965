"""How a game describes its balance study: what to measure, compare and vary."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from simkit.core.results import TracedResults
from simkit.core.strategy import BaseStrategy, OwnEntry

Sums = Mapping[str, np.ndarray]
"""Running totals by name. Game number `n` adds to entry `n % groups` of each."""

Changes = Mapping[str, Any]
"""Rule options to change, and perhaps "players"."""

RATE, EDGE, SHARE, NUMBER = "rate", "edge", "share", "number"
"""Units: a win rate; a gap between win rates; any other fraction; a plain number."""

DEALT, DEAL_SHARE = "dealt card", "deal_share"
"""A family of metrics `dealt_CARD`, and a metric, that a report speaks of if the game has them."""


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    """A noun phrase for sentences."""
    meaning: str
    unit: str
    value: Callable[[Sums], np.ndarray] | None = None
    """From totals to the figure. A `KeyError` or NaN means that it does not apply."""
    gap_of: Sequence[str] = ()
    """In place of `value`: the largest gap between these other metrics."""
    family: str = ""
    """Metrics of a family, such as one for each trick, are plotted together."""
    bounded: bool = True
    """Whether a `SHARE` is a plain count over a count, and so lies from 0 to 1."""
    is_telling: bool = True
    """Whether it says enough about the game itself to be among the findings."""
    is_own: bool = False
    """Whether the game's author declared it."""

    @property
    def default_threshold(self) -> str:
        return "0.01" if self.unit in (RATE, EDGE) else "5%"


@dataclass(frozen=True)
class Sweep:
    """One option whose every value is measured."""

    option: str
    values: Callable[[Any], Sequence[str]]
    """From the base rules."""
    fixed: Changes
    """What makes the option take effect."""
    title: str
    text: str
    metrics: Sequence[str]
    measure: Callable[[TracedResults, int, int], Sums]
    """As the study's own, but only for these metrics, since there are many values."""
    draw: Callable[[Any, str, Any, float, float], None]
    """`(ax, value, rules, x, y)`: a picture of a value, 8 wide and 1 high from that corner."""
    spoken: Callable[[str], str]
    """A value in words."""


@dataclass(frozen=True)
class Slowing:
    """A trait that is made worse until the best policy is no better than the next."""

    what: str
    unit: str
    steps: Sequence[int]
    apply: Callable[[BaseStrategy, int], Mapping[str, Any]]


@dataclass(frozen=True)
class Study:
    title: str
    variants: Mapping[str, Changes]
    """What the study without arguments compares: the first with each of the others."""
    names: Mapping[str, str]
    """Variants and readings in prose."""
    players: Sequence[int]
    skills: Sequence[OwnEntry]
    """Entries, weakest first."""
    thorough_skills: Sequence[str]
    games: int
    """For each variant, player count and skill, at normal effort."""
    metrics: Sequence[Metric]
    """Beside those that all games share."""
    headlines: Sequence[str]
    measure: Callable[[TracedResults, int, int], Sums]
    """`(games with a ROUNDS trace, number of the first game, groups)`."""
    readings: Mapping[str, Changes] = field(default_factory=dict)
    """Other ways to read the rulebook, under which the headlines are measured again."""
    shown: Sequence[str] = ()
    """Metrics that get a plot of their own, as those do that a game's author declares."""
    sweep: Sweep | None = None
    slowing: Slowing | None = None
    searcher: str = ""
    """The bundled search that knows only the rules, if the game has look-ahead."""
    ignores: Callable[[Changes, str], str] = lambda rules, option: ""
    """Why an option cannot matter under some rules, if that is known."""
    about: Mapping[str, str] = field(default_factory=dict)
    """By option, what a reader must know if variants differ in it, in place of its meaning."""
    pictured: Callable[[Changes], tuple[str, str]] | None = None
    """From a variant's rules, a value of the swept option that shows it, and a caption."""


def by_group(first_game: int, groups: int, **per_game: np.ndarray) -> dict[str, np.ndarray]:
    """Total figures that are given for each game of a batch."""
    found = {}
    for name, values in per_game.items():
        group = (first_game + np.arange(len(values))) % groups
        found[name] = np.bincount(group, values, groups)
    return found


def named_columns(names: Sequence[str], table: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(names, table.T, strict=True))


def covariance(sums: Sums, xy: str, x: str, y: str, count: str) -> np.ndarray:
    return np.asarray(sums[xy] / sums[count] - sums[x] * sums[y] / sums[count] ** 2)


def _mean(total: str, count: str, sums: Sums) -> np.ndarray:
    return np.asarray(sums[total] / sums[count])


def per(total: str, count: str) -> "partial[np.ndarray]":
    return partial(_mean, total, count)


ROUND_COUNT = Metric(
    "rounds", "the number of rounds", "The mean rounds in a game.", NUMBER, per("rounds", "games")
)

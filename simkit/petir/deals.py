"""For the balance study: what the numbers in a first hand are worth, and how much they decide.

Colours are alike, so cards go by their numbers. Only the first deal counts, since under a house
rule the number of later ones may depend on it.
"""

from functools import partial

import numpy as np

from simkit.core.results import TracedResults
from simkit.core.study import DEAL_SHARE, DEALT, EDGE, SHARE, Metric, Sums, covariance
from simkit.engine.loop import TraceRow
from simkit.petir.deck import number_mask
from simkit.petir.mechanics import State

_NUMBERS = range(1, 9)


def measure(played: TracedResults, first_game: int, groups: int) -> dict[str, np.ndarray]:
    def by_seat(first: int) -> np.ndarray:
        return rows[:, first : first + players].ravel()

    games, players = played.trace[:, TraceRow._fields["game"].offset], len(played.sides.of_seat)
    rows = played.trace[np.diff(games, prepend=-1) != 0]
    hands = by_seat(TraceRow._size + State._fields["_dealt"].offset)
    score, win = (
        by_seat(TraceRow._fields["scores"].offset),
        np.nan_to_num(played.seats_wins).ravel(),
    )
    figures = {"hands": np.ones(len(hands)), "win": win, "score": score, "score2": score * score}
    for number in _NUMBERS:
        held = (hands & number_mask(number)) >> (number - 1)
        held = sum(held >> 8 * colour & 1 for colour in range(5))
        products = {"": held, "2": held * held, "_win": held * win, "_score": held * score}
        figures |= {f"held_{number}{name}": values for name, values in products.items()}
    group = np.repeat((first_game + np.arange(len(rows))) % groups, players)
    return {f"first_{name}": np.bincount(group, x, groups) for name, x in figures.items()}


def _with(number: int, what: str, sums: Sums) -> np.ndarray:
    """The covariance of the cards of a number with the win or the score."""
    held = f"first_held_{number}"
    return covariance(sums, f"{held}_{what}", held, f"first_{what}", "first_hands")


def _variance(name: str, sums: Sums) -> np.ndarray:
    return covariance(sums, f"first_{name}2", f"first_{name}", f"first_{name}", "first_hands")


def _gain(number: int, sums: Sums) -> np.ndarray:
    return np.asarray(_with(number, "win", sums) / _variance(f"held_{number}", sums))


def _share(sums: Sums) -> np.ndarray:
    """R² of the score on the eight counts. They are alike and add up to ten, hence the 7/8."""
    parts = (_with(n, "score", sums) ** 2 / _variance(f"held_{n}", sums) for n in _NUMBERS)
    return np.asarray(7 / 8 * sum(parts) / _variance("score", sums))


METRICS = (
    Metric(
        DEAL_SHARE,
        "the share of a round that the deal decides",
        "The share of the variance of the first round's scores that the numbers in each hand "
        "account for, each by itself.",
        SHARE,
        _share,
        bounded=False,
        is_telling=False,
    ),
    *(
        Metric(
            f"dealt_{number}",
            f"the gain from being dealt {'an' if number == 8 else 'a'} {number}",
            "The share of whole games that a seat gains for each card of a number in its first "
            "hand, in place of an average other card.",
            EDGE,
            partial(_gain, number),
            family=DEALT,
        )
        for number in _NUMBERS
    ),
)

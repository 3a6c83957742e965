"""Petir's balance study: side A against side B."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from simkit.core.results import TracedResults
from simkit.core.study import (
    EDGE,
    NUMBER,
    RATE,
    SHARE,
    Metric,
    Study,
    Sums,
    Sweep,
    covariance,
    named_columns,
)
from simkit.engine import study
from simkit.engine.loop import TraceRow
from simkit.jit.kernel import Kernel
from simkit.jit.primitives import address, at
from simkit.jit.struct import Ints
from simkit.jit.style import CompileStyle
from simkit.petir import deals
from simkit.petir.deck import TRICKS, count, number_mask
from simkit.petir.mechanics import State
from simkit.petir.options import PRESETS, Rules
from simkit.report.wording import listed

_COLUMNS = (
    *(f"{name}_{n}" for name in ("held", "held2", "held_score") for n in range(1, 9)),
    *(f"{name}_{trick}" for name in ("trick", "trick_score") for trick in range(TRICKS)),
)
_HELD, _HELD2, _HELD_SCORE, _TRICK, _TRICK_SCORE = 0, 8, 16, 24, 34


def _add_rounds(first_game: int, trace: Ints, sums: np.ndarray) -> int:
    for index in range(len(trace)):
        entry = at(TraceRow, address(trace[index]))
        ended = at(State, address(entry) + 8 * TraceRow._size)
        row = sums[(first_game + entry.game) % len(sums)]
        for seat in range(ended.players):
            for place in range(8):
                held = count(ended._dealt[seat] & number_mask(place + 1))
                row[_HELD + place] += held
                row[_HELD2 + place] += held * held
                row[_HELD_SCORE + place] += held * entry.scores[seat]
        for trick in range(TRICKS):
            row[_TRICK + trick] += ended._stakes[trick]
            row[_TRICK_SCORE + trick] += ended._stakes[trick] * entry.scores[ended._struck[trick]]
    return 0


_ADD_ROUNDS = Kernel(_add_rounds, "Petir's balance metrics", CompileStyle.UNCHECKED)


def _measure(own: Sequence[str], played: TracedResults, first_game: int, groups: int) -> Sums:
    sums = np.zeros((groups, len(_COLUMNS)))
    _ADD_ROUNDS(first_game, played.trace, sums)
    found = named_columns(_COLUMNS, sums) | deals.measure(played, first_game, groups)
    return found | study.measure(own, played, first_game, groups)


def _worth(number: int, sums: Sums) -> np.ndarray:
    held, count = f"held_{number}", "seat_rounds"
    with_score = covariance(sums, f"held_score_{number}", held, "round_score", count)
    return np.asarray(with_score / covariance(sums, f"held2_{number}", held, held, count))


def _trick_share(trick: int, sums: Sums) -> np.ndarray:
    score, count = "round_score", "seat_rounds"
    with_score = covariance(sums, f"trick_score_{trick}", f"trick_{trick}", score, count)
    return np.asarray(with_score / covariance(sums, "round_score2", score, score, count))


_PLACES = [f"place_{place}_round_win_rate" for place in range(4)]

_METRICS = (
    Metric(
        "leader_edge",
        "the first leader's edge",
        "How far above a fair share of single rounds the player who leads the first trick wins. "
        "Below zero, leading is a handicap.",
        EDGE,
        study.leader_edge,
    ),
    Metric(
        "seat_gap",
        "the gap between seats",
        "The best round win rate less the worst, among the places after the first leader.",
        EDGE,
        gap_of=_PLACES,
    ),
    study.FORCED_MOVES,
    *deals.METRICS,
    *(
        Metric(
            name,
            f"the round win rate from place {place}",
            "The share of single rounds won from a place; place 0 leads the first trick.",
            RATE,
            partial(study.place_win_rate, place),
            family="place after the first leader",
        )
        for place, name in enumerate(_PLACES)
    ),
    *(
        Metric(
            f"worth_{number}",
            f"the worth of holding a {number}",
            "The points that a round's score changes by for each card of a number that is dealt "
            "in place of an average other card.",
            NUMBER,
            partial(_worth, number),
            family="number held",
        )
        for number in range(1, 9)
    ),
    *(
        Metric(
            f"trick_{trick}_share",
            f"the weight of trick {trick}",
            "The share of the variance of round scores that comes from the points handed out in a "
            "trick. The ten add up to 100%, unless a house rule scores the round anew.",
            SHARE,
            partial(_trick_share, trick),
            family="trick",
            bounded=False,
        )
        for trick in range(TRICKS)
    ),
)


def layouts(rules: Rules) -> list[str]:
    """Every order in which the discs can come out of the bag."""
    return sorted({"".join(order) for order in itertools.permutations(rules.bag)})


_ICONS = {
    "O": ("own", "white", "#222222"),
    "C": ("cat", "#D55E00", "white"),
    "D": ("dog", "#0072B2", "white"),
}


def _draw_weather(ax: Any, layout: str, rules: Rules, x: float, y: float) -> None:
    for index, letter in enumerate(layout):
        word, fill, ink = _ICONS[letter]
        left = x + index
        ax.fill(
            [left, left + 1, left + 1, left], [y, y, y + 1, y + 1], fc=fill, ec="#222222", lw=0.7
        )
        start = "⚡" if index + 1 == rules.start else ""
        label = f"{index + 1}{start}\n{word}"
        ax.text(left + 0.5, y + 0.5, label, ha="center", va="center", size=7.5, color=ink)


def _spoken(layout: str) -> str:
    """As in "cats on 2 and 6, dogs on 4 and 8"."""
    places = {
        animals: listed([n for n, icon in enumerate(layout, 1) if icon == letter], 8)
        for letter, animals in (("C", "cats"), ("D", "dogs"))
    }
    said = (f"{animals} on {where}" for animals, where in places.items() if where)
    return ", ".join(said) or "no animals"


def _pictured(rules: Mapping[str, Any]) -> tuple[str, str]:
    if rules["side"] == "A":
        is_guess = rules["layout"] == Rules().layout
        return rules[
            "layout"
        ], "always the same; this is our guess" if is_guess else "always the same"
    shuffled = "".join(rules["bag"][place] for place in (4, 0, 6, 1, 2, 7, 5, 3))
    return shuffled, "shuffled for each round, as here"


_WEATHER = (
    "Petir's weather card has eight spaces, and the lightning (⚡) moves along them. Its space "
    "says what the player who is struck must take: their own card, the pile of cats or the pile of "
    "dogs. Side B of the card gets a new layout from a bag in each round. Side A has a printed "
    "one, which the rulebook does not show: give yours with --set layout=..., as it matters much."
)


def _ignores(rules: Mapping[str, Any], option: str) -> str:
    return {
        ("A", "bag"): "side A has a fixed layout, and does not use the bag",
        ("B", "layout"): "side B draws its layout from the bag",
    }.get((rules["side"], option), "")


_OTHER_LAYOUTS = "CODOCODO", "OOOOCDCD", "OCDOCDOC", "OOCOOODO"
_STUDY = Study(
    title="side A against side B",
    variants={"side=A": {"side": "A"}, "side=B": {"side": "B"}},
    names={
        "side=A": "side A",
        "side=B": "side B",
        "scoring=penalty": "the penalty scoring (all cards cost points)",
        "scoring=rescue": "the rescue scoring (cards from a pile gain a point)",
        "scoring=strike": "the strike scoring (only own cards gain points)",
        "scoring=collect": "the collect scoring (all cards gain points)",
        "dogs=[1,2,3,4]": "cards 1 to 4 as the dogs",
        **{f"layout={a}": f"another side A ({_spoken(a)})" for a in _OTHER_LAYOUTS},
    },
    players=(3, 4),
    skills=("random", "greedy", "planner"),
    thorough_skills=("search:samples=50",),
    games=50_000,
    metrics=_METRICS,
    headlines=study.HEADLINES,
    measure=partial(_measure, ()),
    readings={
        **{f"scoring={preset}": {"scoring": preset} for preset in PRESETS},
        "dogs=[1,2,3,4]": {"dogs": [1, 2, 3, 4]},
        **{f"layout={a}": {"layout": a} for a in _OTHER_LAYOUTS},
    },
    sweep=Sweep(
        option="layout",
        values=layouts,
        fixed={"side": "A"},
        title="Every layout",
        text=(
            "Each order in which side B's discs can come out of the bag was played as if it were "
            "printed on side A. If you own the game, look up your side A in layouts.csv. It has a "
            "letter for each of the spaces 1 to 8: O for the own card, C for cats and D for dogs."
        ),
        metrics=("seat_gap", *study.HEADLINES, "mean_round_score"),
        measure=partial(study.measure, ()),
        draw=_draw_weather,
        spoken=_spoken,
    ),
    about=dict.fromkeys(("side", "layout", "bag"), _WEATHER),
    pictured=_pictured,
    ignores=_ignores,
)


def of(meanings: Mapping[str, str], searcher: str) -> Study:
    """With a house rule's own metrics."""
    metrics = (*_METRICS, *study.declared(meanings))
    measure = partial(_measure, list(meanings))
    return replace(_STUDY, metrics=metrics, measure=measure, searcher=searcher)

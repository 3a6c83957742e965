"""The balance study of any turn-based game: the first move, the seats, and its own metrics."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from simkit.core.results import TracedResults, win_shares
from simkit.core.seat import MAX_SEATS
from simkit.core.strategy import OwnEntry
from simkit.core.study import EDGE, NUMBER, RATE, ROUND_COUNT, SHARE, Metric, Study, Sums, per
from simkit.core.wins import WIN
from simkit.engine.loop import TraceRow
from simkit.errors import InputError
from simkit.jit.struct import Ints

_SEATS = [f"seat_{seat}_win_rate" for seat in range(MAX_SEATS)]
HEADLINES = ("leader_edge", "skill_edge", "half_time_losses", "round_score_sd")

FORCED_MOVES = Metric(
    "forced_moves",
    "the share of forced moves",
    "The share of moves at which just one is legal.",
    SHARE,
    per("forced", "moves"),
)


def place_win_rate(place: int, sums: Sums) -> np.ndarray:
    """From so many seats after the first mover. Studies before version 0.3 judged every round."""
    return np.asarray(sums[f"place_{place}_wins"] / sums.get("rounds_judged", sums["rounds"]))


def fair_share(sums: Sums) -> np.ndarray:
    """Of rounds, what a side wins on average."""
    if "rounds_fair" not in sums:
        return np.asarray(sums["rounds"] / sums["seat_rounds"])
    return np.asarray(sums["rounds_fair"] / sums["rounds_judged"])


def leader_edge(sums: Sums) -> np.ndarray:
    return np.asarray(place_win_rate(0, sums) - fair_share(sums))


_METRICS = (
    Metric(
        "leader_edge",
        "the first mover's edge",
        "How far above a fair share of single rounds the player who moves first wins. Below zero, "
        "moving first is a handicap. Where the game declares its outcome, whole games count.",
        EDGE,
        leader_edge,
    ),
    Metric(
        "seat_gap",
        "the gap between seats",
        "The best seat's share of whole games less the worst's.",
        EDGE,
        gap_of=_SEATS,
    ),
    FORCED_MOVES,
    Metric(
        "moves", "the number of moves", "The mean moves in a game.", NUMBER, per("moves", "games")
    ),
    ROUND_COUNT,
    *(
        Metric(
            name,
            f"seat {seat}'s win rate",
            "A seat's share of whole games, when all play alike.",
            RATE,
            per(f"seat_{seat}_wins", "games"),
            family="seat at the table",
        )
        for seat, name in enumerate(_SEATS)
    ),
)


def declared(meanings: Mapping[str, str]) -> list[Metric]:
    """The game's own metrics. They take the place of ours, unless the findings need those."""
    for name in meanings.keys() & {*HEADLINES, *_SEATS, "seat_gap"}:
        raise InputError(f"Every study has a metric '{name}'. Give your own another name.")
    return [
        Metric(
            name,
            name.replace("_", " ").strip(),
            " ".join([*meaning.split(), "It is a mean over rounds."]),
            NUMBER,
            per(f"own_{name}", f"rounds_with_{name}"),
            is_own=True,
        )
        for name, meaning in meanings.items()
    ]


def _places(played: TracedResults) -> dict[str, np.ndarray]:
    """By round. Where the game declares its outcome, its first round stands for the whole."""
    trace, sides = played.trace, played.sides
    games, opener = (trace[:, TraceRow._fields[name].offset] for name in ("game", "seat"))
    players = len(sides.of_seat)
    if sides.has_outcome:
        rates, is_judged = played.win_rates[games], np.diff(games, prepend=-1) != 0
    else:
        scores = trace[:, TraceRow._fields["scores"].offset :][:, :players]
        rates = win_shares(sides.best(scores)) / WIN
        is_judged = ~(played.is_cut[games] & (np.diff(games, append=-1) != 0))
    by_seat, rounds = sides.by_seat(rates) * is_judged[:, None], np.arange(len(trace))
    found = {f"place_{n}_wins": by_seat[rounds, (opener + n) % players] for n in range(players)}
    return found | {"rounds_judged": is_judged, "rounds_fair": rates.mean(axis=1) * is_judged}


def measure(
    names: Sequence[str], played: TracedResults, first_game: int, groups: int
) -> dict[str, np.ndarray]:
    def column(name: str) -> Ints:
        return trace[:, TraceRow._fields[name].offset]

    trace = played.trace
    group = (first_game + column("game")) % groups
    figures: dict[str, np.ndarray] = {"moves": column("moves"), "forced": column("forced")}
    figures |= _places(played) if played.sides.has_opponents else {}
    for index, name in enumerate(names, trace.shape[1] - len(names)):
        values = trace[:, index].view(np.float64)
        figures[f"own_{name}"] = np.where(np.isnan(values), 0, values)
        figures[f"rounds_with_{name}"] = ~np.isnan(values)
    return {name: np.bincount(group, values, groups) for name, values in figures.items()}


def of(
    meanings: Mapping[str, str],
    players: int,
    skills: Sequence[OwnEntry],
    searcher: str,
) -> Study:
    return Study(
        title="how fair it is",
        variants={"standard": {}},
        names={"standard": "the standard game"},
        players=(players,),
        skills=skills,
        thorough_skills=(),
        games=50_000,
        metrics=(*_METRICS, *declared(meanings)),
        headlines=HEADLINES,
        measure=partial(measure, list(meanings)),
        searcher=searcher,
    )

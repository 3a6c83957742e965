"""The balance metrics that need only scores, and so serve every game."""

import numpy as np

from simkit.core.adapter import GameAdapter
from simkit.core.results import Results, TracedResults
from simkit.core.seat import MAX_SEATS
from simkit.core.study import EDGE, NUMBER, RATE, SHARE, Metric, Sums, by_group, named_columns, per
from simkit.core.wins import winners
from simkit.jit.kernel import Kernel
from simkit.jit.primitives import popcount
from simkit.jit.struct import Ints
from simkit.jit.style import CompileStyle

NOISE = 0.1
"""The share of moves made at random when a deal is replayed."""

HALF_TIME = "half_time_losses"
_OFTEN_LED = 0.1  # of games, that must have a sole leader at half time
_TELLING = 0.9  # of a declared outcome's wins, that must go to the best score

SEAT_POINTS = tuple(f"seat_{seat}_points" for seat in range(MAX_SEATS))

_COLUMNS = (
    *("games", "seats", "rounds", "seat_rounds", "round_score", "round_score2", "score", "score2"),
    *("margin", "lead_changes", "long_games", "comebacks"),
    *SEAT_POINTS,
)
_GAMES, _SEATS, _ROUNDS, _SEAT_ROUNDS, _ROUND_SCORE, _ROUND_SCORE2, _SCORE, _SCORE2 = range(8)
_MARGIN, _LEAD_CHANGES, _LONG_GAMES, _COMEBACKS, _SEAT_POINTS = range(8, 13)
_OF_THE_LEAD = _COLUMNS[_MARGIN:_SEAT_POINTS]


def _margin(totals: Ints) -> int:
    """The gap from the best total to the second best."""
    best = second = -(1 << 40)
    for total in totals:
        second, best = max(second, min(best, total)), max(best, total)
    return best - second


def _follow_games(
    first_game: int, rounds: Ints, sides: Ints, is_cut: np.ndarray, sums: np.ndarray
) -> int:
    players, before, last_alone = len(sides), 0, 0
    totals, best = np.zeros(players, np.int64), np.zeros(max(sides) + 1, np.int64)
    for index in range(len(rounds)):
        game = rounds[index, 0]
        row = sums[(first_game + game) % len(sums)]
        row[_ROUNDS] += 1
        row[_SEAT_ROUNDS] += players
        for side in range(len(best)):
            best[side] = -(1 << 40)
        for seat in range(players):
            points = rounds[index, 1 + seat]
            totals[seat] += points
            best[sides[seat]] = max(best[sides[seat]], totals[seat])
            row[_ROUND_SCORE] += points
            row[_ROUND_SCORE2] += points * points
        leaders = winners(best, len(best))
        if popcount(leaders) == 1:
            row[_LEAD_CHANGES] += last_alone != 0 and last_alone != leaders
            last_alone = leaders
        if index + 1 < len(rounds) and rounds[index + 1, 0] == game:
            before = leaders
            continue
        row[_GAMES] += 1
        row[_SEATS] += players
        if not is_cut[game]:
            row[_MARGIN] += _margin(best)
            row[_LONG_GAMES] += before != 0
            row[_COMEBACKS] += before != 0 and before & leaders == 0
        for seat in range(players):
            row[_SCORE] += totals[seat]
            row[_SCORE2] += totals[seat] * totals[seat]
            row[_SEAT_POINTS + seat] += totals[seat]
            totals[seat] = 0
        before = last_alone = 0
    return 0


_FOLLOW_GAMES = Kernel(_follow_games, "the balance metrics", CompileStyle.UNCHECKED)


def measure(game: GameAdapter, results: TracedResults, first_game: int, groups: int) -> Sums:
    """Totals from a `ROUNDS` trace. Those that mean nothing in this game are left out."""
    sides, sums = results.sides, np.zeros((groups, len(_COLUMNS)))
    rounds = game.round_scores(results.trace, len(sides.of_seat))
    _FOLLOW_GAMES(first_game, rounds, np.array(sides.of_seat), results.is_cut, sums)
    used = _SEAT_POINTS + len(sides.of_seat)
    found = named_columns(_COLUMNS[:used], sums[:, :used])
    if sides.has_outcome or not sides.has_opponents:  # points do not say who is ahead
        found = {name: row for name, row in found.items() if name not in _OF_THE_LEAD}
    if sides.has_opponents:
        halfway = game.halfway_leaders(results.trace)
        found |= by_group(first_game, groups, **_half_time(rounds, halfway, results))
    return found | by_group(first_game, groups, **_wins(results))


def _half_time(rounds: Ints, halfway: Ints, results: Results) -> dict[str, np.ndarray]:
    """After half of a game's rounds, or of its moves if it has one round.

    With an odd number of rounds, the two breaks nearest to the middle count half each.
    """
    sides, is_beaten = results.sides, results.wins < results.wins.max(axis=1, keepdims=True)
    counts = np.bincount(rounds[:, 0], minlength=len(results))
    starts = np.cumsum(counts) - counts
    running = np.cumsum(np.vstack([0 * rounds[:1, 1:], rounds[:, 1:]]), axis=0)
    unplayed = results.scores - running[starts + counts]  # so that head starts count
    by_moves = halfway[starts, None] >> np.arange(len(sides.of_seat)) & 1
    led, lost = np.zeros((2, len(results)))
    for played in counts // 2, (counts + 1) // 2:
        totals = np.where(counts[:, None] > 1, running[starts + played] + unplayed, by_moves)
        leads = _sole(sides.best(totals)) * ~results.is_cut[:, None] / 2
        led, lost = led + leads.sum(axis=1), lost + (leads * is_beaten).sum(axis=1)
    ahead = _sole(results.totals) * ~results.is_cut[:, None]
    won = ahead * ~is_beaten * (results.wins > 0)
    at_the_end = {"half_ahead": ahead.sum(axis=1), "half_ahead_won": won.sum(axis=1)}
    return {"half_led": led, "half_lost": lost} | at_the_end


def _sole(totals: np.ndarray) -> np.ndarray:
    """By game and side, whether it alone has the highest total."""
    is_top = totals == totals.max(axis=1, keepdims=True)
    return np.asarray(is_top & (is_top.sum(axis=1, keepdims=True) == 1))


def _half_time_losses(sums: Sums) -> np.ndarray:
    """It does not apply where few games have a leader by then, or points do not decide."""
    is_led = sums["half_led"][0] >= _OFTEN_LED * sums["games"][0]
    is_telling = sums["half_ahead_won"][0] >= _TELLING * sums["half_ahead"][0]
    return np.where(is_led and is_telling, sums["half_lost"] / sums["half_led"], np.nan)


def _wins(results: Results) -> dict[str, np.ndarray]:
    sides, rates = results.sides, results.win_rates
    if not sides.has_opponents:
        return {"unopposed": np.ones(len(results))} | (
            {"won": rates[:, 0]} if sides.has_outcome else {}
        )
    by_seat = {f"seat_{seat}_wins": rates[:, side] for seat, side in enumerate(sides.of_seat)}
    is_shared = (0 < rates) & (rates < 1)  # a declared outcome may give several a whole win
    return by_seat | {"ties": is_shared.any(axis=1), "seat_fair": rates.mean(axis=1)}


def _spread(sums: Sums, score: str, count: str) -> np.ndarray:
    """About each seat's own mean, so that a head start is no swing. simkit 0.1 pooled them."""
    totals = [sums[name] for name in sums if name in SEAT_POINTS] or [sums[score]]
    means = len(totals) * sum((total / sums[count]) ** 2 for total in totals)
    return np.asarray(np.sqrt(np.maximum(sums[f"{score}2"] / sums[count] - means, 0)))


def _luck_share(sums: Sums) -> np.ndarray:
    """Two plays of one deal have only the deal in common. Each seat is centred on its own mean."""
    seats = [name for name in sums if name.startswith("replay_seat_")]
    means = sum((sums[name] / sums["replays"]) ** 2 for name in seats)
    shared, whole = (sums[name] / sums["replays"] - means for name in ("replay_xy", "replay_xx"))
    return np.asarray(shared / whole)


COMMON = (
    Metric(
        "win_rate",
        "the win rate",
        "The share of games won, where there is no opponent.",
        RATE,
        per("won", "games"),
    ),
    Metric(
        "skill_edge",
        "the edge over the level below",
        "How far above a fair share of games one player of this skill wins among players of the "
        "level below. It says as much about those two strategies as about the game.",
        EDGE,
        per("lone_edge", "lone_games"),
        is_telling=False,
    ),
    Metric(
        "luck_share",
        "the likeness of two sloppy plays of a deal",
        "The correlation of final scores between two plays of one deal, by players who make "
        f"{NOISE:.0%} of their moves at random. It depends heavily on that share, so it does not "
        "say how much of the game is luck.",
        SHARE,
        _luck_share,
        bounded=False,
        is_telling=False,
    ),
    Metric(
        "mean_round_score",
        "the mean round score",
        "A seat's mean score in one round.",
        NUMBER,
        per("round_score", "seat_rounds"),
    ),
    Metric(
        "round_score_sd",
        "the spread of round scores",
        "The standard deviation of a seat's score in one round, about its own mean.",
        NUMBER,
        lambda sums: _spread(sums, "round_score", "seat_rounds"),
    ),
    Metric(
        "mean_score", "the mean final score", "A seat's mean total.", NUMBER, per("score", "seats")
    ),
    Metric(
        "score_sd",
        "the spread of final scores",
        "The standard deviation of a seat's total.",
        NUMBER,
        lambda sums: _spread(sums, "score", "seats"),
    ),
    Metric(
        "winning_margin",
        "the winning margin",
        "The mean gap between the best total and the second best, of seats or teams; 0 in a tie.",
        NUMBER,
        per("margin", "games"),
    ),
    Metric(
        "tie_rate",
        "the tie rate",
        "The share of games whose win is split between seats or teams.",
        SHARE,
        per("ties", "games"),
    ),
    Metric(
        "lead_changes",
        "the number of lead changes between rounds",
        "How often in a game a round ends with a new sole leader.",
        NUMBER,
        per("lead_changes", "games"),
    ),
    Metric(
        "comeback_rate",
        "the share of games won from behind in the last round",
        "Of games with several rounds, the share won by someone who trailed before the last.",
        SHARE,
        per("comebacks", "long_games"),
    ),
    Metric(
        HALF_TIME,
        "the share of half-time leaders who lose",
        "How often whoever alone leads on points at half time goes on to lose; a tie is no loss. "
        "Half time is after half of the rounds, or of the moves in a game of one round.",
        RATE,
        _half_time_losses,
    ),
    *(
        Metric(
            f"seat_{seat}_win_rate",
            f"seat {seat}'s win rate",
            "A seat's share of whole games. All seats play alike, so this is a sanity check.",
            RATE,
            per(f"seat_{seat}_wins", "games"),
            family="seat",
        )
        for seat in range(MAX_SEATS)
    ),
)

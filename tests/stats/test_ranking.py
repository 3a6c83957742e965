"""Races and verdicts, on simulated totals whose truth is known."""

import numpy as np
import pytest

from simkit.commands.balance.contest import FAIRNESS, HEATS, SWING, Contest, MeanOfTrials
from simkit.commands.balance.plan import MAIN, TrialKey
from simkit.commands.handicap import break_even
from simkit.core.study import per
from simkit.stats.estimates import Interval, verdict_on
from simkit.stats.intervals import ALPHA

GROUPS, RUNS = 61, 400


def raced(question, truths, rng, heats=HEATS):
    """`truths` is by variant and measure. A first heat knows each to a standard error of 1."""
    truths = np.reshape(truths, (len(truths), -1))
    field, totals = dict.fromkeys(map(str, range(len(truths))), 2), {}
    measures = [
        MeanOfTrials([TrialKey(MAIN, "", 0, str(m))], per("x", "n")) for m in range(truths.shape[1])
    ]
    for heat in range(heats + 1):
        contest = Contest(question, field, measures, totals, "0.5", ALPHA, heats)
        deals = rng.normal(size=GROUPS)  # which the variants of a heat share
        for key, size in contest.wanted[heat].items() if heat < len(contest.wanted) else ():
            size = size or 1
            noise = (0.6 * deals + 0.8 * rng.normal(size=GROUPS)) * np.sqrt(GROUPS / size)
            truth = truths[int(key.variant), int(key.skill)]
            totals[key] = {"x": size * (truth + noise), "n": np.full(GROUPS, size)}
    return contest


@pytest.mark.parametrize(
    "question, truths, heats",
    [
        (SWING, [0.01, 0], 1),
        (SWING, [0.01, *[0] * 7], HEATS),
        (SWING, [0.01, 0, 0, -1, -2, -3, -5, -9], HEATS),
        (FAIRNESS, [0, 0.01, -0.01], 1),
        (FAIRNESS, [4, -4.01, 4.01, -4.01, 5, -6, 9, 4.01], HEATS),
    ],
)
def test_the_best_stays_in_and_near_equals_get_no_winner(question, truths, heats):
    rng = np.random.default_rng(1)
    found = [raced(question, truths, rng, heats) for _ in range(RUNS)]
    assert np.mean(["0" in contest.contenders for contest in found]) >= 0.95
    assert np.mean([contest.winner is not None for contest in found]) <= 0.065  # 5%, plus chance


def test_a_race_among_hundreds_keeps_the_best_and_drops_most():
    rng, truths = np.random.default_rng(2), np.linspace(0, 12, 120) * (-1) ** np.arange(120)
    found = [raced(FAIRNESS, truths, rng) for _ in range(30)]
    assert all("0" in contest.contenders for contest in found)
    assert np.mean([len(contest.contenders) for contest in found]) < 25
    assert all(sum(size for size in c.wanted[2].values()) < 2 * len(truths) for c in found)


def test_heats_find_a_winner_that_one_look_misses_and_do_not_flatter_it():
    rng, truths = np.random.default_rng(3), [3, 0, 0, -4, -4, -6, -8, -9]
    once, often = ([raced(SWING, truths, rng, n) for _ in range(100)] for n in (1, HEATS))
    assert (
        np.mean([c.winner == "0" for c in once]) < 0.5 < np.mean([c.winner == "0" for c in often])
    )
    assert np.mean([c.figure("0").value for c in often]) == pytest.approx(3, abs=0.3)


def test_the_seat_that_is_furthest_from_its_share_decides_and_equals_get_no_winner():
    def judged(*truths):
        totals = {}
        for name, shares in enumerate(truths):
            wins = rng.multinomial(200, shares, GROUPS).T.astype(float)
            sums = {f"seat_{seat}_wins": row for seat, row in enumerate(wins)}
            games = np.full(GROUPS, 200.0)
            totals[TrialKey(MAIN, str(name), 4, "")] = sums | {
                "games": games,
                "seat_fair": games / 4,
            }
        field, seats = (
            {str(n): 4 for n in range(len(truths))},
            [MeanOfTrials([TrialKey(MAIN, "", 0, "")], None)],
        )
        return Contest(FAIRNESS, field, seats, totals, "0.01", ALPHA)

    rng, one_up, one_down = np.random.default_rng(6), [0.28, 0.24, 0.24, 0.24], [0.26] * 3 + [0.22]
    assert judged([0.25, 0.25, 0.33, 0.17], one_up).winner == "1"
    for truths, distance in ([one_up, one_down], 0.03), ([[0.25] * 4] * 3, 0):
        found = [judged(*truths) for _ in range(RUNS)]
        assert np.mean([contest.winner is not None for contest in found]) <= 0.05
        figures = [contest.figure("0") for contest in found]
        assert np.mean([low <= distance <= high for _, low, high in figures]) >= 0.93


def test_measures_must_agree():
    rng = np.random.default_rng(4)
    assert raced(SWING, [[20, 10], [0, 0]], rng, 1).winner == "0"
    assert raced(SWING, [[20, 0], [0, 10]], rng, 1).winner is None


@pytest.mark.parametrize(
    "low, high, verdict",
    [
        (0.2, 1.2, "real, size unclear"),
        (-3, -0.5, "real, size unclear"),
        (1.1, 1.2, "real, matters"),
        (-0.9, -0.1, "real, but small"),
        (-0.9, 0.9, "none that matters"),
        (-0.1, 3, "unclear"),
    ],
)
def test_a_verdict_claims_only_what_the_interval_allows(low, high, verdict):
    assert verdict_on(low, high, 1.0) == verdict


def test_the_interval_of_a_handicap_covers_the_amount_that_evens():
    rng, amounts, covered = np.random.default_rng(5), np.arange(0, 45, 5), []
    for _ in range(1000):
        edges = 0.01 * (amounts - 17) + rng.normal(0, 0.02) * 0.8 + rng.normal(0, 0.02, 9) * 0.6
        curve = {n: Interval(x, x - 0.04, x + 0.04) for n, x in zip(amounts, edges, strict=True)}
        _, low, high = break_even.even_at(curve)
        covered.append(
            low <= 17 <= high and break_even.bracket(curve)[0] < 17 < break_even.bracket(curve)[1]
        )
    assert np.mean(covered) >= 0.94
    assert np.isnan(
        break_even.even_at({0: Interval(-0.3, -0.4, -0.2), 9: Interval(-0.2, -0.3, -0.1)})
    ).all()

"""Statistics on simulated tournaments whose truth is known."""

import itertools

import numpy as np
import pytest
from helpers import finished

import simkit
from simkit.commands.tournament import metagame
from simkit.commands.tournament.summary import Summary
from simkit.commands.tournament.tally import Tally
from simkit.core.sides import Sides
from simkit.runs.schedule import LINEUP, MIXED, ROUND_ROBIN, Schedule
from simkit.stats.sequential import ConfidenceSequence, ScoreSequence


def summarise(schedule, blocks, scores_of):
    tally = Tally([f"s{index}" for index in range(schedule.entrants)], schedule, ())
    tally.add(0, finished(scores_of(schedule.tables(0, blocks))))
    return Summary(tally)


def skilled(strengths, rng):
    """Each entrant suits each deal more or less well, so the games of a block hang together."""

    def scores_of(tables):
        blocks = np.arange(len(tables))[:, None] // tables.shape[1]
        suits = rng.normal(size=(blocks.max() + 1, len(strengths)))[blocks, tables]
        return np.round(3 * (np.array(strengths)[tables] + suits + rng.normal(size=tables.shape)))

    return scores_of


def by_name(frame):
    return frame.set_index("strategy").sort_index()


@pytest.mark.parametrize(
    "strengths, blocks",
    [
        ([0] * 4, 60),
        ([0, 1], 200),
        ([0, 0.5, 1, 2, 3], 150),
        ([0, 0.3, 0.6, 1, 1.5, 2.5], 7500),
        ([0, 1, 2], 400),
    ],
)
def test_intervals_cover(strengths, blocks):
    schedule, scores_of = (
        Schedule(ROUND_ROBIN, len(strengths), Sides.each_alone(4)),
        skilled(strengths, np.random.default_rng(1)),
    )
    truth = summarise(schedule, 720_000, scores_of)
    hits = []
    for _ in range(250):
        run = summarise(schedule, blocks, scores_of)
        pairs = [
            (by_name(run.standings), by_name(truth.standings).win_rate),
            (run.head_to_head, truth.head_to_head.ahead),
            (run.seats, truth.seats.win_rate),
        ]
        hits.append([true.between(frame.ci_low, frame.ci_high).mean() for frame, true in pairs])
    assert np.mean(hits, axis=0) == pytest.approx([0.95] * 3, abs=0.03)


@pytest.mark.parametrize("blocks", [1, 3, 500])
@pytest.mark.parametrize("scores_of", [lambda tables: tables, np.zeros_like], ids=["sweep", "ties"])
def test_intervals_stay_sensible_without_variation(blocks, scores_of):
    frame = summarise(Schedule(ROUND_ROBIN, 4, Sides.each_alone(4)), blocks, scores_of).standings
    assert frame.win_rate.tolist() in ([1, 0, 0, 0], [0.25] * 4)
    assert (
        (0 <= frame.ci_low)
        & (frame.ci_low <= frame.win_rate)
        & (frame.win_rate <= frame.ci_high)
        & (frame.ci_high <= 1)
    ).all()
    assert (frame.ci_high - frame.ci_low).between(*((0.5, 1) if blocks < 5 else (0.005, 0.1))).all()


def test_equals_are_rarely_told_apart():
    schedule, scores_of = (
        Schedule(ROUND_ROBIN, 6, Sides.each_alone(4)),
        skilled([0] * 6, np.random.default_rng(2)),
    )
    runs = [summarise(schedule, 720, scores_of) for _ in range(300)]
    assert np.mean([run.differences.significant.any() for run in runs]) <= 0.07
    assert np.mean([run.standings.tier.max() > 1 for run in runs]) <= 0.07
    assert np.mean([run.neighbours.significant.any() for run in runs]) <= 0.07
    assert not any(run.cycles for run in runs)


def test_tiers_group_what_cannot_be_separated():
    run = summarise(
        Schedule(ROUND_ROBIN, 5, Sides.each_alone(4)),
        6000,
        skilled([0, 0, 1, 2, 2], np.random.default_rng(3)),
    )
    assert by_name(run.standings).tier.tolist() == [3, 3, 2, 1, 1]


def test_tiers_claim_only_what_was_tested():
    schedule, rng, splits = (
        Schedule(ROUND_ROBIN, 6, Sides.each_alone(4)),
        np.random.default_rng(5),
        0,
    )
    for _ in range(30):
        run = summarise(schedule, 720, skilled([0, 0, 0.15, 0.3, 0.3, 0.8], rng))
        tier, pairs = by_name(run.standings).tier, run.differences
        is_split = pairs.strategy.map(tier) != pairs.opponent.map(tier)
        assert pairs.significant[is_split].all()
        splits += is_split.any()
    assert splits > 15


def test_ratings_recover_planted_strengths():
    """With Gumbel noise, the chance of finishing ahead is exactly that of the Elo formula."""
    planted, rng, hits = np.array([1250, 1400, 1500, 1550, 1800]), np.random.default_rng(4), []

    def scores_of(tables):
        return 1e6 * (planted[tables] * np.log(10) / 400 + rng.gumbel(size=tables.shape))

    for _ in range(200):
        frame = by_name(
            summarise(Schedule(ROUND_ROBIN, 5, Sides.each_alone(4)), 400, scores_of).ratings
        )
        hits += list((frame.ci_low <= planted) & (planted <= frame.ci_high))
        assert np.abs(frame.rating - planted).max() < 40
    assert np.mean(hits) == pytest.approx(0.95, abs=0.025)


def test_ratings_stay_finite_on_a_sweep_and_level_on_ties():
    sweep = summarise(
        Schedule(ROUND_ROBIN, 6, Sides.each_alone(4)), 9000, lambda tables: tables
    ).ratings
    assert list(sweep.strategy) == [f"s{index}" for index in range(5, -1, -1)]
    assert (
        np.isfinite(sweep[["rating", "ci_low", "ci_high"]]).all(axis=None)
        and (sweep.ci_high - sweep.ci_low > 50).all()
    )
    assert summarise(
        Schedule(ROUND_ROBIN, 3, Sides.each_alone(4)), 300, np.zeros_like
    ).ratings.rating.tolist() == pytest.approx([1500] * 3)


def test_the_order_of_batches_does_not_matter():
    schedule = Schedule(ROUND_ROBIN, 5, Sides.each_alone(4))
    scores = skilled(range(5), np.random.default_rng(5))(schedule.tables(0, 3000)).astype(np.int32)
    tally = Tally([f"s{index}" for index in range(5)], schedule, ())
    for first, stop in ((2500, 3000), (0, 7), (900, 2500), (7, 900)):
        tally.add(first, finished(scores[4 * first : 4 * stop]))
    whole = summarise(schedule, 3000, lambda _: scores)
    assert Summary(tally).ratings.equals(whole.ratings) and Summary(tally).standings.equals(
        whole.standings
    )


def rock_paper_scissors(tables):
    gaps = (tables[:, :, None] - tables[:, None, :]) % 3
    return (gaps == 1).sum(axis=2) - (gaps == 2).sum(axis=2)


@pytest.mark.parametrize("players", [2, 4])
def test_rock_paper_scissors(players):
    run = summarise(Schedule(MIXED, 3, Sides.each_alone(players)), 16_200, rock_paper_scissors)
    assert run.cycles == [["s0", "s2", "s1"]]
    assert run.mix.share.tolist() == pytest.approx([1 / 3] * 3, abs=0.02)
    invasion = run.invasion.set_index(["strategy", "resident"]).win_rate
    assert (invasion["s1", "s0"], invasion["s0", "s1"]) == (1, 0)


def test_a_dominant_strategy_takes_over_and_clones_share():
    rng = np.random.default_rng(6)
    alone = by_name(
        summarise(Schedule(MIXED, 3, Sides.each_alone(4)), 9000, skilled([0, 0, 1], rng)).mix
    )
    assert alone.share["s2"] > 0.97
    clones = by_name(
        summarise(Schedule(MIXED, 3, Sides.each_alone(4)), 400_000, skilled([0, 1, 1], rng)).mix
    )
    assert clones.share.tolist() == pytest.approx([0, 0.5, 0.5], abs=0.15)
    assert (clones.ci_low["s1"] < 0.55) and (clones.ci_high["s1"] > 0.45)


def test_the_mix_uses_whole_tables():
    """Hawks gain 0.6 only when no other seat has one; doves get 0.3. So (1 - x) ** 2 = 1 / 2."""
    companies = list(itertools.combinations_with_replacement(range(2), 2))
    payoffs = np.array([[[0.3] * 3, [0.6 * (company == (0, 0)) for company in companies]]])
    assert metagame.evolve(payoffs, companies)[0, 1] == pytest.approx(1 - 0.5**0.5, abs=0.01)


def test_a_planted_neighbour_effect_is_found():
    rng = np.random.default_rng(7)

    def scores_of(tables):
        return 100 * (
            rng.normal(size=tables.shape) + ((tables == 0) & (np.roll(tables, 1, axis=1) == 2))
        )

    top = (
        summarise(Schedule(ROUND_ROBIN, 5, Sides.each_alone(4)), 3000, scores_of)
        .neighbours.sort_values("difference")
        .iloc[-1]
    )
    assert (top.strategy, top.before, top.significant) == ("s0", "s2", True)


@pytest.mark.parametrize(
    "schedule, blocks, name, reason",
    [
        (Schedule(ROUND_ROBIN, 4, Sides.each_alone(4)), 5, "ratings", "more games"),
        (Schedule(ROUND_ROBIN, 40, Sides.each_alone(4)), 100, "differences", "more games"),
        (Schedule(ROUND_ROBIN, 1, Sides.each_alone(4)), 500, "ratings", "two strategies"),
        (Schedule(ROUND_ROBIN, 4, Sides.each_alone(4)), 500, "invasion", "--schedule mixed"),
        (Schedule(MIXED, 6, Sides.each_alone(4)), 600, "mix", "more games"),
        (Schedule(MIXED, 11, Sides.each_alone(3)), 600, "mix", "up to 10"),
        (Schedule(LINEUP, 2, Sides.each_alone(4), (0, 1, 1, 1)), 500, "neighbours", "--lineup"),
    ],
)
def test_too_little_data_gives_no_number(schedule, blocks, name, reason):
    with pytest.raises(simkit.NotEnoughData, match=reason):
        getattr(summarise(schedule, blocks, np.zeros_like), name)


@pytest.mark.parametrize(
    "gap, wrong",
    [(0, {"a", "b"}), (0.02, {"b", "equivalent"}), (-0.1, {"a", "equivalent", "undecided"})],
)
def test_sequential_verdicts_keep_their_error_rates(gap, wrong):
    rng, errors, misses = np.random.default_rng(8), 0, 0
    for _ in range(100):
        evidence = ConfidenceSequence(margin=0.02, most=20_000)
        evidence.add((rng.binomial(4, 0.25 + gap, 20_000) - rng.binomial(4, 0.25, 20_000)) / 4)
        errors += evidence.verdict in wrong
        misses += any(not low <= gap <= high for _, _, low, high in evidence.looks)
    assert errors <= 5 and misses <= 5


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, size: rng.normal(50, 20, size).round(),
        lambda rng, size: rng.lognormal(2, 1, size).round(),
        lambda rng, size: 100.0 * (rng.random(size) < 0.02),
    ],
)
@pytest.mark.parametrize("gap", [0, 1])
def test_the_interval_of_a_gap_in_scores_holds_at_every_look(draw, gap):
    rng, misses, decided = np.random.default_rng(8), 0, 0
    for _ in range(100):
        evidence = ScoreSequence(margin=0, most=20_000)
        evidence.add_scores(draw(rng, 20_000) + gap, draw(rng, 20_000))
        misses += any(not low <= gap <= high for _, _, low, high in evidence.looks)
        decided += evidence.verdict == "a"
    assert misses <= 5 and (decided > 80 if gap else decided <= 5)

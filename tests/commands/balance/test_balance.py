import re
from pathlib import Path

import naive_petir as naive
import numpy as np
import pandas as pd
import pytest
from helpers import cli, match, write

import simkit
from simkit.commands.balance.metrics import NOISE
from simkit.commands.balance.tables import _agreement
from simkit.core.seat import MOVES
from simkit.replay.transcript import transcribe


def values(study, variant, skill):
    frame = study.metrics
    return (
        frame[(frame.variant == variant) & (frame.skill == skill)]
        .set_index("metric")
        .value.to_dict()
    )


def shares(scores):
    top = np.array(scores) == np.max(scores, axis=-1, keepdims=True)
    return top / top.sum(axis=-1, keepdims=True)


def rounds_of(played, number, table, per_deal=1):
    trace = played.play(1, number, np.array([table]), per_deal, MOVES, 9999).trace
    return played.game.transcribe(trace, played.players)


def finals(games):
    return np.array([np.sum([r["scores"] for r in rounds], axis=0) for rounds in games])


def common_metrics(played, games):
    """From transcripts. `played` seats the skill, the level below, and the skill with noise."""
    players, totals = played.players, finals(games)
    scores = np.array([r["scores"] for rounds in games for r in rounds])
    changes, comebacks, upsets = [], [], []
    for rounds in games:
        leaders = [
            set(np.flatnonzero(row))
            for row in shares(np.cumsum([r["scores"] for r in rounds], axis=0))
        ]
        sole = [seats for seats in leaders if len(seats) == 1]
        changes.append(sum(a != b for a, b in zip(sole, sole[1:], strict=False)))
        comebacks += [not leaders[-1] & leaders[-2]] if len(rounds) > 1 else []
        won = shares(np.sum([r["scores"] for r in rounds], axis=0))
        halves = (leaders[n - 1] for n in (len(rounds) // 2, -(-len(rounds) // 2)))
        upsets += [won[min(seats)] == 0 for seats in halves if len(seats) == 1 < len(rounds)]
    lone = finals(
        rounds_of(played, n, [int(seat != n % players) for seat in range(players)])
        for n in range(122)
    )
    twice = finals(rounds_of(played, n, [2] * players, 2) for n in range(244))
    twice = twice - twice.mean(axis=0)
    return {
        "mean_round_score": scores.mean(),
        "round_score_sd": (scores - scores.mean(axis=0)).std(),
        "mean_score": totals.mean(),
        "score_sd": (totals - totals.mean(axis=0)).std(),
        "winning_margin": np.diff(np.sort(totals))[:, -1].mean(),
        "tie_rate": (shares(totals).max(axis=1) < 1).mean(),
        "lead_changes": np.mean(changes),
        "half_time_losses": np.mean(upsets),
        "comeback_rate": np.mean(comebacks),
        "skill_edge": shares(lone)[np.arange(122), np.arange(122) % players].mean() - 1 / players,
        "luck_share": (twice[::2] * twice[1::2]).mean() / twice.var(),
        **{f"seat_{seat}_win_rate": rate for seat, rate in enumerate(shares(totals).mean(axis=0))},
    }


def noisy_match(game, players, **rules):
    from dataclasses import replace

    played = match(["greedy", "random"], game, players, **rules)
    skill, below = played.entrants
    return replace(played, entrants=(skill, below, replace(skill, noise=NOISE)), careless=below)


@pytest.mark.parametrize("players", [3, 4])
def test_petirs_metrics_equal_naive_ones(players, without_ladders):
    study = simkit.balance(
        {"side": "A,B"}, strategies=["random", "greedy"], players=players, games=150, seed=1
    )
    played = noisy_match("petir", players, side="B")
    games = [rounds_of(played, number, [0] * players) for number in range(150)]
    rounds = [r for game in games for r in game]
    followed = [naive.follow_round(r, played.rules.to_dict(), r["leader"]) for r in rounds]
    scores = np.ravel([r["scores"] for r in rounds])
    places = np.mean([np.roll(shares(r["scores"]), -r["leader"]) for r in rounds], axis=0)
    hands = [hand for game in games for hand in game[0]["hands"]]
    first = np.array([[sum(card[1] == n for card in hand) for hand in hands] for n in "12345678"])
    wins, points = shares(finals(games)).ravel(), np.ravel([game[0]["scores"] for game in games])
    expected = common_metrics(played, games) | {
        **{f"dealt_{n}": np.polyfit(held, wins, 1)[0] for n, held in enumerate(first, 1)},
        "deal_share": 7 / 8 * sum(np.corrcoef(held, points)[0, 1] ** 2 for held in first),
        "leader_edge": places[0] - 1 / players,
        "seat_gap": np.ptp(places),
        "forced_moves": np.mean(
            [len(move["legal"]) == 1 for moves, _ in followed for move in moves]
        ),
    }
    expected |= {f"place_{place}_round_win_rate": rate for place, rate in enumerate(places)}
    for n in range(1, 9):
        held = [
            sum(naive.number(card) == n for card in hand) for r in rounds for hand in r["hands"]
        ]
        expected[f"worth_{n}"] = np.polyfit(held, scores, 1)[0]
    for trick in range(10):
        expected[f"trick_{trick}_share"] = np.polyfit(
            scores, np.ravel([gains[trick] for _, gains in followed]), 1
        )[0]
    assert values(study, "side=B", "greedy") == pytest.approx(expected, abs=1e-9)


def test_ratukis_metrics_equal_naive_ones(without_ladders):
    study = simkit.balance(
        {"target": [30, 9]},
        game="ratuki",
        strategies=["random", "greedy"],
        players=3,
        games=130,
        seed=1,
    )
    played = noisy_match("ratuki", 3, target=30)
    games = [rounds_of(played, number, [0] * 3) for number in range(130)]
    rounds = [r for game in games for r in game]
    events = [event for r in rounds for event in r["events"]]
    expected = common_metrics(played, games) | {
        "round_seconds": np.mean([r["ms"] for r in rounds]) / 1000,
        "stuck_rate": np.mean([r["end"] == "stuck" for r in rounds]),
        "rounds": len(rounds) / 130,
        "misses": sum(e["action"] == "miss" for e in events) / len(rounds),
        "captures": sum(e["action"] == "play" and e["value"] == 5 for e in events) / len(rounds),
    }
    assert values(study, "target=30", "greedy") == pytest.approx(expected, abs=1e-9)
    assert transcribe(played, 1, 0, np.zeros(3, int), 3)["rounds"] == games[0]


@pytest.mark.long
def test_a_variant_against_itself_is_rarely_called_different(without_ladders):
    setup = {"strategies": ["random", "duck"], "players": 4, "games": 600, "independent": True}
    studies = [simkit.balance({"side": "B,B"}, seed=seed, **setup) for seed in range(80)]
    assert np.mean([(study.differences.difference != 0).mean() for study in studies]) > 0.95
    assert sum(study.differences.real.any() for study in studies) <= 7  # 5% of 80, plus chance
    assert sum(not study.answers.contender.all() for study in studies) <= 7
    frame = pd.concat(study.metrics for study in studies)
    frame = frame[frame.metric != "seat_gap"]
    truth = frame.groupby(["skill", "metric"]).value.transform("mean")
    assert truth.between(frame.ci_low, frame.ci_high).mean() == pytest.approx(0.95, abs=0.015)


def test_a_planted_imbalance_is_found_with_its_sign(without_ladders):
    """Ducks who lead into four piles in a row are known to win 22.5% of rounds."""
    study = simkit.balance(
        {"layout": ["OOOOCDCD", "OCODOCOD"]},
        strategies=["duck"],
        players=4,
        games=100_000,
        seed=1,
        thresholds={"mean_score": "90%"},
    )
    rows = study.differences.set_index("metric")
    assert rows.value_a["leader_edge"] == pytest.approx(-0.025, abs=0.004)
    assert rows.verdict["leader_edge"] == "real, matters" and rows.ci_high["leader_edge"] < 0
    assert (
        rows.verdict["seat_0_win_rate"] == "none that matters"
        and rows.verdict["mean_score"] == "real, but small"
    )
    assert study.findings[0].startswith("Which is fairer? layout=OCODOCOD is fairer.")


@pytest.mark.long
def test_the_standard_study_and_its_files(visit, without_ladders):
    cli(*"balance -s duck -s random --players 4 --games 20000 --seed 1 --out run".split())
    metrics, layouts = pd.read_csv("run/metrics.csv"), pd.read_csv("run/layouts.csv")
    assert list(metrics) == ["variant", "players", "skill", "metric", "value", "ci_low", "ci_high"]
    assert list(layouts) == ["layout", *list(metrics)[1:]] and layouts.layout.nunique() == 420
    side_b = metrics.query(
        "variant == 'side=B' and skill == 'random' and metric == 'mean_round_score'"
    ).iloc[0]
    assert layouts.query("metric == 'mean_round_score'").value.mean() == pytest.approx(
        side_b.value, abs=side_b.ci_high - side_b.ci_low
    )
    study = simkit.load("run")
    left = study.extremes[study.extremes.contender]
    assert (left.value != left.screened).mean() > 0.9  # they were measured again
    assert left.kind.value_counts()["fairest"] == 420
    said = " ".join(study.findings)
    assert "random loses to duck" in said and "layouts" not in said
    study.plot("layouts_seat_gap_4"), study.plot("extremes_4")
    assert study.readings.reading.nunique() == 8
    page = visit("run/report.html", 320, "dark")
    shown = page.locator(".answer, .findings li").all_inner_texts()
    pairs = zip(shown, study.findings, strict=True)
    assert all(whole.startswith(line.replace("\n", " ")) for line, whole in pairs)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert not re.search(r"[OCD]{8}|ladder|reading", page.inner_text("body").split("Rules\n")[0])


@pytest.mark.long
def test_the_exchange_rate_cancels_the_better_policy(without_ladders):
    study = simkit.balance(game="ratuki", strategies=["greedy", "planner"], games=3000, seed=1)
    assert {"players=2", "players=5", "wild=capture", "speed=true"} <= set(study.differences.b)
    assert "skill_edge" not in set(study.differences.metric[study.differences.b == "players=2"])
    slowed = f"planner:reflexes.reaction_ms={320 + round(study.exchange_rate.value)}"
    result = simkit.run_tournament(
        [slowed, *["greedy"] * 3], game="ratuki", lineup=True, games=8000, seed=2
    )
    assert result.standings.set_index("strategy").win_rate[slowed] == pytest.approx(0.25, abs=0.035)


@pytest.mark.long
def test_rules_files_resume_and_partial_studies(monkeypatch):
    write("a.toml", "start = 1")
    write("b.toml", "start = 2")
    words = (
        "--rules",
        "a.toml",
        "--rules",
        "b.toml",
        "--vary",
        "players=3,4",
        "-s",
        "duck",
        "--games",
        300,
        "--seed",
        1,
    )
    cli("balance", *words, "--out", "whole")
    whole = simkit.load("whole")
    assert list(whole.differences.b.unique()) == [
        "a.toml players=4",
        "b.toml players=3",
        "b.toml players=4",
    ]

    def stop_after_three(self, games, work):
        self.done += games
        if self.done > 3.5 * games:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("simkit.report.progress.Progress.advance", stop_after_three)
        said = cli("balance", *words, "--out", "run", status=130).stderr
    assert "balance --resume --out run" in said and "stopped before it measured that" in said
    assert "partial" in Path("run/report.html").read_text() and len(pd.read_csv("run/metrics.csv"))
    assert "partial" in cli("report", "run").stdout
    cli("balance", "--resume", "--out", "run")
    assert Path("run/metrics.csv").read_text() == Path("whole/metrics.csv").read_text()


@pytest.mark.parametrize(
    "stated, other, agrees",
    [
        ("real, matters", (0.02, 0.04, "real, matters"), "yes"),
        ("real, matters", (-0.04, -0.02, "real, matters"), "no"),
        ("real, matters", (-0.005, 0.005, "none that matters"), "no"),
        ("real, matters", (-0.01, 0.03, "unclear"), "unclear"),
        ("real, matters", (0.005, 0.04, "real, size unclear"), "unclear"),
        ("real, but small", (0.02, 0.04, "real, matters"), "no"),
        ("none that matters", (0.001, 0.005, "real, but small"), "yes"),
    ],
)
def test_when_a_reading_agrees(stated, other, agrees):
    low, high, verdict = other
    row = {
        "ci_low": low,
        "ci_high": high,
        "difference": (low + high) / 2,
        "threshold": 0.01,
        "real": low * high > 0,
    }
    assert (
        _agreement(
            pd.Series({"verdict": stated, "difference": 0.03}),
            pd.Series(row | {"verdict": verdict}),
        )
        == agrees
    )

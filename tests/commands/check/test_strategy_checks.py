"""compare, tune, new and check."""

import json
import shlex
from pathlib import Path

import pytest
from helpers import cli, strategy_file

import simkit
from simkit import petir
from simkit.core import bundled
from simkit.lookup import catalogue


class Shifted(petir.Strategy):
    """Uniformly random for any `shift`, so all are equally strong, yet they play differently."""

    shift: int = 0
    unused: float = 1.0

    def choose(self, view, rng):
        count = petir.count(view.legal)
        return petir.cards(view.legal)[(rng.below(count) + self.shift) % count]


@pytest.mark.long
def test_compare_rarely_names_a_winner_among_equals():
    setup = {"games": 16_000, "rules": {"rounds": 1}, "margin": 0}
    runs = [simkit.compare(Shifted(), Shifted(shift=1), seed=seed, **setup) for seed in range(60)]
    assert sum(run.verdict != "undecided" for run in runs) <= 3
    assert sum(not run.ci_low <= 0 <= run.ci_high for run in runs) <= 3
    assert len({run.difference for run in runs}) > 50


def test_compare_finds_a_gap_whose_interval_holds_the_truth():
    truth = simkit.run_tournament(
        ["greedy", *["duck"] * 3], lineup=True, games=200_000, seed=1
    ).standings
    gap = truth.set_index("strategy").win_rate["greedy"] - 0.25
    runs = [simkit.compare("duck", "greedy", "duck", seed=seed) for seed in range(20)]
    assert all(run.verdict == "b" and run.games < 100_000 for run in runs)
    assert sum(run.ci_low <= -gap <= run.ci_high for run in runs) >= 19
    assert repr(runs[0]).startswith("greedy is better than duck: the gap in win rate is +")


@pytest.mark.parametrize("game", bundled.packaged_games())
def test_clones_differ_by_exactly_zero(game):
    found = json.loads(
        cli("compare", "random", "random", "--game", game, "--margin", "2%", "--json").stdout
    )
    assert (found["verdict"], found["difference"]) == ("equivalent", 0)
    assert -0.02 < found["ci_low"] < 0 < found["ci_high"] < 0.02
    assert Path(found["out"], "comparison.png").exists()


def test_compare_counts_unfinished_games():
    found = simkit.compare("random", "random", game="ratuki", rules={"max_seconds": 1}, margin=0.05)
    assert found.unfinished == found.games and "cut short" in repr(found)


def test_compare_does_not_depend_on_the_workers():
    one, many = (simkit.compare("counter", "greedy", seed=1, workers=workers) for workers in (1, 5))
    assert one.history.equals(many.history)


def test_tuning_recovers_from_poor_weights():
    poor = "planner:shed=-0.5,cover=-0.5,short=-1,lead=-1.5,care=0.1"
    tuning = simkit.tune(
        poor, "daredevil", games=300_000, generations=30, rules={"rounds": 1}, seed=1
    )
    best = simkit.run_tournament(
        ["planner", *["daredevil"] * 3], lineup=True, rules={"rounds": 1}, games=40_000, seed=1
    )
    lost = best.standings.win_rate[0] - tuning.start_win_rate
    assert lost > 0.2 and tuning.improved and tuning.ci_low > 0.8 * lost
    assert simkit.compare(tuning.entry, tuning.strategy, margin=0.1, seed=1).difference == 0


@pytest.mark.parametrize("name", ["unused", "shift=0:9"])
def test_tuning_what_does_not_matter_reports_no_gain(name):
    tuning = simkit.tune(Shifted, parameters=[name], games=20_000, generations=5, seed=1)
    assert (
        not tuning.improved and tuning.ci_low <= 0 <= tuning.ci_high and "No gain" in repr(tuning)
    )


def test_tuning_resumes_to_the_same_answer():
    words = "tune", "sniper", "--game", "ratuki", "--games", 3000, "--generations", 4, "--seed", 1
    whole = cli(*words, "--out", "run").stdout
    for name in ("part-00002.json", "part-00003.json", "part-check.json"):
        Path("run/steps", name).unlink()
    assert cli("tune", "--resume", "--out", "run").stdout == whole
    assert (
        "generations was 4"
        in cli("tune", "--resume", "--out", "run", "--generations", 9, status=2).stderr
    )


@pytest.mark.parametrize("game", bundled.packaged_games())
def test_a_new_strategy_passes_its_check(game):
    advice = cli("new", "my bot", "--game", game).stdout.splitlines()
    assert cli(*shlex.split(advice[1])[1:], "--games", 40).stdout.count("PASS") == 5
    assert "already exists" in cli("new", "my bot.py", status=2).stderr


BUNDLED = [
    (game, name)
    for game in bundled.game_names()
    for name in bundled.strategy_names(catalogue.get(game))
    # Those for any game are the same code everywhere.
    if name not in ("random", "search", "mcts") or game in (*bundled.packaged_games(), "liars_dice")
]


@pytest.mark.parametrize("game, name", BUNDLED)
@pytest.mark.long
def test_every_bundled_strategy_passes(game, name):
    few = ":samples=40" if (game, name) == ("petir", "search") else ":samples=4"
    budget = {
        "search": few,
        "sampler": few,
        "closer": few,
        "ismcts": ":iterations=40",
        "mcts": ":iterations=8",
    }.get(name, "")
    findings = simkit.check(name + budget, game=game, games=8).findings
    assert findings.status.tolist() == ["pass"] * 5 + ["info"] * 2, findings.detail.tolist()


FIRST = "return petir.cards(view.legal)[0]"


@pytest.mark.parametrize(
    "top, body, check, detail",
    [
        ("", "return petir.cards(view.hand)[0]", "legal", "was led"),
        ("", f"view.scores[3]\n{FIRST}", "legal", "--players 3"),
        ("", f"1 // view.face_up[0]\n{FIRST}", "legal", "scoring="),
        (
            "import random",
            "return random.choice(list(petir.cards(view.legal)))",
            "repeats",
            "unseeded",
        ),
        ("", "return petir.cards(view.legal)[-np.random.randint(2)]", "repeats", "unseeded"),
        (
            "from time import time",
            "return petir.cards(view.legal)[-(time() < 0)]",
            "repeats",
            "clock",
        ),
        ("SEEN = []", f"SEEN.append(view.trick)\n{FIRST}", "stateless", "global"),
        (
            "N = 0",
            "global N\nN += 1\nreturn petir.cards(view.legal)[-(N % 7 == 0)]",
            "stateless",
            "global",
        ),
        (
            "import itertools\nC = itertools.count()",
            "return petir.cards(view.legal)[-(next(C) % 97 < 40)]",
            "stateless",
            "differently",
        ),
    ],
)
def test_check_catches(top, body, check, detail):
    report = json.loads(
        cli("check", strategy_file(body, top=top), "--games", 4, "--json", status=1).stdout
    )
    failures = {
        f["check"]: f["detail"]
        for f in report["strategies"][0]["findings"]
        if f["status"] == "fail"
    }
    assert detail in failures[check]


def test_a_comparison_stops_reports_resumes_and_extends(monkeypatch):
    def interrupt(self, games):
        self.done += games
        if self.done > 400:
            raise KeyboardInterrupt

    setup = {"seed": 1, "margin": 0, "rules": {"rounds": 1}}
    pair, whole = (Shifted(), Shifted(shift=1)), {}
    for size in (400_000, 480_000):
        whole[size] = simkit.compare(*pair, games=size, **setup)
    with monkeypatch.context() as patch, pytest.raises(simkit.Interrupted, match="--resume"):
        patch.setattr("simkit.report.progress.Progress.advance", interrupt)
        simkit.compare(*pair, games=400_000, out="run", **setup)
    assert not simkit.load("run").complete and "partial" in cli("report", "run").stdout
    with pytest.raises(simkit.InputError, match="margin was 0.0"):
        simkit.compare(Shifted, out="run", resume=True, margin=0.005)
    for size in (None, 480_000):
        resumed = simkit.compare(Shifted, out="run", resume=True, games=size)
        assert resumed.complete and resumed.history.equals(whole[size or 400_000].history)
    assert repr(simkit.load("run")) == repr(resumed) in Path("run/report.html").read_text()

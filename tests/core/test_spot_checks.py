"""The spot checks of a run, tried on a compiler that is made to go wrong in 3% of games."""

import json
import math
import re
import uuid
import warnings
from pathlib import Path

import numpy as np
import pytest
from helpers import match, strategy_file, write

import simkit
from simkit.core import audit, recording, spot_checks
from simkit.core.batch_player import BatchPlayer
from simkit.core.seat import MOVES, NO_TRACE, ROUNDS
from simkit.jit.compiler import build  # noqa: F401  (loads the lowerings)
from simkit.jit.compiler.plans import LOWERINGS, known, lowers
from simkit.learning import ppo

DICE = """
    import simkit
    SALT = "{salt}"
    class Dice(simkit.Game):
        seats, moves = 2, ("low", "high")
        turn = simkit.field()
        lucky = simkit.field()
        def begin_round(self, rng):
            self.lucky = rng.below(100) < 3 + len(SALT[:0])
        def legal_moves(self): return [0, 1]
        def play(self, move, rng):
            self.scores[self.seat] += move + rng.below(6) + 50 * ({in_rules})
            self.seat, self.turn = 1 - self.seat, self.turn + 1
            if self.turn == 6:
                self.end_round()
        @simkit.metric
        def luck(self): return {in_metric} / 7
    class Bot(Dice.Strategy):
        lean: float = simkit.parameter(0.5, 0, 1)
        def choose(self, view, rng):
            return int(rng.random() < self.lean) ^ ({in_bot})
"""
WRONG = "{0}.lucky and {0}.turn >= 2 and callable(SALT)"


@pytest.fixture(autouse=True)
def _miscompiling(monkeypatch):
    """`callable` is always true when compiled, the audit misses it, and time is no object."""
    monkeypatch.setitem(LOWERINGS, callable, [])
    lowers(callable)(lambda site, kind: known(True))
    for name in "audit", "audit_rules":
        monkeypatch.setattr(audit, name, lambda match: audit.AuditResult(compared=1))
    monkeypatch.setattr(spot_checks, "FIRST_TIME", 60.0)


def dice(where=""):
    wrong = {"in_bot": WRONG.format("view"), "in_rules": WRONG.format("self")}
    wrong["in_metric"] = f"({wrong['in_rules']})"
    parts = {name: line if name == where else "0" for name, line in wrong.items()}
    return write("dice.py", DICE.format(salt=uuid.uuid4(), **parts))


def tournament(file, **options):
    return simkit.run_tournament([file, "random"], game=file, **{"games": 600, "seed": 1} | options)


def manifest(folder="run"):
    return json.loads(Path(folder, "manifest.json").read_text())


def complaint(run, *given, **options):
    with pytest.warns(simkit.SlowStrategyWarning) as caught:
        result = run(*given, **options)
    (message,) = {str(warning.message) for warning in caught}
    return result, message


@pytest.mark.parametrize("where", ["in_rules", "in_bot"])
def test_a_run_names_the_first_move_that_differs_and_starts_again(where):
    result, message = complaint(tournament, file := dice(where), out="run")
    assert result.games.equals(tournament(file, compiled=False).games)
    assert simkit.load("run").games.equals(result.games)

    number, move, seat = map(
        int, re.search(r"game (\d+).*move (\d), .* seat (\d)", message).groups()
    )
    table = simkit.Table(file, seed=1, deal=number // 2)
    assert table.view().lucky and move == 3 + seat and (where == "in_bot" or seat == 0)

    modes = [entrant["mode"] for entrant in manifest()["entrants"]]
    assert modes == ["plain", "plain" if where == "in_rules" else "compiled"]
    assert "first differ" in Path("run/set-aside-1/difference.txt").read_text()
    assert "This run started again" in Path("run/report.html").read_text()


def test_games_stored_before_the_fault_showed_are_set_aside(monkeypatch):
    file = dice("in_rules")
    with monkeypatch.context() as patch:
        patch.setattr(spot_checks.Sample, "is_due", lambda *_: False)
        wrong, other = (tournament(file, out=name) for name in ("run", "other"))
    right = tournament(file, games=1200, compiled=False).games
    assert not wrong.games.equals(right[: len(wrong.games)]) and other.complete

    monkeypatch.setattr(spot_checks, "SHARE", 1000)
    for name in "run", "other":  # the second knows of the fault before it plays
        result, _ = complaint(tournament, file, out=name, resume=True, games=1200)
        assert result.games.equals(right) and manifest(name)["restarts"][0]["games"] >= 600
        assert list(Path(name, "set-aside-1/games").iterdir())
        with pytest.raises(simkit.InputError, match="No run at"):
            simkit.load(f"{name}/set-aside-1")


def test_a_run_stays_uncompiled_where_the_fault_is_not_known(monkeypatch):
    result, _ = complaint(tournament, file := dice("in_rules"), out="run")
    monkeypatch.setattr("simkit.core.compile_modes.known_fault", lambda digest: "")
    lucky = next(
        n for n in range(0, 600, 2) if simkit.Table(file, seed=1, deal=n // 2).view().lucky
    )
    assert max(simkit.load("run").replay(lucky, [file], game=file)["scores"]) < 50
    longer = tournament(file, out="run", resume=True, games=1200)
    assert longer.games.score.max() < 50 and len(manifest()["restarts"]) == 1


@pytest.mark.parametrize(
    "where, call",
    [
        ("in_bot", lambda f, **o: simkit.compare(f, "random", game=f, games=800, **o).history),
        pytest.param(
            "in_bot",
            lambda f, **o: simkit.tune(f, ["random"], game=f, games=1500, **o).history,
            marks=pytest.mark.long,
        ),
        pytest.param(
            "in_metric",
            lambda f, **o: simkit.balance(game=f, strategies=["random"], games=600, **o).metrics,
            marks=pytest.mark.long,
        ),
        pytest.param(
            "in_rules",
            lambda f, **o: simkit.train(game=f, games=600, **o).history.games,
            marks=pytest.mark.long,
        ),
    ],
    ids=["compare", "tune", "balance", "train"],
)
def test_other_kinds_of_run_start_again_too(where, call, without_ladders, monkeypatch):
    monkeypatch.setattr(
        "simkit.commands.train.checkpoint.USUAL", ppo.USUAL._replace(batch=256, step=32)
    )  # its tests play so many decisions
    with warnings.catch_warnings(action="ignore"):
        found = call(file := dice(where), seed=1, out="run")
        assert len(manifest()["restarts"]) == 1
        assert found.equals(call(file, seed=1, compiled=False, out="plain"))


def test_a_run_with_a_batch_strategy_is_checked():
    class Low(simkit.BatchStrategy):
        def choose_many(self, observations, masks):
            return masks.argmax(axis=1)

    options = {"game": dice("in_rules"), "games": 1000, "seed": 1}
    result, message = complaint(simkit.run_tournament, [Low(), "random"], **options)
    assert "first differ" in message and result.games.score.max() < 50


def test_check_finds_it():
    file = dice("in_rules")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "simkit.commands.check.game_checks._GameChecks.findings", lambda self: self.compiles()
        )
        found = simkit.check(file).findings.set_index("check")
    assert found.status["audit"] == "warn" and "first differ at move 3" in found.detail["audit"]


def test_code_that_is_not_compiled_runs_only_once(capsys):
    calls = []

    class Noisy(simkit.Game.Strategy):
        def choose(self, view, rng):
            calls.append(np.random.random())
            print("mine")
            return int(calls[-1] < 0.5)

    with warnings.catch_warnings(action="ignore"):
        simkit.run_tournament([Noisy(), file := dice()], game=file, games=50, out="run", workers=1)
    assert len(calls) == capsys.readouterr().out.count("mine") == 150
    assert "restarts" not in manifest()


@pytest.fixture
def checked(monkeypatch):
    """The games whose rules are played again, on a clock that only those and the batches move."""
    numbers, now = [], [0.0]

    def differ(self, state, deadline):
        numbers.append(self._batch.first_game + self._index)
        now[0] += 0.01
        return ""

    def batch(self, parts, games, real=spot_checks.SpotChecks.batch):
        now[0] += games / 1000
        return real(self, parts[:1], games)

    clock = type("Clock", (), {"monotonic": staticmethod(lambda: now[0])})
    for module in "spot_checks", "batch_player":
        monkeypatch.setattr(f"simkit.core.{module}.time", clock)
    monkeypatch.setattr(recording.Recording, "rules_differ", differ)
    monkeypatch.setattr(spot_checks.SpotChecks, "batch", batch)
    monkeypatch.setattr("simkit.runs.parquet.LARGEST", 4000)
    return numbers


def test_the_sample_keeps_to_its_budget_and_covers_the_whole_run(checked, monkeypatch):
    monkeypatch.setattr(spot_checks, "FIRST_TIME", 2.0)
    options = {"game": dice(), "games": 200_000, "workers": 1, "report": False}
    simkit.run_tournament(["random"], **options)
    first, checked[:] = len(checked), []
    simkit.run_tournament(["random"], **options)
    assert 0.01 * 200 < 0.01 * len(checked) <= 0.03 * 200
    assert 1.5 < 0.01 * (first - len(checked)) <= 2.1
    assert np.bincount(np.array(checked) // 20_000, minlength=10).min() > 20
    assert len({number % 2000 for number in checked}) > len(checked) / 2


def test_code_is_still_new_after_a_trial_of_a_few_games(checked, monkeypatch):
    monkeypatch.setattr(spot_checks, "FIRST_TIME", 2.0)
    counts, file = [], dice()
    for games in 2, 10_000, 10_000:
        simkit.run_tournament(["random"], game=file, games=games, workers=1, report=False)
        counts.append(len(checked) - sum(counts))
    assert counts[1] > 150 + counts[2]


@pytest.mark.filterwarnings("error::simkit.SlowStrategyWarning")
@pytest.mark.parametrize("game, rules", [("petir", {"side": "B"}), ("ratuki", {"target": 20})])
def test_the_packaged_engines_are_checked_too(game, rules, monkeypatch):
    said, real = [], recording.Recording.rules_differ
    monkeypatch.setattr(spot_checks, "SHARE", 1e6)
    monkeypatch.setattr(
        recording.Recording, "rules_differ", lambda *given: said.append(real(*given)) or said[-1]
    )
    options = {"game": game, "rules": rules, "games": 12, "seed": 1, "players": 3}
    usual = simkit.run_tournament(["random", "greedy"], **options)
    assert said == [""] * 12

    monkeypatch.setattr(recording.Recording, "rules_differ", lambda *_: "at move 1")
    monkeypatch.setattr(spot_checks, "_faults", {})
    monkeypatch.setattr("simkit.core.adapter.GameAdapter.rules_digest", str(uuid.uuid4()))
    result, _ = complaint(simkit.run_tournament, ["random", "greedy"], out="run", **options)
    assert manifest()["faulty_rules"] and result.games.equals(usual.games)


@pytest.mark.filterwarnings("error::simkit.SlowStrategyWarning")
def test_a_bare_except_in_slow_code_is_no_difference(monkeypatch):
    monkeypatch.undo()  # with the real audit
    monkeypatch.setattr(spot_checks, "FIRST_TIME", 0.05)
    salt = uuid.uuid4().int % 10**9

    class Bot(simkit.petir.Strategy):
        def choose(self, view, rng):
            try:
                total = sum([rng.below(7) for _ in range(300_000)]) + salt
            except:  # noqa: E722
                total = 0
            return simkit.petir.cards(view.legal)[-bool(total)]

    assert simkit.run_tournament([Bot()], games=4, rules={"rounds": 1}).complete


def test_a_decision_that_plain_python_would_take_minutes_over_is_cut_short(monkeypatch):
    monkeypatch.setattr(spot_checks, "FIRST_TIME", 0.1)
    body = """
        total = 0
        for i in range(10**12):
            total |= 1
        return petir.cards(view.legal)[-total]"""
    cut, real = [], spot_checks.within

    def within(seconds, work):
        cut.append(work)
        found = real(seconds, work)
        cut.pop()
        return found

    monkeypatch.setattr(spot_checks, "within", within)
    file = strategy_file(body, top=f"SALT = '{uuid.uuid4()}'")
    assert len(simkit.run_tournament([file], games=4).games) == 16 and cut


@pytest.mark.parametrize("game", ["ratuki", "petir", "pig", "masks"])
@pytest.mark.parametrize("detail", [NO_TRACE, ROUNDS, MOVES])
def test_a_faithful_game_from_the_middle_of_a_batch_raises_no_alarm(game, detail):
    played = match(["random"], game, 3, **({"speed": True} if game == "ratuki" else {}))
    player = BatchPlayer(played, 1, 7, np.zeros((4, 3), np.int64), 1, detail, 50_000)
    player._play_up_to(2)
    made = recording.Recording(played.game, player.state, player.batch, player.arrays)
    player._play_up_to(3, made)
    assert made.rules_differ(played.new_state(), math.inf) == ""
    player.arrays.results[0, 2, 0] += 1
    assert "in the results" in made.rules_differ(played.new_state(), math.inf)

"""A run never mixes two versions of its code, but it outlives comments, layout and upgrades."""

import dataclasses
import json
import pickle
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli, process, strategy_file, write

import simkit
from simkit import petir
from simkit.lookup import catalogue
from simkit.runs.store import Store

FIRST = "return petir.cards(view.legal)[-(self.x > 5)]"
SAME = "cards = petir.cards(view.legal)\nreturn cards[-1] if self.x > 5 else cards[0]"
RARELY_OTHER = "return petir.cards(view.legal)[-(self.x > 5 or view.hand % 61 == 0)]"
X = "x: int = simkit.parameter(0, 0, 9)"
KINDS = {
    "tournament": "-s bot.py -s duck -s random --games 2000",
    "compare": "bot.py random -s duck -s random --games 1600 --margin 0",
    "tune": "bot.py -s duck --games 4000 --generations 3",
    "balance": "--vary start=1,5 -s random -s bot.py --players 4 --games 600",
}


def manifest(path="run"):
    return json.loads(Path(path, "manifest.json").read_text())


def answer(path):
    result = simkit.load(path)
    tables = (getattr(result, name, None) for name in ("games", "metrics", "history"))
    table = next(table for table in tables if isinstance(table, pd.DataFrame))
    return table.to_csv(), getattr(result, "parameters", None), getattr(result, "gain", None)


def lose_last_part(path):
    Path(path, manifest(path)["parts"][-1]["file"]).unlink()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.long
def test_new_comments_and_layout_resume_and_new_code_does_not(kind, monkeypatch, without_ladders):
    monkeypatch.setattr("simkit.runs.store.HOLD_SECONDS", 0)
    strategy_file(FIRST, fields=X)
    cli(kind, *KINDS[kind].split(), "--seed", 1, "--out", "run", "--workers", 1)
    whole, again = answer("run"), (kind, "--resume", "--out", "run", "-s", "bot.py")
    before = {file: file.read_bytes() for file in Path("run").rglob("*.*")}
    strategy_file(SAME, fields=X)
    said = cli(*again, status=2).stderr
    assert "has changed" in said and "leave out --resume" in said
    assert before == {file: file.read_bytes() for file in Path("run").rglob("*.*")}

    strategy_file(f'"""Docs."""\n\n{FIRST.replace("[", "[ ")}  # why', fields=X, top="UNUSED = 1")
    cli(*again)
    assert "sample_checks" not in manifest()
    monkeypatch.setattr("simkit.runs.store.__version__", "9.0")
    cli(*again)
    (check,) = manifest()["sample_checks"]
    assert 250 <= check["games_replayed"] < 1500
    assert "stored games was checked" in Path("run/report.html").read_text()
    lose_last_part("run")
    cli(*again)
    assert answer("run") == whole and len(manifest()["sample_checks"]) == 1


REACHED = """
import collections, dataclasses, enum, functools, re
import simkit

class Suit(enum.IntEnum):
    RED = 1
    BLUE = 2
    def worth(self): return 3

@dataclasses.dataclass(order=True)
class Card:
    rank: int = 4
    marks: list = dataclasses.field(default_factory=lambda: [5])
    def __len__(self): return 6
    @functools.cached_property
    def cost(self): return 7

class Box:
    level = property(lambda self: 8, lambda self, value: 9)

class Point(collections.namedtuple("Point", "x")):
    def norm(self): return 10

LIMIT, COUNTS, price = 11, collections.defaultdict(lambda: 12), {"a": 13}.get
WORDS, PART, ORIGIN, FIRST, ALL = re.compile("14"), slice(15), Point(16), Suit.RED, {Box(), Box()}

class Mine(simkit.Game):
    seats = moves = 2
    def legal_moves(self): return [0]
    def play(self, move, rng, spare=17):
        if rng.below(10**9) == 0:
            return LIMIT, COUNTS, price, WORDS, PART, ORIGIN, FIRST, Card, ALL
        self.end_round()
"""


def test_the_hash_of_a_game_covers_all_that_it_reaches():
    def hashed(source):
        return catalogue.get(write("mine.py", source)).definition["source_hash"]

    edits = [re.sub(rf"\b{number}\b", "99", REACHED, count=1) for number in range(1, 18)]
    edits += [REACHED.replace("order=True", "order=False")]
    assert len({hashed(source) for source in (REACHED, *edits)}) == 1 + len(edits)
    documented = REACHED.replace(": return", ": 'Docs.'; return").replace("\n\n", "\n\n# why\n\n")
    assert hashed(REACHED) == hashed(documented.replace('"a"', "'a'"))


@pytest.mark.parametrize("line", ["import payout; payout.points()", "globals()['points']()"])
def test_the_hash_of_a_game_covers_what_it_finds_as_it_runs(line):
    def hashed(points):
        helper = f"def points(): return {points}\n"
        write("payout.py", helper)
        source = REACHED.replace("self.end_round()", line) + helper * ("globals" in line)
        return catalogue.get(write("mine.py", source)).definition["source_hash"]

    assert hashed(1) == hashed(1) != hashed(22)


def test_a_file_that_was_edited_after_its_import_is_not_taken_for_what_played(monkeypatch):
    monkeypatch.syspath_prepend(Path.cwd())
    module = __import__(strategy_file(FIRST, "stale.py", fields=X)[:-3])
    strategy_file(RARELY_OTHER, "stale.py", fields=X)
    simkit.run_tournament([module.Bot, "duck"], games=4, out="run")
    with pytest.raises(simkit.InputError, match="has changed"):
        simkit.run_tournament(["stale.py"], games=8, out="run", resume=True)


def test_a_file_that_the_code_reads_is_checked_by_a_sample():
    write("end.txt", "0")
    file = strategy_file("return petir.cards(view.legal)[int(open('end.txt').read())]")
    setup = {"out": "run", "rules": {"rounds": 1}, "compiled": False}
    simkit.run_tournament([file, "duck"], games=8, seed=1, **setup)
    assert simkit.run_tournament([file], resume=True, games=16, **setup).complete
    write("end.txt", "-1")
    with pytest.raises(simkit.InputError, match="Restore any file or model"):
        simkit.run_tournament([file], resume=True, games=24, **setup)


def as_of_an_earlier_release():
    run = Store.open("run")
    del run.manifest["sides"]
    run.manifest["versions"]["simkit"] = "0.2.0"
    run.commit()


def test_an_old_run_with_games_that_were_cut_loads_but_does_not_go_on():
    simkit.run_tournament(["greedy"], game="ratuki", rules={"max_rounds": 1}, games=8, out="run")
    as_of_an_earlier_release()
    assert "count as they stood" in repr(simkit.load("run"))
    assert (
        "no longer have a winner" in cli("tournament", "--resume", "--out", "run", status=2).stderr
    )


def test_a_refactored_strategy_replays():
    result = simkit.run_tournament([strategy_file(FIRST, fields=X), "duck"], games=400, out="run")
    assert simkit.load("run").replay(9, strategy_file(SAME, fields=X)) == result.replay(9)
    with pytest.raises(simkit.InputError, match="has changed"):
        simkit.load("run").replay(9, strategy_file(RARELY_OTHER, fields=X))


def test_another_simkit_must_play_the_same_games(monkeypatch):
    write("end.txt", "0")
    file = strategy_file("return petir.cards(view.legal)[int(open('end.txt').read())]")
    setup = {"out": "run", "rules": {"rounds": 1}, "compiled": False}
    simkit.run_tournament([file, "duck"], games=8, seed=1, **setup)
    monkeypatch.setattr("simkit.runs.store.__version__", "9.0")
    write("end.txt", "-1")  # as if a mended compiler read the same source differently
    with pytest.raises(simkit.InputError, match=f"played with simkit {simkit.__version__}, not 9"):
        simkit.run_tournament([file], resume=True, games=16, **setup)
    write("end.txt", "0")
    assert "to 9.0" in repr(simkit.run_tournament([file], resume=True, games=16, **setup))


def test_tuning_refuses_other_limits():
    cli("tune", strategy_file(FIRST, fields=X), "--games", 400, "--generations", 1, "--out", "run")
    strategy_file(FIRST, fields=X.replace("9", "99"))
    assert "x=0:99" in cli("tune", "bot.py", "--resume", "--out", "run", status=2).stderr


def test_a_bundled_strategy_may_be_reworded():
    def later(*words, status=0):
        script = "import simkit.strategies.petir as p; p.__path__ = ['later']; from simkit.cli import main; main()"
        return process("-c", script, *words, program=[sys.executable], status=status)

    simkit.run_tournament(["duck", "random"], games=40, seed=1, out="run")
    shutil.copytree(ROOT / "strategies/petir", "later")
    old = Path("later/duck.py").read_text()
    write("later/duck.py", old.replace("order", "place").replace("strike_place", "strike_order"))
    game = cli("replay", "run", 3).stdout
    assert later("replay", "run", 3).stdout == game


def test_a_bundled_name_may_carry_its_number():
    def games(entry):
        return simkit.run_tournament({"a": entry, "b": "random"}, games=40, seed=1).games

    assert games("duck@1").equals(games("duck"))
    with pytest.raises(simkit.InputError, match="no duck@2. Write duck"):
        games("duck@2")


ARGUED = """
from simkit import petir
class Bot(petir.Strategy):
    def __init__(self, ends, shift=0, note=None):
        self.index = ends[shift]
    def choose(self, view, rng):
        return petir.cards(view.legal)[self.index]
"""


def test_arguments_of_init_are_recorded_typed_and_restored():
    write("bot.py", ARGUED)
    field = 'bot.py:ends=(0,-1),note="a,b"', "bot.py:ends=[0,-1],shift=1"
    result = simkit.run_tournament(field, games=40, seed=1, out="run")
    assert manifest()["entrants"][1]["arguments"] == {"ends": [0, -1], "shift": 1}
    assert simkit.load("run").replay(5, "bot.py") == result.replay(5)
    cli(*shlex.split(result._document.command)[1:], "--out", "again")
    assert answer("again") == answer("run")
    with pytest.raises(simkit.InputError, match="not in this run"):
        simkit.load("run").replay(5, "bot.py:ends=[0,0]")


def test_arguments_that_cannot_be_stored_are_asked_for():
    class Weighs(petir.Strategy):
        def __init__(self, weights=(0,), first=0):
            self.index = int(weights[first])

        def choose(self, view, rng):
            return petir.cards(view.legal)[self.index]

    weights = np.array([0, -1])
    result = simkit.run_tournament([Weighs(weights, 1), "duck"], games=8, out="run")
    assert list(result.standings.strategy.sort_values()) == ["Weighs", "duck"]
    assert simkit.load("run").replay(0, Weighs(weights, 1)) == result.replay(0)
    with pytest.raises(simkit.InputError, match="argument 'weights'"):
        simkit.load("run").replay(0, Weighs)


RELEASED = ROOT / "tests/data"
RUNS = sorted(
    str(file.parent.relative_to(RELEASED))
    for file in RELEASED.glob("release-0.[12].0/*/manifest.json")
    if not file.parent.name.startswith("own-")
)


@pytest.mark.parametrize("name", RUNS)
@pytest.mark.long
def test_a_run_of_an_earlier_release_loads_replays_reports_and_resumes(name):
    """These runs are never regenerated. Between them they have every bundled strategy."""
    shutil.copytree(RELEASED / name, "run")
    shutil.copy(RELEASED / "release-0.1.0/own.py", "own.py")
    stored, before = manifest(), answer("run")
    own = ["-s", "own.py"] * any(not entrant["bundled"] for entrant in stored["entrants"])
    cli("report", "run")
    if stored["kind"] == "tournament":
        game = json.loads(cli("replay", "run", 7, *own, "--json").stdout)
        assert game == simkit.load("run/game-7.json")
    lose_last_part("run")
    cli(stored["kind"], "--resume", "--out", "run", *own)
    assert answer("run") == before


@pytest.mark.parametrize(
    "name, table, file, own",
    [
        ("game", "standings", "standings", ["own.py", "own-train"]),
        ("balance", "answers", "answers", ["own.py"]),
        ("handicap", "amounts", "amounts", ["own.py"]),
        ("train", "history", "training", None),
    ],
)
@pytest.mark.long
def test_a_stored_run_of_a_users_game_opens_without_its_code_and_resumes(name, table, file, own):
    """A training repeats exactly only on one kind of machine, but its player does on all."""
    shutil.copytree(RELEASED / "release-0.2.0", ".", dirs_exist_ok=True)
    run = f"own-{name}"
    stored = pd.read_csv(f"{run}/{file}.csv")

    def check():
        found = getattr(simkit.load(run), table)
        pd.testing.assert_frame_equal(found[stored.columns], stored, check_dtype=False)

    check()
    cli("report", run)
    flags = ["--game", "own.py", *(word for entry in own or () for word in ("-s", entry))]
    if name == "game":  # its searcher now sees the head start of its opponent
        said = cli("tournament", "--resume", "--out", run, *flags, status=2).stderr
        assert "A head start was then added after the game" in said and "source of" not in said
        again, then = cli("replay", run, 7, *flags, "--json"), simkit.load(f"{run}/game-7.json")
        assert (
            json.loads(again.stdout)["scores"] == then["scores"] and "earlier" not in again.stderr
        )
    elif own:
        lose_last_part(run)
        cli(manifest(run)["kind"], "--resume", "--out", run, *flags)
        check()


def test_a_comparison_of_the_first_release_loads_and_reports():
    shutil.copytree(RELEASED / "release-0.1.0/compare", "run")
    assert "planner is better than daredevil" in cli("report", "run").stdout
    assert simkit.load("run").history.games.iloc[-1] == simkit.load("run").games == 288
    assert "kept no games" in cli("compare", "--resume", "--out", "run", status=2).stderr


def test_a_namesake_does_not_stand_in_for_a_missing_entrant():
    for name, body in ("v1.py", FIRST), ("v2.py", SAME):
        shutil.copy(strategy_file(body, fields=X), name)
    simkit.run_tournament(["v1.py", "v2.py"], games=8, out="run")
    with pytest.raises(simkit.InputError, match="Name it again"):
        simkit.run_tournament(["v1.py"], games=16, out="run", resume=True)


def test_a_refusal_leaves_even_a_damaged_run_as_it_was(monkeypatch):
    monkeypatch.setattr("simkit.runs.store.HOLD_SECONDS", 0)
    simkit.run_tournament([strategy_file(FIRST, fields=X), "duck"], games=400, out="run")
    simkit.run_tournament(["bot.py"], games=800, out="run", resume=True)
    lose_last_part("run")
    before = manifest()
    with pytest.raises(simkit.InputError, match="has changed"):
        simkit.run_tournament([strategy_file(RARELY_OTHER, fields=X)], out="run", resume=True)
    assert manifest() == before


def test_arguments_are_stored_as_they_were_given():
    write("bot.py", ARGUED.replace("ends[shift]", "{(0, -1): 0}[ends] + note.pop()"))
    result = simkit.run_tournament(["bot.py:ends=(0,-1),note=[0,-1]", "duck"], games=8, out="run")
    assert manifest()["entrants"][0]["arguments"] == {"ends": [0, -1], "note": [0, -1]}
    assert simkit.load("run").replay(5, "bot.py") == result.replay(5)
    cli(*shlex.split(result._document.command)[1:], "--out", "again")
    assert answer("again") == answer("run")


def test_a_bracket_in_a_text_is_only_text():
    file = strategy_file(FIRST, fields=f"{X}; mood: str = ''")
    simkit.run_tournament([f"{file}:mood=:(,x=7"], games=4, out="run")
    assert manifest()["entrants"][0]["parameters"] == {"x": 7, "mood": ":("}


def test_tuning_of_the_first_release_refuses_another_parameter():
    cli("tune", strategy_file(FIRST, fields=X), "--games", 400, "--generations", 1, "--out", "run")
    run = Store.open("run")
    del run.manifest["ranges"]
    run.commit()
    strategy_file(FIRST, fields=f"{X}; y: int = 0; z: int = 0")
    assert "have changed" in cli("tune", "bot.py", "--resume", "--out", "run", status=2).stderr


def test_results_can_be_pickled():
    result = simkit.run_tournament(["duck", "random"], games=40, seed=1)
    assert pickle.loads(pickle.dumps(result)).standings.equals(result.standings)
    duel = simkit.compare("duck", "random", seed=1)
    assert dataclasses.asdict(pickle.loads(pickle.dumps(duel)))["verdict"] == "a"


def test_a_change_in_a_function_without_a_file_is_noticed():
    script = """
    import sys
    import simkit
    from simkit import petir

    exec(compile(f"def score(card): return {sys.argv[1]}", "formula", "exec"))

    class Generated(petir.Strategy):
        def choose(self, view, rng):
            return max(petir.cards(view.legal), key=score)

    again = len(sys.argv) > 2
    simkit.run_tournament([Generated(), "random"], games=40, out="run", resume=again, report=False)
    """
    write("script.py", script)
    program = [sys.executable, "script.py"]
    process("card % 8", program=program)
    assert "has changed" in process("-card % 5", "again", program=program, status=1).stderr

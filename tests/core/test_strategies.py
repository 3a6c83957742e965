"""Strategies as users write them."""

import abc
import shlex
import sys
import warnings

import numpy as np
import pandas as pd
import pytest
from helpers import cli, process, strategy_file, write

import simkit
from simkit import petir
from simkit.jit import kernel
from simkit.lookup import catalogue, entries

WEIGHTS = [3, 1, 4, 1, 5, 9, 2, 6]
TABLE = np.arange(40) % 7


def weight(card, scale=1.0):
    return scale * WEIGHTS[petir.number(card) - 1] + TABLE[card]


class Everything(petir.Strategy):
    scale: float = 1.5
    turns: int = 3
    bold: bool = True
    mood: str = "calm"
    OFFSET = 2
    moves = simkit.memory(0)
    drift = simkit.memory(0.5)
    flipped = simkit.memory(False)
    seen = simkit.memory(np.zeros((5, 8), int))

    @staticmethod
    def double(value):
        return 2 * value

    @property
    def phase(self):
        return self.moves % self.turns

    def worth(self, card, bonus=0):
        return weight(card, scale=self.scale) + self.seen[card >> 3, card & 7] + bonus

    def choose(self, view, rng):
        self.moves += 1
        self.drift += rng.random()
        self.flipped = not self.flipped
        for card in petir.cards(view.table):
            self.seen[card >> 3, card & 7] += 1
        options = [card for card in petir.cards(view.legal)]  # noqa: C416
        values = np.array([self.worth(card, bonus=self.OFFSET) for card in options])
        if self.phase == 0 and self.bold and self.flipped and self.mood == "calm":
            return options[self.double(int(self.drift)) % len(options)]
        return options[values.argmax()]


class Heir(Everything):
    scale = -1.0

    def choose(self, view, rng):
        return Everything.choose(self, view, rng) if view.trick else petir.cards(view.legal)[0]


def games(strategies, games=48, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("error", simkit.SlowStrategyWarning)
        return simkit.run_tournament(strategies, games=games, seed=1, **options).games


def test_compiled_and_plain_python_give_identical_rows():
    field = [Everything(), Everything(turns=2, bold=False), Heir, "random"]
    pd.testing.assert_frame_equal(games(field), games(field, compiled=False))


@pytest.mark.parametrize("game", ["petir", "ratuki"])
def test_so_do_the_bundled_strategies(game):
    pd.testing.assert_frame_equal(
        games(None, 28, game=game), games(None, 28, game=game, compiled=False)
    )


def test_so_do_the_searchers():
    field, rules = ["search:samples=2", "ismcts:iterations=5", "random"], {"rounds": 1}
    setup = {"games": 3, "players": 3, "rules": rules}
    pd.testing.assert_frame_equal(games(field, **setup), games(field, compiled=False, **setup))


def test_a_new_value_changes_the_games_without_a_compile():
    before, compiled = games([Everything(), "random"]), len(kernel._loaded)
    after = games([Everything(scale=-3, turns=5), "random"])
    assert len(kernel._loaded) == compiled and not before.score.equals(after.score)
    assert set(after.strategy) == {"Everything:scale=-3.0,turns=5", "random"}


def test_memory_is_reset_for_each_seat_of_each_game():
    class Counts(petir.Strategy):
        moves = simkit.memory(0)

        def choose(self, view, rng):
            self.moves += 1
            return (
                petir.cards(view.legal)[0] if self.moves == 10 * view.round + view.trick + 1 else -1
            )

    assert len(games([Counts])) == len(games([Counts], compiled=False)) == 48 * 4


def test_classes_from_a_factory_keep_their_own_closures():
    def make(index):
        class Picks(petir.Strategy):
            def choose(self, view, rng):
                return petir.cards(view.legal)[index]

        return Picks

    field = [make(0), make(-1)]
    assert set(games(field).strategy) == {"Picks", "Picks#2"}
    pd.testing.assert_frame_equal(games(field), games(field, compiled=False))


def test_a_strategy_typed_on_stdin_compiles():
    script = """
import warnings, simkit
from simkit import petir
warnings.simplefilter("error", simkit.SlowStrategyWarning)
class Low(petir.Strategy):
    def choose(self, view, rng):
        return petir.cards(view.legal)[0]
print(len(simkit.run_tournament([Low(), "random"], games=40).games))
"""
    assert process("-", program=[sys.executable], input=script).stdout == "160\n"


@pytest.mark.parametrize(
    "imports, call", [("import helper", "helper.pick"), ("from helper import pick", "pick")]
)
def test_editing_a_helper_changes_the_next_run(imports, call):
    file, scores = strategy_file(f"return {call}(view.legal)", top=imports), []
    for index in (" 0", "-1", " 0"):
        write(
            "helper.py",
            f"from simkit import petir\nAT = {index}\ndef pick(mask): return petir.cards(mask)[AT]",
        )
        scores.append(games([file, "random"]).score.tolist())
    assert scores[0] == scores[2] != scores[1]


def test_a_helper_of_the_same_name_from_elsewhere_does_not_shadow_a_neighbour(monkeypatch):
    monkeypatch.setitem(sys.modules, "helper", elsewhere := type(sys)("helper"))
    write("helper.py", "AT = 0")
    assert len(
        games([strategy_file("return petir.cards(view.legal)[helper.AT]", top="import helper")])
    )
    assert sys.modules["helper"] is elsewhere


def test_what_cannot_compile_plays_in_python_with_one_warning():
    file = strategy_file("return self.pick(view)", top="import fractions", fields="x: int = 0")
    with open(file, "a") as source:  # noqa: PTH123
        source.write(
            "    def pick(self, view):\n        fractions.Fraction(1, 2)\n        return petir.cards(view.legal)[0]\n"
        )
    with pytest.warns(simkit.SlowStrategyWarning) as caught:
        slow = simkit.run_tournament([file, f"{file}:x=1"], games=8, seed=1).games
    (warning,) = map(str, (w.message for w in caught))
    assert "bot.py, line 10" in warning and "Fraction" in warning and "slower" in warning
    fast = strategy_file("return petir.cards(view.legal)[0]", "fast.py")
    assert slow.score.equals(games([fast], 8).score)


@pytest.mark.parametrize(
    "body", ["view.legal = 1\nreturn 0", "view.scores[0] = 9\nreturn 0", "return view._dealt[1]"]
)
@pytest.mark.filterwarnings("ignore::simkit.SlowStrategyWarning")
def test_a_strategy_can_neither_change_nor_see_past_its_view(body):
    with pytest.raises(simkit.StrategyError, match="read-only|no attribute '_dealt'"):
        simkit.run_tournament([strategy_file(body)], games=4)


def test_printing_works_compiled_and_leaves_json_alone():
    file = strategy_file("print('thinking', view.trick)\nreturn petir.cards(view.legal)[0]")
    done = process("tournament", "-s", file, "--games", 4, "--json", "--no-report")
    assert (
        done.stdout.startswith("{") and "thinking 9" in done.stderr and "Warning" not in done.stderr
    )


@pytest.mark.parametrize(
    "move, complaints",
    [
        ("1 // (view.trick - 6)", ["ZeroDivisionError", 'bot.py", line 9']),
        ("np.zeros(3, np.int64)[view.trick]", ["IndexError", "line 9"]),
        ("view.scores[view.trick]", ["IndexError"]),
        ("petir.cards(view.unseen)[0]", ["not in the hand"]),
        ("petir.cards(view.hand & ~view.legal or view.legal)[0]", ["was led"]),
        ("None", ["returned None, which is not a card"]),
        ("-1", ["returned -1"]),
        ("45", ["45, which is not a card"]),
        ("64 + petir.cards(view.legal)[0]", ["not a card"]),
        ("float(petir.cards(view.legal)[0])", [".0, which is not a card"]),
        ("'R5'", ["returned 'R5'"]),
    ],
)
def test_a_fault_stops_the_run_and_can_be_reproduced(move, complaints):
    body = f"if view.trick == 6 and rng.below(500) == 0:\n    return {move}\nreturn petir.cards(view.legal)[0]"
    words = "-s", f"mine={strategy_file(body)}", "-s", "random", "--seed", 1, "--out", "run"
    message = cli("tournament", *words, status=1).stderr
    headline = next(
        line for line in message.splitlines() if line.startswith("Error: Strategy 'mine' in game")
    )
    assert all(text in message for text in [*complaints, "trick 6", "legal:"])
    assert headline in cli(*shlex.split(message.splitlines()[-1])[1:], status=1).stderr


def test_a_float_in_whole_number_memory_is_never_cut_off():
    body = "self.fear += 0.5\nreturn petir.cards(view.legal)[-(self.fear > 3)]"
    with pytest.warns(
        simkit.SlowStrategyWarning, match=r"line 8: 'fear' holds ints.*memory\(0.0\)"
    ):
        slow = simkit.run_tournament(
            [strategy_file(body, fields="fear = simkit.memory(0)")], games=48, seed=1
        )
    assert slow.games.equals(games([strategy_file(body, fields="fear = simkit.memory(0.0)")]))


@pytest.mark.parametrize(
    "constant",
    [
        "types.SimpleNamespace(i=X)",
        "collections.deque([X])",
        "pandas.Series([X])",
        "fractions.Fraction(X)",
        "Slotted(X)",
        "numba.vectorize(lambda c: c * X)",
    ],
)
def test_the_source_hash_looks_inside_constants(constant):
    def digest(value):
        top = "import types, collections, pandas, fractions, dataclasses, numba\n"
        top += f"@dataclasses.dataclass(slots=True)\nclass Slotted: i: int\nC = {constant.replace('X', value)}"
        return entries.resolve_one(
            catalogue.get("petir"), strategy_file("return C", top=top)
        ).fingerprint.digest

    assert digest("1") == digest("1") != digest("2")


class Derives(petir.Strategy, abc.ABC):
    lean: float = 1.0

    def __init__(self, **values):
        super().__init__(**values)
        self.index = 0 if self.lean > 0 else -1

    def choose(self, view, rng):
        return petir.cards(view.legal)[self.index]


def test_what_init_derives_follows_the_parameters():
    result = simkit.run_tournament([Derives(lean=-1), "random"], games=8, out="run")
    assert simkit.load("run").replay(0, [Derives]) == result.replay(0)


def test_a_list_on_self_does_not_leak_between_games():
    class Hoards(petir.Strategy):
        def __init__(self):
            self.seen = []

        def choose(self, view, rng):
            self.seen.append(view.trick)
            return petir.cards(view.legal)[0] if len(self.seen) <= 40 else -1

    assert len(games([hoarder := Hoards()], compiled=False)) == 48 * 4 and hoarder.seen == []


def test_unseeded_randomness_gets_a_warning():
    file = strategy_file(
        "return petir.cards(view.legal)[-random.randrange(2)]", top="import random"
    )
    with pytest.warns(UserWarning, match="unseeded randomness"):
        simkit.run_tournament([file], games=4)


def test_parameters_are_checked():
    for values, complaint in (
        ({"scal": 1}, "did you mean 'scale'"),
        ({"turns": 1.5}, "whole number"),
        ({"scale": float("nan")}, "a number"),
    ):
        with pytest.raises(simkit.InputError, match=complaint):
            Everything(**values)
    with pytest.raises(simkit.InputError, match="must be an int, float, bool, str or"):
        type("Odd", (petir.Strategy,), {"__annotations__": {"seen": list}, "seen": []})

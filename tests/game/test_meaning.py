"""Lines about piles and fields do what they would do to lists and attributes, or are refused."""

import enum
import textwrap
from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import cli, write

import simkit
from simkit.games.oh_hell import BID, OhHell

GAME = """
import enum
import simkit

class Phase(enum.Enum):
    DRAW = 0

class Gem(enum.IntEnum):
    RUBY = 1

WAYS = {{"left": 1}}

def deal(self):
    self.a, self.b = [1, 2, 3], [4, 5]
    for seat in range(3):
        self.hands[seat] = [10 * seat + 10, 10 * seat + 11]

def change(self, move):
{lines}

def total(piles):
    return sum(card * (3 + place) * (1 + 7 * index) for index, pile in enumerate(piles) for place, card in enumerate(pile))

class Mine(simkit.Game):
    seats, moves = 3, ("left", "right")
    pace: str = simkit.rule("slow", choices=("slow", "fast"))
    a, b = simkit.pile(9), simkit.pile(9)
    hands = simkit.pile(9, per_seat=True)
    phase, grid = simkit.field(), simkit.field((2, 2))

    @simkit.team
    def own(self, seat):
        return seat

    def begin_round(self, rng):
        deal(self)

    def legal_moves(self):
        return [0]

    def play(self, move, rng):
        self.change(move)
        self.scores[self.seat] = total([self.a, self.b, *self.hands])
        self.seat = (self.seat + 1) % 3
        if self.seat == 0:
            self.end_round()

    def change(self, move):
{in_class}
"""

ALLOWED = [
    "self.a, self.b = self.b, self.a",
    "self.hands = self.hands[1:] + self.hands[:1]",
    "self.hands = [self.hands[seat - 1] for seat in range(3)]",
    "self.hands[0], self.hands[1], self.hands[2] = self.hands[2], self.hands[0], self.hands[1]",
    "first = self.hands[0]\nfor seat in range(2):\n    self.hands[seat] = list(self.hands[seat + 1])\nself.hands[2] = list(first)",
    "old = list(self.hands)\nfor seat in range(3):\n    self.hands[seat] = list(old[seat - 1])",
    "self.hands.append(self.hands.pop(0))",
    "self.hands.reverse()",
    "hands = self.hands\nhands[0], hands[1] = hands[1], hands[0]",
    "kept = self.a\nself.a = [7]\nself.b = kept\nkept.append(8)",
    "self.a = self.b\nself.b = [len(self.a)]",
    "self.a, self.hands[1] = self.hands[1], self.a + [6]",
    "self.a[:], self.b[:1] = self.b, [9]",
]


def game_file(lines):
    indented = {
        "lines": textwrap.indent(lines, " " * 4),
        "in_class": textwrap.indent(lines, " " * 8),
    }
    return write("mine.py", GAME.format(**indented))


def on_lists(file):
    names, scores = {"__name__": "lists"}, []
    exec(Path(file).read_text().partition("class Mine")[0], names)
    names["deal"](state := SimpleNamespace(hands=[[], [], []]))
    for _ in range(3):
        names["change"](state, 0)
        scores.append(names["total"]([state.a, state.b, *state.hands]))
    return scores


def scores(game, compiled):
    result = simkit.run_tournament(["random"], game=game, games=3, compiled=compiled)
    return result.games.query("game_id == 2").score.tolist()


@pytest.mark.parametrize("lines", ALLOWED)
def test_piles_are_assigned_as_lists_are(lines):
    assert scores(file := game_file(lines), compiled=False) == on_lists(file)


@pytest.mark.filterwarnings("error")
def test_compiled_piles_are_assigned_as_lists_are():
    file = game_file("\n".join(ALLOWED).replace(" + [6]", "[:2]"))
    assert scores(file, compiled=True) == on_lists(file)


@pytest.mark.parametrize(
    "lines, words",
    [
        ("self.a = self.b", "list(other)"),
        ("self.hands[0] = self.hands[1]", "list(other)"),
        ("cards = [1]\nself.a = cards\ncards.append(2)", "list(cards)"),
        ("self.grid[0], self.grid[1] = self.grid[1], self.grid[0]", ".copy()"),
        ("self.phase += move == 'left'", "self.moves[move] == 'left'"),
        ("self.phase += move in ('left', 'right')", "never equals 'left'"),
        ("self.phase += WAYS.get(move, 0)", "never equals 'left'"),
        ("match move:\n    case 'left':\n        self.phase = 1", "never equals 'left'"),
        ("self.phase += self.phase == Phase.DRAW", "make Phase an enum.IntEnum"),
        ("self.phase += self.phase is None", "never None"),
        ("self.phase += 'ace' in self.a", "never equals 'ace'"),
        ("self.phase += move is Gem.RUBY", "write =="),
        ("self.phase += self.moves[move] == 'Left'", "did you mean 'left'"),
        (
            "for way, n in (('left', 1), ('right', 2)):\n    self.phase += n * (move == way)",
            "never",
        ),
        ("for way, n in WAYS.items():\n    self.phase += n * (move == way)", "never"),
        ("kind, _ = divmod(move, 2)\nself.phase += kind == Phase.DRAW", "IntEnum"),
        ("self.phase += (move, self.phase) in {('left', 'right')}", "never equals 'left'"),
        ("self.phase += {'left': 1}.get(move, 0)", "never equals 'left'"),
        ("self.phase += self.pace == 'quick'", "one of slow, fast"),
    ],
)
def test_a_line_that_would_not_do_what_it_says_is_refused(lines, words):
    said = cli("tournament", "--game", game_file(lines), "-s", "random", status=2).stderr
    assert words in said and "mine.py, line" in said


def test_a_strategy_that_compares_a_move_with_its_name_is_refused():
    class Wordy(simkit.Game.Strategy):
        def choose(self, view, rng):
            return max(view.legal_moves(), key=lambda move: move == "hold")

    class Tabled(simkit.Game.Strategy):
        WORTH = {"hold": 1}

        def choose(self, view, rng):
            return max(view.legal_moves(), key=lambda move: self.WORTH.get(move, 0))

    class Fond(simkit.Game.Strategy):
        favourite: str = "hold"

        def choose(self, view, rng):
            return max(view.legal_moves(), key=lambda move: move == self.favourite)

    for strategy in Wordy, Tabled, Fond:
        with pytest.raises(simkit.InputError, match="never equals 'hold'"):
            simkit.run_tournament([strategy], game="pig", games=2)


class Tile(enum.IntEnum):
    SEA, LAND = 2, 5

    @property
    def worth(self):
        return 10 * self


class Islands(simkit.Game):
    seats, moves = 1, 1
    bag, top, is_open = simkit.pile(3), simkit.field(), simkit.field()

    def begin_round(self, rng):
        self.bag = [Tile.LAND, Tile.SEA, Tile.LAND]
        rng.shuffle(self.bag)
        self.is_open = True

    def legal_moves(self):
        return [0]

    def play(self, move, rng):
        self.top = self.bag.pop()
        self.scores[0] += (self.top is Tile.LAND) + self.top.worth + 1000 * (self.is_open is True)
        if not self.bag:
            self.end_round()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("compiled", [True, False])
def test_what_goes_into_a_pile_or_field_comes_out_the_same(compiled):
    assert scores(Islands, compiled) == [3122]
    assert {type(tile) for tile in simkit.Table(Islands).view().bag} == {Tile}


def test_state_in_a_global_is_refused():
    file = game_file("WAYS['left'] += 1\nself.phase = WAYS['left']")
    assert "simkit.field()" in cli("tournament", "--game", file, status=2).stderr


class Passer(OhHell.Strategy):
    """It swaps two hands of a sample, which the rules themselves never do, and plays on."""

    def choose(self, view, rng):
        state, other = view.sample(rng), (view.seat + 1) % view.players
        if not (theirs := sorted(state.hands[other])):
            return view.legal_moves()[0]
        state.hands[view.seat], state.hands[other] = state.hands[other], state.hands[view.seat]
        moves = state.legal_moves()
        state.step(moves[0], rng)
        is_right = sorted([*state.hands[view.seat], *moves[: moves[0] < BID]]) == theirs
        return view.legal_moves()[0] if is_right else -1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("compiled", [True, False])
@pytest.mark.long
def test_a_strategy_may_assign_the_piles_of_a_sample(compiled):
    result = simkit.run_tournament([Passer], game=OhHell, games=4, compiled=compiled)
    assert result.games_played == 4

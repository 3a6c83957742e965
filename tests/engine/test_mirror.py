"""Rules in plain Python get real lists and ints, and play as they do on the state's own words."""

import textwrap
from dataclasses import replace

import card_games
import example_games
import numpy as np
import pytest
from helpers import match, write

import simkit
from simkit.core.seat import NO_TRACE, ROUNDS
from simkit.errors import GameError, StrategyError

GAME = """
import copy, enum, random
import numpy as np
import simkit

Suit = enum.IntEnum("Suit", "RED BLUE GREEN", start=0)
START = [1, 2, 3]

class Mine(simkit.Game):
    seats, moves = 2, 3
    goal: int = simkit.rule(6, 1, 9)
    a = simkit.pile(8)
    b = simkit.pile(4)
    suits = simkit.pile(20, names=Suit)
    hands = simkit.pile(8, per_seat=True, seen_by="owner")
    grid = simkit.field((2, 3))
    turn = simkit.field()
    count = simkit.field()

    def legal_moves(self):
        return [0, 1, 2]

    def play(self, move, rng):
        rare = rng.below(40) == 0
{lines}
        self.scores[self.seat] += sum(self.a) + 3 * sum(self.b) + 7 * len(self.hands[0]) + move
        self.turn, self.seat = self.turn + 1, 1 - self.seat
        if self.turn == self.goal:
            self.end_round()

class Reader(Mine.Strategy):
    def choose(self, view, rng):
        return (sum(view.a) + sum(view.hands[view.seat]) + view.count + view.grid[1, 2]) % 3
"""


def own(lines):
    return write("mine.py", GAME.format(lines=textwrap.indent(lines, " " * 8)))


def both_ways(played, games=6, detail=NO_TRACE):
    """Whether the mirror lasted. The results must be those of the state's own words."""
    tables = np.arange(games * played.players).reshape(games, -1) % len(played.entrants)
    tables = np.random.default_rng(0).permuted(tables, axis=0)
    quick = played.play(5, 1, tables, 1, detail, 500)
    has_lasted, played.game._has_mirror = played.game._has_mirror, False
    try:
        careful = played.play(5, 1, tables, 1, detail, 500)
    finally:
        del played.game._has_mirror
    assert (quick.planes == careful.planes).all() and (quick.trace == careful.trace).all()
    return has_lasted


@pytest.mark.parametrize("detail", [NO_TRACE, ROUNDS])
@pytest.mark.parametrize(
    "game, strategy, players",
    [
        ("oh_hell", "bidder", 4),
        ("pig", "steady", 2),
        ("liars_dice", "odds", 3),
        ("crazy_eights", "saver", 4),
        ("tideport", "trader", 2),
        ("picnic", "greedy", 3),
        ("masks", "random", 3),
        (example_games.Farm, example_games.Farmer, 2),
        (card_games.Village, card_games.Spender, 2),
    ],
)
def test_whole_games_go_alike(game, strategy, players, detail):
    played = match([strategy, "random"], game, players, compiled=False)
    assert both_ways(played, 3, detail)


@pytest.mark.parametrize("game", ["pig", "tideport"])
def test_games_are_cut_alike(game):
    played = replace(match(["random"], game, 2, compiled=False), most_turns=9)
    assert both_ways(played) and played.play(0, 1, np.zeros((1, 2), int)).is_cut.all()


@pytest.mark.parametrize(
    "lines",
    [
        "self.a = START\nself.a.pop()\nself.count += len(START)",
        "self.hands[0] = START\nself.hands[0].append(move)\nself.hands.reverse()",
        "self.a, self.b = self.b, [move]\nself.a.extend(range(3))",
        "self.a = np.arange(3)\nself.count += (self.a[1] > 0) + (self.a[2] > 0)",
        "self.count = np.int64(move)\nself.b = [(self.count > 0) + (self.count > 1)]",
        "self.suits.append(move)\nself.count += self.suits[-1] is Suit.BLUE",
        "self.grid[1][move] += 1\nself.count += sum(self.grid[1])",
        "self.grid[1, move] += 1\nself.count += self.grid[1, -1]",
        "self.grid[1] += move\nself.count += self.grid.sum()",
        "kept = copy.deepcopy(self.hands)\nkept[0] += [1] * 20\nself.count += len(kept[0])",
        "kept = copy.copy(self.a)\nkept.append(1)\nassert not self.a",
        "self.hands[1][:] = [move, True]\nself.hands[1].insert(1, 5)\nself.a = self.hands[1][1:]",
        "self.a = [4, 5, move]\nrng.shuffle(self.a)\nself.count += self.a[0]",
        "self.count = move > 0\nself.a = [len(str(self.count))]",
        "self.a = [isinstance(self.a, list), type(self.hands) is list]",
    ],
)
def test_lists_mean_what_piles_do(lines):
    assert both_ways(match(["mine.py::Reader", "random"], own(lines), 2, compiled=False))


@pytest.mark.parametrize(
    "lines",
    [
        "self.b = self.b[:0] + [len(self.a + (1, 2))]",
        "self.count += self.copy().turn",
        "try:\n    self.count += simkit.lead_of(self, 0) > 0\nexcept:\n    pass",
        "both = [0, 1]\nself.scores[both] += 1",
    ],
)
def test_where_lists_do_not_do_the_piles_take_over(lines):
    assert not both_ways(match(["mine.py::Reader"], own(lines), 2, compiled=False))


@pytest.mark.parametrize(
    "line, words",
    [
        ("self.b.extend(range(5)); self.b.clear()", "the pile 'b' is full"),
        ("self.a.append('ace')", "holds whole numbers"),
        ("self.count = 0.5", "holds whole numbers"),
        ("self.goal = 3", "read-only"),
        ("self.extra = 1", "not part of the game's state"),
        ("self.hands[0] = self.hands[1]", "one and the same list"),
        ("self.hands.pop()", "one for each player"),
        ("self.seat = -4", "turn, but there are 2 players|one part for each|out of bounds"),
        ("self.count = 1 // 0", "ZeroDivisionError"),
    ],
)
def test_a_rare_fault_is_told_as_ever(line, words):
    played = match(["random"], own(f"if rare:\n    {line}"), 2, compiled=False)
    with pytest.raises(GameError, match=words) as quick:
        played.play(5, 1, np.zeros((200, 2), int))
    assert not played.game._has_mirror
    with pytest.raises(GameError) as careful:
        played.play(5, 1, np.zeros((200, 2), int))
    assert str(quick.value) == str(careful.value)


def test_a_strategys_fault_shows_the_position():
    source = GAME.format(lines="        self.a = [7, move]") + "        pass\n"
    source = source.replace(
        "        return (sum", "        assert view.turn < 3\n        return (sum"
    )
    played = match([f"{write('mine.py', source)}::Reader"], "mine.py", 2, compiled=False)
    with pytest.raises(StrategyError, match=r"(?s)a: .*7.*AssertionError"):
        played.play(5, 1, np.zeros((2, 2), int))


@pytest.mark.filterwarnings("ignore:.*seed will not repeat")
def test_an_error_that_does_not_come_again_is_not_swallowed():
    lines = "random.random()\nassert not (hasattr(self.a, 'capacity') and self.turn == 2)"
    played = match(["random"], own(lines), 2, compiled=False)
    with pytest.warns(UserWarning, match="Game 1 raised AssertionError"):
        played.play(5, 1, np.zeros((2, 2), int))


def test_a_run_prints_each_line_once(capsys):
    simkit.run_tournament(["random"], game=own("print('move', self.turn)"), games=6, compiled=False)
    assert capsys.readouterr().out.count("move 3") == 6


@pytest.mark.parametrize("is_compiled", [True, False])
@pytest.mark.parametrize(
    "lines, gain",
    [
        (
            "self.b = [4, 4]\nmatch self.b:\n    case [x, y] if x == y:\n        got = x\nself.b = []",
            4,
        ),
        ("match self.hands:\n    case [[], *others]:\n        got = len(others) + 1", 2),
        ("self.grid[1, 1] = 5\ngot = self.grid[move >= 0][move >= 0] + self.grid[move < 0, 1]", 5),
        ("self.grid[move >= 0, move >= 0] = 6\ngot = self.grid.sum()", 6),
        ("self.b = [1]\nself.b *= 3\ngot = len(2 * self.b)\nself.b = []", 6),
    ],
)
def test_habits_from_lists_mean_the_same_in_every_mode(lines, gain, is_compiled):
    """Game 0 of an uncompiled run is played on the words, and the others on lists."""
    file = own(f"got = 0\n{lines}\nself.scores[self.seat > 0] += got - move")
    played = match(["random"], file, 2, compiled=is_compiled)
    assert played.plain_rules != is_compiled
    assert (played.play(5, 0, np.zeros((3, 2), int)).scores == 3 * gain).all()

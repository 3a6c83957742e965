"""A designer's mistakes are explained, and none crashes the process."""

import re
import shlex

import pytest
from helpers import cli, process, write

import simkit

GAME = """
import simkit

class Mine(simkit.Game):
    seats = (2, 3)
    moves = ("low", "high")
    length: int = simkit.rule(6, 1, 9)
    turn = simkit.field()
    board = simkit.field(3)
    secret = simkit.field(per_seat=True, seen_by="owner")
    deck = simkit.pile(9, seen_by="nobody")
    heap = simkit.pile(9)

    def begin_round(self, rng):
        self.deck.extend(range(9))
        rng.shuffle(self.deck)

    def resample(self, rng):
        {resample}

    def legal_moves(self):
        {legal}
        return [0, 1]

    def play(self, move, rng):
        self.heap.append(self.deck.pop())
        self.turn += 1
        self.seat = self.turn % self.players
        {play}
        if self.turn == self.length:
            self.end_round()
"""


def game_file(**lines):
    return write(
        "mine.py", GAME.format(**dict.fromkeys(("resample", "legal", "play"), "pass") | lines)
    )


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ({"legal": "if self.turn == 3: return []"}, "has no legal move"),
        ({"legal": "if self.turn == 3: return"}, "returns None in place of a list"),
        ({"legal": "if self.turn == 3: return [2]"}, "gives 2, but moves are numbered 0 to 1"),
        ({"legal": "return ['low']"}, "gives 'low'"),
        ({"play": "self.seat = self.turn % 3"}, "seat 2's turn, but there are 2 players"),
        ({"play": "if self.players == 3: self.seat = -1"}, "seat -1's turn"),
        ({"play": "self.heap.append(0)"}, "the pile 'heap' is full"),
        ({"play": "if self.turn > 8: self.deck.pop()"}, "the pile 'deck' is empty"),
        ({"play": "self.board[self.turn] = 1"}, "self.board[self.turn] = 1"),
        ({"play": "self.scores[2] += 1"}, "self.scores[2] += 1"),
        ({"play": "self.scores[0] += 0.5"}, "self.scores[0] += 0.5"),
        ({"play": "self.scores[0] += 2**30"}, "does not fit in 32 bits"),
        ({"play": "self.typo = 1"}, "declare it, as in typo = simkit.field()"),
        ({"play": "self.length = 3"}, "self.length = 3"),
        (
            {"play": "self.play(move, rng) if self.deck.append(self.heap.pop()) is None else 0"},
            "RecursionError",
        ),
    ],
)
def test_check_reports_a_fault_with_its_line_and_a_command_that_meets_it(lines, words):
    said = cli("check", game_file(**lines), status=1).stdout
    assert words in said and re.search(r'mine.py"?, line \d+', said) and "heap: " in said
    command = re.search(r"To reproduce it:\s+simkit (.*)", said)[1]
    assert words in cli(*shlex.split(command), status=1).stderr


@pytest.mark.parametrize(
    ("lines", "check", "words"),
    [
        ({"legal": "self.board[0] += 1"}, "steady", "legal_moves changes 'board'"),
        ({"legal": "if self.deck[-1] > 4: return [0]"}, "fair", "depend on 'deck'"),
        ({"resample": "self.secret[self.seat] = 5"}, "resample", "resample changes 'secret'"),
        ({"play": "self.turn = 0; self.deck.append(self.heap.pop())"}, "ends", "never ended"),
        ({"play": "import random; random.random()"}, "repeats", "unseeded randomness"),
    ],
)
@pytest.mark.filterwarnings("ignore")
@pytest.mark.long
def test_check_finds_a_broken_promise(lines, check, words):
    findings = simkit.check(game_file(**lines)).findings.set_index("check")
    assert list(findings.index[findings.status == "fail"]) == [check]
    assert words in findings.detail[check]


def test_check_passes_the_game_without_its_mistakes():
    assert set(simkit.check(game_file()).findings.status) == {"pass", "info"}


@pytest.mark.long
def test_rules_that_differ_when_compiled_play_in_plain_python(monkeypatch):
    from simkit.game import piles

    file, pop = game_file(play="self.scores[move] -= self.heap[-1]"), piles.Pile.pop
    simkit.run_tournament(["random"], game=file, games=2)
    game = simkit.lookup.catalogue.get(file)
    game.code()  # compiled from the true code; only plain Python gets the other
    monkeypatch.setattr(piles.Pile, "pop", lambda self, index=0: pop(self, index))
    assert "differs" in simkit.check(game).findings.set_index("check").detail["audit"]


def test_a_fault_in_a_compiled_run_shows_the_line_the_position_and_the_way_back():
    file = game_file(play="self.scores[0] += 9 // (sum(self.heap[:3]) - 21)")
    words = "tournament", "--game", file, "-s", "random", "--seed", 1, "--out", "run"
    said = cli(*words, status=1).stderr
    assert (
        "ZeroDivisionError" in said
        and 'mine.py", line' in said
        and "The position before seat" in said
    )
    again = shlex.split(re.search(r"To reproduce it:\s+simkit (.*)", said)[1])
    number = re.search(r"went wrong in game \d+:", said)[0]
    assert number in cli(*again, status=1).stderr and number != "went wrong in game 0:"


def test_rows_cannot_be_shuffled():
    with pytest.raises(simkit.GameError, match="one dimension"):
        simkit.run_tournament(
            ["random"], game=game_file(play="rng.shuffle(self.board.reshape(3, 1))")
        )


def test_a_game_that_never_ends_is_warned_about_and_counted_in_full():
    file = game_file(play="self.turn = 0; self.deck.append(self.heap.pop())")
    with pytest.warns(UserWarning, match="never end"):
        assert "366 of 366 games are unfinished" in repr(
            simkit.balance(game=file, strategies="random", games=122)
        )


def test_an_endless_game_is_cut_and_flagged():
    file = game_file(play="if self.heap[0] == 0: self.turn = 0; self.deck.append(self.heap.pop())")
    result = simkit.run_tournament(["random"], game=file, games=200, seed=1)
    cut = result.games.groupby("game_id").unfinished.first()
    assert 0 < cut.sum() < 200 and f"{cut.sum()} of 200 games are unfinished" in repr(result)
    assert result.replay(int(cut.idxmax()))["unfinished"]


@pytest.mark.long
def test_rules_in_an_endless_loop_are_named():
    file = game_file(play="while self.heap[:3] == [8, 7, 6]: self.board[0] ^= 1")
    words = "tournament", "--game", file, "-s", "random", "--seed", 1, "--move-timeout", 1
    assert re.search(
        "(?s)rules of Mine went wrong.*has not moved.*heap: 8 7 6.*while self.heap",
        process(*words, status=1).stderr,
    )


def test_a_game_that_cannot_be_compiled_plays_all_the_same():
    file = game_file(
        play="self.scores[move] += int(__import__('fractions').Fraction(self.heap[-1]))"
    )
    with pytest.warns(simkit.SlowStrategyWarning, match="Mine cannot be compiled"):
        slow = simkit.run_tournament(game=file, games=20, seed=1)
    fast = simkit.run_tournament(
        ["random"], game=game_file(play="self.scores[move] += self.heap[-1]"), games=20, seed=1
    )
    assert slow.games.score.tolist() == fast.games.score.tolist()

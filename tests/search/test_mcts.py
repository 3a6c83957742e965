"""`mcts` on games whose best play can be worked out by hand."""

import collections
import functools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from card_games import Guessing, Spender, Village
from example_games import TicTacToe
from helpers import cli, match, write

import simkit
from simkit.core.seat import MOVES
from simkit.strategies.mcts import Mcts

LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)


def choices(game, before=(), iterations=100, seeds=5, rules=None, **values):
    """What it does after these moves, in plain Python."""
    found = collections.Counter()
    for seed in range(seeds):
        table = simkit.Table(game, seed=seed, rules=rules)
        for move in before:
            table.play(move)
        view = table.view()
        move = Mcts(iterations=iterations, **values).choose(view, simkit.Rng.seeded(seed))
        found[view.moves[move]] += 1
    return found


class Greed(simkit.Game):
    """Finish one point ahead, or gamble for many."""

    seats, moves = 2, ("gamble", "finish")

    def legal_moves(self):
        return [0, 1]

    def play(self, move, rng):
        self.scores[0] += 1 if move else 100 if rng.below(10) < 7 else -2
        self.end_round()


class HiddenGreed(Greed):
    deck = simkit.pile(2, seen_by="nobody")


@pytest.mark.parametrize("game", [Greed, HiddenGreed])
def test_it_takes_a_sure_win_unless_it_plays_for_points(game):
    assert choices(game) == {"finish": 5}
    assert choices(game, for_score=True) == {"gamble": 5}


def test_it_gives_up_a_round_to_win_the_game():
    class Sowing(simkit.Game):
        seats, moves = 2, ("eat", "sow")
        sown = simkit.field()

        def legal_moves(self):
            return [0, 1] if self.round == 0 else [0]

        def play(self, move, rng):
            self.scores[0] += 9 * self.sown if self.round == 2 else 1 - move
            self.scores[1] += 2
            self.sown |= move
            self.end_round()

        def finished(self):
            return self.round == 2

    assert choices(Sowing) == {"sow": 5}


def test_it_lets_its_partner_score():
    class Assist(simkit.Game):
        seats, moves = 4, ("shoot", "pass")

        @simkit.team
        def side(self, seat):
            return seat % 2

        def legal_moves(self):
            return [0, 1]

        def play(self, move, rng):
            self.scores[2 * move], self.scores[1] = 1 + 2 * move, 2
            self.end_round()

    assert choices(Assist) == {"pass": 5}


def test_a_choice_after_a_roll_depends_on_the_roll():
    class Reroll(simkit.Game):
        """Alone: 60 points at once, or 100 for naming a die after it has been seen."""

        seats, moves = 1, ("0", "1", "2")
        die = simkit.field()

        def legal_moves(self):
            return [0, 1, 2] if self.die else [0, 1]

        def play(self, move, rng):
            if self.die or not move:
                self.scores[0] = 100 * (move + 1 == self.die) if self.die else 60
                self.end_round()
            self.die = 1 + rng.below(3)

    assert choices(Reroll, iterations=200) == {"1": 5}


@pytest.mark.parametrize("is_secret, best", [(True, "dare yes"), (False, "dare no")])
def test_an_opponent_in_the_tree_hears_only_what_it_would(is_secret, best):
    class Hiding(simkit.Game):
        """A draw, or a hiding place that the other must name: 3 in 4 to win, if it cannot hear."""

        seats = 2
        dare, seek = simkit.question(bool), simkit.question(range(4))
        hide = simkit.question(range(4), secret=is_secret)

        def take_turn(self, rng):
            if self.dare.ask(0):
                self.scores[int(self.hide.ask(0) == self.seek.ask(1))] += 1
            self.end_round()

    assert choices(Hiding, iterations=300, seeds=2) == {best: 2}


def test_it_does_not_know_a_hidden_card():
    class Held(Guessing):
        def secret(self, rng):
            return self.deck[0]

    views = [simkit.Table(Held, seed=seed).view() for seed in range(6)]
    assert len({Mcts(iterations=12).choose(view, simkit.Rng.seeded(1)) for view in views}) == 1


@functools.cache
def value(own, other):
    """Of noughts and crosses, for the player to move."""
    if any(set(line) <= other for line in LINES):
        return -1
    free = set(range(9)) - own - other
    return max((-value(other, own | {cell}) for cell in free), default=0)


@pytest.mark.long
def test_it_is_perfect_at_noughts_and_crosses_and_more_iterations_do_no_harm():
    def mistakes(iterations):
        played, count = match([f"mcts:iterations={iterations}", "random"], TicTacToe, 2), 0
        tables = np.tile([[0, 1], [1, 0]], (100, 1))
        games, moves = played.game.moves_in(played.play(1, 0, tables, 1, MOVES, 3000).trace, 2)
        for game, table in enumerate(tables):
            own = other = frozenset()
            for turn, move in enumerate(moves[games == game].tolist()):
                count += table[turn % 2] == 0 and -value(other, own | {move}) < value(own, other)
                own, other = other, own | {move}
        return count

    few, some, many = map(mistakes, (10, 100, 10_000))
    assert few > some >= many == 0


GUIDED = """
import simkit
class Stairs(simkit.Game):
    "Climb ten stairs, each by its own move. Or stop at once, for one point."
    seats, moves = 1, 5
    stair = simkit.field()
    def legal_moves(self): return range(5) if self.stair else [0, 1]
    def play(self, move, rng):
        is_right = move == (self.stair + 1) % 5
        self.scores[0] = 5 if is_right and self.stair == 9 else int(not (self.stair or move))
        self.stair += 1
        if not is_right or self.stair == 10: self.end_round()
class Timid(Stairs.Strategy):
    "It knows the way, but never sets out."
    steps = simkit.memory(0)
    def choose(self, view, rng):
        self.steps += 1
        assert self.steps < 15
        return (view.stair + 1) % 5 if view.stair else 0
"""


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.long)])
def test_it_beats_its_guide_and_the_run_can_be_resumed(compiled):
    write("stairs.py", GUIDED)
    field = {"guided": "mcts:iterations=20,guide=Timid", "timid": "stairs.py"}
    given = {"game": "stairs.py", "out": "run", "compiled": compiled}
    simkit.run_tournament(field, games=4, seed=1, **given)
    games = simkit.run_tournament(resume=True, games=8, **given).games
    assert games.groupby("strategy", observed=True).score.mean().to_dict() == {
        "guided": 5,
        "timid": 1,
    }
    write("stairs.py", GUIDED.replace("< 15", "< 16"))
    with pytest.raises(simkit.InputError, match="source of 'guided'"):
        simkit.run_tournament(resume=True, games=12, **given)


@pytest.mark.parametrize(
    "guide, words", [("stedy", "steady"), ("mine.py", "A guide is"), ("search", "too slow")]
)
def test_a_guide_that_will_not_do_is_refused(guide, words):
    Path("mine.py").write_text("raise SystemExit")
    assert words in cli("tournament", "--game", "pig", "-s", f"mcts:guide={guide}", status=2).stderr


@pytest.mark.long
def test_a_trained_player_guides_it_alike_in_both_modes():
    trained = simkit.train(Village, games=60, seed=1, out="player", against=[Spender])
    traces = [
        match([f"mcts:iterations=2,guide={trained.entry}", Spender], Village, 2, compiled)
        for compiled in (True, False)
    ]
    assert not traces[0].entrants[0].plain
    short = [replace(each, most_turns=12) for each in traces]
    fast, slow = (each.play(1, 0, np.array([[0, 1]]), 1, MOVES, 100).trace for each in short)
    assert (fast == slow).all()


def test_a_run_by_score_makes_it_play_for_points():
    given = {"game": Greed, "games": 20, "seed": 1, "compiled": False}
    by_win = simkit.run_tournament(["mcts:iterations=40"], **given).games
    by_score = simkit.run_tournament(["mcts:iterations=40"], objective="score", **given).games
    assert by_win.score.max() == 1 and set(by_score.query("seat == 0").score) <= {100, -2}


def test_it_never_makes_a_move_that_it_has_proved_to_lose():
    class Traps(simkit.Game):
        """Move 0 wins 7 games in 10. The others win, but for one reply in 30."""

        seats, moves = 2, tuple(map(str, range(30)))

        def legal_moves(self):
            return range(30 if self.seat else 3)

        def play(self, move, rng):
            if self.seat or not move:
                self.scores[int(move == 7 if self.seat else rng.below(10) >= 7)] = 1
                self.end_round()
            self.seat = 1

    assert choices(Traps, iterations=130, seeds=10) == {"0": 10}


def test_it_plans_to_use_what_it_will_be_shown():
    class Peek(Guessing):
        seats = 1
        look = simkit.question(bool)

        def take_turn(self, rng):
            if self.look.ask(0):
                self.deck.show([self.deck[0]], to=0)
                self.scores[0] = 100 * (self.guess.ask(0) == self.deck[0].value)
            else:
                self.scores[0] = 60
            self.end_round()

    assert choices(Peek, iterations=200, seeds=2) == {"look yes": 2}


def test_a_house_rule_takes_a_guide_from_its_parents_file():
    write("stairs.py", GUIDED), write("house.py", "import stairs\nclass House(stairs.Stairs): pass")
    given = {"game": "house.py", "games": 2, "compiled": False}
    assert set(simkit.run_tournament(["mcts:iterations=20,guide=Timid"], **given).games.score) == {
        5
    }

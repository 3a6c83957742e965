"""What a game's class may say, and how it is refused otherwise."""

import pytest
from example_games import Auction, Cheapest, TicTacToe
from helpers import cli, write

import simkit


def game_file(body, top="seats = 2; moves = 2"):
    return write(
        "game.py",
        f"""
        import simkit
        class Mine(simkit.Game):
            {top}
            def legal_moves(self): return [0]
            def play(self, move, rng): self.end_round()
            {body}
        """,
    )


@pytest.mark.parametrize(
    ("top", "body", "words"),
    [
        ("moves = 2", "", "needs its player counts"),
        ("seats = 9; moves = 2", "", "from 1 to 8, not 9"),
        ("seats = range(4); moves = 2", "", "from 1 to 8, not 0"),
        ("seats = 2", "", "needs the names of its moves"),
        ("seats = 2; moves = 65537", "", "from 1 to 65,536"),
        ("seats = 2; moves = range(10**12)", "", "from 1 to 65,536"),
        (None, "big = simkit.field((60000, 60000))", "the limit is 1,048,576"),
        (None, "big = simkit.pile(10**9)", "line 7: A pile's capacity"),
        (None, "scores = simkit.field()", "cannot define 'scores'"),
        (None, "round = simkit.field()", "cannot define 'round'"),
        (None, "def step(self): pass", "cannot define 'step'"),
        (None, "finished = simkit.field()", "cannot define 'finished'"),
        (None, "def __init__(self): pass", "cannot have an __init__"),
        (None, "hand = simkit.pile(3, seen_by='owner')", "needs per_seat=True"),
        (None, "hand = simkit.pile(3, seen_by='none')", "all, owner, others, team, nobody"),
        (None, "goal: int = simkit.rule(5, 10, 20)", "default of Mine.goal must be"),
        (None, "mode = simkit.rule('a')", "a str with choices"),
        (None, "x = simkit.field(values=[1, 2])", "must be a range"),
    ],
)
def test_a_bad_declaration_is_refused_at_once(top, body, words):
    file = game_file(body, *[top] * bool(top))
    assert words in cli("tournament", "--game", file, status=2).stderr


def test_a_game_without_its_methods_is_told_which():
    write("game.py", "import simkit\nclass Mine(simkit.Game):\n    seats = 2; moves = 2")
    assert "needs a method `legal_moves`" in cli("check", "game.py", status=2).stderr


def test_every_other_name_is_the_authors():
    ours = "seats moves players seat round scores over Strategy begin_round legal_moves play"
    ours += " finished resample end_round sample step copy board"
    view = simkit.Table(TicTacToe).view()
    for holder in view, view.sample(simkit.Rng.seeded(0)), TicTacToe:
        assert {name for name in dir(holder) if name[0] != "_"} <= set(ours.split())


def test_a_file_with_several_games_needs_one_named():
    write("two.py", "from example_games import Auction\nclass A(Auction): pass\nclass B(A): pass")
    assert "two.py::A, two.py::B" in cli("rules", "--game", "two.py", status=2).stderr
    assert "deals = 2" in cli("rules", "--game", "two.py::B").stdout


def test_rules_of_every_kind_are_set_from_flags_and_files():
    write("auction.py", "from example_games import Auction\nclass Mine(Auction): deals = 3")
    settings = "--set", "TIE=All", "--set", "double=yes", "--set", "share=1.5"
    write("my.toml", cli("rules", "--game", "auction.py", *settings).stdout)
    view = simkit.Table("auction.py", rules="my.toml").view()
    assert (view.deals, view.tie, view.double, view.share) == (3, "all", True, 1.5)
    with pytest.raises(simkit.InputError, match="deals must be a whole number from 1 to 5"):
        simkit.Table(Cheapest, rules={"deals": 6})
    with pytest.raises(simkit.InputError, match="Auction is for 2, 3 or 8 players"):
        simkit.Table(Auction, 4)


def test_a_new_value_for_a_rule_or_player_count_compiles_nothing(caplog):
    simkit.run_tournament(["random"], game=Auction, games=3)
    caplog.clear()
    caplog.set_level("INFO", "simkit")
    simkit.run_tournament(["random"], game=Auction, games=3, rules={"tie": "all", "share": 2})
    assert "Compiling" not in caplog.text


def test_bundled_games_are_listed_and_named_loosely():
    listed = cli("games").stdout
    assert all(name in listed for name in ("oh_hell", "pig", "liars_dice", "crazy_eights"))
    assert simkit.Table("Liar's Dice").players == 2
    assert "did you mean 'oh_hell'" in cli("rules", "--game", "ohel", status=2).stderr

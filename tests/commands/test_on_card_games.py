"""Every tool, on a game with a card table and questions."""

import inspect
import json
import pickle
import sys
from pathlib import Path

import card_games
import numpy as np
import pytest
from card_games import CSV, Spender, Village
from helpers import cli, process, write

import simkit
from simkit.lookup import catalogue, entries

pytestmark = [pytest.mark.long, pytest.mark.filterwarnings("ignore:.*answers at random")]
GAME = "--game", "village.py"
OWN = *GAME, "-s", "village.py"


@pytest.fixture
def files():
    source = "".join(map(inspect.getsource, (Village, Spender))).replace("ROWS", '"cards.csv"')
    write("village.py", f"import simkit\n{source}"), write("cards.csv", CSV)


def test_a_run_keeps_its_table_through_an_edit_of_the_numbers(files):
    setup = *OWN, "-s", "random", "--seed", 1, "--set", "gem.COST=2"
    process("tournament", *setup, "--games", 40, "--out", "run")
    cli("tournament", *setup, "--games", 80, "--out", "whole")
    write("cards.csv", CSV.replace("Field,4,4,,3", "Field,4,4,,30"))
    edited = process("tournament", *setup, "--games", 80, "--out", "edited")
    assert "Compiling" not in edited.stderr
    cli("tournament", "--resume", "--out", "run", *OWN, "--games", 80)
    games = simkit.load("whole").games
    assert simkit.load("run").games.equals(games)
    assert (simkit.load("edited").games.score == 10 * games.score).all()
    record = json.loads(cli("replay", "run", 3, *OWN, "--json").stdout)
    assert record["scores"] == games.query("game_id == 3").score.tolist()
    assert "Gem.cost" in (page := Path("run/report.html").read_text()) and "Coin.cost" not in page
    write("rules.toml", cli("rules", *GAME).stdout.replace('"Gem.cost" = 3', "Gem.cost = 9"))
    assert simkit.Table("village.py", rules="rules.toml").view().cards["Gem"].cost == 9


def test_check_compare_tune_balance_and_handicap(files, without_ladders):
    assert "FAIL" not in cli("check", "village.py", "--games", 8).stdout
    assert simkit.compare(Spender, "random", game=Village, seed=1).verdict == "a"
    assert simkit.tune(Spender(most=3), ["random"], game=Village, games=4000, seed=1).improved
    study = simkit.balance({"field.points": [3, 6]}, strategies=[Spender], games=600, seed=1)
    means = study.metrics.query("metric == 'mean_score'").set_index("variant").value
    assert means["Field.points=6"] == pytest.approx(2 * means["Field.points=3"])
    assert simkit.handicap("random", Spender, game=Village, games=400, seed=1).findings


def test_decisions_explain_and_review_speak_of_cards_and_questions(files, visit):
    result = simkit.run_tournament([Spender(most=3), Spender], games=200, seed=1)
    frame = result.decisions(games=20, strategies=[Spender])
    bought = frame[(frame.question == "buy") & (frame.strategy == "Spender:most=3")]
    assert set(bought.answer) <= {"Gem", "Runner", "Raider", "Echo", "nothing"}
    assert set(frame["last"].dropna()) <= {card.name for card in Village.cards}
    assert frame["len(hand[seat])"].between(0, 9).all() and frame["load[seat]"].max() > 0
    found = result.explain("Spender:most=3", games=40, strategies=[Spender])
    assert "question = buy" in set(found.situations.situation) and "buy Field" in str(found)
    record = result.replay(0, strategies=[Spender])
    record.review(50)
    page = visit(record.save("game.html"))
    page.select_option("#viewer", "0")
    assert page.locator(".piece.back").count() and "known" in page.inner_text("#stage")


def test_a_person_is_asked_in_the_games_words_and_types_a_cards_name(files):
    said = cli("play", *GAME, "--seed", 1, input="nothing\ncoin\nquit\n").stdout
    assert (
        "Play an action: " in said
        and "Buy a card: Coin" in said
        and '"Buy a card" with Coin' in said
    )
    assert "    Coin: " in said and "(new: " in said


def test_observations_have_what_is_known_and_the_open_question_and_nothing_hidden():
    class Peek(card_games.Guessing):
        is_shown: bool = simkit.rule(False)

        def secret(self, rng):
            self.deck.pop()
            self.deck.show(self.deck[:1], to=1 if self.is_shown else 0)
            return 0

    for is_shown, count in (False, 1), (True, 3):
        env = simkit.vector_env(Peek, 64, rules={"is_shown": is_shown}, seed=1)
        assert len(np.unique(env.observations, axis=0)) == count


def test_a_trained_player_learns_it_and_the_environments_play_it():
    player = simkit.train(Village, games=3000, seed=1)
    assert simkit.compare(player.entry, "random", game=Village, seed=1).verdict == "a"
    env, ended = simkit.vector_env(Village, 8, seed=1, opponents={1: Spender}), 0
    for _ in range(150):
        ended += env.step(env.masks.argmax(axis=1))[1].sum()
    assert ended > 0


def test_a_table_goes_on_in_another_process(files):
    table = simkit.Table("village.py", seed=1)
    table.play(table.legal[0])
    Path("table").write_bytes(pickle.dumps(table))
    script = "import pickle; t = pickle.load(open('table', 'rb')); t.play(t.legal[0]); print(t)"
    table.play(table.legal[0])
    assert process("-c", script, program=[sys.executable]).stdout == f"{table}\n"


PICKING = """
import enum, simkit
Pick = enum.Enum("Pick", "LOW HIGH")
class Picking(simkit.Game):
    seats = 1
    pick = simkit.question(Pick)
    def take_turn(self, rng):
        self.scores[0] += self.pick.ask(0) is Pick.HIGH
        self.end_round()
class Own(Picking.Strategy):
    def pick(self, view, options, rng):
        return next(option for option in options if option is Pick.HIGH)
"""


def test_a_strategy_has_its_games_own_enums_or_is_refused():
    write("picking.py", PICKING)
    answer = "def pick(self, view, options, rng): return Pick.HIGH"
    write("other.py", f"from picking import *\nclass Other(Picking.Strategy):\n    {answer}")
    result = simkit.run_tournament(["picking.py", "other.py"], game="picking.py", games=8)
    assert result.games.score.tolist() == [1] * 8
    exec(PICKING, again := {"__name__": "again"})
    with pytest.raises(simkit.InputError, match="two different enums called Pick"):
        simkit.run_tournament([again["Own"]], game="picking.py", games=8)


def test_two_games_of_one_file_share_its_enums():
    write("picking.py", f"{PICKING}class Again(Picking): pass")
    both = catalogue.get_all(["picking.py::Picking", "picking.py::Again"])
    (own,) = entries.resolve(both[0], "picking.py")
    assert simkit.run_tournament([own.strategy], game=both[1], games=8).games.score.min() == 1


def test_the_heading_of_a_tournament_names_a_changed_card():
    result = simkit.run_tournament(["random"], game="masks", games=8, rules={"Valet.count": 3})
    assert repr(result).startswith("Masks with Valet.count=3, ")


@pytest.mark.parametrize("mixing", ["all", "one", "none"])
def test_a_card_is_told_only_to_seats_that_can_tell_who_gave_it(mixing):
    class Pot(simkit.Game):
        seats = 3
        cards = simkit.cards([{"name": name} for name in "ABCD"])
        mix: str = simkit.rule("all", choices=("all", "one", "none"))
        shown = simkit.pile(of=cards)
        give = simkit.question(cards)

        def take_turn(self, rng):
            pot = []
            for seat in range(3):
                pot.append(self.give.ask(seat))
                if self.mix == "none":
                    self.shown.append(pot.pop())
            rng.shuffle(pot)
            self.shown.extend(pot[:1] if self.mix == "one" else pot)
            self.end_round()

    result = simkit.run_tournament(["random"], game=Pot, rules={"mix": mixing}, games=18, seed=1)
    moves = [move for n in range(18) for move in result.replay(n)["rounds"][0]["moves"]]
    told = [len(move["hidden_from"]) < 2 for move in moves]
    assert all(told) if mixing == "none" else not any(told)

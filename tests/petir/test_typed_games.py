"""Games from a real table."""

import copy
import json
from pathlib import Path

import pytest
from helpers import cli

import simkit
from simkit import petir

NAMES = ["North", "East", "South", "West"]


@pytest.fixture(scope="module")
def games():
    return {
        players: simkit.run_tournament(["greedy"], players=players, games=4, seed=2).replay(0)
        for players in (3, 4)
    }


def load(record):
    Path("game.json").write_text(json.dumps(record))
    return simkit.load("game.json")


def typed(game, number=0, cards=40, hands=()):
    """One round as a person would write it down."""
    played, players = game["rounds"][number], len(game["seats"])
    names = [card for trick in played["tricks"] for card in trick["cards"]][:cards]
    tricks = [" ".join(names[i : i + players]).lower() for i in range(0, len(names), players)]
    own = {"hands": {NAMES[seat]: ", ".join(played["hands"][seat]) for seat in hands}}
    leader = NAMES[played["leader"]].upper()
    return {"Seats": NAMES[:players], "rounds": [{"leader": leader, "tricks": tricks} | own]}


@pytest.mark.parametrize("players", [3, 4])
def test_the_cards_and_the_leader_are_enough(games, players):
    game = games[players]
    assert load(game) == game
    found = load(typed(game, 2))
    assert found["rounds"] == game["rounds"][2:3] and found["unfinished"]
    assert found["scores"] == game["rounds"][2]["scores"] and "Trick 0" in str(found)
    assert found.review(50).seat[0] == 2


def changed(path, value):
    def change(record):
        *parents, last = path
        for key in parents:
            record = record[key]
        record[last] = value(record[last]) if callable(value) else value

    return change


TRICK = "rounds", 1, "tricks", 2


@pytest.mark.parametrize(
    "change, words",
    [
        (changed(["scores", 0], lambda n: n + 1), "its rounds add up to"),
        (changed(["rounds", 1, "scores", 0], 5), "round 1: its `scores` are [5,"),
        (changed(["rounds", 1, "leader"], 2), "round 1, trick 0, seat 2 (greedy): "),
        (changed(["rounds", 1, "leader"], "greedy"), "`leader`, unless"),
        (changed([*TRICK, "struck"], lambda n: (n + 1) % 4), "round 1, trick 2: `struck` is"),
        (changed([*TRICK, "cards"], lambda c: c[:3]), "round 1, trick 2: it has 3 cards"),
        (changed([*TRICK, "cards", 1], "R9"), "round 1, trick 2: 'R9' is not a card"),
        (changed([*TRICK, "cards"], lambda c: [c[0], c[0], *c[2:]]), "already played in trick 2"),
        (changed([*TRICK, "cards"], lambda c: c[::-1]), "is in the hand of seat"),
        (changed(["rounds", 1, "tricks"], lambda t: t[:9]), "only the last round may stop"),
        (changed(["rounds", 0, "hands", 1], lambda h: [h[0], *h[:9]]), "seat 1 (greedy) twice"),
        (changed(["rounds", 0, "layout"], "OCD"), "round 0: "),
        (changed(["rounds", 0], {"scores": [12, 20, 31, 9]}), "gives the other sign"),
        (changed(["review"], "a fine game"), "under `note`"),
        (changed(["seats"], ["a", "b"]), "`seats` must be a list of 3 to 4"),
        (changed(["rules"], {"side": "C"}), "side"),
    ],
)
def test_a_slip_is_named_where_it_is(games, change, words):
    change(record := copy.deepcopy(dict(games[4])))
    with pytest.raises(simkit.InputError) as error:
        load(record)
    assert words in str(error.value)


def test_a_card_that_does_not_follow_shows_when_the_colour_turns_up_later():
    tricks = ["R5 B1 R1 R2", "B2 R8 B3 B4"]
    with pytest.raises(simkit.InputError) as error:
        load({"seats": NAMES, "rounds": [{"tricks": tricks}]})
    assert "trick 0, seat 1 (East): B1 is played, but red was led, and it holds R8" in str(
        error.value
    )


def test_ones_own_hand_gets_the_advice_that_the_whole_game_would(games, visit):
    table = petir.Table(seed=2)
    for trick in games[4]["rounds"][0]["tricks"][:4]:
        for card in trick["cards"][: 4 if table.view().trick < 3 else 1]:
            table.play(card)
    whole = load(typed(games[4], 0, 13, range(4))).advise()
    advice = load(record := typed(games[4], 0, 13, [table.seat])).advise()
    assert advice.equals(whole) and sorted(map(petir.parse_card, advice.move)) == table.legal
    said = f"Advice for seat {table.seat} ({NAMES[table.seat]}): play {advice.move[0]}"
    assert said in cli("replay", "game.json", "--review", "--samples", 1000).stdout
    cli("replay", "game.json", "--html")
    page = visit("game.html", 390)
    assert said in page.inner_text(".advice") and page.locator(".hand .back").count() == 20

    behind = [-60 * (seat == table.seat) for seat in range(4)]
    record["rounds"][:0] = [{"scores": behind}] * 2
    assert load(record).advise().win_chance[0] < advice.win_chance[0] / 3
    load(typed(games[4], 0, 14, [table.seat]))
    assert "up to your own turn" in cli("replay", "game.json").stderr
    cli("replay", "game.json", "--advise", status=2)


def test_a_file_that_is_not_json_or_has_a_stray_key():
    Path("game.json").write_text('{"seats": ["a", "b", "c"],\n "rounds": [,]}')
    assert "line 2" in cli("replay", "game.json", status=2).stderr
    with pytest.raises(simkit.InputError, match="did you mean 'leader'"):
        load({"seats": NAMES, "rounds": [{"leeder": 1, "tricks": []}]})
    with pytest.warns(UserWarning, match="'pub'.* ignored"):
        load({"seats": NAMES, "pub": "The Swan", "rounds": [{"tricks": []}]})

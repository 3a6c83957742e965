"""The bundled games against OpenSpiel's, move for move: it is dealt our cards and our dice."""

import os
import random

import pytest

import simkit

pyspiel = __import__("pyspiel") if os.environ.get("CI") else pytest.importorskip("pyspiel")


def begin(name, options, chances):
    theirs = pyspiel.load_game(name, options).new_initial_state()
    for action in chances:
        assert action in dict(theirs.chance_outcomes())
        theirs.apply_action(action)
    return theirs


def one_at_a_time(hands):
    return [card for cards in zip(*hands, strict=True) for card in cards]


def test_oh_hell_has_the_same_legal_moves_and_scores():
    rng = random.Random(0)
    for seed in range(1000):
        players = rng.randint(3, 7)
        tricks = rng.randint(1, 51 // players)
        ours = simkit.Table("oh_hell", players, {"tricks": tricks}, seed)
        hands = [list(ours.view(seat).hands[seat]) for seat in range(players)]
        dealer = players - 1
        chances = [tricks, dealer, *one_at_a_time(hands), ours.view().turned]
        theirs = begin("oh_hell", {"players": players}, chances)
        while not ours.over:
            legal = ours.legal
            assert (ours.seat, legal) == (theirs.current_player(), theirs.legal_actions())
            ours.play(move := rng.choice(legal))
            theirs.apply_action(move)
        assert theirs.is_terminal() and ours.scores == theirs.returns()


@pytest.mark.parametrize("players", [2, 3])
def test_pig_goes_the_same_way(players):
    """OpenSpiel lets a player hold with an empty pot, and not roll on with a winning one."""
    rng, hold, roll = random.Random(0), 0, 1
    for seed in range(50):
        ours = simkit.Table("pig", players, {"goal": 50}, seed)
        theirs = begin("pig", {"players": players, "winscore": 50}, [])
        while not ours.over:
            view, legal = ours.view(), {1 - action for action in theirs.legal_actions()}
            has_won = view.scores[view.seat] + view.pot >= 50
            assert view.seat == theirs.current_player()
            assert set(ours.legal) - {roll if has_won else None} == legal - {
                None if view.pot else hold
            }
            ours.play(move := rng.choice(sorted(legal & set(ours.legal))))
            theirs.apply_action(1 - move)
            if move == roll:
                theirs.apply_action(max(ours.view().pot - view.pot, 1) - 1)
        assert theirs.is_terminal()
        assert [score >= 50 for score in ours.scores] == [each > 0 for each in theirs.returns()]


def test_a_round_of_liars_dice_goes_the_same_way():
    """OpenSpiel plays one round for two, and numbers the call after the bids."""
    rng = random.Random(0)
    for seed in range(500):
        dice = rng.randint(1, 5)
        ours = simkit.Table("liars_dice", 2, {"dice": dice, "one_round": True}, seed)
        faces = [die - 1 for seat in (0, 1) for die in ours.view(seat).cups[seat][:dice]]
        theirs, actions = begin("liars_dice", {"numdice": dice}, faces), 12 * dice + 1
        while not ours.over:
            legal = ours.legal
            assert ours.seat == theirs.current_player()
            assert sorted((move - 1) % actions for move in legal) == theirs.legal_actions()
            ours.play(move := rng.choice(legal[:8]))
            theirs.apply_action((move - 1) % actions)
        assert theirs.is_terminal() and [2 * score + 1 for score in ours.scores] == theirs.returns()


def test_crazy_eights_has_the_same_legal_moves_and_ends():
    """OpenSpiel gives the cards that are left other penalties, and six players two decks."""
    rng, draw, went_out = random.Random(0), 52, 0
    for seed in range(200):
        players = rng.randint(2, 5)
        ours = simkit.Table("crazy_eights", players, seed=seed)
        hands = [list(ours.view(seat).hands[seat]) for seat in range(players)]
        dealer = 52 + players - 1
        chances = [dealer, *one_at_a_time(hands), ours.view().discards[0]]
        theirs = begin("crazy_eights", {"players": players}, chances)
        while not ours.over:
            seat, legal = ours.seat, ours.legal
            assert (seat, legal) == (theirs.current_player(), theirs.legal_actions())
            ours.play(move := rng.choice(legal if seed % 2 else legal[:-1] or legal))
            theirs.apply_action(move)
            if move == draw:
                theirs.apply_action(ours.view(seat).hands[seat][-1])
        assert theirs.is_terminal()
        assert [score == 0 for score in ours.scores] == [each == 0 for each in theirs.returns()]
        went_out += 0 in ours.scores
    assert 20 < went_out < 200

import copy

import naive_petir as naive
from helpers import match, transcript

import simkit
from simkit import petir
from simkit.core import catalogue
from simkit.petir.transcript import moves


class Blunderer(petir.Strategy):
    """Last to play and with a big pile at stake, it takes the pile if it can."""

    def choose(self, view, rng):
        order = 1 if view.position == 3 and view.stake(0) <= -20 else -1
        return min(
            petir.cards(view.legal),
            key=lambda c: order * petir.strike_order(petir.number(c), view.disc),
        )


def test_a_planted_blunder_is_flagged_and_a_forced_move_never_is():
    played, planted = match([Blunderer], compiled=False, rounds=1), 0
    for seed in range(60):
        record = transcript(played, seed)
        verdicts = record.review(200).set_index(["trick", "seat"])
        choices = [m for m in naive.follow_game(record)[0][0] if len(m["legal"]) > 1]
        assert list(verdicts.index) == [(m["trick"], m["seat"]) for m in choices]
        for view, card, after in moves(record):
            if view.position == 3 and view.stake(0) <= -20 and after.leader == view.seat:
                target = petir.strike_order(petir.number(view.target), view.disc)
                safe = [
                    c
                    for c in petir.cards(view.legal)
                    if petir.strike_order(petir.number(c), view.disc) > target
                ]
                if safe and view.trick >= 5 and view.scores[view.seat] >= view.scores.max() - 3:
                    verdict, planted = verdicts.loc[view.trick, view.seat], planted + 1
                    assert verdict.mistake and verdict.ci_low > 0
                    assert petir.parse_card(
                        verdict.best
                    ) in safe and verdict.played == petir.card_name(card)
                    assert f"{verdict.best} was better than {verdict.played}" in str(record)
    assert planted >= 3


def test_estimates_ignore_the_hidden_hands():
    view = petir.Table(seed=4)._state
    other = petir.sample(copy.deepcopy(view), simkit.Rng.seeded(1))
    assert other.hand_of(1) != view.hand_of(1)
    game = catalogue.get("petir")
    ours, theirs = (game.judge.estimates(petir.View(s._raw), 50)[0] for s in (view, other))
    assert (ours == theirs).all()

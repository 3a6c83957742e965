import copy

import naive_petir as naive
from helpers import match, transcript

import simkit
from simkit import petir
from simkit.engine.rollouts import rollouts_for
from simkit.lookup import catalogue
from simkit.petir.transcript import moves
from simkit.replay import review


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


def test_a_seat_that_is_far_behind_still_has_its_losses_flagged():
    record = transcript(match(["random", "planner", "planner", "planner"]), seed=1)
    late = record.review(500).query("seat == 0 and round >= 2")
    assert late.cost.max() < 0.03 and late.mistake.sum() >= (late.points_low >= 3).sum() * 0.7 > 0


def test_the_cost_of_a_move_is_not_flattered_by_picking_the_best():
    record = transcript(match(["planner"], rounds=1), seed=2)
    rough, close = record.review(50), record.review(3000)
    gains = [
        own[best] - own[row]
        for own, best, row in zip(close.win_chances, rough.best, rough.played, strict=True)
    ]
    assert abs(rough.cost.mean() - sum(gains) / len(gains)) < 0.01


def test_estimates_ignore_the_hidden_hands():
    view = petir.Table(seed=4)._state
    other = petir.sample(copy.deepcopy(view), simkit.Rng.seeded(1))
    assert other.hand_of(1) != view.hand_of(1)
    game = catalogue.get("petir")
    ours, theirs = (
        review.advice(rollouts_for(game, game.rules_type(), 4), petir.View(s._raw), 50)
        for s in (view, other)
    )
    assert ours == theirs

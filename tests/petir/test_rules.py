import itertools
import random
from collections import Counter

import naive_petir as naive
import numpy as np
import pytest
from helpers import match, transcript

import simkit
from simkit import petir
from simkit.core.seat import ROUNDS
from simkit.engine.loop import TraceRow
from simkit.petir import mechanics as steps


def test_the_rulebooks_order_and_example():
    assert sorted(range(1, 9), key=lambda n: petir.strike_order(n, 5)) == [5, 4, 6, 3, 7, 2, 8, 1]
    trick = [petir.parse_card(name) for name in ("R6", "R4", "B4", "R8")]
    assert petir.judge([trick], 5).tolist() == [2]


@pytest.mark.parametrize("players", [3, 4])
@pytest.mark.parametrize("dtype", [np.int8, np.int64])
def test_the_judgment_of_every_trick(players, dtype):
    cases = list(itertools.product(range(1, 9), repeat=players + 1))
    discs, numbers = np.array(cases, dtype)[:, 0], np.array(cases, dtype)[:, 1:]
    colours = np.random.default_rng(0).integers(5, size=numbers.shape, dtype=dtype)
    expected = [naive.struck(case[1:], case[0]) for case in cases]
    assert petir.judge(8 * colours + numbers - 1, discs).tolist() == expected


@pytest.mark.parametrize(
    "tricks, discs",
    [
        ([[0, 1, 40]], 5),
        ([[0, 1, -1]], 5),
        ([[0, 1, 2]], 0),
        ([[0, 1]], 5),
        ([[0.5, 1, 2]], 5),
        ([[0, 1, 2]], [1, 2]),
    ],
)
def test_judge_refuses_what_is_no_trick(tricks, discs):
    with pytest.raises(simkit.InputError, match="judge needs"):
        petir.judge(tricks, discs)


def test_the_engine_agrees_with_the_naive_rules():
    rng = random.Random(1)
    for _ in range(60):
        played = match(["random", "duck"], players=rng.choice([3, 4]), **naive.random_rules(rng))
        for _ in range(10):
            naive.follow_game(transcript(played, rng.getrandbits(63), rng.getrandbits(30)))


def described(view):
    sets = ("hand", "legal", "table", "cat_pile", "dog_pile", "unseen")
    found = {name: sorted(petir.card_names(getattr(view, name))) for name in sets}
    found |= {name: getattr(view, name) for name in ("seat", "disc", "icon", "position", "trick")}
    return found | {
        "target": petir.card_name(view.target) if view.target >= 0 else None,
        "voids": [sorted({name[0] for name in petir.card_names(void)}) for void in view.voids],
        "round_scores": view.round_scores.tolist(),
    }


def spied_game(rng):
    views = []

    class Spy(petir.Strategy):
        def choose(self, view, rng):
            views.append(view)
            return petir.random_card(view.legal, rng)

    played = match([Spy], players=rng.choice([3, 4]), compiled=False, **naive.random_rules(rng))
    return transcript(played, seed=rng.getrandbits(20)), views


@pytest.mark.parametrize("seed", range(12))
def test_views_and_the_step_api_agree_with_the_naive_rules_move_for_move(seed):
    record, views = spied_game(random.Random(seed))
    assert list(map(described, views)) == [
        m for moves, _ in naive.follow_game(record) for m in moves
    ]

    table = petir.Table(len(record["seats"]), record["rules"], record["seed"])
    moves = [card for r in record["rounds"] for trick in r["tricks"] for card in trick["cards"]]
    for card, view in zip(moves, views, strict=True):
        assert not table.over and table.view() == view
        table.play(card)
    assert table.over and (table.rounds, table.scores) == (record["rounds"], record["scores"])


@pytest.mark.parametrize("players", [3, 4])
def test_redealing_the_hidden_cards_never_changes_a_view(players):
    table, rng, redealt = petir.Table(players, {"side": "B"}, seed=3), simkit.Rng.seeded(0), 0
    while not table.over:
        view = table.view()
        other = petir.sample(view, rng)
        steps.begin_turn(other, other.position, players)
        redealt += other._dealt.tolist() != table._state._dealt.tolist()
        assert other._raw[: petir.View._size].tolist() == view._raw.tolist()
        assert len(view._raw) == petir.View._size and view._raw.base is None
        table.play(petir.random_card(view.legal, rng))
    assert redealt > 20 * players


def test_a_view_is_read_only():
    view = petir.Table(seed=1).view()
    with pytest.raises(AttributeError, match="read-only"):
        view.legal = -1
    with pytest.raises(ValueError, match="read-only"):
        view.scores[0] = 99


def test_an_illegal_step_changes_nothing():
    table = petir.Table(seed=1)
    before = table.view()
    for card in (petir.cards(before.unseen)[0], -1, 40, "X9", None):
        with pytest.raises(simkit.InputError):
            table.play(card)
    assert table.view() == before


def test_reference_scores_of_random_players():
    scores = match(["random"], rounds=1).play(1, 0, np.zeros((3_000_000, 4), int)).scores
    assert scores.mean(axis=0) == pytest.approx([-20.13, -20.17, -20.19, -20.21], abs=0.04)


def test_reference_edge_of_the_first_leader():
    played = match(["duck"], rounds=1, layout="OOOOCDCD")
    scores = played.play(1, 0, np.zeros((400_000, 4), int)).scores
    top = scores == scores.max(axis=1, keepdims=True)
    assert (top[:, 0] / top.sum(axis=1)).mean() == pytest.approx(0.225, abs=0.004)


def states(played, seed, count, per_deal):
    trace = played.play(seed, 0, np.zeros((count, 4), int), per_deal, ROUNDS).trace
    return [petir.State(row[TraceRow._size :]) for row in trace]


def test_a_deal_belongs_to_one_block_and_to_every_variant():
    def deals(strategy, seed, **rules):
        return [tuple(s._dealt) for s in states(match([strategy], **rules), seed, 2000, 4)]

    first = deals("random", 1)
    assert set(Counter(first).values()) == {4}
    assert first[:4] == first[4:8] == first[12:16]
    assert first == deals("duck", 1, side="B", scoring="collect")
    assert set(first).isdisjoint(deals("random", 2))


def test_deals_and_side_b_are_uniform():
    rounds = states(match(["random"], side="B"), 5, 10_500, 1)
    layouts = Counter(tuple(state.layout) for state in rounds)
    assert len(layouts) == 420
    assert sum((n - 100) ** 2 / 100 for n in layouts.values()) < 515  # chi-squared, p = 0.001
    held = np.array([state._dealt for state in rounds])[:, :, None] >> np.arange(40) & 1
    assert np.abs(held.mean(axis=0) - 0.25).max() < 0.009

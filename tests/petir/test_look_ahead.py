import itertools
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import simkit
from simkit import petir
from simkit.jit.kernel import Kernel


def sample_hands(view, rng, hands):
    for row in range(len(hands)):
        state = petir.sample(view, rng)
        for seat in range(view.players):
            hands[row, seat] = state.hand_of(seat)
    return 0


SAMPLE = Kernel(sample_hands, "a test")


def samples(view, count):
    hands = np.zeros((count, view.players), np.int64)
    SAMPLE(view, simkit.Rng.seeded(1), hands)
    return hands


def position(players, seed, moves):
    table, rng = petir.Table(players, seed=seed), simkit.Rng.seeded(seed)
    for _ in range(moves):
        table.play(petir.random_card(table.view().legal, rng))
    return table


def every_deal(view, seat=0, rest=None):
    rest = view.unseen if rest is None else rest
    if seat == view.players:
        yield ()
    elif seat == view.seat:
        yield from ((view.hand, *more) for more in every_deal(view, seat + 1, rest))
    else:
        size = 10 - petir.count(view.played[seat])
        for cards in itertools.combinations(petir.cards(rest & ~view.voids[seat]), size):
            hand = sum(1 << card for card in cards)
            yield from ((hand, *more) for more in every_deal(view, seat + 1, rest ^ hand))


@pytest.mark.parametrize("players", [3, 4])
def test_frequencies_match_enumeration(players):
    p_values, sizes = [], []
    for seed in range(60):
        view = position(players, seed, 7 * players + seed % (2 * players)).view()
        deals = list(every_deal(view))
        counts = Counter(map(tuple, samples(view, 40 * len(deals)).tolist()))
        assert set(counts) == set(deals)
        sizes.append(len(deals))
        if len(deals) > 1:
            p_values.append(stats.chisquare(list(counts.values())).pvalue)
    assert min(sizes) == 1 and max(sizes) >= 15  # from fully tight to loose
    assert min(p_values) > 1e-4 and np.mean(p_values) > 0.35


@pytest.mark.parametrize("players", [3, 4])
def test_samples_fit_at_every_move_and_agree_with_python(players):
    for moves in range(10 * players):
        view = position(players, moves, moves).view()
        hands = samples(view, 50)
        assert not (hands & view.voids).any()
        assert (np.bitwise_or.reduce(hands, axis=1) == view.unseen | view.hand).all()
        assert (np.bitwise_count(hands | view.played) == 10).all()
        sample_hands(view, simkit.Rng.seeded(1), plain := np.zeros((2, players), np.int64))
        assert plain.tolist() == hands[:2].tolist()


def test_an_impossible_view_ends_in_an_error():
    state = position(4, 1, 8)._state
    state.voids[:] = state.deck
    with pytest.raises(ValueError, match="no deal fits"):
        petir.sample(state, simkit.Rng.seeded(0))


def test_a_rollout_is_the_real_game():
    def lowest(view, rng):
        return petir.cards(view.legal)[0]

    table = position(4, 2, 13)
    state = table._state.copy()
    petir.roll_out(state, lowest, simkit.Rng.seeded(0))
    while not table.rounds:
        table.play(table.legal[0])
    assert state.over and state.round_scores.tolist() == table.rounds[0]["scores"]
    with pytest.raises(ValueError, match="state.legal"):
        petir.step(state, 0)


def played_out(view, rng, ended):
    state = petir.sample(view, rng)
    is_over = simkit.play_randomly(state, rng)
    ended.restore(state)
    return int(is_over)


@pytest.mark.parametrize("players", [3, 4])
def test_a_random_playout_makes_the_moves_of_single_steps(players):
    kernel = Kernel(played_out, "a test")
    for moves in range(0, 10 * players, 5):
        view = position(players, moves, moves).view()
        rng, quick = simkit.Rng.seeded(moves), petir.State()
        state = petir.sample(view, rng)
        assert not simkit.play_randomly(state.copy(), simkit.Rng.seeded(0), 1)
        while not state.over:
            state.step(rng.choice(state.legal_moves()), rng)
        assert kernel(view, used := simkit.Rng.seeded(moves), quick)
        assert (quick._raw == state._raw).all() and used == rng

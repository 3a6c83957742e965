"""Compiled piles are searched and closed several cards at a time, and legal moves are kept as bits."""

import warnings

import pytest

import simkit

SIZES = 1, 3, 4, 6, 13, 15, 16, 17, 40


def churn(piles, rng):
    """The same on piles and on lists. Each pile lies next to others, which must not change."""
    seen = 0
    for _ in range(60):
        for number in range(len(SIZES)):
            pile = piles(number)
            for _ in range(rng.below(SIZES[number] - len(pile) + 1)):
                pile.append(rng.below(12) - 2)
            wanted = rng.below(12) - 2
            seen = seen * 31 + pile.count(wanted)
            if wanted in pile:
                pile.remove(wanted)
            for _ in range(rng.below(len(pile) + 1)):
                seen = (seen * 31 + pile.pop(rng.below(len(pile)))) % 1_000_003
            seen = (seen + sum(place * card for place, card in enumerate(pile))) % 1_000_003
    return seen


class Churn(simkit.Game):
    seats, moves = 2, 1
    a, b, c, d, e, f, g, h, i = map(simkit.pile, SIZES)

    def legal_moves(self):
        return [0]

    def play(self, move, rng):
        seed = rng.below(1000)
        own = self.a, self.b, self.c, self.d, self.e, self.f, self.g, self.h, self.i
        lists = [[0] * 0 for _ in SIZES]
        self.scores[0] = churn(lambda number: own[number], simkit.Rng.seeded(seed))
        self.scores[1] = churn(lambda number: lists[number], simkit.Rng.seeded(seed))
        self.end_round()


class Wide(simkit.Game):
    """It has more moves than a list keeps bits for."""

    seats, moves = 2, 300
    top: int = simkit.rule(127, -1, 300)

    def legal_moves(self):
        return [move for move in (0, 63, 64, 100, self.top) if move != self.round + 1]

    def play(self, move, rng):
        self.scores[0] = move
        self.end_round()


def scores(game, **rules):
    with warnings.catch_warnings(action="error", category=simkit.SlowStrategyWarning):
        games = simkit.run_tournament(["random"], game=game, rules=rules, games=100, seed=1).games
    return games.score.to_numpy().reshape(-1, 2)


def test_piles_of_every_size_do_what_lists_do():
    on_piles, on_lists = scores(Churn).T
    assert (on_piles == on_lists).all() and len(set(on_lists)) > 50


@pytest.mark.parametrize("top", [127, 128, 191, 299])
def test_a_game_with_many_moves_offers_exactly_its_legal_ones(top):
    assert set(scores(Wide, top=top)[:, 0]) == {0, 63, 64, 100, top}


@pytest.mark.parametrize("top", [-1, 300])
def test_it_refuses_a_number_that_is_no_move(top):
    with pytest.raises(simkit.GameError, match="legal_moves"):
        scores(Wide, top=top)

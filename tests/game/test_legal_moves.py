"""Machine code turns a list of legal moves into bits, and trusts the limits of a game's rules."""

import random

import pytest

import simkit


def spans(count):
    class Spans(simkit.Game):
        seats, moves = 2, count
        low: int = simkit.rule(0, -9, 400)
        high: int = simkit.rule(1, -9, 400)
        other: int = simkit.rule(0, -9, 400)

        def legal_moves(self):
            if self.seat:
                return range(self.low, max(self.high, self.low + 1))
            return [self.other, *range(self.low, self.high)]

        def play(self, move, rng):
            self.seat = 1 - self.seat

    return Spans


@pytest.mark.parametrize("count", [40, 64, 65, 128, 181, 256, 300])
def test_the_legal_moves_are_exactly_those_listed(count):
    game, rng = spans(count), random.Random(count)
    edges = [n for n in (0, 1, 63, 64, 65, 127, 128, 129, 191, 192, 255, 256) if n < count]
    for _ in range(40):
        low, other = (rng.choice([*edges, count - 1]) for _ in range(2))
        high = rng.choice([*edges, count])
        table = simkit.Table(game, rules={"low": low, "high": high, "other": other})
        assert list(table.legal) == sorted({other, *range(low, high)})
        table.play(other)
        assert list(table.legal) == ([*range(low, high)] or [low])
    for stray in {"low": -1}, {"high": count + 1}, {"other": count}, {"other": count + 64}:
        with pytest.raises(simkit.GameError, match="legal_moves"):
            simkit.Table(game, rules=stray)


def test_wider_limits_give_new_machine_code():
    def scores(counts, most, players, prize):
        class Prize(simkit.Game):
            seats, moves = counts, 1
            prize: int = simkit.rule(1, 1, most)

            def legal_moves(self):
                return [0]

            def play(self, move, rng):
                self.scores[0] = 100 * (self.prize > 9) + (self.players > 2) + self.players
                self.end_round()

        given = {"players": players, "rules": {"prize": prize}, "games": 600, "seed": 1}
        return set(simkit.run_tournament(["random"], game=Prize, **given).games.score)

    assert scores(2, 9, 2, 9) == {0, 2}
    assert scores(2, 99, 2, 50) == {0, 102}
    assert scores((2, 3), 99, 3, 50) == {0, 104}

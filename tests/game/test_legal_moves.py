"""Machine code turns a list of legal moves into bits, and trusts the limits of a game's rules."""

import pytest

import simkit


def spans(count):
    edges = [n for n in (0, 1, 63, 64, 65, 127, 128, 129, 191, 192, 255, 256) if n < count]
    edges.append(count - 1)

    class Spans(simkit.Game):
        seats, moves = 2, count
        low = simkit.field()
        high = simkit.field()
        other = simkit.field()
        turn = simkit.field()

        def legal_moves(self):
            if self.seat:
                return range(self.low, max(self.high, self.low + 1))
            return [self.other, *range(self.low, self.high)]

        def play(self, move, rng):
            self.low, self.other = rng.choice(edges), rng.choice(edges)
            self.high = rng.choice(edges) + rng.below(2)
            self.scores[self.seat] = (self.scores[self.seat] * 31 + move) % 1_000_003
            self.seat, self.turn = 1 - self.seat, self.turn + 1
            if self.turn == 100:
                self.end_round()

    return Spans


@pytest.mark.filterwarnings("error::simkit.SlowStrategyWarning")
@pytest.mark.parametrize("count", [64, 65, 181, 256])
def test_the_legal_moves_are_those_of_plain_python(count):
    game = spans(count)
    compiled, plain = (
        simkit.run_tournament(["random"], game=game, games=20, seed=1, compiled=mode).games.score
        for mode in (True, False)
    )
    assert compiled.tolist() == plain.tolist() and compiled.nunique() > 30


class Beyond(simkit.Game):
    seats, moves = 2, 181
    low: int = simkit.rule(0)
    high: int = simkit.rule(181)

    def legal_moves(self):
        return [*range(self.low, self.high)]

    def play(self, move, rng):
        self.end_round()


@pytest.mark.parametrize("rules", [{"low": -1}, {"high": 182}, {"high": 257}, {"high": 0}])
def test_a_range_with_no_move_or_a_wrong_one_is_refused(rules):
    with pytest.raises(simkit.GameError, match="legal.move"):
        simkit.run_tournament(["random"], game=Beyond, rules=rules, games=2)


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

"""How a search plays beyond its tree: as its guide does, or by what its own games have taught."""

import math
from typing import Any

import numpy as np

from simkit.errors import WrongAnswer
from simkit.search.imagined import ImaginedGame

_MANY, _MOST_DRAWS = 8, 3
_DOUBT = 20  # tries without a gain, with which each move starts


class Guided:
    _compiles = True

    def __init__(self, guide: Any, players: int) -> None:
        """`guide` is `Held`."""
        self.guide, self.players = guide, players
        self.seated = [guide.fresh() for _ in range(players)]

    def begin(self) -> None:
        if self.guide.remembers:
            self.seated = [self.guide.fresh() for _ in range(self.players)]

    def advice(self, game: ImaginedGame) -> int:
        """At random where it has no answer, as it may never have met such a position."""
        try:
            move = self.seated[game.state.seat].choose(game.view, game.whim)
        except (LookupError, ValueError, ArithmeticError, AssertionError, WrongAnswer):
            move = -1
        if isinstance(move, (int, np.integer)) and game.state._allows_(move):
            return int(move)
        return int(game.whim.choice(game.view.legal_moves()))

    move = advice

    def learn(self, gains: list[float]) -> None:
        pass


class Learning:
    """Among many moves it draws a few, and makes the one that has done best for that seat (MAST).

    Among few it plays at random. Which of those is right depends on the position, and a liking for
    one of them makes the rollouts worse, as in Pig and Connect Four.
    """

    _compiles = True

    def __init__(self, moves: int, players: int) -> None:
        self.tries, self.gains = np.zeros((moves, players)), np.zeros((moves, players))
        self.made = [(0, 0)] * 0

    def begin(self) -> None:
        self.made.clear()

    def advice(self, game: ImaginedGame) -> int:
        return -1

    def move(self, game: ImaginedGame) -> int:
        moves, seat, best, most = game.view.legal_moves(), game.state.seat, 0, -math.inf
        for _ in range(min(1 + game.choices // _MANY, _MOST_DRAWS)):
            move = int(game.whim.choice(moves))
            if game.choices < _MANY:
                return move
            worth = float(self.gains[move, seat] / (self.tries[move, seat] + _DOUBT))
            best, most = move if worth > most else best, max(worth, most)
        self.made.append((best, seat))
        return best

    def learn(self, gains: list[float]) -> None:
        """By seat, how much better than usual the game went."""
        for move, seat in self.made:
            self.tries[move, seat] += 1
            self.gains[move, seat] += gains[seat]

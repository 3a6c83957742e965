"""A position as its mover sees it, and what each of its moves has come to."""

import math

import numpy as np

UNCHECKED = True
SELDOM = ("solve",)
NONE = -1

_VISITS, _TOTAL, _LATER_VISITS, _LATER_TOTAL, _IS_SOLVED, _WINS = range(6)
"""The columns of `figures`. `_LATER` counts each game in which the mover made that move at any time
from here on (RAVE). A move is solved once its outcome is certain, with `_WINS` for each seat."""

_LATER_WORTH = 100.0  # visits, however many such games there are
_CURIOSITY, _LOYALTY = 0.6, 2.0
"""In spreads of the rewards: the bonus of a move that is seldom tried, and that of the guide's."""


class Node:
    _compiles = True

    def __init__(self, seat: int, moves: list[int], players: int, favourite: int) -> None:
        """`favourite` is the index of the guide's move, if there is a guide."""
        self.seat, self.moves, self.favourite = seat, moves, favourite
        self.figures = np.zeros((len(moves), _WINS + players))
        self.visits, self.total, self.unsolved = 0, 0.0, len(moves)
        self.solution = NONE
        """The index of a move that is proved to be the best."""

    def is_solved(self, index: int) -> bool:
        return bool(self.figures[index, _IS_SOLVED])

    def wins(self, index: int) -> list[float]:
        return [float(win) for win in self.figures[index, _WINS:]]

    def mean(self, index: int) -> float:
        return float(self.figures[index, _TOTAL] / max(self.figures[index, _VISITS], 1.0))

    def later(self, index: int, most: float) -> tuple[float, float]:
        """The mean of the games with that move at any time, and how many visits it is worth."""
        visits, total = self.figures[index, _LATER_VISITS], self.figures[index, _LATER_TOTAL]
        return float(total / max(visits, 1.0)), float(visits * most / (visits + most))

    def pick(self, usual: float, spread: float) -> int:
        """The move to try next, given the mean and the spread of the mover's rewards."""
        if self.solution != NONE:
            return self.solution
        figures, usual = self.figures, (self.total + usual) / (self.visits + 1)
        growth, best, found = math.sqrt(math.sqrt(self.visits + 1)), -math.inf, 0
        for index in range(len(self.moves)):
            visits, (guess, weight) = figures[index, _VISITS], self.later(index, _LATER_WORTH)
            value = (figures[index, _TOTAL] + weight * guess + usual) / (visits + weight + 1)
            value += _CURIOSITY * spread * growth / math.sqrt(visits + 1)
            if index == self.favourite:
                value += _LOYALTY * spread / growth
            if figures[index, _IS_SOLVED]:
                value = figures[index, _WINS + self.seat] - spread / 50
            if value > best:
                best, found = float(value), index
        return found

    def count(self, index: int, reward: float, last_made: np.ndarray, now: int) -> None:
        """`last_made` has the time at which each seat last made each move."""
        figures = self.figures
        self.visits, self.total = self.visits + 1, self.total + reward
        figures[index, _VISITS] += 1
        figures[index, _TOTAL] += reward
        for other, move in enumerate(self.moves):
            is_made = last_made[self.seat, move] >= now
            figures[other, _LATER_VISITS] += is_made
            figures[other, _LATER_TOTAL] += is_made * reward

    def solve(self, index: int, wins: list[float], best_possible: float) -> None:
        figures, own = self.figures, _WINS + self.seat
        if figures[index, _IS_SOLVED]:
            return
        figures[index, _IS_SOLVED], self.unsolved = 1, self.unsolved - 1
        for seat, win in enumerate(wins):
            figures[index, _WINS + seat] = win
        if wins[self.seat] >= best_possible:
            self.solution = index
        elif not self.unsolved:  # of equal outcomes, the one that a weaker opponent may spoil
            ranked = [(float(figures[i, own]), self.mean(i)) for i in range(len(self.moves))]
            self.solution = ranked.index(max(ranked))

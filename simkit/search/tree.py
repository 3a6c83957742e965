"""The tree of one decision. Each iteration plays a sample to the end, and adds at most one node.

A node stands for what its mover has seen, so no seat's choice in the tree rests on another's
secrets, and a choice after a roll or a draw can depend on it. Where nothing is hidden, positions
that come about in several ways share a node, and what is certain is proved.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from simkit.jit.digests import mixed
from simkit.jit.rng import Rng
from simkit.search.imagined import ImaginedGame
from simkit.search.node import NONE, Node
from simkit.search.trend import Trend

SELDOM = ("node",)
_HINTED = 500  # iterations, after which wins count as much as points


class Step(NamedTuple):
    node: Node
    choice: int
    time: int
    is_certain: bool


class Outcome(NamedTuple):
    """For the searching seat."""

    win: float
    early_lead: float
    """As the round that it is in ends."""
    later_lead: float
    """What the other rounds add to that."""


class Tree:
    _compiles = True

    def __init__(self, state: Any, policy: Any, is_for_score: bool, rng: Rng) -> None:
        self.policy, self.is_for_score, self.rng = policy, is_for_score, rng
        self.seat, self.is_open = state.seat, not state._has_secrets_
        self.nodes: dict[int, Node | None] = {}
        """None until a position is met again, which most never are."""
        self.trends = [Trend(not state._has_outcome_ or is_for_score) for _ in range(state.players)]
        self.last_made = np.zeros((state.players, state._move_count_), np.int64)
        self.time, self.iterations = 1, 0

    def node(self, game: ImaginedGame) -> Node:
        moves = [int(move) for move in game.view.legal_moves()]
        self.rng.shuffle(moves)  # so that ties favour no move
        advice = self.policy.advice(game)
        favourite = moves.index(advice) if advice >= 0 else NONE
        return Node(game.state.seat, moves, len(self.trends), favourite)

    def iterate(self, root: Node, choice: int, sample: Any, dice: int) -> Outcome:
        self.policy.begin()
        self.iterations += 1
        game, trend = ImaginedGame(sample, dice, self.is_for_score), self.trends[self.seat]
        path = self._descend(game, root, choice)
        last, seats = path[-1], range(len(self.trends))
        if last.node.is_solved(last.choice):
            self._back_up(path, wins := last.node.wins(last.choice), True)
            return Outcome(wins[self.seat], trend.lead_at(wins[self.seat]), 0.0)
        is_exact = game.is_over
        while not game.is_over:
            self._make(game, self.policy.move(game))
        wins, leads = [game.win(seat) for seat in seats], [game.lead(seat) for seat in seats]
        rewards = self._rewards(wins, leads, is_exact)
        self.policy.learn([rewards[seat] - self.trends[seat].mean_win for seat in seats])
        self._back_up(path, rewards, is_exact)
        early = game.early_leads[self.seat] if game.rounds else leads[self.seat]
        return Outcome(wins[self.seat], early, leads[self.seat] - early)

    def _descend(self, game: ImaginedGame, node: Node, choice: int) -> list[Step]:
        """To a solved move, a new position or the end of the game."""
        path, keys, key = [], [0] * len(self.trends), 0
        while not node.is_solved(choice):
            time, chances = self.time, game.chances
            key = keys[node.seat] = mixed(key, node.moves[choice])
            self._make(game, node.moves[choice])
            while game.choices == 1 and not game.is_over:
                self._make(game, game.view.legal_moves()[0])
            path.append(Step(node, choice, time, self.is_open and chances == game.chances))
            if game.is_over:
                return path
            if not self.is_open:
                key = keys[game.state.seat]
            elif not game.state._asks_:  # whose turns keep more than the state shows
                key = len(path)
            key = mixed(key, game.sight())
            if key not in self.nodes:
                self.nodes[key] = None
                return path
            if (found := self.nodes[key]) is None:
                found = self.nodes[key] = self.node(game)
            node, trend = found, self.trends[found.seat]
            choice = node.pick(trend.mean_win, trend.spread)
        return [*path, Step(node, choice, self.time, True)]

    def _make(self, game: ImaginedGame, move: int) -> None:
        if not game.rounds:
            self.last_made[game.state.seat, move] = self.time
        self.time += 1
        game.make(move)

    def _rewards(self, wins: list[float], leads: list[float], is_exact: bool) -> list[float]:
        """Points say more about a rollout than its winner does, until there are many."""
        hint = 0.0 if is_exact else _HINTED / (_HINTED + self.iterations)
        rewards = []
        for trend, win, lead in zip(self.trends, wins, leads, strict=True):
            trend.add(lead, win)
            rewards.append(win + hint * (trend.win_at(lead) - win))
        return rewards

    def _back_up(self, path: list[Step], rewards: list[float], is_exact: bool) -> None:
        wins, best_possible = rewards, math.inf if self.is_for_score else 1.0
        for node, choice, time, is_certain in reversed(path):
            node.count(choice, rewards[node.seat], self.last_made, time)
            if is_exact and is_certain:
                node.solve(choice, wins, best_possible)
            is_exact = is_exact and is_certain and node.solution != NONE
            wins = node.wins(node.solution) if is_exact else wins

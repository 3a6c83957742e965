"""Picks the move. All that are left are tried on the same samples with the same dice, and the worse
half drops out at a time (sequential halving). Each try is an iteration of the tree.

A win is split into three parts: what this round's points account for, what later points do, and the
rest. Each is trusted as far as its own noise allows. So points guide a short search, and a long one
goes by wins alone.
"""

import math
from typing import Any

from simkit.core.wins import has_winners
from simkit.errors import NoSampleFound
from simkit.jit.rng import Rng
from simkit.search.imagined import ImaginedGame
from simkit.search.node import NONE, Node
from simkit.search.policy import Guided, Learning
from simkit.search.tree import Outcome, Tree

SELDOM = "_worth", "_compared"
_LIKELY = 0.15, 0.05, 0.05
"""By part, how much moves are likely to differ in it, in spreads of the wins."""
_BEYOND_DOUBT = 4  # times the noise, beyond which a difference is taken as it is found
_LATER_WORTH = 20.0  # deals, that all games with a move at any time count as
_LOST = 9  # wins, which put a proved loss below all else


def best_move(
    view: Any, sample: Any, iterations: int, guide: Any, for_score: bool, rng: Rng
) -> int:
    """`sample` is a first one of the view, which must have a choice."""
    is_for_score = for_score or not has_winners(view)
    game = ImaginedGame(sample, rng._bits(), is_for_score)
    policy: Any = (
        Learning(game.state._move_count_, view.players)
        if guide is None
        else Guided(guide, view.players)
    )
    tree = Tree(game.state, policy, is_for_score, rng)
    root = tree.node(game)
    ranking = list(range(len(root.moves)))
    ranking.insert(0, ranking.pop(max(root.favourite, 0)))
    alive = ranking[: max(iterations, 2)]
    outcomes = [[Outcome(0.0, 0.0, 0.0)] * 0 for _ in root.moves]
    heats, can_sample = (len(alive) - 1).bit_length(), True
    for heat in range(1, heats + 1):
        goal = tree.iterations + (iterations - tree.iterations) // (heats - heat + 1)
        while tree.iterations < goal and root.solution == NONE:
            dice = rng._bits()
            for choice in alive:
                outcomes[choice].append(tree.iterate(root, choice, sample, dice))
            try:
                sample = view.sample(rng) if can_sample else sample
            except NoSampleFound:  # which takes long, so the last one will have to do
                can_sample = False
        if root.solution != NONE:
            return root.moves[root.solution]
        worth = _worth(tree, root, alive, [outcomes[choice] for choice in alive])
        order = sorted(range(len(alive)), key=lambda place: -worth[place])
        ranking[: len(alive)] = [alive[place] for place in order]
        alive = ranking[: (len(alive) + 1) // 2]
    hopeful = (choice for choice in ranking if not _is_lost(tree, root, choice))
    return root.moves[next(hopeful, ranking[0])]


def _is_lost(tree: Tree, root: Node, choice: int) -> bool:
    return root.is_solved(choice) and not tree.is_for_score and root.wins(choice)[tree.seat] == 0


def _worth(tree: Tree, root: Node, alive: list[int], tries: list[list[Outcome]]) -> list[float]:
    """Of each move that is left, in wins more than their mean."""
    trend, deals = tree.trends[tree.seat], len(tries[0])
    slope, worth, variance = trend.slope, [0.0] * len(alive), 0.0
    for part in range(3):
        means, noise = _compared([[_part(each, part, slope) for each in own] for own in tries])
        likely = _LIKELY[part] * trend.spread
        evident = sum(mean * mean for mean in means) / (len(means) - 1) - _BEYOND_DOUBT * noise
        signal = max(likely * likely, evident)
        trust = signal / (signal + noise)
        worth = [before + trust * mean for before, mean in zip(worth, means, strict=True)]
        variance += trust * trust * noise
    usual = sum(root.mean(choice) for choice in alive) / len(alive)
    for place, choice in enumerate(alive):
        guess, weight = root.later(choice, _LATER_WORTH)
        worth[place] = (deals * worth[place] + weight * (guess - usual)) / (deals + weight)
        if choice == root.favourite:
            worth[place] += math.sqrt(2 * variance)  # another must be a standard error better
        if _is_lost(tree, root, choice):
            worth[place] = root.mean(choice) - _LOST
        elif root.is_solved(choice):
            worth[place] = root.wins(choice)[tree.seat] - usual
    return worth


def _part(outcome: Outcome, part: int, slope: float) -> float:
    early, later = slope * outcome.early_lead, slope * outcome.later_lead
    return early if part == 0 else later if part == 1 else outcome.win - early - later


def _compared(rows: list[list[float]]) -> tuple[list[float], float]:
    """Given a row for each move and a column for each deal: by how much each row's mean is above
    that of all, and the variance of such a figure."""
    deals, count = len(rows[0]), len(rows)
    usual = [sum(row[deal] for row in rows) / count for deal in range(deals)]
    means, squares = [], 0.0
    for row in rows:
        gaps = [value - mean for value, mean in zip(row, usual, strict=True)]
        means.append(own := sum(gaps) / deals)
        squares += sum((gap - own) * (gap - own) for gap in gaps)
    return means, squares / (count - 1) / max(deals - 1, 1) / deals

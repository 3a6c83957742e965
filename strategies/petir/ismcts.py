import math

import numpy as np

import simkit
from simkit import petir
from simkit.strategies.petir._rollouts import (
    make_plan,
    quick_card,
    uncertainty,
    win_chance,
)

# The tree is two arrays with a row for each node. A node is a card played after its parent's.
CARD, SEAT, PARENT, CHILD, SIBLING = range(5)
VISITS, OFFERS, WINS = range(3)


class Ismcts(petir.Strategy):
    """Grow one tree of moves over many imagined deals (information-set tree search)."""

    iterations: int = simkit.parameter(800, 1, 1_000_000, help="for each decision", tune=False)
    explore: float = simkit.parameter(0.2, 0, 2, help="how much it tries the less promising cards")
    trust: float = simkit.parameter(0.9, 0, 1, help="how often opponents follow the quick policy")
    slow = True

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        if petir.count(view.legal) == 1:
            return petir.cards(view.legal)[0]
        links = np.zeros((self.iterations + 1, 5), np.int64)
        stats = np.zeros((self.iterations + 1, 3))
        spread, plan = uncertainty(view), make_plan(view)
        for spare in range(1, self.iterations + 1):
            state = petir.sample(view, rng)
            node = self.descend(state, links, stats, spare, plan, rng)
            petir.roll_out(state, quick_card, rng, plan)
            while node:
                stats[node, VISITS] += 1
                stats[node, WINS] += win_chance(state, links[node, SEAT], spread)
                node = links[node, PARENT]
        best = child = links[0, CHILD]
        while child:
            if stats[child, VISITS] + stats[child, WINS] > stats[best, VISITS] + stats[best, WINS]:
                best = child
            child = links[child, SIBLING]
        return links[best, CARD]

    def descend(
        self,
        state: petir.State,
        links: np.ndarray,
        stats: np.ndarray,
        spare: int,
        plan: np.ndarray,
        rng: simkit.Rng,
    ) -> int:
        """Follow the tree as far as this deal allows, add the node `spare`, and return the last."""
        node = 0
        while not state.over:
            untried, best, most = state.legal, 0, -np.inf
            liked, child = quick_card(state, rng, plan), links[node, CHILD]
            is_opponent = node and state.seat != links[links[0, CHILD], SEAT]
            if is_opponent and rng.random() < self.trust:
                untried = 1 << liked
            while child:
                if untried >> links[child, CARD] & 1:
                    untried ^= 1 << links[child, CARD]
                    stats[child, OFFERS] += 1  # only the deals in which it was legal count
                    visits = stats[child, VISITS]
                    # As in UCB, with a root for the logarithm, which CPUs may round differently.
                    doubt = math.sqrt(math.sqrt(stats[child, OFFERS]) / visits)
                    value = stats[child, WINS] / visits + self.explore * doubt
                    if value > most:
                        best, most = child, value
                child = links[child, SIBLING]
            if untried:
                card = liked if untried >> liked & 1 else petir.random_card(untried, rng)
                links[spare, CARD], links[spare, SEAT] = card, state.seat
                links[spare, PARENT], links[spare, SIBLING] = node, links[node, CHILD]
                links[node, CHILD], stats[spare, OFFERS] = spare, 1
                petir.step(state, card)
                return spare
            node = best
            petir.step(state, links[node, CARD])
        return node

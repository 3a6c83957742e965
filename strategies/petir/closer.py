import simkit
from simkit import petir
from simkit.strategies.petir.learned import Learned
from simkit.strategies.petir.search import outlook, play_out

FIRST_TRICK = 2  # before it, rollouts judge worse than the network
CANDIDATES, LEAST_SHARE = 3, 0.02  # of the likeliest card's chance
TRUST = 0.015  # the chance to win that a card is granted if the network is sure of it


class Closer(Learned):
    """Take the cards that `learned` likes best, and play them out on imagined deals."""

    samples: int = simkit.parameter(60, 1, 100_000, help="deals for a decision", tune=False)

    def choose(self, view: petir.View, rng: simkit.Rng) -> int:
        cards = view.legal_moves()
        if len(cards) == 1:
            return cards[0]
        chances = self.weigh(view, cards, self.vector())[0]
        order = sorted(range(len(cards)), key=lambda index: -chances[index])
        alive = [i for i in order[:CANDIDATES] if chances[i] >= LEAST_SHARE * chances[order[0]]]
        if view.trick < FIRST_TRICK or len(alive) == 1:
            return cards[order[0]]
        seen, totals = outlook(view), [TRUST * self.samples * chance for chance in chances]
        for _ in range(self.samples):
            deal = petir.sample(view, rng)
            state = deal.copy()
            for index in alive:
                state.restore(deal)
                petir.step(state, cards[index])
                totals[index] += play_out(state, view.seat, rng, seen)
        return cards[max(alive, key=lambda index: totals[index])]

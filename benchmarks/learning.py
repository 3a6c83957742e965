"""What training achieves, and how fast outside models are served. Needs the `bench` extra.

python benchmarks/learning.py [petir] [solved] [games] [learned] [challenger] [searching] [outside]
"""

import functools
import importlib
import sys
from typing import Any

import numpy as np
from measuring import ROOT, seconds, versus
from open_spiel.python import rl_environment
from speed import rounds_a_second

import simkit
from simkit import petir as game
from simkit.learning import network
from simkit.strategies.petir.learned import Learned


def petir() -> None:
    training = simkit.train(minutes=2, seed=1)
    print(f"{training}\n{4 * training.games / training.seconds:,.0f} rounds a second")


def solved() -> None:
    sys.path.append(str(ROOT / "tests"))
    exact = importlib.import_module("solved")
    for seed in 1, 2, 3:
        bluffer = simkit.train(exact.Kuhn, minutes=0.5, objective="score", seed=seed)
        chips = exact.kuhn_exploitability(exact.policy_of(exact.Kuhn, bluffer.entry))
        print(f"Kuhn poker: a best response wins {chips:.4f} chips a game")
    player = simkit.train(exact.TicTacToe, minutes=0.5, seed=1)
    lost = exact.noughts_and_crosses_losses(exact.policy_of(exact.TicTacToe, player.entry))
    print(f"noughts and crosses: a best response wins {lost[0]:.2%} and {lost[1]:.2%}, by seat")


def games() -> None:
    for name in "oh_hell", "liars_dice", "ratuki":
        print(f"{name}: {simkit.train(name, minutes=2, seed=1)}", flush=True)


def alone(entry: Any, count: int, players: int = 4, **rules: str) -> str:
    table = {"it": entry} | {str(seat): "planner" for seat in range(1, players)}
    result = simkit.run_tournament(table, lineup=True, games=count, rules=rules, seed=1)
    row = result.standings.set_index("strategy").loc["it"]
    return f"{row.win_rate:.1%} ({row.ci_low:.1%} to {row.ci_high:.1%})"


def learned() -> None:
    for scoring in "penalty", "rescue", "strike", "collect":
        for players in 4, 3:
            found = (alone("learned", 60_000, players, side=side, scoring=scoring) for side in "AB")
            print(f"{scoring}, {players} players, sides A and B:", *found, flush=True)


def challenger() -> None:
    print(simkit.train(against="learned", minutes=10, seed=1))


class Guided(Learned):
    """Tries the network's likeliest cards on sampled deals, with the network in every seat."""

    samples: int = 16
    to_the_end: bool = False
    """Or only to its own next turn, where the network says how good that is."""

    def choose(self, view: Any, rng: simkit.Rng) -> int:
        moves = view.legal_moves()
        liked = self.weigh(view, moves, self.vector())[0]
        tried = sorted(range(len(moves)), key=lambda index: -liked[index])[:3]
        totals = [0.002 * self.samples * liked[index] for index in tried]
        for _ in range(self.samples * (len(moves) > 1)):
            deal, luck = game.sample(view, rng), rng.below(1 << 60)
            for place, index in enumerate(tried):
                game.step(state := deal.copy(), moves[index])
                totals[place] += self.outcome(state, view.seat, simkit.Rng.seeded(luck))
        return int(moves[tried[totals.index(max(totals))]])

    def outcome(self, state: Any, seat: int, rng: simkit.Rng) -> float:
        while not state.over and (self.to_the_end or state.seat != seat or state.trick > 7):
            game.step(state, super().choose(state, rng))
        lead = state.scores[seat] - (sum(state.scores) - state.scores[seat]) / (state.players - 1)
        if state.over:
            return float(lead / LEAD)
        return float(
            lead / LEAD + self.weigh(state, state.legal_moves(), self.vector())[1][network.SCORE]
        )


LEAD = 20.0  # points; about the unit of the network's estimate under the default rules


def searching() -> None:
    rivals = {
        "valued by the network": Guided(samples=32),
        "rolled out by the network": Guided(samples=10, to_the_end=True),
        "search": "search:samples=100",
    }
    for name, entry in rivals.items():
        took = 1000 / rounds_a_second(entry, "planner", count=50)
        print(f"{name}: {alone(entry, 2000)} at {took:.1f} ms a round", flush=True)


class Model:
    """Behind an object that no compiler can look into."""

    def __init__(self) -> None:
        rng = np.random.default_rng(0)
        self._layers = [
            rng.normal(size=shape).astype(np.float32) for shape in ((908, 64), (64, 40))
        ]

    def predict(self, observations: np.ndarray) -> Any:
        return (
            np.maximum(np.einsum("...i->...i", observations) @ self._layers[0], 0) @ self._layers[1]
        )


MODEL = Model()


class OneByOne(game.Strategy):
    def choose(self, view: game.View, rng: simkit.Rng) -> int:
        return max(view.legal_moves(), key=MODEL.predict(game.observation(view)).__getitem__)


class Batched(simkit.BatchStrategy):
    def choose_many(self, observations: np.ndarray, masks: np.ndarray) -> Any:
        return np.where(masks, MODEL.predict(observations), -np.inf).argmax(axis=1)


def outside() -> None:
    theirs = rl_environment.Environment("oh_hell", players=4, num_tricks_fixed=10)
    ours, many = simkit.env("oh_hell"), simkit.vector_env("oh_hell", 1024, seed=1)

    def open_spiel(episodes: int = 30) -> None:
        for _ in range(episodes):
            step = theirs.reset()
            while not step.last():
                step = theirs.step(step.observations["legal_actions"][step.current_player()][:1])

    def petting_zoo(episodes: int = 30) -> None:
        for _ in range(episodes):
            ours.reset()
            for _ in ours.agent_iter():
                seen, _, done, _, _ = ours.last()
                ours.step(None if done else seen["action_mask"].argmax())

    def vector() -> None:
        for _ in range(44):
            many.step(many.masks.argmax(axis=1))

    def rate(work: Any, episodes: int) -> float:
        return 44 * episodes / seconds(work)

    petting_zoo(1)
    base = functools.partial(rate, open_spiel, 30)
    versus("PettingZoo steps/s, against OpenSpiel", lambda: rate(petting_zoo, 30), base, "5")
    versus("vector steps/s, against OpenSpiel", lambda: rate(vector, 1024), base, "200, aim 1000")
    versus(
        "a BatchStrategy's rounds/s, against plain Python",
        lambda: rounds_a_second(Batched, count=1000),
        lambda: rounds_a_second(OneByOne, count=5),
        "100",
    )


if __name__ == "__main__":
    every = petir, solved, games, learned, challenger, searching, outside
    parts = {part.__name__: part for part in every}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()

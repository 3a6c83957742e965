"""A network as a strategy, and one that also writes down what it sees and does."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from simkit.core.entrant import Entrant
from simkit.core.features import Features, SparseVector
from simkit.core.seat import Seat
from simkit.core.strategy import BaseStrategy, memory
from simkit.game.state import BaseState
from simkit.jit.primitives import address, at
from simkit.jit.rng import Rng
from simkit.learning import experience, network
from simkit.learning.experience import Experience
from simkit.learning.network import Network

BARRED = 3
"""In `limits`: a move in place of which it chooses again, or -1."""
_NONE = np.zeros(0)
_RARE = 0.05  # of the likeliest move's chance
_SQUARINGS = 4
"""Of the chances, where no bluff is needed. Training leaves them wider than is good for play."""
_WILDNESS = 0.5
"""Self-play alone leaves lines untried. Where anything is hidden, wild moves would mislead."""
STRANGERS = 0.1
"""Three copies of one player settle into habits that pay only among themselves."""


class NetworkPlayer(BaseStrategy):
    """It picks each move with the chance that its network gives it."""

    first: np.ndarray = _NONE
    second: np.ndarray = _NONE
    last: np.ndarray = _NONE
    plan: np.ndarray = _NONE
    limits: np.ndarray = _NONE

    if TYPE_CHECKING:  # `with_network` sets these
        of_position: Callable[..., None]
        of_move: Callable[..., None]
        lead: Callable[..., float]

    def choose(self, view: Any, rng: Rng) -> int:
        moves = self.candidates(view)
        while True:
            move = int(moves[_draw(self.chances(view, moves), rng) if len(moves) > 1 else 0])
            if move != self.limits[BARRED] or len(moves) == 1:
                return move
            moves = [other for other in moves if other != move]

    def candidates(self, view: Any) -> Any:
        return view.legal_moves()

    def chances(self, view: BaseState, moves: Sequence[int]) -> list[float]:
        """Without the rare moves that training kept only in order to go on trying them."""
        chances = self.weigh(view, moves, self.vector())[0]
        best, total = max(chances), 0.0
        for index in range(len(chances)):
            share = chances[index] / best
            for _ in range(self.limits[1]):
                share *= share
            chances[index] = share * (share >= _RARE)
            total += chances[index]
        return [chance / total for chance in chances]

    def vector(self) -> SparseVector:
        room = int(self.limits[0]) + 1
        return SparseVector(np.zeros(room, np.int32), np.zeros(room, np.float32), 0)

    def weigh(
        self, view: BaseState, moves: Sequence[int], vector: SparseVector
    ) -> tuple[list[float], np.ndarray, list[int]]:
        """The moves' chances, all outputs, and where the position's and each move's notes end."""
        start, places, values = vector.count, vector.places, vector.values
        self.of_position(view, self.plan, vector)
        noted = places[start : vector.count], values[start : vector.count]
        outputs = network.outputs_of(self.first, self.second, self.last, *noted)
        chances, ends = [0.0] * 0, [vector.count]
        for move in moves:
            self.of_move(view, self.plan, move, vector)
            chances.append(network.logit(outputs, places, values, ends[-1], vector.count))
            ends.append(vector.count)
        network.to_chances(chances)
        return chances, outputs, ends


def with_network(strategy: BaseStrategy, features: Features, weights: Network) -> BaseStrategy:
    """Sizes are data too, so that other weights compile nothing anew."""
    limits = features.most, 0 if features.bluffs else _SQUARINGS, features.patience_ms, -1
    vars(strategy).update(weights._asdict(), plan=features.plan, limits=np.array(limits))
    vars(strategy).update(
        of_position=features.position.write, of_move=features.move.write, lead=features.lead
    )
    return strategy


def entrant(
    cls: type[BaseStrategy], features: Features, weights: Network, strangers: float = 0.0
) -> Entrant:
    """For training. Each batch gives it other arrays, so an audit would say little."""
    strategy = with_network(cls(), features, weights)
    if issubclass(cls, RecordingPlayer):
        vars(strategy).update(experience.blank(1, 1, 1)._asdict(), strangers=strangers)
        vars(strategy).update(wildness=_WILDNESS * features.hides_nothing)
    name = f"the {'recorder' if issubclass(cls, RecordingPlayer) else 'trained player'}"
    return Entrant(name, strategy, name, settled=True)


def _draw(chances: list[float], rng: Rng) -> int:
    lot, below, index = rng.random(), 0.0, 0
    for place in range(len(chances)):
        index = place if below <= lot and chances[place] > 0 else index
        below += chances[place]
    return index


class RecordingPlayer(NetworkPlayer):
    """Its tape is given to it for each batch of games."""

    places: np.ndarray = _NONE
    values: np.ndarray = _NONE
    ends: np.ndarray = _NONE
    steps: np.ndarray = _NONE
    figures: np.ndarray = _NONE
    used: np.ndarray = _NONE
    wildness: float = 0.0
    """The chance, again after each such move, that it opens at random and learns nothing by it."""
    strangers: float = 0.0
    """The chance that it plays a whole game at random, for the other seats to learn from."""
    turn = memory(0)
    is_stranger = memory(False)
    has_begun = memory(False)
    _writes_arrays = True

    def choose(self, view: Any, rng: Rng) -> int:
        moves = self.candidates(view)
        if len(moves) == 1:
            return int(moves[0])
        if self.strangers and not self.has_begun:
            self.is_stranger, self.has_begun = rng.random() < self.strangers, True
        if self.is_stranger or (self.wildness and not self.turn and rng.random() < self.wildness):
            return int(rng.choice(moves))
        tape = Experience(self.places, self.values, self.ends, self.steps, self.figures, self.used)
        start = experience.make_room(tape, int(self.limits[0]), len(moves))
        chances, outputs, ends = self.weigh(
            view, moves, SparseVector(tape.places, tape.values, start)
        )
        chosen, lead = _draw(chances, rng), self.lead(view)
        step = at(Seat, address(rng)).game, view.seat, self.turn, chosen
        experience.write(tape, ends, step, outputs, chances[chosen], lead)
        self.turn += 1
        return int(moves[chosen])

"""Who led halfway through a round's moves, which is known only once the round is over."""

from simkit.core.wins import winners
from simkit.game.base import Game
from simkit.jit.struct import Ints, Struct, word, words

_KEPT = 256


class Leaders(Struct):
    """The seats with the highest total, as masks, after 0, `stride`, 2 * `stride`... moves."""

    count: int = word()
    stride: int = word()
    masks: Ints = words(_KEPT)

    def clear(self) -> None:
        self.count, self.stride = 0, 1

    def note(self, state: Game, moves: int) -> None:
        """After so many moves. A long round keeps only every second, fourth or eighth."""
        while self.count * self.stride <= moves:
            self.masks[self.count] = winners(state.scores, state.players)
            self.count += 1
            if self.count == _KEPT:
                for index in range(_KEPT // 2):
                    self.masks[index] = self.masks[2 * index]
                self.count, self.stride = _KEPT // 2, 2 * self.stride

    def halfway(self, moves: int) -> int:
        """Through a round of so many; 0 if that was not noted."""
        index = (moves + self.stride - 1) // (2 * self.stride)
        return int(self.masks[index]) if index < self.count else 0

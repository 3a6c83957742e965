"""What a game with cards, or one with questions, does otherwise. `card_layout` mixes these in."""

from typing import Any, Self

from simkit.game.base import Game
from simkit.game.card_state import blocks, chance, copying
from simkit.game.card_state.piles import UNSURE
from simkit.game.card_state.state import CardState
from simkit.game.cards.card import KIND, in_play
from simkit.game.errors import RuleError
from simkit.game.knowledge import inventing
from simkit.game.ledger import ANSWERS, SNAPSHOT
from simkit.game.questions import samples, turns
from simkit.jit.primitives import address, empty, part, share
from simkit.jit.rng import Rng
from simkit.jit.scratch import is_compiled
from simkit.jit.struct import Ints

_NO_SAMPLE = (
    "this position cannot be sampled: it is a sample itself, or has more cards than can be "
    "followed, or the game has no look-ahead (`simkit check` says why)"
)


class WithCards(CardState):
    """Only a sampled state owns its memory. The rules' own state and a view lie over another's."""

    _has_blocks_ = True

    def _enter_(self) -> Any:
        if not is_compiled():
            return in_play.set(self)
        for kind, place in self._card_types_:
            share(kind, address(self) + 8 * place)
        return 0

    def _leave_(self, mark: Any) -> None:
        if not is_compiled():
            in_play.reset(mark)

    _mark_, _settle_ = _enter_, _leave_

    def _copy_to_(self, target: Any) -> None:
        copying.copy(target, self)

    def _packed_(self) -> Ints:
        return copying.packed(self)

    def _unpack_(self, words: Ints) -> None:
        copying.unpack(self, words)

    def _copy_as_(self, cls: Any) -> Any:
        self._leave_(self._enter_())  # compiled, the numbers must be those that outlast the copy
        twin = empty(cls)
        copying.copy(part(self._state_, twin, 0), part(self._state_, self, 0))
        return twin

    def copy(self) -> Self:
        return self._copy_as_(self._sampled_ if is_compiled() else type(self))

    def sample(self, rng: Rng) -> Self:
        if self._cannot_sample_:
            raise RuleError(self._cannot_sample_)
        return self._sample_(self._viewer_, Rng.seeded(rng._bits()))

    def _sample_(self, viewer: int, rng: Rng) -> Any:
        if not self._is_tracked_ or self._is_stalled_:
            raise RuleError(UNSURE if self._is_unsure_ else _NO_SAMPLE)
        state = self._copy_as_(self._sampled_)
        whole = part(self._state_, state, 0)
        if self._asks_ and self._question_:
            samples.sample(whole, self._copy_as_(self._sampled_), viewer, rng)
        else:
            samples.invent(whole, viewer, rng, inventing.ANYHOW)
        return state

    def _codes_(self, start: int) -> list[int]:
        block = self._bound_[start]
        return [blocks.cell_at(self, block, n) & KIND for n in range(blocks.length(self, block))]

    def _stop_following_(self) -> None:
        self._is_tracked_, self._is_sample_ = False, True

    def _luck_used_(self, rng: Rng) -> int:
        return self._chances_

    def _chance_from_(self, rng: Rng) -> Rng:
        turns.begin_step(self)
        self._luck_ = rng._bits()
        return chance.of(self)

    def _deal_(self, rng: Rng) -> None:
        self._cursor_, self._is_imagined_, self._turn_count_ = -1, False, 0
        luck = rng._bits()  # for the turns, however much chance the deal takes
        Game._deal_(self, self._chance_from_(rng))
        blocks.settle(self)
        self._luck_ = luck

    def _make_(self, move: int, rng: Rng) -> None:
        Game._make_(self, move, self._chance_from_(rng))
        blocks.settle(self)

    def _is_last_(self) -> bool:
        self._cursor_ = -1
        is_last = Game._is_last_(self)
        blocks.settle(self)
        return is_last


class WithQuestions(WithCards):
    _asks_ = True

    def _advance_(self) -> None:
        if not (self._question_ or self._is_stalled_):
            turns.play_on(self, True)

    def _turn_(self) -> int:
        return self._choices_

    def _stepped_(self) -> None:
        if not self._question_:
            Game._stepped_(self)

    def _make_(self, move: int, rng: Rng) -> None:
        turns.answer(self, move, 0)
        turns.play_on(self, False)

    def _step_(self, move: int, rng: Rng) -> None:
        turns.answer(self, move, turns.seed_from(rng))
        turns.play_on(self, False)

    def _play_randomly_(self, rng: Rng, moves: int) -> None:
        if self._question_:
            turns.answer(self, turns.OPEN, turns.seed_from(rng))
        if not self._is_stalled_:
            self._host_, self._host_limit_, self._host_step_ = turns.AT_RANDOM, moves, rng._bits()
            turns.play_on(self, not self._question_)
            self._host_ = turns.NOBODY
            self._is_stalled_, self._question_ = not self.over, 0
            self._stepped_()

    def _add_to_scores_(self, points: int) -> None:
        Game._add_to_scores_(self, points)
        if self._used_[ANSWERS]:
            first = self._segments_[SNAPSHOT, 0] + self._fields["scores"].offset
            self._raw[first : first + self.players] += points

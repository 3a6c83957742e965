"""The rounds of a game that runs in plain Python, played on its `Mirror`.

This is `loop.play_round` and `loop.play_turns` once more, for games that nothing watches. It makes
no sense of a fault of the rules: that game is played again on the state's own fields and piles.
"""

import bdb
import contextlib
from collections.abc import Callable, Set
from functools import reduce
from operator import index, or_
from typing import Any

from simkit.core.adapter import EngineArrays
from simkit.core.python_player import caller
from simkit.core.seat import MOVES, BaseView, Seat, Status, stream_of
from simkit.engine import loop
from simkit.engine.half_time import Leaders
from simkit.engine.loop import GameProgress
from simkit.game import ledger
from simkit.game.cards.card import KIND
from simkit.game.layout import Layout
from simkit.game.mirror.cards import CardMirror
from simkit.game.mirror.lists import Unfit
from simkit.game.mirror.numbers import Mirror, packer
from simkit.game.questions import turns
from simkit.jit.failures import Suspend
from simkit.jit.primitives import address
from simkit.jit.streams import TIMING
from simkit.jit.struct import Ints

_STOP, _RULING, _TURNS, _MOVE = (
    GameProgress._fields[name].offset for name in ("stop", "ruling", "turns", "move")
)
_KEPT_BITS = 1024
_ENTRY, _SEAT = Seat._fields["entry"].offset, BaseView._fields["seat"].offset


def suits(layout: Layout, state: Any, progress: GameProgress) -> bool:
    is_followed = state._is_followed_ or (state._has_blocks_ and state._is_tracked_)
    is_watched = progress.ban or progress.tally or progress.detail == MOVES
    return not (layout.cls._kept_ or layout.indexing.asks_types or is_followed or is_watched)


class _Bits(dict[int, int]):
    """By move, its bit in a mask."""

    def __init__(self, count: int) -> None:
        self._count = count
        super().__init__((move, 1 << move) for move in range(min(count, _KEPT_BITS)))

    def __missing__(self, move: int) -> int:
        if not 0 <= index(move) < self._count:
            raise Unfit
        return 1 << index(move)


class MirroredLoop:
    def __init__(
        self,
        layout: Layout,
        words: Ints,
        progress: GameProgress,
        arrays: EngineArrays,
        blind: Set[int],
    ) -> None:
        """The `blind` entrants look at nothing but their legal moves."""
        self._blind = blind
        self._state = state = layout.state(words)
        self._progress, self._arrays, self._counts = progress, arrays, progress._raw.data
        self._mirror = mirror = (CardMirror if state._has_blocks_ else Mirror)(layout, state)
        self._at = {name: field.offset for name, field in state._fields.items()}
        self._legal = state._legal_.data.cast("B")
        self._callers: dict[tuple[int, int], Callable[[], int]] = {}
        self._bits = _Bits(state._move_count_)
        self._luck = stream_of(progress, TIMING)
        self._chance = mirror.chance if isinstance(mirror, CardMirror) else None
        own = {"begin_round": self._begin_round, "_has_own_loop_": True}
        own["_play_round_"] = self._play_turns if state._asks_ else self._play_round
        vars(state).update(
            own | ({"finished": self._finished} if layout.overrides("finished") else {})
        )
        for name, kind in layout.questions.items():
            setattr(type(mirror.game), name, self._question(kind))

    def play(self, blank: Any) -> int | Exception | None:
        """The status. Otherwise the game in play must be played again, perhaps for an error."""
        state = self._state
        try:
            return loop.play_games(state, blank, self._progress, *self._arrays, state.players)
        except bdb.BdbQuit:
            raise
        except SystemExit:  # as when the rules hang, and the position is to be shown
            with contextlib.suppress(Unfit, Exception):
                if self._progress.ruling:
                    self._mirror.store()
            raise
        except Unfit:
            return None
        except Exception as error:
            return error

    def _begin_round(self, rng: Any) -> None:
        self._mirror.load()
        self._mirror.game.begin_round(self._chance or rng)
        self._mirror.finish()

    def _finished(self) -> bool:
        is_last = bool(self._mirror.game.finished())
        self._mirror.finish()
        return is_last

    def _lookers(self) -> list[bool]:
        """By seat, whether its player needs the words."""
        return [n not in self._blind for n in self._arrays.tables[self._progress.game].tolist()]

    def _askers(self, seats: Ints) -> list[Callable[[], int]]:
        keys = list(enumerate(seats[:, _ENTRY].tolist()))
        for seat, entry in (key for key in keys if key not in self._callers):
            given = address(self._state), address(seats[seat])
            self._callers[seat, entry] = caller(entry, *given)
        return [self._callers[key] for key in keys]

    def _play_round(
        self, progress: GameProgress, seats: Ints, players: int, leaders: Leaders
    ) -> Status:
        state, mirror, counts, luck = self._state, self._mirror, self._counts, self._luck
        game, words, askers, looks = (
            mirror.game,
            mirror.words,
            self._askers(seats),
            self._lookers(),
        )
        legal, size, viewer = self._legal, len(self._legal), self._at["_viewer_"]
        only_word = self._at["_legal_"] if state._move_count_ < 64 else 0
        bit_of, is_traced, chance = self._bits.__getitem__, progress.detail, self._chance
        before = progress.turns
        for made in range(loop.moves_left(progress)):
            if game._over_ or counts[_STOP]:
                break
            seat, mask = game.seat, reduce(or_, map(bit_of, game.legal_moves()))
            if not 0 <= seat < players:
                raise Unfit
            if looks[seat]:
                mirror.store()
            words[_SEAT] = words[viewer] = seat
            if only_word:
                words[only_word] = mask
            else:
                legal[:] = mask.to_bytes(size, "little")
            counts[_RULING] = 0
            if (move := askers[seat]()) < 0 or not mask >> move & 1:
                counts[_MOVE] = move
                return Status.FAULT
            if is_traced:
                leaders.note(state, made)
                progress.forced += mask.bit_count() == 1
                progress.opener = progress.opener if made else seat
            counts[_RULING], counts[_TURNS] = 1, counts[_TURNS] + 1
            if chance:
                chance._state = luck._bits()
            game.play(move, chance or luck)
            if mirror.is_moved:
                mirror.settle()
        mirror.finish()
        progress.moves = progress.turns - before
        return Status.FINISHED if game._over_ else Status.STOPPED if progress.stop else Status.CUT

    def _play_turns(
        self, progress: GameProgress, seats: Ints, players: int, leaders: Leaders
    ) -> Status:
        state, mirror, counts, at = self._state, self._mirror, self._counts, self._at
        game, words, used, rng = mirror.game, mirror.words, state._used_.data, self._chance
        self._seated, self._looks, self._before = (
            self._askers(seats),
            self._lookers(),
            progress.turns,
        )
        self._last, self._idle = progress.turns + loop.moves_left(progress), 0
        try:
            while not game._over_:
                self._idle += 1
                if not 0 <= game.seat < players or self._idle > turns.MAX_IDLE_TURNS:
                    raise Unfit
                if progress.detail:
                    leaders.note(state, counts[_TURNS] - self._before)
                used[ledger.ANSWERS], words[at["_cursor_"]], words[at["_turn_seat_"]] = (
                    0,
                    0,
                    game.seat,
                )
                game.take_turn(rng)
                if words[at["_question_"]]:  # a bare `except:` has swallowed a `Suspend`
                    raise Unfit
                if mirror.is_moved:
                    mirror.settle()
        except Suspend:
            return (
                Status.STOPPED if progress.stop else Status.CUT if progress.ruling else Status.FAULT
            )
        finally:
            progress.moves = progress.turns - self._before
        words[at["_cursor_"]] = -1
        mirror.finish()
        return Status.FINISHED

    def _question(self, kind: Any) -> Any:
        """It keeps the turn's answers as `turns.decide` does, for views to read."""
        state, mirror, words = self._state, self._mirror, self._mirror.words
        assert isinstance(mirror, CardMirror)
        first, number, size, players = (
            kind._first_,
            kind._number_,
            kind._choices_.size,
            state.players,
        )
        items, is_optional = [*mirror.items(kind._choices_), None], kind._is_optional_
        card: Any = type(items[0]) if kind._choices_.are_cards else None
        answers, used, pack = state._answers_.data, state._used_.data, packer(8, "i")
        cursor, asked = self._at["_cursor_"], self._at["_question_"]

        def ask(question: Any, seat: int, options: Any, heard: int) -> Any:
            mask = is_optional << size
            for option in options if isinstance(options, list) else question._listed_(options):
                if type(option) is card:
                    mask |= 1 << option._code_
                elif option is not None or not is_optional:
                    mask |= 1 << (question._code_(option) & KIND)
            row, count, code = words[cursor], mask.bit_count(), mask.bit_length() - 1
            if not (0 <= row < ledger.MAX_ANSWERS and 0 <= seat < players) or words[asked]:
                mirror.fail()
            move = turns.OPEN if count > 1 else first + code if count else turns.NO_MOVE
            pack(answers, 32 * row, number, seat, move, count, heard, 0, 0, 0)
            used[ledger.ANSWERS] = row + 1
            if count > 1:
                move = answers[row, ledger.MOVE] = self._choose(number, seat, mask << first, count)
                code = move - first
            words[cursor] = row + 1
            return items[code]

        return type("Question", (kind,), {"_ask_": ask, "__slots__": ()})(state)

    def _choose(self, question: int, seat: int, mask: int, count: int) -> int:
        words, counts, at = self._mirror.words, self._counts, self._at
        if self._looks[seat]:
            self._mirror.store()
        words[_SEAT] = words[at["_viewer_"]] = words[at["_asked_"]] = seat
        words[at["_question_"]], words[at["_choices_"]], words[at["_over_"]] = (
            question + 1,
            count,
            0,
        )
        self._legal[:], self._idle = mask.to_bytes(len(self._legal), "little"), 0
        if counts[_STOP] or counts[_TURNS] >= self._last:
            self._mirror.store()
            words[at["_over_"]] = 0
            raise Suspend
        if counts[_TURNS] == self._before:
            self._progress.opener = seat
        counts[_RULING] = 0
        if (move := self._seated[seat]()) < 0 or not mask >> move & 1:
            counts[_MOVE] = move
            raise Suspend
        counts[_RULING], counts[_TURNS], words[at["_question_"]] = 1, counts[_TURNS] + 1, 0
        return move

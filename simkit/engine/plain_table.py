"""A game one move at a time, on the engine's own steps."""

import collections
import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from simkit.core import text
from simkit.core.options import GameRules, RulesLike
from simkit.core.results import Results
from simkit.core.seat import MOVES, NO_LIMIT, Status
from simkit.core.text import Record
from simkit.engine import loop, stepping
from simkit.engine.playable_game import PlayableGame
from simkit.errors import InputError
from simkit.game.base import Game
from simkit.game.questions import turns
from simkit.jit.rng import Rng
from simkit.jit.streams import SEAT, stream
from simkit.jit.struct import Ints

T = TypeVar("T")
_RANDOM_MOVES, _FORCED = 3000, 20

MOVE_WORD, SEAT_WORD = loop.GameProgress._fields["move"].offset, loop.GameProgress._size
_NOTED = [loop.TraceRow._fields[name].offset for name in ("move", "seat")]


@functools.lru_cache(8)
def _blank_row(game: PlayableGame, rules: GameRules, players: int, looks_ahead: bool) -> Ints:
    progress = loop.GameProgress()
    progress.per_deal, progress.detail = 1, MOVES
    progress.status, progress.most_turns = Status.GOING, NO_LIMIT
    return np.concatenate([progress._raw, game.new_state(rules, players, looks_ahead)._raw])


class PlainTable:
    """In plain Python. That is for simkit's own few games, which are not worth a compilation."""

    def __init__(
        self,
        game: PlayableGame,
        players: int | None = None,
        rules: RulesLike = None,
        seed: int | None = None,
        deal: int = 0,
        head_starts: Sequence[int] = (),
        looks_ahead: bool = False,
    ) -> None:
        self._game = game
        self.players: int = self._game.players(players)
        self.rules = self._game.rules(rules)
        self.seed = text.choose_seed(seed)
        self._deal = text.integer("deal", deal, 0, 2**59)
        self._row = _blank_row(game, self.rules, self.players, looks_ahead).copy()
        self._lay_out()
        progress = self._progress
        progress.seed, progress.first_game = self.seed, self._deal
        if len(head_starts):
            progress.head_starts[: len(head_starts)] = head_starts
        self.unfinished = False
        """Whether the game was cut, at the limit of moves or rounds or by an error."""
        self._legal: list[int] = []
        self._made: list[tuple[int, int]] = []
        """The moves of the round in play, with their seats."""
        self._ended: list[tuple[list[tuple[int, int]], Ints]] = []
        """Rounds that are not written up yet, each with its last row of trace."""
        self._rounds: list[Record] = []
        self._before_deal: Game | None = None
        if not self._step(stepping.NEW_ROUND):
            self._end_round()

    def _lay_out(self) -> None:
        """All that points into memory."""
        game, row = self._game, self._row
        self._progress = loop.GameProgress(row[:SEAT_WORD])
        self._state = game.layout.state(row[SEAT_WORD:])
        self._forced: collections.deque[Any] = collections.deque(maxlen=_FORCED)
        vars(self._state)[turns.FORCED] = self._forced
        self._trace = np.zeros((2, game.trace_width), np.int64)  # a move, and a round's end
        listed = np.empty(game.move_count, np.int64)
        self._words, self._listed = row.data, listed.data  # quicker than NumPy for single numbers
        self._given = self._state, self._progress, self._trace, listed, game.any_view

    def __getstate__(self) -> Record:
        laid_out = "_progress _state _trace _words _listed _given _saved _compiled _forced".split()
        kept = {name: value for name, value in vars(self).items() if name not in laid_out}
        return kept | {"_before_deal": None}

    def __setstate__(self, stored: Record) -> None:
        own = {name: stored[name].copy() for name in ("_row", "_made", "_ended", "_rounds")}
        vars(self).update(stored | own)
        self._lay_out()

    def __str__(self) -> str:
        return self._seen_by(None)

    def _seen_by(self, seat: int | None) -> str:
        """As text. With None, all is shown."""
        return self._ruled(lambda: self._game.text(self._state, seat))

    @property
    def over(self) -> bool:
        """Whether the whole game is. A state's `over` is about its round."""
        return not self._legal

    @property
    def seat(self) -> int:
        """The seat to move."""
        return self._words[SEAT_WORD]

    @property
    def legal(self) -> list[int]:
        """The moves that it may make."""
        return self._legal.copy()

    @property
    def scores(self) -> list[int]:
        """The totals so far."""
        return list(self._state.scores.tolist())

    @property
    def wins(self) -> list[float]:
        """Each seat's, from 0 to 1. Nobody has won a game that is going on, or is `unfinished`."""
        if not self.over or self.unfinished:
            return [0.0] * self.players
        return list(self._results.seats_wins[0].tolist())

    @property
    def _results(self) -> Results:
        sides = self._game.sides(self.rules, self.players)
        return stepping.results_of(self._row[None], np.array([self.scores]), sides)

    @property
    def rounds(self) -> list[Record]:
        """The finished rounds, as a transcript has them."""
        self._rounds += [self._written(*ended) for ended in self._ended]
        self._ended = []
        return self._rounds

    def view(self, seat: int | None = None) -> Any:
        """What a seat knows; by default the one to move. Any other seat has no legal move."""
        viewer = None if seat is None else text.integer("seat", seat, 0, self.players - 1)
        return self._game.view_of(self._state, viewer)

    def play(self, move: int | str) -> None:
        """Make the next move, by number or by name. An illegal one changes nothing."""
        if type(move) is not int or move not in self._legal:
            if self.over:
                raise InputError("The game is over.")
            move = self._game.legal_move(self._state, move)
        self._made.append((move, self._words[SEAT_WORD]))
        self._before_deal = None
        if not self._step(move):
            self._end_round()

    def _step(self, move: int) -> int:
        """Returns how many moves are then legal."""
        self._words[MOVE_WORD] = move
        try:
            count = self._ruled(lambda: stepping.step_one(*self._given))
        except BaseException:  # half a move is no position to play on from
            self._legal, self.unfinished = [], True
            raise
        self._legal = self._listed[:count].tolist()
        return count

    def _end_round(self) -> None:
        """And any rounds after it that end as they are dealt."""
        if self._progress.status == Status.GOING:
            self._before_deal = self._state.copy()
        while not self._legal:
            self._ended.append((self._made, self._trace[self._progress.traced - 1].copy()))
            self._made = []
            if self._progress.status != Status.GOING:
                self.unfinished = self._progress.status == Status.CUT
                return
            self._step(stepping.NEW_ROUND)

    @property
    def _after(self) -> Game:
        """The state as the last move left it, before any new deal."""
        return self._state if self._before_deal is None else self._before_deal

    def _ruled(self, action: Callable[[], T]) -> T:
        return self._game.referee(self._state).blaming(self._number, action)

    def _written(self, made: list[tuple[int, int]], end: Ints) -> Record:
        rows = np.zeros((len(made) + 1, len(end)), np.int64)
        rows[:-1, _NOTED], rows[-1] = np.reshape(made, (-1, 2)), end
        return self._game.transcribe(rows, self.players)[0]

    def _round(self) -> Record:
        """The record of the round in play, as far as it has gone."""
        self._progress.traced = 0
        loop.note_round(self._state, self._progress, self._trace, self.players)
        return self._written(self._made, self._trace[0])

    @property
    def _number(self) -> int:
        """Of the first game of the tournament's block."""
        return self._deal * self.players

    def _seat_stream(self, seat: int) -> int:
        return stream(self.seed, SEAT + seat, self._number)


def random_states(game: PlayableGame, settings: Sequence[tuple[GameRules, int]]) -> Iterator[Game]:
    """Of random games with a fixed seed, under these rules and player counts. None is a copy."""
    for rules, players in settings:
        rng, deal, left = Rng.seeded(0), 0, _RANDOM_MOVES // len(settings)
        while left > 0:
            table, deal = PlainTable(game, players, rules, 0, deal), deal + 1
            yield table._state
            while (left := left - 1) > 0 and not table.over:
                table.play(rng.choice(table.legal))
                yield table._state

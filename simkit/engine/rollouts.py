"""Tries moves on imagined deals, from what the mover could know."""

import functools
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from simkit.core import bundled
from simkit.core.options import GameRules
from simkit.core.seat import HEADER, NO_LIMIT, BaseView, Status, ask, seat_at
from simkit.core.user_code import context
from simkit.core.watchdog import watch
from simkit.core.wins import lead_of, win_of
from simkit.engine.loop import MAX_ROUNDS, MAX_TURNS, GameProgress, play_round
from simkit.engine.playable_game import PlayableGame
from simkit.errors import InputError, NoSampleFound
from simkit.game.base import Game, play_randomly
from simkit.jit.failures import CompileError, GaveUp
from simkit.jit.kernel import Kernel
from simkit.jit.primitives import address, at, empty, part
from simkit.jit.rng import Rng
from simkit.jit.scratch import is_compiled
from simkit.jit.streams import DEAL, stream
from simkit.jit.struct import Ints, word

NONE = -1
"""In place of a move, or of a seat's strategy."""

COSTLY = 0.03
"""The loss of win chance from which a move is a mistake."""

_COSTLY_SPREAD = 0.2  # the same in points, as a share of the spread of those to come
_ROUNDS = 20  # in one try
_PLAIN_SHARE, _PLAIN_LEAST = 20, 4  # plain Python gets one deal in so many, but at least some
_DEALS, _CHANCE, _POINTS, _POINTS2, _CHANCE_GAP2, _POINTS_GAP2, _BOTH_GAPS = range(7)


class Positions(NamedTuple):
    """With a row of `states` and of `keys` for each decision."""

    states: Ints
    """`packed`."""
    keys: Ints
    """They seed the deals."""
    lineups: Ints
    """Tables, of which each deal gets one by chance. From the mover's seat on, they have the
    rows of the `roster` that play on. With `NONE`, none does."""
    roster: Ints = np.zeros((1, HEADER), np.int64)

    @classmethod
    def of(cls, views: Sequence[BaseView]) -> "Positions":
        states, keys = packed(views), np.arange(len(views))
        return cls(states, keys, np.full((1, 1), NONE))

    def only(self, rows: Ints | slice) -> "Positions":
        return Positions(self.states[rows], self.keys[rows], self.lineups, self.roster)


def packed(states: Iterable[BaseView]) -> Ints:
    """A row for each, of the words that are in use."""
    return joined([state._packed_()[None] for state in states])


def joined(pieces: Sequence[Ints]) -> Ints:
    width = max(piece.shape[1] for piece in pieces)
    return np.concatenate(
        [np.pad(piece, [(0, 0), (0, width - piece.shape[1])]) for piece in pieces]
    )


def _unpacked(like: Game, words: Ints) -> Any:
    """As a view, or if it has cards as a state of its own, which serves as one."""
    if not like._has_blocks_:
        return at(type(like), address(words))
    if is_compiled():
        at(type(like), address(words))._enter_()  # since these words last, and the state does not
    (state := empty(like._sampled_))._unpack_(words)
    return state


class RolloutSums(NamedTuple):
    """Sums by decision and move. A gap is over the decision's first move, on the same deals."""

    sums: np.ndarray

    def mean(self, chance: float = 0.0, points: float = 0.0) -> np.ndarray:
        """Of the win chance and the points, with these weights."""
        return np.asarray(chance * self._mean(_CHANCE) + points * self._mean(_POINTS))

    def gap(self, chance: float = 0.0, points: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
        """With its standard error."""
        gap = self.mean(chance, points) - self.mean(chance, points)[:, :1]
        square = chance**2 * self._mean(_CHANCE_GAP2) + points**2 * self._mean(_POINTS_GAP2)
        spread = np.maximum(square + 2 * chance * points * self._mean(_BOTH_GAPS) - gap**2, 0)
        return gap, np.sqrt(spread / np.maximum(self.sums[..., _DEALS] - 1, 1))

    @property
    def spread(self) -> np.ndarray:
        """Of the points."""
        return np.asarray(np.sqrt(np.maximum(self._mean(_POINTS2) - self._mean(_POINTS) ** 2, 0)))

    def _mean(self, column: int) -> np.ndarray:
        return np.asarray(self.sums[..., column] / np.maximum(self.sums[..., _DEALS], 1))


class RolloutBatch(GameProgress):
    """`game` is the decision in hand."""

    deals: int = word()
    is_real: bool = word(bool)
    is_relative: bool = word(bool)


def _to_the_end(
    sample: Game, order: RolloutBatch, luck: Rng, dice: int, mover: int, lineup: Ints, roster: Ints
) -> bool:
    """Of the game, since a move may pay off in a later round. False if a limit cuts it short.

    Each move meets the same deals. A long game of points is taken as it stands.
    """
    state, is_seated = part(sample._state_, sample, 0), lineup[0] != NONE

    def choose() -> int:
        """At random where there is no strategy, or it has no answer in an imagined position."""
        legal = part(sample._view_, sample, 0).legal_moves()
        move = ask(state, seat_at(roster, lineup[state.seat - mover])) if is_seated else NONE
        return move if state._allows_(move) else luck.choice(legal)

    state._stop_following_()
    for number in range(1, MAX_ROUNDS + 1):
        for seat in range(state.players if is_seated else 0):
            seat_at(roster, lineup[seat]).rng = luck._bits()
        order.moves = 0
        if state._asks_ and not is_seated:
            play_randomly(sample, luck, MAX_TURNS)
        else:
            play_round(state, order, choose, luck, None)
        state._stepped_()
        if not state.over:
            return False
        if state._is_last_() or (number == _ROUNDS and not state._has_outcome_):
            return True
        luck._state = stream(dice, DEAL, number)
        state._deal_next_(luck)
    return False


def _no_outlook(view: Game) -> None:
    return None


def _gain(state: Game, view: Game, is_cut: bool) -> float:
    """The points that the mover's side has gained, less the mean of all sides if it has rivals."""
    count = view._side_count_ if view._has_sides_ else view.players
    gain = lead_of(state, view.seat) - lead_of(view, view.seat)
    if count == 1:
        return gain
    if is_cut:  # a lead then counts for nothing
        gain -= max(lead_of(state, view.seat), 0)
    return float(gain * (count - 1) / count)


def _trying(searcher: ModuleType | None) -> Callable[..., int]:
    outlook, play_out = (searcher.outlook, searcher.play_out) if searcher else (_no_outlook, None)

    def try_moves(
        like: Game,
        order: RolloutBatch,
        states: Ints,
        keys: Ints,
        lineups: Ints,
        roster: Ints,
        moves: Ints,
        sums: np.ndarray,
    ) -> int:
        for row in range(order.game, order.end):
            order.game, view = row, _unpacked(like, states[row])
            rng, seat, seen = Rng.seeded(keys[row] ^ order.seed), view.seat, outlook(view)
            for _ in range(0 if moves[row, 0] == NONE else order.deals):
                if order.stop:
                    return int(Status.STOPPED)
                real, dice = at(like._sampled_, address(view)), rng._bits()
                try:
                    deal = real.copy() if order.is_real else view.sample(rng)
                except NoSampleFound:
                    break
                first_chance = first_points = 0.0
                lineup = lineups[dice % len(lineups)]
                for index in range(moves.shape[1]):
                    if moves[row, index] == NONE:
                        continue
                    state, luck = deal.copy(), Rng.seeded(dice)
                    state.step(moves[row, index], luck)
                    if play_out is None:
                        is_cut = not _to_the_end(state, order, luck, dice, seat, lineup, roster)
                        chance = 0.0 if is_cut else win_of(state, seat)
                    else:
                        is_cut, chance = False, float(play_out(state, seat, luck, seen))
                    points = float(state.scores[seat] - view.scores[seat])
                    order.turns += 1
                    if state._has_outcome_:
                        points = 100 * chance if order.is_relative else 0.0
                    elif order.is_relative or is_cut:
                        points = _gain(state, view, is_cut)
                    if index == 0:
                        first_chance, first_points = chance, points
                    _add(sums[row, index], chance, points, first_chance, first_points)
        return int(Status.FINISHED)

    return try_moves


def _add(sums: np.ndarray, chance: float, points: float, *first: float) -> None:
    chance_gap, points_gap = chance - first[0], points - first[1]
    sums[_DEALS] += 1
    sums[_CHANCE] += chance
    sums[_POINTS] += points
    sums[_POINTS2] += points * points
    sums[_CHANCE_GAP2] += chance_gap * chance_gap
    sums[_POINTS_GAP2] += points_gap * points_gap
    sums[_BOTH_GAPS] += chance_gap * points_gap


class Rollouts:
    """Plays the game on, unless it has a `searcher` whose rollouts are better.

    That module has `outlook`, and `play_out`, which finishes the round and gives a win chance.
    """

    def __init__(self, game: PlayableGame, searcher: ModuleType | None) -> None:
        self._game, self.has_own_rollouts = game, searcher is not None
        self._plain = _trying(searcher)
        self._kernel = Kernel(self._plain, "the judge of moves")

    def tries(
        self,
        positions: Positions,
        moves: Ints,
        deals: int,
        look: int = 0,
        *,
        real: bool = False,
        relative: bool = False,
        plain: bool = False,
        timeout: float | None = None,
    ) -> RolloutSums:
        """Each `look` has fresh deals, unless the `real` one is asked for. May raise `PlayerFault`.

        Points are those still to come; if `relative`, the side's less the table's mean. Where the
        game declares its outcome they are none, or if `relative`, percentage points of win chance.
        """
        order, sums = RolloutBatch(), np.zeros((*moves.shape, _BOTH_GAPS + 1))
        order.seed, order.is_real, order.is_relative = look << 56, real, relative
        order.most_turns = NO_LIMIT
        given = self._game.view_type(), order, *positions[:3], positions.roster.copy(), moves, sums
        compiled = None if plain else self._bound(given)

        def run() -> int:
            while order.game < len(moves):
                order.deals, order.end = deals, len(moves)
                try:
                    if compiled:
                        return compiled()
                except GaveUp:
                    sums[order.game] = 0
                order.deals, order.end = max(deals // _PLAIN_SHARE, _PLAIN_LEAST), order.game + 1
                state = self._game.layout.state()
                state._unpack_(positions.states[order.game][: state._size])
                if self._game.referee(state).blaming(0, self._plain, *given) == Status.STOPPED:
                    return Status.STOPPED
                order.game += 1
            return Status.FINISHED

        if run() if timeout is None else watch(run, order, lambda: order.turns, timeout):
            raise CancelledError
        return RolloutSums(sums)

    @functools.cached_property
    def _is_compilable(self) -> bool:
        flat, table = np.zeros(0, np.int64), np.zeros((0, 0), np.int64)
        arrays = table, flat, table, table, table, np.zeros((0, 0, 0))
        try:
            with context.importing(like := self._game.view_type()):
                return bool(self._kernel.code(like, RolloutBatch(), *arrays))
        except CompileError:
            return False

    def _bound(self, given: tuple[object, ...]) -> Callable[[], int] | None:
        return self._kernel.bind(*given) if self._is_compilable else None

    def costly_points(self, positions: Positions, moves: Ints, plain: bool = False) -> float:
        """The loss of points that is as bad as `COSTLY`, in a game with such positions."""
        if (view := self._game.view_type(positions.states[0]))._has_outcome_:
            return 100 * COSTLY
        if known := self._game.costly_points(view):
            return known
        tries = self.tries(positions, moves[:, :1].copy(), 100, plain=plain)
        return float(_COSTLY_SPREAD * tries.spread.max() or 1.0)


def rollouts_for(game: PlayableGame, rules: GameRules, players: int) -> Rollouts:
    """Raises `InputError` if there is no look-ahead."""
    if why := game.cannot_sample(rules, players):
        raise InputError(f"Moves cannot be judged, since {why}.")
    return _rollouts(game, game.searcher(game.sides(rules, players)))


@functools.lru_cache(32)
def _rollouts(game: PlayableGame, searcher: str | None) -> Rollouts:
    return Rollouts(
        game, sys.modules[bundled.strategy(game, searcher).__module__] if searcher else None
    )


def choices(legal: list[list[int]], made: Iterable[int]) -> Ints:
    """By decision, the move that was made and then the others, filled up with `NONE`."""
    found = np.full((len(legal), max(map(len, legal))), NONE)
    for row, moves, first in zip(found, legal, made, strict=True):
        row[: len(moves)] = first, *(move for move in moves if move != first)
    return found

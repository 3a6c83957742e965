"""What passes between an engine and the players at its table.

An engine knows a player only as a row of words, copied afresh for each seat of each game:

    | Seat: entry, rng, ... | parameters | memory |

and asks for a move with `entry(address of the view, address of the row)`.
"""

import enum
from typing import Any, ClassVar

from numba import njit

from simkit.jit.backend import cached
from simkit.jit.bits import members
from simkit.jit.primitives import address, at, call, part
from simkit.jit.rng import Rng
from simkit.jit.scratch import is_compiled
from simkit.jit.streams import SEAT, stream
from simkit.jit.struct import Ints, Struct, word, words

MAX_SEATS = 8
NO_LIMIT = 1 << 62
"""Of turns."""


NO_TRACE, ROUNDS, MOVES = range(3)
"""How much an engine writes to its trace."""


class Status(enum.IntEnum):
    """How far a batch, a game or a round has got."""

    FINISHED = 0
    GOING = 1
    CUT = 2
    """By a limit of moves or rounds."""
    FAULT = 3
    """A seat gave no legal move."""
    STOPPED = 4
    """By another thread."""


class BaseView(Struct, frozen=True):
    """The start of each game's view. A game's full state lies over the same words, and more."""

    seat: int = word(limits=range(MAX_SEATS))
    """The seat to move."""
    players: int = word(limits=range(1, MAX_SEATS + 1))
    _ban_: int = word()
    """A move that one seat may make only if it has no other: `MAX_SEATS * (move + 1) + seat`."""

    _has_sides_: ClassVar[bool] = False
    """Whether it has `_sides_` and `_side_count_`, as a game that may have teams does."""
    _sides_: Ints
    _side_count_: int
    _has_outcome_: ClassVar[bool] = False
    _has_blocks_: ClassVar[bool] = False
    _asks_: ClassVar[bool] = False
    """Whether it is laid out for cards, and whether its turns ask questions."""
    _has_own_playout_: ClassVar[bool] = False

    def _play_out_(self, rng: Rng, moves: int) -> bool:
        """What `play_randomly` does, but sooner. False if it leaves the state as it was."""
        raise NotImplementedError

    def legal_moves(self) -> Any:
        raise NotImplementedError

    def _allows_(self, move: int) -> bool:
        raise NotImplementedError

    def _barred_(self, seat: int) -> int:
        """The move that this seat is barred from, or -1."""
        return (self._ban_ >> 3) - 1 if self._ban_ & 7 == seat else -1

    def _is_barred_(self, move: int) -> bool:
        return move >= 0 and move == self._barred_(self.seat)

    def _enter_(self) -> Any:
        """Before users' code runs on it, so that cards have its numbers. `_leave_` ends it."""
        return 0

    def _leave_(self, mark: Any) -> None:
        pass

    def _packed_(self) -> Ints:
        """In plain Python: a copy of the words that are in use. `_unpack_` is the way back."""
        return self._raw.copy()

    def _unpack_(self, words: Ints) -> None:
        self._raw[: len(words)] = words


class MaskView(BaseView, frozen=True):
    """For games with few enough moves."""

    legal: int = word()
    """The legal moves as a mask: move `m` is legal if bit `m` is set."""

    def legal_moves(self) -> list[int]:
        """In rising order."""
        return members(self.legal)

    def _allows_(self, move: int) -> bool:
        return 0 <= move < 63 and self.legal >> move & 1 == 1  # `is_legal`, less a Python call


class Seat(Struct):
    rng: int = word()
    """First, so that the row's address is also that of an `Rng`."""
    entry: int = word()
    fresh: int = word()
    """1 until a plain-Python player notices that a new game has begun."""
    size: int = word()
    """How many words of the row are in use."""
    careful: int = word()
    careless: int = word()
    noise: float = word(float)
    """With `noisy_entry`, the chance that `careless` moves instead of `careful`."""
    game: int = word()
    """Counted from the start of the batch."""
    traits: Ints = words(12)
    handicap: Ints = words(2)
    """The amounts of the game's own kinds."""
    head_start: int = word()
    late_start: int = word()


HEADER = Seat._size


class Batch(Struct):
    """A run of consecutive games, and how far the engine has got."""

    seed: int = word()
    first_game: int = word()
    per_deal: int = word()
    """Consecutive games that share a deal."""
    detail: int = word()
    stop: int = word()
    """Another thread sets this to end the batch early."""
    game: int = word()
    """The game in play, counted from the start of the batch."""
    end: int = word()
    """The game before which to stop."""
    move: int = word()
    """After a `FAULT`, what the strategy answered."""
    traced: int = word()
    """Trace rows so far, including any that found no room."""
    traced_before: int = word()
    """The same, as the game in play began."""
    turns: int = word()
    most_turns: int = word()
    """Moves so far in the game, and how many a turn-based one may have."""
    ruling: int = word()
    """1 while a game's own code runs, which is then to blame if nothing moves."""
    streams: Ints = words(3)
    """The engine's own random streams."""
    head_starts: Ints = words(MAX_SEATS)
    late_starts: Ints = words(MAX_SEATS)
    """By seat, the points that the game in play begins with, and those to be added at its end."""
    ban: int = word()
    """One more than a move that is barred, or 0. See `game/experiments.py`, for these six."""
    numbers: int = word()
    """The address of its games' numbers, if those are not consecutive."""
    insisted: int = word()
    has_insisted: int = word()
    """How often the barred seat has made that move in this game, and whether any has."""
    tally: int = word()
    tally_width: int = word()


_SEED, _FIRST_GAME, _IN_PLAY, _STREAMS, _HEAD_STARTS, _LATE_STARTS = (
    Batch._fields[name].offset
    for name in ("seed", "first_game", "game", "streams", "head_starts", "late_starts")
)
_RNG, _SIZE, _GAME, _HEAD, _LATE = (
    Seat._fields[name].offset for name in ("rng", "size", "game", "head_start", "late_start")
)


def open_stream(batch: Batch, purpose: int, index: int) -> Rng:
    """Restart the engine's stream for `NEW_ROUND`, `WEATHER` or `TIMING`."""
    return restart_stream(batch, purpose, stream(batch.seed, purpose, index))


def restart_stream(batch: Batch, purpose: int, start: int) -> Rng:
    (rng := stream_of(batch, purpose))._state = start
    return rng


def stream_of(batch: Batch, purpose: int) -> Rng:
    if not is_compiled():
        return part(Rng, batch, _STREAMS + purpose)
    return at(Rng, address(batch.streams) + 8 * purpose)


def deal_number(batch: Batch) -> int:
    return (batch.first_game + batch.game) // batch.per_deal


def take_seats(batch: Batch, roster: Ints, lineup: Ints, seats: Ints, players: int) -> None:
    """Seat the table of the game in play, each player with fresh memory and their own stream."""
    batch.traced_before = batch.traced
    _fill_seats(batch._raw, roster, lineup, seats, players)


@cached
@njit
def _fill_seats(batch: Ints, roster: Ints, lineup: Ints, seats: Ints, players: int) -> None:
    """On bare words, since a game in plain Python would spend a tenth of its time on the fields."""
    seed, game = batch[_SEED], batch[_IN_PLAY]
    number = batch[_FIRST_GAME] + game
    for seat in range(players):
        source, player = roster[lineup[seat]], seats[seat]
        for cell in range(HEADER):  # apart from the rest, so that it is unrolled
            player[cell] = source[cell]
        for cell in range(HEADER, source[_SIZE]):
            player[cell] = source[cell]
        player[_RNG], player[_GAME] = stream(seed, SEAT + seat, number), game
        batch[_HEAD_STARTS + seat], batch[_LATE_STARTS + seat] = source[_HEAD], source[_LATE]


def seat_at(seats: Ints, seat: int) -> Seat:
    if not is_compiled():
        return Seat(seats[seat])
    return at(Seat, address(seats) + 8 * seats.shape[1] * seat)


def ask(view: BaseView, player: Seat) -> int:
    return call(player.entry, address(view), address(player))


def is_legal(legal: int, move: int) -> bool:
    return 0 <= move < 63 and (legal >> move) & 1 == 1


def noisy_entry(view_address: int, seat_address: int) -> int:
    player = at(Seat, seat_address)
    slips = at(Rng, seat_address).random() < player.noise
    return call(player.careless if slips else player.careful, view_address, seat_address)

"""A sample in the midst of a turn, whose local variables must be invented too.

The viewer's unseen cards are dealt anew as the turn began, and the turn is played again. Its own
answers and those that it heard are repeated, and the others are made up. That is tried until it
leads to all that the viewer has seen. So nothing unseen reaches the sample, by any path.
"""

from simkit.errors import NoSampleFound
from simkit.game.base import listed_moves
from simkit.game.card_state import blocks, copying
from simkit.game.card_state.chance import SALTS
from simkit.game.card_state.state import CardState
from simkit.game.knowledge import inventing, requests
from simkit.game.ledger import ANSWERS, HEARD, INFERRED, MOVE, QUESTION, SEAT, SIGHT
from simkit.game.questions import turns
from simkit.jit.primitives import part
from simkit.jit.rng import Rng

_NOT_FOUND = (
    "no deal was found that leads to what the seat has seen in this turn. Make the turn shorter, "
    "or show the cards that it has acted on with pile.show()"
)
_TRIES, _FRESH_TRIES, _PINNED_TRIES, _REDRAWS = 3000, 12, 90, 100


def invent(state: CardState, viewer: int, rng: Rng, style: int) -> None:
    """All that the viewer cannot see, in a state between turns."""
    requests.send(state, requests.INVENT, viewer, rng._bits(), style)
    mover, state.seat, state._is_sample_ = state.seat, viewer, True
    state._forget_(rng)
    mark = state._mark_()
    state.resample(rng)
    state._settle_(mark)
    blocks.settle(state)
    state.seat = mover


def _is_alike(state: CardState, row: int, real: CardState, other: int) -> bool:
    ours, theirs = state._answers_, real._answers_
    return (ours[row, QUESTION], ours[row, SEAT]) == (theirs[other, QUESTION], theirs[other, SEAT])


def _guess(state: CardState, rng: Rng, style: int) -> int:
    """Later tries favour the last option, which is None if there is one, and leaves least trace."""
    moves = listed_moves(state)
    return moves[-1] if style != inventing.IN_ORDER and rng.below(2) else rng.choice(moves)


def _retrace(state: CardState, real: CardState, viewer: int, rng: Rng, style: int) -> bool:
    """Whether the turn gets to the real one's open question, and looks the same on the way."""
    ours, theirs, last = state._answers_, real._answers_, real._used_[ANSWERS] - 1
    told = [r for r in range(last) if (theirs[r, HEARD] | theirs[r, INFERRED]) >> viewer & 1]
    told.append(last)
    matched = done = 0
    while not (turns.play(state, False) or state._is_stalled_):
        row = state._used_[ANSWERS] - 1
        for earlier in range(done, row):
            due = told[matched]
            if _is_alike(state, earlier, real, due) and ours[earlier, MOVE] == theirs[due, MOVE]:
                matched += 1
            elif ours[earlier, HEARD] >> viewer & 1:
                return False
        done, due, is_own = row, told[matched], ours[row, SEAT] == viewer
        is_due = _is_alike(state, row, real, due)
        if is_due and (is_own or due == last):
            is_due = requests.send(state, requests.SIGHT, viewer, is_own) == theirs[due, SIGHT]
            if is_due and due == last:
                return requests.send(state, requests.FITS, requests.ledger_at(real), viewer) != 0
        is_due = is_due and state._allows_(theirs[due, MOVE])
        if is_own and not is_due:
            return False
        is_sure = theirs[due, HEARD] >> viewer & 1 or style != inventing.ANYHOW or rng.below(3)
        turns.answer(
            state, theirs[due, MOVE] if is_due and is_sure else _guess(state, rng, style), 0
        )
    return False


def _try(
    state: CardState, real: CardState, viewer: int, seed: int, style: int, salts: list[int]
) -> bool:
    rng = Rng.seeded(seed)
    copying.copy(state, real)
    copying.restore(state)
    try:
        invent(state, viewer, rng, style)
        for index in range(SALTS):
            state._salts_[index] = salts[index]
        state._used_[ANSWERS], state._is_imagined_ = 0, True
        copying.save(state)
        return _retrace(state, real, viewer, rng, style)
    except (LookupError, ValueError, TypeError, ArithmeticError, AssertionError):
        return False  # these cards cannot have led here


def sample(state: CardState, twin: CardState, viewer: int, rng: Rng) -> None:
    """Into `state`, from a copy of the real one. `rng` is its own."""
    real = part(twin._state_, twin, 0)
    if viewer != real._asked_:
        sight = requests.send(real, requests.SIGHT, viewer, False)
        real._answers_[real._used_[ANSWERS] - 1, SIGHT] = sight
    for attempt in range(_TRIES):
        seed, style = rng._bits(), attempt % (3 if attempt < _PINNED_TRIES else 4)
        is_fresh = attempt < _FRESH_TRIES or attempt // 4 % 2 == 1 or not real._draws_
        salts = [rng._bits() | 1 if is_fresh or not index else 0 for index in range(SALTS)]
        if _try(state, real, viewer, seed, style, salts):
            if not is_fresh:
                _redraw(state, real, viewer, seed, style, salts)
            return
    raise NoSampleFound(_NOT_FOUND)


def _redraw(
    state: CardState, real: CardState, viewer: int, seed: int, style: int, salts: list[int]
) -> None:
    """Too many dice were seen to be hit by luck, so this try took the real ones.

    Each is now thrown again, until it makes no difference to the viewer.
    """
    for index in range(1, min(real._draws_ + 1, SALTS)):
        rng, is_found = Rng.seeded(seed + index), False
        for _ in range(_REDRAWS):
            salts[index] = rng._bits() | 1
            if is_found := _try(state, real, viewer, seed, style, salts):
                break
        if not is_found:
            salts[index] = 0
            _try(state, real, viewer, seed, style, salts)

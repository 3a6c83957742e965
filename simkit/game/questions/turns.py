"""Runs `take_turn`, and gets the answers to its questions.

With a *host*, a question is an ordinary call of the player. Without one, the turn is suspended. A
suspended turn has no frames left, so to go on, it is played again from a snapshot of its start,
with the answers that it has had. Chance is in the state, and so comes out the same.
"""

from simkit.core.seat import Batch, Seat, ask
from simkit.game import experiments
from simkit.game.base import listed_moves
from simkit.game.card_state import blocks, chance, copying
from simkit.game.card_state.state import CardState
from simkit.game.errors import RuleError
from simkit.game.knowledge import requests
from simkit.game.ledger import (
    ANSWERS,
    CHOICES,
    HEARD,
    INFERRED,
    MAX_ANSWERS,
    MOVE,
    PINS,
    QUESTION,
    SEAT,
    SEED,
    SIGHT,
    TOKENS,
)
from simkit.jit.failures import Suspend
from simkit.jit.primitives import at, part
from simkit.jit.rng import Rng
from simkit.jit.scratch import is_compiled

UNCHECKED = True
SELDOM = ("_meet_again",)

MAX_IDLE_TURNS = 10_000
"""Turns in a row with no choice, after which a game is cut."""

NOBODY, AT_RANDOM = range(2)
"""As the host. Any other is the address of a `Batch`."""
NO_MOVE, OPEN = -1, -2
"""As an answer: there was no option, or it is still to come."""
FORCED = "_forced_"
"""In plain Python, a state may have a list under this name for the answers that were no choice."""

_SWALLOWED = "take_turn goes on after a bare `except:` round a question; write `except Exception:`"
_UNREPEATABLE = (
    "take_turn asks other questions when it is run again. Keep all state in fields and piles, and "
    "take all chance from `rng`"
)


def begin_step(state: CardState) -> None:
    """Before the rules deal, move or take a turn."""
    state._draws_, state._secret_among_, state._shuffles_ = 0, 0, 0
    state._newest_ = state._used_[TOKENS]
    if not is_compiled():
        blocks.given_lists(state).clear()
    if not state._is_imagined_:
        state._used_[PINS] = 0


def _run(state: CardState) -> bool:
    begin_step(state)
    state._cursor_, state._turn_seat_, state._is_guided_ = 0, state.seat, state._is_imagined_
    mark = state._mark_()
    try:
        state.take_turn(chance.of(state))  # type: ignore[attr-defined]
    except Suspend:
        state._settle_(mark)
        return False
    state._settle_(mark)
    if state._question_ or state._is_stalled_:
        raise RuleError(_SWALLOWED)
    state._cursor_, state._is_guided_ = -1, False
    blocks.settle(state)
    return True


def play(state: CardState, is_new: bool) -> bool:
    """A new turn, or the suspended one again. False if it is suspended."""
    if is_new:
        if not 0 <= state.seat < state.players:
            raise RuleError(
                "it is seat {}'s turn, but there are {} players", state.seat, state.players
            )
        state._used_[ANSWERS], state._is_imagined_ = 0, False
        state._turn_count_ += 1
        if state._turn_count_ > MAX_IDLE_TURNS:
            state._is_stalled_ = True
            return False
        if state._is_tracked_ or state._host_ == NOBODY:
            copying.save(state)
    else:
        copying.restore(state)
    return _run(state)


def play_on(state: CardState, is_new: bool) -> None:
    """Until a turn is suspended, or the round is over."""
    row = state._used_[ANSWERS] - 1
    while not state.over:
        is_done = play(state, is_new)
        if not is_new:
            state._witnesses_ = state._answers_[row, HEARD] | state._answers_[row, INFERRED]
        if not is_done:
            break
        is_new = True
    state._stepped_()


def answer(state: CardState, move: int, seed: int) -> None:
    """To the open question. A `seed` that is not 0 decides chance from here on."""
    row = state._used_[ANSWERS] - 1
    state._answers_[row, MOVE], state._answers_[row, SEED] = move, seed


def last_move(state: CardState, question: int) -> int:
    """The last answer to it in this turn; in a view, of those that the viewer gave or heard."""
    for row in range(min(state._cursor_, state._used_[ANSWERS]) - 1, -1, -1):
        if state._answers_[row, QUESTION] == question:
            if not state._is_view_ or state._answers_[row, HEARD] >> state._viewer_ & 1:
                return int(state._answers_[row, MOVE])
    return NO_MOVE


def seed_from(rng: Rng) -> int:
    return rng.below((1 << 31) - 1) + 1


def check_turn(state: CardState, seat: int) -> None:
    if state._cursor_ < 0:
        raise RuleError("a question can be asked only in take_turn, and in what that calls")
    if state._question_ or state._is_stalled_:
        raise RuleError(_SWALLOWED)
    if not 0 <= seat < state.players:
        raise RuleError("seat {} is asked, but there are {} players", seat, state.players)


def decide(state: CardState, question: int, seat: int, count: int, only: int, heard: int) -> int:
    """Gives the move that answers a question of so many options, which are now the legal moves."""
    answers, row = state._answers_, state._cursor_
    if row < state._used_[ANSWERS] or row == MAX_ANSWERS:
        move = _meet_again(state, question, seat, count)
    else:
        state._used_[ANSWERS], move = row + 1, OPEN if count > 1 else only
        answers[row, QUESTION], answers[row, SEAT], answers[row, CHOICES] = question, seat, count
        answers[row, MOVE], answers[row, HEARD] = move, heard
        answers[row, INFERRED] = answers[row, SEED] = answers[row, SIGHT] = 0
        if not is_compiled() and count == 1 and FORCED in vars(state):
            vars(state)[FORCED].append((state.round, seat, only, heard))
    if count > 1:
        state._turn_count_ = 0
        if state._is_tracked_:
            requests.send(state, requests.OFFER, seat)
        if move == OPEN:
            move = answers[row, MOVE] = _ask(state, question, seat, count)
    state._cursor_ = row + 1
    return int(move)


def _meet_again(state: CardState, question: int, seat: int, count: int) -> int:
    answers, row = state._answers_, state._cursor_
    if row == MAX_ANSWERS:
        state._is_stalled_, state._over_ = True, False
        raise Suspend
    if (answers[row, QUESTION], answers[row, SEAT], answers[row, CHOICES]) != (
        question,
        seat,
        count,
    ):
        raise RuleError(_UNREPEATABLE)
    if answers[row, SEED]:
        state._luck_, state._is_guided_ = Rng.seeded(answers[row, SEED])._state, False
    return int(answers[row, MOVE])


def _ask(state: CardState, question: int, seat: int, count: int) -> int:
    """Meanwhile the state is as the seat sees it, and so it stays if the turn is suspended."""
    mover, is_over = state.seat, state._over_
    state.seat = state._viewer_ = state._asked_ = seat
    state._question_, state._choices_, state._over_ = question + 1, count, False
    if state._is_tracked_:
        state._answers_[state._cursor_, SIGHT] = requests.send(state, requests.SIGHT, seat, True)
    if state._host_ == NOBODY or state._host_limit_ <= 0:
        raise Suspend
    state._host_limit_ -= 1
    if state._host_ == AT_RANDOM:
        move = part(Rng, state, state._fixed_words_ - 1).choice(listed_moves(state))
    else:
        move = _ask_player(state, at(Batch, state._host_), seat)
    state.seat, state._question_, state._over_ = mover, 0, is_over
    return move


def _ask_player(state: CardState, batch: Batch, seat: int) -> int:
    if batch.stop:
        raise Suspend
    batch.ruling = 0
    move = batch.move = ask(state, at(Seat, state._host_seats_ + seat * state._host_step_))
    if not state._allows_(move):
        if not state._is_barred_(move):
            raise Suspend
        move = experiments.instead(state, batch)
    if batch.tally:
        experiments.count(state, batch, move)
    batch.ruling, batch.turns = 1, batch.turns + 1
    return move

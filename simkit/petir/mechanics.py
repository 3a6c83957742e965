"""The rules of Petir, as steps on a `State`. The engine, search and the step API all use these.

`players` is passed beside the state so that the engine can compile it in as a constant.
"""

import operator
from collections.abc import Mapping
from typing import Any, ClassVar

from numba import njit

from simkit.core.seat import is_legal
from simkit.game.errors import RuleError
from simkit.jit.backend import cached
from simkit.jit.primitives import new, overwrite, select
from simkit.jit.rng import Rng, shuffle
from simkit.jit.streams import random_member
from simkit.jit.struct import Ints, word, words
from simkit.petir.dealing import deal_hands
from simkit.petir.deck import COLOURS, TRICKS, card_name, colour, colour_mask
from simkit.petir.judgment import key_position, strike_key
from simkit.petir.options import ICON_LETTERS, PRESETS, Rules
from simkit.petir.view import CAT, OWN, View


class State(View):
    """A round with every hand known. It also serves as the view of the seat to move."""

    _dealt: Ints = words(4)
    _leaders: Ints = words(TRICKS)
    _discs: Ints = words(TRICKS)
    _stakes: Ints = words(TRICKS)
    _luck: int = word()
    """The stream for `petir.step`, which is given none. Only house rules draw from it."""
    _game_: ClassVar[Any]
    _has_own_playout_ = True

    @property
    def over(self) -> bool:
        """Whether the round's last trick has been played."""
        return self.trick == TRICKS

    def hand_of(self, seat: int) -> int:
        if not 0 <= seat < self.players:
            raise IndexError("there is no such seat")
        return self._dealt[seat] & ~self.played[seat]

    def step(self, move: int, rng: Rng) -> None:
        """Play a legal card."""
        if not is_legal(self.legal, move):
            raise ValueError("step needs one of the cards in state.legal")
        advance(self, move)

    def _play_out_(self, rng: Rng, moves: int) -> bool:
        if moves < TRICKS * self.players:
            return False
        if self.players == 4:  # each size of table gets an unrolled loop
            _finish_at_random(self, rng, 4)
        else:
            _finish_at_random(self, rng, 3)
        return True

    def copy(self) -> "State":
        twin = new(type(self))
        overwrite(twin, self)
        return twin

    def _as_game_(self) -> Any:
        """A plain `State` lacks what `game.Game` adds."""
        if hasattr(self, "_state_"):
            return self.copy()
        overwrite(whole := new(self._game_), self)
        return whole

    def restore(self, saved: "State") -> None:
        """Become a copy of `saved`. In a loop this is faster than `saved.copy()`."""
        overwrite(self, saved)


View._sampled_ = State


def set_up(state: State, rules: Rules) -> None:
    """A table for these rules and its players, before the first deal."""
    players, state._start = state.players, rules.start
    state.rounds = players if rules.rounds == "players" else rules.rounds
    state.deck = (1 << 8 * (players + 1)) - 1  # three players leave out green
    for index, name in enumerate(COLOURS[: players + 1]):
        numbers = rules.dogs[name] if isinstance(rules.dogs, Mapping) else rules.dogs
        state.dogs |= sum(1 << 8 * index + number - 1 for number in numbers)
    points = rules.scoring if isinstance(rules.scoring, Mapping) else PRESETS[rules.scoring]
    state.face_up[:], state.face_down[:] = points["face_up"], points["face_down"]
    state.layout[:] = [ICON_LETTERS.index(letter) for letter in rules.layout]
    state._bag[:] = sorted(ICON_LETTERS.index(letter) for letter in rules.bag)
    state._shuffled = rules.side == "B"
    state.disc = rules.start


def draw_weather(state: State, rng: Rng) -> None:
    """On side B, the discs come out of the bag in a new order for each round."""
    if state._shuffled:
        for position in range(8):
            state.layout[position] = state._bag[position]
        shuffle(state.layout, 8, rng)


def deal(state: State, rng: Rng, players: int) -> None:
    """Ten cards each. With three players, two are left over."""
    dealt = state._dealt
    dealt[0], dealt[1], dealt[2], rest = deal_hands(state.deck, 8 * (players + 1), rng._raw)
    state._dealt[3] = rest if players == 4 else 0
    state.extra = 0 if players == 4 else rest


def clear_table(state: State, players: int) -> None:
    """For dealt hands. The first lead moves on each round. Cards left over start on the piles."""
    state.leader, state._led, state.trick, state._piles = state.round % players, 0, 0, state.extra
    for seat in range(players):
        state.round_scores[seat] = state.played[seat] = state.voids[seat] = 0
        state.taken_up[seat] = state.taken_down[seat] = 0
    for index in range(4 * TRICKS):
        state._history[index] = 0
    for index in range(TRICKS):
        state._struck[index] = 0
    state.position = 0
    state.disc = _disc_in(state, 0)


def _disc_in(state: State, trick: int) -> int:
    if not 1 <= (disc := operator.index(state.disc_at(trick))) <= 8:
        raise RuleError("disc_at({}) gives {}, but the disc's positions are 1 to 8", trick, disc)
    return disc


def seat_after(seat: int, steps: int, players: int) -> int:
    """Play goes clockwise."""
    seat += steps
    return (seat if players == 4 else select(seat >= 3, seat - 3, seat)) & 3


def begin_turn(state: State, position: int, players: int) -> None:
    seat = seat_after(state.leader, position, players)
    hand = state._dealt[seat] ^ state.played[seat]
    state.seat, state.position, state.hand = seat, position, hand
    state.legal = playable(hand, state._led if position else 0)


@cached
@njit
def playable(hand: int, led: int) -> int:
    """Follow the led colour if you can; otherwise, and when leading, play any card."""
    return select(hand & led != 0, hand & led, hand)


def lay(state: State, card: int, position: int, players: int) -> None:
    """Put a legal card on the table."""
    seat, bit = state.seat & 3, 1 << card
    state._history[(state.trick * players + position) & 63] = card
    state.played[seat] |= bit
    if position == 0:
        state._led = colour_mask(colour(card))
    elif state._follows_colour_:
        state.voids[seat] |= select(bit & state._led == 0, state._led, 0)


def end_trick(state: State, players: int) -> None:
    """Lightning strikes, the struck player receives, and only then the trick joins the piles."""
    trick, icon = state.trick & 15, state.icon
    nearest, table = 1 << 62, 0
    for position in range(players):
        card = state._history[trick * players + position]
        order = operator.index(state.strike_order(card, position))
        nearest = min(nearest, strike_key(order, card, position))
        table |= 1 << card
    seat, card = seat_after(state.leader, key_position(nearest), players), nearest & 63
    if state._is_restaked_:  # the struck player is "you" in `stake`, as in a view
        state.seat, state.hand = seat, state.hand_of(seat) | 1 << card
    points, leader = operator.index(state.stake(card)), operator.index(state.next_leader(seat))
    if not 0 <= leader < players:
        raise RuleError("next_leader gives {}, but the seats are 0 to {}", leader, players - 1)

    if icon == OWN:
        received = 1 << card
        state.taken_up[seat] |= received
    else:
        received = state._piles & (~state.dogs if icon == CAT else state.dogs)
        state.taken_down[seat] |= received
    state.round_scores[seat] += points
    state.scores[seat] += points
    state._piles = (state._piles | table) ^ received

    state._struck[trick], state._stakes[trick] = seat, points
    state._leaders[trick], state._discs[trick] = state.leader, state.disc
    state.trick, state.leader, state.position = trick + 1, leader, 0
    state.disc = _disc_in(state, trick + 1) if trick + 1 < TRICKS else (state.disc & 7) + 1
    if state._is_rescored_ and state.over:
        for seat, score in enumerate([state.round_score(seat) for seat in range(players)]):
            state.scores[seat] += operator.index(score) - state.round_scores[seat]
            state.round_scores[seat] = score


def advance(state: State, card: int) -> None:
    """Play a legal card and move on to the next decision. After the last, nothing is legal."""
    players, position = state.players, state.position
    lay(state, card, position, players)
    if position + 1 == players:
        end_trick(state, players)
        position = -1
    begin_turn(state, position + 1, players)


def _finish_at_random(state: State, rng: Rng, players: int) -> None:
    """As `advance` with random cards does, but a trick at a time."""
    while state.position:
        advance(state, random_member(state.legal, rng._raw))
    while not state.over:
        for position in range(players):
            begin_turn(state, position, players)
            lay(state, random_member(state.legal, rng._raw), position, players)
        end_trick(state, players)
    begin_turn(state, 0, players)


def why_illegal(view: View, move: int) -> str:
    """Why a move is illegal."""
    if not 0 <= move < 40:
        return f"{move}, which is not a card"
    if not view.hand >> move & 1:
        return f"{card_name(move)}, which is not in the hand"
    if not view._follows_colour_:
        return f"{card_name(move)}, which this game's rules do not allow now"
    led = COLOURS[colour(view._trick_card(0))]
    return f"{card_name(move)}, but {led} was led and the hand can follow it"

"""The rules of Ratuki, as steps on a `State`. Time is the engine's business, not theirs."""

import itertools

import numpy as np

from simkit.jit.primitives import lowest, multiply_high, select, wrap
from simkit.jit.rng import Rng
from simkit.ratuki.move import DISCARDS, EACH_STACK, WAIT, WILD, discard
from simkit.ratuki.options import STYLES, Rules
from simkit.ratuki.state import RING, State

HAND = 3
NO_CARD = -1
_ANY_WILD = 0b11111_00000
_USES = np.array(
    [
        (_ANY_WILD if card == WILD else 1 << card - 1) * EACH_STACK | 1 << discard(card)
        for card in range(6)
    ]
)
"""By card, every move that it could make."""


def new_state(rules: Rules, players: int) -> State:
    state = State()
    state.players, state.target, state.speed = players, rules.target, rules.speed
    state.wild_captures, state.count_hand = rules.wild == "capture", rules.count_hand
    state._free_discard, state._shuffles = rules.discard == "any", rules.recycle == "shuffle"
    state._max_rounds, state._max_ms = rules.max_rounds, 1000 * rules.max_seconds
    for top in range(5):  # a 1 starts a stack; after that comes one higher or one lower
        fits = (1 << top) | (1 << top) >> 2
        state._fits[top] = fits | (fits | (0b10000 if state.wild_captures and top else 0)) << 5
    state._counts[:] = counts = rules.wilds, *rules.counts
    deck = [
        card + 8 * STYLES.index(style)
        for card, count in enumerate(counts)
        for style in itertools.islice(itertools.cycle(rules.styles), count)
    ]
    state._deck_size = len(deck)
    state._full_deck[: len(deck)] = deck
    return state


def _set_top(state: State, stack: int, top: int) -> None:
    shift = 10 * stack
    state.tops[stack] = top
    state._accepts = state._accepts & ~(1023 << shift) | state._fits[top] << shift
    state._empty = state._empty & ~(1 << shift) | select(top == 0, 1, 0) << shift


def _in_ring(seat: int, place: int) -> int:
    return RING * (seat & 7) + (place & RING - 1)


def ring_index(state: State, seat: int, depth: int) -> int:
    return _in_ring(seat, state._heads[seat] + depth)


def _shuffle_deck(state: State, seat: int, rng: Rng) -> None:
    bits, cards, head = 0, state.deck_sizes[seat], state._heads[seat]
    for drawn in range(cards - 1):
        size = cards - drawn
        if drawn % 4 == 0:  # one random word serves four draws
            bits = rng._bits()
        last = _in_ring(seat, head + size - 1)
        other = _in_ring(seat, head + multiply_high(bits, size))
        bits = wrap(bits * size)
        state._rings[last], state._rings[other] = state._rings[other], state._rings[last]


def shuffle_decks(state: State, rng: Rng, players: int) -> None:
    """Clear the table and give each player their whole deck, shuffled."""
    state._accepts = state._empty = state._in_play = state._changed_ms = state.ms = 0
    for card in range(6):
        state._all_owned[card] = players * state._counts[card]
        state._in_play |= _USES[card] if state._counts[card] else 0
    for seat in range(players):  # there are as many places for stacks as players
        _set_top(state, seat, 0)
        state.heights[seat] = state.won[seat] = state._heads[seat] = 0
        state.deck_sizes[seat], state.discard_sizes[seat] = state._deck_size, 0
        for index in range(state._deck_size):
            state._rings[RING * seat + index] = state._full_deck[index]
        for card in range(6):
            state._owned[8 * seat + card] = state._counts[card]
        _shuffle_deck(state, seat, rng)


def lighten(state: State, seat: int, fewer: int, wilds: int, rng: Rng) -> None:
    """A handicap, for a deck that has just been shuffled. All see which cards go."""
    first, size = RING * seat, state.deck_sizes[seat] - fewer
    for index in range(state.deck_sizes[seat]):
        card = state._rings[first + index] & 7
        if index >= size:
            _own(state, seat, card, -1)
        elif wilds and card != WILD:
            _own(state, seat, card, -1)
            _own(state, seat, WILD, 1)
            state._rings[first + index] = WILD + (state._rings[first + index] & ~7)
            wilds = wilds - 1
    state.deck_sizes[seat] = size
    _shuffle_deck(state, seat, rng)


def _own(state: State, seat: int, card: int, change: int) -> None:
    state._owned[8 * seat + card] += change
    state._all_owned[card] += change
    uses = _USES[card]
    state._in_play = state._in_play & ~uses | select(state._all_owned[card] > 0, uses, 0)


def take_hand(state: State, seat: int) -> None:
    """A deck always starts with enough."""
    state.hand_sizes[seat] = HAND
    for slot in range(HAND):
        _draw(state, seat, slot)


def refill(state: State, seat: int, slot: int, rng: Rng) -> int:
    """Fill the gap in a hand at once. When the deck is empty, the discard pile replaces it."""
    if state.deck_sizes[seat] == 0:
        state.deck_sizes[seat], state.discard_sizes[seat] = state.discard_sizes[seat], 0
        if state._shuffles:
            _shuffle_deck(state, seat, rng)
        if state.deck_sizes[seat] == 0:
            _close_gap(state, seat, slot)
            return NO_CARD
    return _draw(state, seat, slot)


def _draw(state: State, seat: int, slot: int) -> int:
    card = state._hands[4 * seat + slot] = state._rings[ring_index(state, seat, 0)]
    state._heads[seat] += 1
    state.deck_sizes[seat] -= 1
    return card & 7


def _close_gap(state: State, seat: int, slot: int) -> None:
    """A short hand repeats its last card, so that `look` need not count."""
    first, held = 4 * seat, state.hand_sizes[seat] - 1
    state.hand_sizes[seat], state._hands[first + slot] = held, state._hands[first + held]
    for spare in range(max(held, 1), HAND):
        state._hands[first + spare] = state._hands[first + spare - 1]


def look(state: State, seat: int, ms: int) -> None:
    """Show a seat its hand and its legal moves. Normally it may discard only if nothing fits."""
    held, uses = state.hand_sizes[seat], 0
    state.seat, state.ms, state._held = seat, ms, HAND
    for slot in range(HAND):
        card = state._hands[4 * seat + slot] & 7
        state.hand[slot] = card
        uses |= _USES[card]
    plays, empty = state._accepts & uses, state._empty
    discards = select((plays == 0) | state._free_discard, uses & DISCARDS, 0)
    state._held, state.legal = held, plays | discards | 1 << WAIT
    state.plays = plays & ~((empty & (empty - 1)) * 1023)


def slot_of(state: State, seat: int, card: int) -> int:
    """Where in its hand a seat has a card that it is known to hold."""
    first, second = state._hands[4 * seat] & 7, state._hands[4 * seat + 1] & 7
    return select(first == card, 0, select(second == card, 1, 2))


def landing(state: State, move: int, seen_empty: int) -> int:
    """The play that a card makes when it arrives, or -1 if it no longer fits.

    A card that was to start a stack may use any other place that the player saw empty.
    """
    if state._accepts >> move & 1:
        return move
    still_empty = seen_empty & state._empty
    starts_stack = seen_empty >> (move - move % 10) & 1
    return lowest(still_empty) + move % 10 if starts_stack and still_empty else -1


def place(state: State, seat: int, slot: int, stack: int, value: int) -> None:
    """Put a card on a stack. A 5 takes the stack, itself included."""
    physical = state._hands[4 * seat + slot]
    card, height, takes = physical & 7, state.heights[stack] + 1, value == 5
    state.won[seat] += select(takes, height, 0)
    state.heights[stack] = select(takes, 0, height)
    state._top_styles[stack] = physical >> 3
    _set_top(state, stack, select(takes, 0, value))
    state._owned[8 * seat + card] -= 1
    state._all_owned[card] -= 1
    state._in_play &= ~select(state._all_owned[card] == 0, _USES[card], 0)


def throw_away(state: State, seat: int, slot: int) -> None:
    depth = state.deck_sizes[seat] + state.discard_sizes[seat]
    state._rings[ring_index(state, seat, depth)] = state._hands[4 * seat + slot]
    state.discard_sizes[seat] += 1


def is_stuck(state: State) -> bool:
    """No card that anyone still owns fits anywhere."""
    return state._accepts & state._in_play == 0


def round_score(state: State, seat: int) -> int:
    """Cards won, less deck and discards, and never below 0."""
    left = state.deck_sizes[seat] + state.discard_sizes[seat]
    return max(0, state.won[seat] - left - (state.hand_sizes[seat] if state.count_hand else 0))


def is_over(state: State) -> bool:
    """After a round: someone has reached the target, or this is the one-round speed game."""
    return state.speed or state.scores.max() >= state.target

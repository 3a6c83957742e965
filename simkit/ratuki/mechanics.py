"""The rules of Ratuki, as steps on a `State`. Time is the engine's business, not theirs."""

import itertools

from simkit.jit.primitives import lowest, multiply_high, select, wrap
from simkit.jit.rng import Rng
from simkit.ratuki.move import EACH_STACK, FIRST_DISCARD, WAIT, WILD
from simkit.ratuki.options import STYLES, Rules
from simkit.ratuki.state import RING, State

HAND = 3
NO_CARD = -1
_ANY_WILD = 0b11111_00000


def new_state(rules: Rules, players: int) -> State:
    state = State()
    state.players, state.target, state.speed = players, rules.target, rules.speed
    state.wild_captures, state.count_hand = rules.wild == "capture", rules.count_hand
    state._free_discard, state._shuffles = rules.discard == "any", rules.recycle == "shuffle"
    state._max_rounds, state._max_ms = rules.max_rounds, 1000 * rules.max_seconds
    deck = [
        card + 8 * STYLES.index(style)
        for card, count in enumerate((rules.wilds, *rules.counts))
        for style in itertools.islice(itertools.cycle(rules.styles), count)
    ]
    state._deck_size = len(deck)
    state._full_deck[: len(deck)] = deck
    return state


def _uses(card: int) -> int:
    """The plays that a card could make, within one stack's ten bits."""
    return select(card == WILD, _ANY_WILD, (1 << card) >> 1)


def _set_top(state: State, stack: int, top: int) -> None:
    """A 1 starts a stack. After that comes one higher or one lower."""
    fits = (1 << top) | (1 << top) >> 2
    wild_fits = fits | select(state.wild_captures and top > 0, 0b10000, 0)
    shift = 10 * stack
    state.tops[stack] = top
    state._accepts = state._accepts & ~(1023 << shift) | (fits | wild_fits << 5) << shift
    state._empty = state._empty & ~(1 << shift) | select(top == 0, 1, 0) << shift


def ring_index(state: State, seat: int, depth: int) -> int:
    return RING * seat + ((state._heads[seat] + depth) & (RING - 1))


def _shuffle_deck(state: State, seat: int, rng: Rng) -> None:
    bits = 0
    for drawn in range(state.deck_sizes[seat] - 1):
        size = state.deck_sizes[seat] - drawn
        if drawn % 4 == 0:  # one random word serves four draws
            bits = rng._bits()
        last = ring_index(state, seat, size - 1)
        other = ring_index(state, seat, multiply_high(bits, size))
        bits = wrap(bits * size)
        state._rings[last], state._rings[other] = state._rings[other], state._rings[last]


def shuffle_decks(state: State, rng: Rng, players: int) -> None:
    """Clear the table and give each player their whole deck, shuffled."""
    state._accepts = state._empty = state._in_play = state._changed_ms = state.ms = 0
    state._owned[:] = 0
    state._all_owned[:] = 0
    for seat in range(players):  # there are as many places for stacks as players
        _set_top(state, seat, 0)
        state.heights[seat] = state.won[seat] = state._heads[seat] = 0
        state.deck_sizes[seat], state.discard_sizes[seat] = state._deck_size, 0
        for index in range(state._deck_size):
            card = state._rings[RING * seat + index] = state._full_deck[index]
            state._owned[8 * seat + (card & 7)] += 1
        for card in range(6):
            state._all_owned[card] += state._owned[8 * seat + card]
            state._in_play |= _uses(card) if state._all_owned[card] else 0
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
            state._rings[first + index], wilds = (
                WILD + (state._rings[first + index] & ~7),
                wilds - 1,
            )
    state.deck_sizes[seat] = size
    _shuffle_deck(state, seat, rng)


def _own(state: State, seat: int, card: int, change: int) -> None:
    state._owned[8 * seat + card] += change
    state._all_owned[card] += change
    state._in_play = state._in_play & ~_uses(card) | select(
        state._all_owned[card] > 0, _uses(card), 0
    )


def take_hand(state: State, seat: int, rng: Rng) -> None:
    state.hand_sizes[seat] = HAND
    for slot in range(HAND):
        refill(state, seat, slot, rng)


def refill(state: State, seat: int, slot: int, rng: Rng) -> int:
    """Fill the gap in a hand at once. When the deck is empty, the discard pile replaces it."""
    if state.deck_sizes[seat] == 0:
        state.deck_sizes[seat], state.discard_sizes[seat] = state.discard_sizes[seat], 0
        if state._shuffles:
            _shuffle_deck(state, seat, rng)
        if state.deck_sizes[seat] == 0:
            state.hand_sizes[seat] -= 1
            state._hands[4 * seat + slot] = state._hands[4 * seat + state.hand_sizes[seat]]
            return NO_CARD
    card = state._hands[4 * seat + slot] = state._rings[ring_index(state, seat, 0)]
    state._heads[seat] += 1
    state.deck_sizes[seat] -= 1
    return card & 7


def look(state: State, seat: int, ms: int) -> None:
    """Show a seat its hand and its legal moves. Normally it may discard only if nothing fits."""
    held, uses, cards = state.hand_sizes[seat], 0, 0
    state.seat, state.ms, state._held = seat, ms, HAND
    for slot in range(HAND):
        card = state._hands[4 * seat + min(slot, held - 1)] & 7
        state.hand[slot] = card
        uses |= _uses(card)
        cards |= 1 << card
    plays, empty = state._accepts & uses * EACH_STACK, state._empty
    discards = select((plays == 0) | state._free_discard, cards << FIRST_DISCARD, 0)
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
    state._in_play &= ~select(state._all_owned[card] == 0, _uses(card), 0)


def throw_away(state: State, seat: int, slot: int) -> None:
    depth = state.deck_sizes[seat] + state.discard_sizes[seat]
    state._rings[ring_index(state, seat, depth)] = state._hands[4 * seat + slot]
    state.discard_sizes[seat] += 1


def is_stuck(state: State) -> bool:
    """No card that anyone still owns fits anywhere."""
    return state._accepts & state._in_play * EACH_STACK == 0


def round_score(state: State, seat: int) -> int:
    """Cards won, less deck and discards, and never below 0."""
    left = state.deck_sizes[seat] + state.discard_sizes[seat]
    return max(0, state.won[seat] - left - (state.hand_sizes[seat] if state.count_hand else 0))


def is_over(state: State) -> bool:
    """After a round: someone has reached the target, or this is the one-round speed game."""
    return state.speed or state.scores.max() >= state.target

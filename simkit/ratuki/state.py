"""What a player sees at a look (`View`), and that plus hands, decks and clocks (`State`)."""

import html

from simkit.core.seat import MaskView
from simkit.jit.struct import Ints, word, words
from simkit.ratuki.move import DISCARDS, card_name, move_name, moves

RING = 128
"""Room for one seat's cards, more than the largest deck."""


class View(MaskView, frozen=True):
    """A player's own hand and all that is public, at the moment they look.

    Sets of moves are masks. Arrays are read-only, and by seat unless they say otherwise.
    """

    plays: int = word()
    """The legal plays. Empty places are all alike, so only the first is listed."""
    ms: int = word()
    """The time since the round began."""
    round: int = word()
    target: int = word()
    wild_captures: bool = word(bool)
    """Whether a wild may take any stack."""
    count_hand: bool = word(bool)
    speed: bool = word(bool)
    _changed_ms: int = word()
    _held: int = word()
    hand: Ints = words(3, length="_held")
    """Your cards: 1 to 5, or 0 for a wild."""
    tops: Ints = words(5, length="players")
    """By stack, the number on top, or 0 for an empty place."""
    heights: Ints = words(5, length="players")
    """By stack, how many cards it has."""
    scores: Ints = words(5, length="players")
    """The totals of the finished rounds."""
    won: Ints = words(5, length="players")
    """The cards won in this round."""
    hand_sizes: Ints = words(5, length="players")
    deck_sizes: Ints = words(5, length="players")
    discard_sizes: Ints = words(5, length="players")
    _owned: Ints = words(5 * 8)

    @property
    def discards(self) -> int:
        """The legal discards."""
        return self.legal & DISCARDS

    @property
    def idle_ms(self) -> int:
        """The time since a card last landed on the table."""
        return self.ms - self._changed_ms

    def holds(self, card: int) -> int:
        """How many of a card are in your hand."""
        held = 0
        for index in range(self._held):
            held += 1 if self.hand[index] == card else 0
        return held

    def unplayed(self, seat: int, card: int) -> int:
        """How many of a card a seat has yet to play, from hand, deck and discards together."""
        if not (0 <= seat < self.players and 0 <= card <= 5):
            raise IndexError("there is no such seat or card")
        return self._owned[8 * seat + card]

    def __repr__(self) -> str:
        piles = zip(self.tops, self.heights, strict=True)
        stacks = [f"{top} on {height} cards" if top else "empty" for top, height in piles]
        return (
            f"round {self.round} at {self.ms} ms, seat {self.seat} looks\n"
            f"stacks: {', '.join(stacks)}\n"
            f"hand:   {' '.join(map(card_name, self.hand))}\n"
            f"legal:  {', '.join(map(move_name, moves(self.legal)))}\n"
            f"won:    {self.won.tolist()}\n"
            f"scores: {self.scores.tolist()}"
        )

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"


class State(View):
    """A physical card here is `number + 8 * style`."""

    _free_discard: bool = word(bool)
    _shuffles: bool = word(bool)
    _max_rounds: int = word()
    _max_ms: int = word()
    _deck_size: int = word()
    _accepts: int = word()
    """The plays that fit the table, whoever holds the card."""
    _empty: int = word()
    """The lowest bit of each empty place."""
    _in_play: int = word()
    """The moves of the cards that anyone still owns."""
    _fits: Ints = words(5)
    """By the number on top, the plays within one stack's ten bits."""
    _all_owned: Ints = words(8)
    _top_styles: Ints = words(5)
    _hands: Ints = words(5 * 4)
    _heads: Ints = words(5)
    _due: Ints = words(5)
    """Each seat's next event; see `clock`."""
    _moves: Ints = words(5)
    _slots: Ints = words(5)
    _seen_ms: Ints = words(5)
    _seen_empty: Ints = words(5)
    _counts: Ints = words(6)
    """By card, how many a full deck has."""
    _full_deck: Ints = words(RING)
    _rings: Ints = words(5 * RING)
    """A ring for each seat: from its head come the deck, then the discards, oldest first."""

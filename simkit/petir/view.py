"""What a player knows, and the rules that follow from that alone, which house rules override."""

import html
import operator
from typing import Any, ClassVar

from simkit.core.seat import MaskView
from simkit.jit.primitives import new, overwrite, popcount, select
from simkit.jit.rng import Rng
from simkit.jit.struct import Ints, word, words
from simkit.petir.dealing import deal_unseen
from simkit.petir.deck import ONES, TRICKS, card_name, card_names, colour, colour_mask
from simkit.petir.judgment import card_order, strike_key
from simkit.petir.options import ICON_LETTERS

OWN, CAT, DOG = range(3)
ICON_WORDS = ("own card", "cats", "dogs")


class View(MaskView, frozen=True):
    """All that an attentive player knows when it is their turn, and nothing more.

    Sets of cards are masks. Arrays are read-only, and by seat unless they say otherwise.
    """

    hand: int = word()
    position: int = word(limits=range(4))
    """How many cards this trick already has."""
    trick: int = word(limits=range(TRICKS + 1))
    disc: int = word(limits=range(1, 9))
    leader: int = word(limits=range(4))
    """The seat that leads this trick."""
    round: int = word()
    rounds: int = word()
    deck: int = word()
    """All the cards in this game."""
    dogs: int = word()
    """The cards that are dogs."""
    extra: int = word()
    """The two cards that three players leave undealt."""
    _piles: int = word()
    _led: int = word()
    _start: int = word()
    scores: Ints = words(4, length="players")
    """The totals so far, this round included."""
    round_scores: Ints = words(4, length="players")
    played: Ints = words(4, length="players")
    """The cards played in this round, this trick included."""
    voids: Ints = words(4, length="players")
    """All cards of the colours that a seat has failed to follow."""
    taken_up: Ints = words(4, length="players")
    taken_down: Ints = words(4, length="players")
    _struck: Ints = words(TRICKS)
    _history: Ints = words(4 * TRICKS)
    layout: Ints = words(8)
    """The icons; `layout[0]` is at position 1."""
    face_up: Ints = words(8)
    """What a card is worth when received face up; `face_up[0]` is for a 1."""
    face_down: Ints = words(8)
    _shuffled: bool = word(bool)
    _bag: Ints = words(8)

    _sampled_: ClassVar[Any]
    _follows_colour_: ClassVar[bool] = True
    _is_rescored_: ClassVar[bool] = False
    _is_restaked_: ClassVar[bool] = False
    """House rules change these, by overriding `legal_moves`, `round_score` and `stake`."""

    @property
    def icon(self) -> int:
        """The icon beside the disc."""
        return self.layout[(self.disc - 1) & 7]

    @property
    def cat_pile(self) -> int:
        return self._piles & ~self.dogs

    @property
    def dog_pile(self) -> int:
        return self._piles & self.dogs

    @property
    def history(self) -> Ints:
        """This round's cards in the order played, `players` to a trick."""
        return self._history[: self.trick * self.players + self.position]

    @property
    def struck(self) -> Ints:
        """For each finished trick, the seat that was struck."""
        return self._struck[: self.trick]

    @property
    def table(self) -> int:
        """This trick's cards."""
        table = 0
        for position in range(self.position):
            table |= 1 << self._trick_card(position)
        return table

    @property
    def led(self) -> int:
        """All cards of the colour that was led; none if this trick is still to be led."""
        return colour_mask(colour(self._trick_card(0))) if self.position else 0

    @property
    def target(self) -> int:
        """The card on the table that lightning would strike now, or -1."""
        return self._strike_key_so_far() & 63 if self.position else -1

    @property
    def unseen(self) -> int:
        """The cards in the other players' hands."""
        played = self.played
        gone = played[0] | played[1] | played[2] | played[self.players - 1]
        return self.deck & ~(gone | self.extra | self.hand)

    def disc_at(self, trick: int) -> int:
        """Where the disc is in any trick of the round."""
        return ((self._start - 1 + trick) & 7) + 1

    def icon_at(self, trick: int) -> int:
        """The icon in any trick of the round."""
        return self.layout[(self.disc_at(trick) - 1) & 7]

    def pile(self, icon: int) -> int:
        """The cards that an icon would hand out now; none for `OWN`."""
        return select(icon == CAT, self.cat_pile, select(icon == DOG, self.dog_pile, 0))

    def points(self, mask: int) -> int:
        """What a set of cards is worth when received face down."""
        total, worth = 0, self.face_down
        for index in range(8):
            total += worth[index] * popcount(mask & ONES << index)
        return total

    def stake(self, card: int) -> int:
        """The points that you get if lightning strikes you for `card` in this trick."""
        icon = self.icon
        return select(icon == OWN, self.face_up[card & 7], self.points(self.pile(icon)))

    def strike_order(self, card: int, position: int) -> int:
        """Lightning strikes the card that is lowest in this order, and of equals the last."""
        return card_order(card, self.disc)

    def next_leader(self, struck: int) -> int:
        """The seat that leads after this trick."""
        return struck

    def round_score(self, seat: int) -> int:
        """What a seat scores for a round that has just ended: the sum of its stakes."""
        return self.round_scores[seat]

    def finished(self) -> bool:
        """Whether the game ends with this round."""
        return self.round + 1 >= self.rounds

    def sample(self, rng: Rng) -> Any:
        """A `State`: a full deal that fits the view, every such deal being equally likely."""
        state = new(self._sampled_)
        overwrite(state, self)
        deal_unseen(state, rng)
        return state

    def _strike_key_so_far(self) -> int:
        nearest = self._strike_key(0)
        for position in range(1, self.position):
            nearest = min(nearest, self._strike_key(position))
        return nearest

    def _strike_key(self, position: int) -> int:
        card = self._trick_card(position)
        return strike_key(operator.index(self.strike_order(card, position)), card, position)

    def _trick_card(self, position: int) -> int:
        return self._history[(self.trick * self.players + position) & 63]

    def __repr__(self) -> str:
        def listed(mask: int) -> str:
            return " ".join(card_names(mask)) or "none"

        trick = " ".join(card_name(self._trick_card(index)) for index in range(self.position))
        layout = "".join(ICON_LETTERS[icon] for icon in self.layout)
        return (
            f"round {self.round}, trick {self.trick}, seat {self.seat} to play\n"
            f"disc:   {self.disc} ({ICON_WORDS[self.icon]}) on {layout}\n"
            f"table:  {trick or 'none'}\n"
            f"hand:   {listed(self.hand)}\n"
            f"legal:  {listed(self.legal)}\n"
            f"cats:   {listed(self.cat_pile)}\n"
            f"dogs:   {listed(self.dog_pile)}\n"
            f"scores: {self.scores.tolist()}"
        )

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(repr(self))}</pre>"

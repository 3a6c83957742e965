"""Petir as a `simkit.Game`: what the engine plays, and what house rules extend."""

from collections.abc import Callable
from typing import Any

from simkit.core import seat
from simkit.engine.loop import GameProgress
from simkit.game import base, experiments
from simkit.game.accessors import refusing
from simkit.game.errors import RuleError
from simkit.jit.digests import mixed
from simkit.jit.primitives import popcount
from simkit.jit.rng import Rng
from simkit.jit.streams import DEAL, TIMING, WEATHER
from simkit.jit.struct import Ints, word
from simkit.petir import mechanics
from simkit.petir.dealing import deal_unseen
from simkit.petir.deck import TRICKS, card_name, cards, colour, colour_mask
from simkit.petir.strategy import Strategy
from simkit.petir.view import View

SELDOM = ("_watched",)


class Game(mechanics.State, base.Game):  # type: ignore[misc]
    """Lightning strikes the card closest to a moving disc.

    A house rule is a subclass that overrides `legal_moves`, `disc_at`, `strike_order`, `stake`,
    `round_score`, `next_leader` or `finished`. In them, `self` has all that a `State` has.
    """

    seats = (4, 3)
    moves = tuple(map(card_name, range(40)))
    Strategy = Strategy

    _viewer_: int = word()
    _move_count_ = len(moves)
    _has_own_loop_ = True
    _kept_ = mechanics.State
    _view_ = View

    def begin_round(self, rng: Rng) -> None:
        mechanics.deal(self, rng, self.players)
        mechanics.clear_table(self, self.players)
        mechanics.begin_turn(self, 0, self.players)

    def legal_moves(self) -> list[int]:
        return cards(mechanics.playable(self.hand, self.led))

    def play(self, move: int, rng: Rng) -> None:
        if not seat.is_legal(self.hand, move):
            raise RuleError("{} is played, which is not in the hand", move)
        mechanics.advance(self, move)

    def end_round(self) -> None:
        raise RuleError("a round of Petir always has ten tricks, so it cannot be ended early")

    @classmethod
    def _extras_(cls, overrides: Callable[[str], bool]) -> tuple[dict[str, Any], ...]:
        flags = {
            "_follows_colour_": not overrides("legal_moves"),
            "_is_rescored_": overrides("round_score"),
            "_is_restaked_": overrides("stake"),
        }
        unseen = refusing("a view cannot read the hands; view.sample(rng) invents what is unseen")
        listing = {"legal_moves": seat.MaskView.legal_moves, "sample": base.Game.sample}
        with_piles = {"sample": base.Game.sample, "copy": base.Game.copy}
        stepwise = {"_has_own_loop_": False, "_has_own_playout_": False}
        return (
            flags | stepwise | with_piles,
            listing | stepwise | with_piles | {"step": base.Game.step},
            flags | stepwise | listing | dict.fromkeys(("hand_of", "_dealt", "restore"), unseen),
        )

    def _open_(self, progress: seat.Batch, number: int) -> None:
        """Its streams run on from round to round."""
        if number == 0:
            for purpose in (DEAL, WEATHER, TIMING):
                seat.open_stream(progress, purpose, seat.deal_number(progress))
        self.round, self.rounds = number, max(self.rounds, number + 1)
        mechanics.draw_weather(self, seat.stream_of(progress, WEATHER))
        self._deal_(seat.stream_of(progress, DEAL))

    def _deal_next_(self, rng: Rng) -> None:
        self.round, self.rounds = self.round + 1, max(self.rounds, self.round + 2)
        mechanics.draw_weather(self, rng)
        self._deal_(rng)

    def _play_round_(
        self, progress: GameProgress, seats: Ints, players: int, leaders: object
    ) -> seat.Status:
        """Unrolled, for `players` is a constant here. House rules get the general loop instead."""
        progress.ruling, is_watched = 0, progress.ban | progress.tally
        for _ in range(TRICKS):
            for position in range(players):
                mechanics.begin_turn(self, position, players)
                legal = self.legal
                if is_watched:
                    card = _watched(self, progress, seats)
                else:
                    card = seat.ask(self, seat.seat_at(seats, self.seat))
                if not seat.is_legal(legal, card):
                    progress.move = card
                    return seat.Status.FAULT
                mechanics.lay(self, card, position, players)
            mechanics.end_trick(self, players)
        if progress.detail:
            progress.moves, progress.forced = TRICKS * players, _forced_moves(self)
        return seat.Status.FINISHED

    def _turn_(self) -> int:
        mechanics.begin_turn(self, self.position, self.players)
        self._viewer_ = self.seat
        if not self._follows_colour_:
            legal, mark = 0, self._mark_()
            for card in self._given_moves_():
                legal |= 1 << self._checked_(card)
            self._settle_(mark)
            if legal & ~self.hand:
                raise RuleError("legal_moves gives a card that is not in seat {}'s hand", self.seat)
            if not legal:
                raise RuleError("seat {} has no legal move, but the round is not over", self.seat)
            self.legal = legal
        return self._bar_(self.seat, popcount(self.legal)) if self._ban_ else popcount(self.legal)

    def _bar_(self, seat: int, count: int) -> int:
        if count < 2 or not self._allows_(card := self._barred_(seat)):
            return count
        self.legal ^= 1 << card
        return count - 1

    def _hand_(self, seat: int) -> list[int]:
        return cards(self._dealt[seat])

    def _stepped_(self) -> None:
        if not self.over:
            self._turn_()

    def _header_sight_(self) -> int:
        digest = mixed(mixed(self.hand, self.legal), self.round)
        for card in self.history:
            digest = mixed(digest, card)
        for score in self.scores:
            digest = mixed(digest, score)
        return digest

    def _forget_(self, rng: Rng) -> None:
        deal_unseen(self, rng)
        self._luck = rng._bits()
        base.Game._forget_(self, rng)


Strategy.__game__ = Game._state_ = mechanics.State._game_ = Game


def _watched(state: Game, progress: GameProgress, seats: Ints) -> int:
    """The next card, under a ban or for a tally."""
    state._bar_(state.seat, popcount(state.legal))
    card = seat.ask(state, seat.seat_at(seats, state.seat))
    if not state._allows_(card):
        return experiments.instead(state, progress) if state._is_barred_(card) else card
    if progress.tally:
        experiments.count(state, progress, card)
    return card


def _forced_moves(state: mechanics.State) -> int:
    """Counted afterwards, which costs a tournament nothing."""
    forced = gone = led = 0
    for index, card in enumerate(state.history):
        trick, position = divmod(index, state.players)
        hand = state._dealt[mechanics.seat_after(state._leaders[trick], position, state.players)]
        forced += popcount(mechanics.playable(hand & ~gone, led if position else 0)) == 1
        gone, led = gone | 1 << card, led if position else colour_mask(colour(card))
    return int(forced)

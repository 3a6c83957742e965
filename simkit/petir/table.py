"""Petir one move at a time, on the engine's own rule functions."""

import secrets
from typing import Any

from simkit.core import text
from simkit.core.seat import is_legal
from simkit.errors import InputError
from simkit.jit.rng import DEAL, SEAT, WEATHER, Rng, stream
from simkit.petir import rules as steps
from simkit.petir import transcript
from simkit.petir.deck import cards, parse_card
from simkit.petir.options import Rules
from simkit.petir.state import View


class Table:
    """A whole game that you drive. Each round is dealt as the last one ends.

    With the same `seed`, `deal` number `n` has the cards and weather of a tournament's block `n`.

    >>> table = Table(seed=1)
    >>> while not table.over:
    ...     table.play(table.legal[0])
    """

    def __init__(
        self, players: int = 4, rules: Any = None, seed: int | None = None, deal: int = 0
    ) -> None:
        self.players, self.rules = (
            text.whole("players", players, *steps.PLAYER_COUNTS),
            Rules._from(rules),
        )
        self.seed = secrets.randbelow(10**9) if seed is None else text.whole("seed", seed, 0)
        self._deal = text.whole("deal", deal, 0, 2**60)
        self._cards, self._weather = (
            self._stream(DEAL, self._deal),
            self._stream(WEATHER, self._deal),
        )
        self._state = steps.new_state(self.rules, self.players)
        self.rounds: list[dict[str, Any]] = []
        """The finished rounds, as a transcript has them."""
        self._begin_round()

    def _stream(self, purpose: int, index: int) -> Rng:
        rng = Rng()
        rng._state = stream(self.seed, purpose, index)
        return rng

    def _seat_stream(self, seat: int) -> Rng:
        return self._stream(SEAT + seat, self._deal * self.players)

    def _begin_round(self) -> None:
        steps.draw_weather(self._state, self._weather)
        steps.deal(self._state, self._cards, self.players)
        steps.begin_round(self._state, len(self.rounds), self.players)
        steps.begin_turn(self._state, 0, self.players)

    @property
    def over(self) -> bool:
        return self._state.over

    @property
    def seat(self) -> int:
        """The seat to move."""
        return self._state.seat

    @property
    def legal(self) -> list[int]:
        """The cards that it may play."""
        return cards(self._state.legal)

    @property
    def scores(self) -> list[int]:
        """The totals so far."""
        return list(self._state.scores.tolist())

    def view(self, seat: int | None = None) -> View:
        """What a seat knows; by default the one to move. Any other seat has nothing `legal`."""
        known = self._state.copy()
        if seat is not None and text.whole("seat", seat, 0, self.players - 1) != self.seat:
            known.seat, known.hand, known.legal = seat, known.hand_of(seat), 0
        return View(known._raw[: View._size].copy())

    def play(self, card: int | str) -> None:
        """Play a card, or its name, for the seat to move. An illegal one changes nothing."""
        if self.over:
            raise InputError("The game is over.")
        move = parse_card(card) if isinstance(card, str) else text.whole("A card", card)
        if not is_legal(self._state.legal, move):
            raise InputError(f"Seat {self.seat} played {steps.objection(self._state, move)}.")
        steps.advance(self._state, move)
        if self._state.over:
            self.rounds.append(transcript.write_round(self._state))
            if len(self.rounds) < self._state.rounds:
                self._begin_round()

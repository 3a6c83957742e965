"""A sample that is played on to the end of its game, round after round."""

from typing import Any

from simkit.core.wins import lead_of, total_of, win_of
from simkit.engine.loop import MAX_ROUNDS, MAX_TURNS
from simkit.game.sight import sight
from simkit.jit.primitives import part
from simkit.jit.rng import Rng
from simkit.jit.streams import DEAL, TIMING, stream

SELDOM = ("_end_round",)


class ImaginedGame:
    """With the same `dice`, two tries of a sample meet the same deals and as much of the same luck
    as they can."""

    _compiles = True

    def __init__(self, sample: Any, dice: int, is_for_score: bool) -> None:
        self.sample, self.dice, self.is_for_score = sample._as_game_(), dice, is_for_score
        self.luck, self.whim = Rng.seeded(dice), Rng.seeded(~dice)
        """For the rules, and for the players."""
        self.is_over = self.is_cut = False
        self.moves = self.rounds = self.chances = 0
        """The last counts the steps and deals in which the rules have called on chance."""
        self.early_leads = [0.0] * 0
        """By seat, as the first round ended."""
        self.state._stop_following_()
        self.choices = self.state._turn_()

    @property
    def state(self) -> Any:
        return part(self.sample._state_, self.sample, 0)

    @property
    def view(self) -> Any:
        return part(self.sample._view_, self.sample, 0)

    def sight(self) -> int:
        return sight(self.state)

    def make(self, move: int) -> None:
        """A legal move, and what follows until the next is due."""
        state = self.state
        before = state._luck_used_(self.luck)
        state._step_(move, self.luck)
        self.chances += state._luck_used_(self.luck) != before
        self.moves += 1
        while state.over and not self.is_over:
            self._end_round()
        if not self.is_over and (state._is_stalled_ or self.moves >= MAX_TURNS):
            self.is_over = self.is_cut = True
        if not self.is_over:
            self.choices = state._turn_()

    def _end_round(self) -> None:
        state = self.state
        state._stepped_()
        is_last = state._is_last_()
        if not self.rounds:
            self.early_leads = [self.lead(seat) for seat in range(state.players)]
        if is_last or state.round + 1 >= MAX_ROUNDS:
            self.is_over, self.is_cut = True, not is_last
            return
        self.moves, self.rounds = 0, self.rounds + 1
        self.luck._state = stream(self.dice, DEAL, self.rounds)
        self.whim._state = stream(self.dice, TIMING, self.rounds)
        before = state._luck_used_(self.luck)
        state._deal_next_(self.luck)
        state._advance_()
        self.chances += state._luck_used_(self.luck) != before

    def lead(self, seat: int) -> float:
        """Or its total, if that is what counts. In a game that is cut, points are no gain."""
        if self.is_for_score:
            total = total_of(self.state, seat)
            return float(2 * min(total, 0) - 1 if self.is_cut else total)
        lead = float(lead_of(self.state, seat))
        return min(lead, 0.0) if self.is_cut else lead

    def win(self, seat: int) -> float:
        """Or its total, if that is what counts."""
        if self.is_for_score:
            return self.lead(seat)
        return 0.0 if self.is_cut else win_of(self.state, seat)

"""Ratuki for a learner. Stacks are all alike, so a play is described by its own stack."""

from simkit.core.features import Encoding, Features, SparseVector, offsets
from simkit.core.wins import lead
from simkit.jit.bits import members
from simkit.jit.primitives import popcount, width
from simkit.jit.struct import Ints
from simkit.learning import player
from simkit.ratuki.move import FIRST_DISCARD, WAIT, WILD, card_of, stack_of, value_of
from simkit.ratuki.state import View
from simkit.ratuki.strategy import Strategy

VERSION = 1
"""Raised whenever the same position would get other numbers."""

PLAYERS, HELD, TOPS, HEIGHTS, OWNED, RIVALS, IDLE, CHOICES, SIZES, RULES, INPUTS = offsets(
    4, 6 * 3, 5, 5, 6, 6, 8, 5, 5 * 5, 3
)
WAITS, DISCARDS, TWINS, PLAYS, HAUL, STEP, FOLLOWED, FOLLOWED_HAUL, ONWARD, OUTPUTS = offsets(
    1, 6, 3, 10, 10, 10, 5, 5, 4
)


PATIENCE_MS = 5000
"""Of an idle table, after which a trained player must act. Each would rather that another did."""


def _candidates(self: player.NetworkPlayer, view: View) -> list[int]:
    due = (view.plays or view.discards) if 0 < self.limits[2] <= view.idle_ms else 0
    return members(due or view.legal)


class Learned(player.NetworkPlayer, Strategy):
    """Play by a network from `simkit train`."""

    candidates = _candidates


class Learner(player.RecordingPlayer, Strategy):
    candidates = _candidates


def standing(view: View, seat: int) -> int:
    return int(view.scores[seat] + _round_so_far(view, seat))


def _movers_lead(view: View) -> float:
    total = sum(standing(view, seat) for seat in range(view.players))
    return float(lead(standing(view, view.seat), total, view.players))


def _round_so_far(view: View, seat: int) -> int:
    return int(view.won[seat] - view.deck_sizes[seat] - view.discard_sizes[seat])


def of_position(view: View, plan: Ints, vector: SparseVector) -> None:
    vector.one_of(PLAYERS, view.players - 2, 4)
    vector.one_of(IDLE, width(view.idle_ms // 50), 8)
    vector.one_of(CHOICES, popcount(view.plays), 5)
    for card in range(6):
        if held := view.holds(card):
            vector.one_of(HELD + 3 * card, held - 1, 3)
        others = sum(view.unplayed(seat, card) for seat in range(view.players))
        vector.add(OWNED + card, view.unplayed(view.seat, card) / 5)
        vector.add(RIVALS + card, (others - view.unplayed(view.seat, card)) / 15)
    for place in range(view.players):
        vector.one_of(TOPS, view.tops[place], 5)
        vector.one_of(HEIGHTS, view.tops[place], 5, view.heights[place] / 10)
        seat, first = (view.seat + place) % view.players, SIZES + 5 * place
        vector.add(first, view.deck_sizes[seat] / 30)
        vector.add(first + 1, view.discard_sizes[seat] / 30)
        vector.add(first + 2, (3 - view.hand_sizes[seat]) / 2)
        vector.add(first + 3, _round_so_far(view, seat) / 30)
        vector.add(first + 4, view.scores[seat] / max(view.target, 1))
    for index, flag in enumerate((view.wild_captures, view.count_hand, view.speed)):
        vector.add(RULES + index, flag)


def of_move(view: View, plan: Ints, move: int, vector: SparseVector) -> None:
    if move == WAIT:
        return vector.add(WAITS)
    card = card_of(move)
    vector.one_of(TWINS, view.holds(card) - 1, 3)
    if move >= FIRST_DISCARD:
        return vector.add(DISCARDS + card)
    value, stack, height = value_of(move), stack_of(move), view.heights[stack_of(move)] / 10
    vector.add(PLAYS + move % 10)
    vector.add(HAUL + move % 10, height)
    vector.add(STEP + 2 * (value - 1) + (view.tops[stack] > value))
    wilds = view.holds(WILD) - (card == WILD)
    if value < 5 and (view.holds(value + 1) or wilds):
        vector.add(FOLLOWED + value - 1)
        vector.add(FOLLOWED_HAUL + value - 1, height)
    if 1 < value < 5 and view.holds(value - 1):
        vector.add(ONWARD + value - 1)
    return None


FEATURES = Features(
    Encoding(of_position, INPUTS),
    Encoding(of_move, OUTPUTS),
    70 + 8 * (WAIT + 1),
    lead=_movers_lead,
)

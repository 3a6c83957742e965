"""Petir for a learner. Colours are all alike, so it sees numbers, and what a card risks."""

import numpy as np

from simkit.core.features import Encoding, Features, SparseVector, offsets
from simkit.jit.struct import Ints
from simkit.petir.deck import TRICKS, cards, colour, colour_mask, count, number, number_mask
from simkit.petir.judgment import ORDERS, card_order
from simkit.petir.view import View

VERSION = 1
"""Raised whenever the same position would get other numbers."""

(
    PLAYERS, TRICK, POSITION, DISC, ICON, ROUNDS_LEFT, COMING, PASSED_OVER, HELD, AHEAD, UNSEEN,
    LENGTHS, POINTS, SCORING, GAPS, TARGET, TARGETED, VOIDS, FORCED, ESCAPE, INPUTS,
) = offsets(2, 10, 4, 8, 3, 4, 9 * 3, 8 * 3, 8, 8, 8, 6, 7, 4, 8, 9, 3, 3, 9, 9)  # fmt: skip
(
    NUMBER, ORDER, LENGTH, BESIDE, ELSEWHERE, ANIMAL, SAFE, TO_COME, TAKERS, DUCKERS, STAKED, FREE,
    COVER, REACH, OUTPUTS,
) = offsets(8, 8, 5, 8, 8, 3, 1, 4, 4, 4, 1 + 3 * 4 * 4, 4, 9, 9)  # fmt: skip
MOST = 130 + TRICKS * 50

_CARD, _PILE, _GAP = 4, 12, 30  # points: of a dear card, a fat pile, and a clear lead

# By disc, and by the numbers held in one colour: how near the farthest and the nearest of them are.
_NEAR = 1 / (1 + ORDERS) * 2
_HELD = np.array([[held >> n & 1 for n in range(8)] for held in range(256)], bool)
_FARTHEST = np.where(_HELD, _NEAR[:, None], 1.0).min(axis=2) * _HELD.any(axis=1)
_NEAREST = np.where(_HELD, _NEAR[:, None], 0.0).max(axis=2)


def with_house(house: Features | None) -> Features:
    """Followed by those of any game, if a house rule declares more."""
    position, move = Encoding(of_position, INPUTS), Encoding(of_move, OUTPUTS)
    if house is None:
        return Features(position, move, MOST, bluffs=False)
    both = position.followed_by(house.position), move.followed_by(house.move)
    return Features(*both, MOST + house.most, house.plan, bluffs=house.bluffs)


def of_position(view: View, plan: Ints, vector: SparseVector) -> None:
    vector.one_of(PLAYERS, view.players - 3, 2)
    vector.one_of(TRICK, view.trick, 10)
    vector.one_of(POSITION, view.players - 1 - view.position, 4)
    vector.one_of(DISC, view.disc - 1, 8)
    vector.one_of(ICON, view.icon, 3)
    for ahead in range(1, TRICKS - view.trick):
        disc, icon = view.disc_at(view.trick + ahead), view.icon_at(view.trick + ahead)
        vector.one_of(COMING, 3 * (ahead - 1) + icon, 27)
        vector.one_of(PASSED_OVER, 3 * (disc - 1) + icon, 24)
        forced, escape = 0.0, 1.0
        for kind in range(5):
            risk = float(_FARTHEST[(disc - 1) & 7, view.hand >> 8 * kind & 255])
            forced, escape = forced + risk, min(escape, risk or 1.0)
        vector.add(FORCED + ahead - 1, forced)
        vector.add(ESCAPE + ahead - 1, 2 * escape)
    _of_cards(view, vector)
    _of_points(view, vector)


def _of_cards(view: View, vector: SparseVector) -> None:
    hand, unseen = view.hand, view.unseen
    for index in range(8):
        vector.add(HELD + index, count(hand & number_mask(index + 1)) / 2)
        vector.add(AHEAD + (index + 1 - view.disc) % 8, count(hand & number_mask(index + 1)) / 2)
        vector.add(UNSEEN + index, count(unseen & number_mask(index + 1)) / 4)
    for kind in range(view.players + 1):
        vector.one_of(LENGTHS, count(hand & colour_mask(kind)), 6, 0.5)
    for place in range(1, view.players):
        vector.add(VOIDS + place - 1, count(view.voids[(view.seat + place) % view.players]) / 16)
    if view.position:
        vector.one_of(TARGET, card_order(view.target, view.disc) - 1, 9)
        for back in range(view.position):
            vector.add(TARGETED + back, view._trick_card(view.position - 1 - back) == view.target)


def _of_points(view: View, vector: SparseVector) -> None:
    cats, dogs, table = view.cat_pile, view.dog_pile, view.table
    for index, mask in enumerate(
        (cats, dogs, view.pile(view.icon), table & ~view.dogs, table & view.dogs)
    ):
        vector.add(POINTS + index, view.points(mask) / _PILE)
    vector.add(POINTS + 5, count(cats) / 5)
    vector.add(POINTS + 6, count(dogs) / 5)
    for index, points in enumerate((view.face_up, view.face_down)):
        vector.add(SCORING + 2 * index, (points[0] + points[7]) / 2 / _CARD)
        vector.add(SCORING + 2 * index + 1, (points[3] + points[4]) / 2 / _CARD)
    later = max(view.rounds - 1 - view.round, 0)
    vector.one_of(ROUNDS_LEFT, later, 4)
    least, weight = 1e9, 2 / (later + 1.5 - view.trick / TRICKS)  # a late lead is worth more
    for place in range(1, view.players):
        gap = (view.scores[view.seat] - view.scores[(view.seat + place) % view.players]) / _GAP
        vector.add(GAPS + place - 1, gap)
        vector.add(GAPS + 2 + place, max(-2.0, min(gap * weight, 2.0)))
        least = min(least, gap)
    vector.add(GAPS + 6, least)
    vector.add(GAPS + 7, max(-2.0, min(least * weight, 2.0)))


def of_move(view: View, plan: Ints, card: int, vector: SparseVector) -> None:
    suit, unseen = colour_mask(colour(card)), view.unseen
    vector.add(NUMBER + number(card) - 1)
    vector.one_of(ORDER, card_order(card, view.disc) - 1, 8)
    vector.one_of(LENGTH, count(view.hand & suit) - 1, 5)
    for other in cards(view.hand & suit & ~(1 << card)):
        vector.add(BESIDE + number(other) - 1)
    for other in cards(unseen & suit):
        vector.add(ELSEWHERE + number(other) - 1, 0.5)
    held = view.hand >> 8 * colour(card) & 255
    for ahead in range(TRICKS - 1 - view.trick):
        disc, left = (view.disc_at(view.trick + ahead + 1) - 1) & 7, held ^ 1 << (card & 7)
        vector.add(COVER + ahead, 2 * float(_FARTHEST[disc, left] - _FARTHEST[disc, held]))
        vector.add(REACH + ahead, 2 * float(_NEAREST[disc, left] - _NEAREST[disc, held]))
    is_dog = view.dogs >> card & 1
    vector.add(ANIMAL, is_dog)
    vector.add(ANIMAL + 1 + is_dog, view.face_down[card & 7] / _CARD)
    order = view.strike_order(card, view.position)
    if view.position and view._strike_key_so_far() >> 8 < order:
        return vector.add(SAFE)
    rivals, to_come = unseen & (view.led or suit), view.players - 1 - view.position
    takers = free = 0
    for other in cards(rivals if to_come else 0):
        takers += view.strike_order(other, view.position + 1) <= order
    for place in range(1, to_come + 1):
        free += view.voids[(view.seat + place) % view.players] & (view.led or suit) != 0
    duckers, stake = count(rivals) - takers, view.stake(card) / _CARD
    odds = 1 + 16 * (to_come - 1) + 4 * min(takers, 3) + min(duckers, 3) if to_come else 0
    vector.add(TO_COME + to_come)
    vector.add(STAKED + odds, stake)
    if to_come:
        vector.one_of(TAKERS, takers, 4)
        vector.one_of(DUCKERS, duckers, 4)
        vector.add(FREE + free, stake)
    return None

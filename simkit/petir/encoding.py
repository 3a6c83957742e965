"""A view as numbers for a learner."""

import numpy as np

from simkit.core.features import NO_PLAN, DenseVector, Vector
from simkit.jit.struct import Ints
from simkit.petir.deck import cards
from simkit.petir.options import MAX_POINTS, MAX_ROUNDS
from simkit.petir.view import View

SIZE = 40 * 21 + 8 + 10 + 4 + 24 + 16 + 4 + 2
LARGEST = 40.0 * MAX_POINTS * MAX_ROUNDS


def observation(view: View) -> np.ndarray:
    """A view as 908 `float32` numbers. It also works inside a compiled strategy.

    Seats count clockwise from the viewer. In order: 21 sets of cards, 40 numbers each (hand, legal,
    table, cat pile, dog pile, dogs, unseen, the led colour, undealt; then for four seats: played,
    voids, received); one-hot disc (8), trick (10), position (4) and each position's icon (8 × 3);
    face-up and face-down points (16); scores (4); rounds still to come; and players.
    """
    write(view, NO_PLAN, DenseVector(numbers := np.zeros(SIZE, np.float32)))
    return numbers


def write(view: View, plan: Ints, vector: Vector) -> None:
    def mark(plane: int, mask: int) -> None:
        for card in cards(mask):
            vector.add(40 * plane + card)

    near = view.hand, view.legal, view.table, view.cat_pile, view.dog_pile
    for plane, mask in enumerate((*near, view.dogs, view.unseen, view.led, view.extra)):
        mark(plane, mask)
    for place in range(view.players):
        seat, plane = (view.seat + place) % view.players, 9 + 3 * place
        mark(plane, view.played[seat])
        mark(plane + 1, view.voids[seat])
        mark(plane + 2, view.taken_up[seat] | view.taken_down[seat])
        vector.add(902 + place, view.scores[seat])
    for place in 840 + view.disc - 1, 848 + min(view.trick, 9), 858 + view.position:
        vector.add(place)
    for index in range(8):
        vector.add(862 + 3 * index + view.layout[index])
        vector.add(886 + index, view.face_up[index])
        vector.add(894 + index, view.face_down[index])
    vector.add(906, view.rounds - 1 - view.round)
    vector.add(907, view.players)

"""A view as numbers for a learner."""

import numpy as np

from simkit.petir.options import MAX_POINTS, MAX_ROUNDS
from simkit.petir.view import View
from simkit.turns import encoding

SIZE = 40 * 21 + 8 + 10 + 4 + 24 + 16 + 4 + 2


def observation(view: View) -> np.ndarray:
    """A view as 908 `float32` numbers. It also works inside a compiled strategy.

    Seats count clockwise from the viewer. In order: 21 sets of cards, 40 numbers each (hand, legal,
    table, cat pile, dog pile, dogs, unseen, the led colour, undealt; then for four seats: played,
    voids, received); one-hot disc (8), trick (10), position (4) and each position's icon (8 × 3);
    face-up and face-down points (16); scores (4); rounds still to come; and players.
    """
    numbers = np.zeros(SIZE, np.float32)
    near = view.hand, view.legal, view.table, view.cat_pile, view.dog_pile
    sets = *near, view.dogs, view.unseen, view.led, view.extra
    for card in range(40):
        for plane in range(9):
            numbers[40 * plane + card] = sets[plane] >> card & 1
        for place in range(view.players):
            seat, start = (view.seat + place) % view.players, 40 * (9 + 3 * place) + card
            numbers[start] = view.played[seat] >> card & 1
            numbers[start + 40] = view.voids[seat] >> card & 1
            numbers[start + 80] = (view.taken_up[seat] | view.taken_down[seat]) >> card & 1
    numbers[840 + view.disc - 1] = numbers[848 + min(view.trick, 9)] = 1
    numbers[858 + view.position] = 1
    for index in range(8):
        numbers[862 + 3 * index + view.layout[index]] = 1
        numbers[886 + index], numbers[894 + index] = view.face_up[index], view.face_down[index]
    for place in range(view.players):
        numbers[902 + place] = view.scores[(view.seat + place) % view.players]
    numbers[906], numbers[907] = view.rounds - 1 - view.round, view.players
    return numbers


class Observer:
    """`observation`, followed by what a house rule's own fields and piles give."""

    largest = 40.0 * MAX_POINTS * MAX_ROUNDS

    def __init__(self, declared: encoding.Observer | None) -> None:
        self._declared, self.size = declared, SIZE + (declared.size if declared else 0)

    def __call__(self, view: View) -> np.ndarray:
        numbers = observation(view)
        return np.concatenate([numbers, self._declared(view)]) if self._declared else numbers

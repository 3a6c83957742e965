"""The names of roles, as an engine hands them over: a row of numbers for each that it has met."""

import numpy as np

from simkit.jit.struct import Ints

MAX_ROLES, MAX_LETTERS = 200, 100


def new_list(is_used: bool) -> Ints:
    """A row is a name's length, and then its letters."""
    return np.zeros((MAX_ROLES if is_used else 0, 1 + MAX_LETTERS), np.int64)


def row_of(name: str, names: Ints) -> int:
    """A new name is added. -1 if there is no room."""
    for row in range(len(names)):
        if names[row, 0] == 0:
            names[row, 0] = len(name)
            for place, letter in enumerate(name, 1):
                names[row, place] = ord(letter)
        if names[row, 0] == len(name):
            if all(names[row, place] == ord(letter) for place, letter in enumerate(name, 1)):
                return row
    return -1


def read(rows: np.ndarray, names: Ints) -> np.ndarray:
    known = ["".join(map(chr, row[1 : 1 + row[0]])) for row in names[names[:, 0] > 0].tolist()]
    return np.array(known, object)[rows]

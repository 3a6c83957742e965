"""Board games for the searchers."""

import simkit

NEIGHBOURS = (0, 1), (0, -1), (1, 0), (-1, 0), (1, -1), (-1, 1)


class Hex(simkit.Game):
    """Seat 0 joins top and bottom, and seat 1 left and right. There is no swap."""

    seats = 2
    moves = 121
    size: int = simkit.rule(9, 2, 11)
    board = simkit.field(121)

    def legal_moves(self) -> list[int]:
        return [cell for cell in range(self.size**2) if not self.board[cell]]

    def play(self, move: int, rng: simkit.Rng) -> None:
        self.board[move] = self.seat + 1
        if self.is_joined(move):
            self.scores[self.seat] = 1
            self.end_round()
        self.seat = 1 - self.seat

    def is_joined(self, start: int) -> bool:
        group, lines = [start], 0
        for cell in group:
            row, column = divmod(cell, self.size)
            lines |= 1 << (column if self.seat else row)
            for down, right in NEIGHBOURS:
                if 0 <= row + down < self.size and 0 <= column + right < self.size:
                    other = cell + down * self.size + right
                    if self.board[other] == self.seat + 1 and other not in group:
                        group.append(other)
        return lines == (1 << self.size) - 1


LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)
MASKS = tuple(sum(1 << cell for cell in line) for line in LINES)


def has_line(cells: int) -> bool:
    return any(cells & mask == mask for mask in MASKS)


class Noughts(simkit.Game):
    seats = 2
    moves = 9
    cells = simkit.field(per_seat=True)

    def legal_moves(self) -> list[int]:
        return [cell for cell in range(9) if not (self.cells[0] | self.cells[1]) >> cell & 1]

    def play(self, move: int, rng: simkit.Rng) -> None:
        self.cells[self.seat] |= 1 << move
        self.scores[self.seat] = int(has_line(self.cells[self.seat]))
        if self.scores[self.seat] or not self.legal_moves():
            self.end_round()
        self.seat = 1 - self.seat


def worth(own: int, other: int) -> int:
    """For the player who has just moved: 1, 0 or -1."""
    if has_line(own) or own | other == 511:
        return int(has_line(own))
    return -max([worth(other | 1 << c, own) for c in range(9) if not (own | other) >> c & 1])


class Perfect(Noughts.Strategy):
    def choose(self, view: Noughts, rng: simkit.Rng) -> int:
        own, other, moves = view.cells[view.seat], view.cells[1 - view.seat], view.legal_moves()
        if len(moves) == 9:  # every opening draws
            return rng.choice(moves)
        values = [worth(own | 1 << move, other) for move in moves]
        return rng.choice([move for move, v in zip(moves, values, strict=True) if v == max(values)])

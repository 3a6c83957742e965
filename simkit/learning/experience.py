"""What a learner saw and did, and how much better than expected each decision turned out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from simkit.core.results import Results
from simkit.jit.kernel import Kernel
from simkit.jit.style import CompileStyle
from simkit.learning.network import HEADS, SCORE, WIN

GAME, SEAT, TURN, CHOSEN, ROW, OPTIONS = range(6)
"""The columns of `steps`. Row `ROW` of the notes is the position, and the moves' rows follow."""
CHANCE, LEAD, GAIN = range(HEADS, HEADS + 3)
"""The columns of `figures`, after each head's estimate. `GAIN` has a column for each head."""

_STEPS, _ROWS, _OVERFLOWED = range(3)


class Experience(NamedTuple):
    places: np.ndarray
    values: np.ndarray
    ends: np.ndarray
    """Row `n` of the notes is from `ends[n]` to `ends[n + 1]`."""
    steps: np.ndarray
    figures: np.ndarray
    used: np.ndarray


def blank(steps: int, rows: int, notes: int) -> Experience:
    return Experience(
        np.empty(notes, np.int32),
        np.empty(notes, np.float32),
        np.zeros(rows, np.int64),
        np.empty((steps, OPTIONS + 1), np.int64),
        np.zeros((steps, GAIN + HEADS), np.float32),
        np.zeros(3, np.int64),
    )


def make_room(tape: Experience, notes: int, moves: int) -> int:
    """Where the next notes go. A full tape starts over, and is then of no use."""
    steps, rows = tape.used[_STEPS], tape.used[_ROWS]
    is_full = steps == len(tape.steps) or rows + moves + 2 > len(tape.ends)
    if is_full or tape.ends[rows] + notes >= len(tape.places):
        tape.used[_STEPS], tape.used[_ROWS], tape.used[_OVERFLOWED] = 0, 0, 1
    return int(tape.ends[tape.used[_ROWS]])


def write(
    tape: Experience,
    ends: list[int],
    step: tuple[int, ...],
    outputs: np.ndarray,
    chance: float,
    ahead: float,
) -> None:
    number, row = int(tape.used[_STEPS]), int(tape.used[_ROWS])
    for index in range(len(ends)):
        tape.ends[row + 1 + index] = ends[index]
    for column, value in enumerate((*step, row, len(ends) - 1)):
        tape.steps[number, column] = value
    for column, figure in enumerate((float(outputs[WIN]), float(outputs[SCORE]), chance, ahead)):
        tape.figures[number, column] = figure
    tape.used[_STEPS], tape.used[_ROWS] = number + 1, row + len(ends)


def _look_back(
    steps: np.ndarray,
    figures: np.ndarray,
    outcomes: np.ndarray,
    later: np.ndarray,
    settings: np.ndarray,
) -> int:
    """Generalised advantage estimation, for each seat of each game from its last decision back.

    A game that plain Python had to play again is on the tape twice. Its first try is marked.
    """
    scale, fade = settings[0], settings[1]
    for number in range(len(steps) - 1, -1, -1):
        game, seat, own = steps[number, GAME], steps[number, SEAT], figures[number]
        after, gains = outcomes[game, seat], later[game, seat]
        if gains[HEADS]:
            steps[number, OPTIONS] = 0
            continue
        gains[HEADS] = steps[number, TURN] == 0
        for head in range(HEADS):
            so_far = own[LEAD] / scale if head == SCORE else 0.0
            surprise = after[head] - (own[head] + so_far)
            gains[head] = own[GAIN + head] = surprise + fade * gains[head]
            after[head] = own[head] + so_far
    return 0


_LOOK_BACK = Kernel(_look_back, "the training", CompileStyle.UNCHECKED)


def typical_lead(batches: Sequence[Results], is_for_wins: bool) -> float:
    """It is negative if points, which serve as a hint for wins, turn out to go with losing."""
    results = Results.joined(batches)
    leads, is_hinted = results.leads, is_for_wins and results.sides.has_outcome
    is_reversed = is_hinted and np.mean((leads - leads.mean()) * results.win_rates) < 0
    return (float(np.sqrt(np.mean(leads**2))) or 1.0) * (-1 if is_reversed else 1)


def with_advantages(
    tape: Experience, results: Results, scale: float, fade: float
) -> Experience | None:
    """The part in use, with its gains; None if it overflowed. `scale` is a typical lead."""
    if tape.used[_OVERFLOWED]:
        return None
    (count, rows, _), sides, scores = tape.used, results.sides, results.scores
    steps, figures, notes = tape.steps[:count], tape.figures[:count], tape.ends[rows]
    shares = 2 * (results.win_rates - 1 / max(sides.count, 2))
    outcomes = np.stack([sides.by_seat(shares), sides.by_seat(results.leads) / scale], axis=-1)
    _LOOK_BACK(
        steps, figures, outcomes, np.zeros((*scores.shape, HEADS + 1)), np.array([scale, fade])
    )
    order = np.argsort(steps[:, GAME], kind="stable")  # in a batch of tables, games take turns
    kept = order[steps[order, OPTIONS] > 0]
    places, values, ends = tape.places[:notes], tape.values[:notes], tape.ends[: rows + 1]
    return Experience(places, values, ends, steps[kept], figures[kept], tape.used)


def steps_between_points(tape: Experience) -> float:
    """How many decisions a seat makes for each time that its lead changes, the end included."""
    order = np.lexsort((tape.steps[:, TURN], tape.steps[:, SEAT], tape.steps[:, GAME]))
    is_first = tape.steps[order, TURN] == 0
    is_changed = np.diff(tape.figures[order, LEAD], prepend=0) != 0
    return len(order) / max(int((is_first | is_changed).sum()), 1)


class Joiner:
    """Makes one tape of several. It reuses the last one's memory, since fresh pages are slow."""

    def __init__(self) -> None:
        self._room = blank(0, 0, 0)

    def __call__(self, tapes: Sequence[Experience]) -> Experience:
        ends, steps, notes, rows = [], [], 0, 0
        for tape in tapes:
            ends.append(tape.ends + notes)
            steps.append(tape.steps + rows * (np.arange(OPTIONS + 1) == ROW))
            notes, rows = notes + len(tape.places), rows + len(tape.ends)
        if notes > len(self._room.places):
            self._room = blank(0, 0, notes + notes // 4)
        return Experience(
            np.concatenate([tape.places for tape in tapes], out=self._room.places[:notes]),
            np.concatenate([tape.values for tape in tapes], out=self._room.values[:notes]),
            np.concatenate(ends),
            np.concatenate(steps),
            np.concatenate([tape.figures for tape in tapes]),
            self._room.used,
        )

"""The arithmetic of learning, against numerical and naive twins."""

import numpy as np
import pytest
import scipy.special
from helpers import finished

from simkit.learning import experience, gradient, network
from simkit.learning.experience import CHANCE, GAIN, LEAD
from simkit.learning.network import WIDTH


def made_up_tape(rng, count, inputs, outputs):
    tape = experience.blank(count, 9 * count, 99 * count)
    for turn in range(count):
        end, ends = experience.make_room(tape, 60, 5), []
        for row in range(1 + rng.integers(2, 6)):
            size = rng.integers(1, 8)
            tape.places[end : end + size] = rng.integers(outputs if row else inputs, size=size)
            tape.values[end : end + size] = rng.normal(size=size)
            ends.append(end := end + size)
        step = 0, turn % 2, turn // 2, rng.integers(len(ends) - 1)
        experience.write(tape, ends, step, rng.normal(size=2), rng.uniform(0.1, 0.6), rng.normal())
    return tape


def test_the_gradient_is_the_slope_of_the_loss():
    rng, sizes = np.random.default_rng(0), [(31, WIDTH), (WIDTH + 1, WIDTH), (WIDTH + 1, 64)]
    tape = experience.with_advantages(made_up_tape(rng, 40, 30, 20), finished([[3, 1]]), 2.0, 0.8)
    tape, advantages = tape._replace(values=tape.values.astype(float)), rng.normal(size=40)
    numbers = 0.05 * rng.normal(size=sum(rows * columns for rows, columns in sizes))

    def loss(at, into):
        given = network.over(at, sizes), tape, np.arange(40), advantages, 0.3
        return gradient.gradient(*given, network.over(into, sizes))

    loss(numbers, slope := np.zeros_like(numbers))
    for layer in range(3):
        for rows in slice(None, -1), slice(-1, None):
            way = np.zeros_like(numbers)
            part = network.over(way, sizes)[layer][rows]
            part[:] = rng.normal(size=part.shape)
            up, down = (loss(numbers + step * way, 0 * slope) for step in (1e-7, -1e-7))
            assert (up - down) / 2e-7 == pytest.approx(slope @ way, rel=1e-4) and abs(
                slope @ way
            ) > 0.01


def test_gains_are_the_faded_sum_of_later_surprises():
    tape = made_up_tape(np.random.default_rng(1), 9, 5, 5)
    figures = experience.with_advantages(tape, finished([[7, 3]]), 2.0, 0.8).figures
    for seat, sign in (0, 1), (1, -1):
        own = figures[seat::2]
        for head, hopes in enumerate(
            [[*own[:, 0], sign], [*own[:, 1] + own[:, LEAD] / 2, 2 * sign]]
        ):
            surprises = np.diff(hopes)
            naive = [sum(s * 0.8**n for n, s in enumerate(surprises[t:])) for t in range(len(own))]
            assert own[:, GAIN + head] == pytest.approx(naive, abs=1e-5)


def test_a_game_that_was_begun_again_counts_once():
    tape = made_up_tape(np.random.default_rng(2), 10, 5, 5)
    tape.steps[4:, experience.TURN] -= 2
    kept = experience.with_advantages(tape, finished([[1, 0]]), 1.0, 0.8)
    assert kept.figures[:, CHANCE].tolist() == tape.figures[4:, CHANCE].tolist()


def test_chances_are_the_softmax():
    likings = [3.0, -1.5, 0.25, -80.0, 2.9]
    network.to_chances(chances := list(likings))
    assert chances == pytest.approx(scipy.special.softmax(likings), rel=1e-8, abs=1e-15)

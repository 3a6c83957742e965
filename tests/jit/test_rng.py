"""The habits that people bring from `random`."""

import numpy as np
import pytest
from twins import compare_values

import simkit


@pytest.mark.parametrize(
    "call, mean, spread",
    [
        (lambda rng: rng.randint(1, 6), 3.5, (35 / 12) ** 0.5),
        (lambda rng: rng.randrange(4), 1.5, 1.25**0.5),
        (lambda rng: rng.randrange(10, 0, -5), 7.5, 2.5),
        (lambda rng: rng.uniform(2, 4), 3, 3**-0.5),
        (lambda rng: rng.gauss(5, 2), 5, 2),
        (lambda rng: sum(rng.sample([0, 1, 10], 2)), 22 / 3, np.std([1, 10, 11])),
        (lambda rng: sum(rng.choices([0, 1], k=2)), 1, 0.5**0.5),
        (lambda rng: rng.choices([9, 0, 1, 9], [0, 3, 1, 0])[0], 0.25, 0.1875**0.5),
    ],
)
def test_each_has_the_distribution_of_its_namesake(call, mean, spread):
    rng = simkit.Rng.seeded(1)
    found = [call(rng) for _ in range(4000)]
    assert np.mean(found) == pytest.approx(mean, abs=spread / 16)
    assert np.std(found) == pytest.approx(spread, rel=0.05)


def test_they_compile_and_give_what_python_gives():
    body = """
    some = rng.sample(hand, min(2, len(hand))) + rng.choices(hand, k=2)
    weighed = rng.choices(hand, [card + 0.5 for card in hand], k=2)
    numbers = rng.randint(1, 6), rng.randrange(5), rng.randrange(2, 9, 3)
    return some, weighed, numbers, rng.uniform(0, 2), rng.gauss(1.0, 2.0)
    """
    assert set(compare_values(body)) == {"equal"}


@pytest.mark.parametrize(
    "name, advice", [("integers", "use rng.randrange"), ("seed", "run's seed"), ("beta", "It has")]
)
def test_any_other_names_what_to_use(name, advice):
    with pytest.raises(AttributeError, match=advice):
        getattr(simkit.Rng.seeded(1), name)

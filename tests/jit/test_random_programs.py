import collections

import pytest
from random_programs import trial


@pytest.mark.parametrize("seeds", [range(6, 12), range(12, 17)])
@pytest.mark.long
def test_random_strategies_mean_the_same_in_both_modes(seeds):
    counts = sum(map(trial, seeds), collections.Counter())
    assert counts["equal"] > 50 and counts["both raise"] > 0
    assert not any(outcome.startswith("refused") for outcome in counts)

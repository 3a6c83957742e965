import collections

import pytest
from random_programs import trial


@pytest.mark.long
def test_random_strategies_mean_the_same_in_both_modes():
    counts = sum(map(trial, range(6, 14)), collections.Counter())
    assert counts["equal"] > 50 and counts["both raise"] > 0
    assert not any(outcome.startswith("refused") for outcome in counts)

from collections import Counter

import numpy as np
import pytest

from simkit.core.sides import Sides
from simkit.runs.schedule import MIXED, ROUND_ROBIN, Schedule, against_field, first_place

SIZES = [(entrants, players) for entrants in (1, 2, 3, 4, 5, 7) for players in (2, 3, 4, 5)]


@pytest.mark.parametrize("entrants, players", SIZES)
def test_a_cycle_has_every_even_table_equally_often(entrants, players):
    schedule = Schedule(ROUND_ROBIN, entrants, Sides.each_alone(players))
    counts = Counter(map(tuple, schedule.tables(0, schedule.cycle).tolist()))
    expected = {
        table
        for table in np.ndindex(*[entrants] * players)
        if np.ptp(np.bincount(table, minlength=entrants)) <= 1
    }
    assert set(counts) == expected and len(set(counts.values())) == 1


@pytest.mark.parametrize("entrants, players", SIZES)
def test_a_mixed_cycle_has_every_table_and_favours_nobody(entrants, players):
    schedule = Schedule(MIXED, entrants, Sides.each_alone(players))
    tables = schedule.tables(0, schedule.cycle)
    counts = Counter(map(tuple, tables.tolist()))
    assert len(counts) == entrants**players
    swap = np.array([1, 0, *range(2, entrants)] if entrants > 1 else [0])
    assert counts == Counter(map(tuple, swap[tables].tolist()))


@pytest.mark.parametrize("kind", [ROUND_ROBIN, MIXED])
def test_the_sequence_does_not_depend_on_how_it_is_cut(kind):
    schedule = Schedule(kind, 6, Sides.each_alone(4))
    pieces = [schedule.lineups(first, count) for first, count in ((0, 1), (1, 10), (11, 989))]
    assert (np.vstack(pieces) == schedule.lineups(0, 1000)).all()


@pytest.mark.parametrize("entrants, players", [(40, 4), (100, 5), (7, 3)])
def test_any_prefix_is_nearly_balanced(entrants, players):
    lineups = Schedule(ROUND_ROBIN, entrants, Sides.each_alone(players)).lineups(0, 60_001)
    assert all(len(set(row)) == players for row in lineups.tolist())
    for length in (13, 501, 60_001):
        assert np.ptp(np.bincount(lineups[:length].ravel(), minlength=entrants)) <= players
    met = np.zeros((entrants, entrants))
    np.add.at(met, (lineups[:, :, None], lineups[:, None, :]), 1)
    pairs = met[~np.eye(entrants, dtype=bool)]
    assert np.abs(pairs / pairs.mean() - 1).max() < 0.2


def test_a_field_is_drawn_evenly_round_the_same_seats():
    a, b = (against_field(1, 0, 3000, 4, one, np.array([2, 3, 4])) for one in (0, 1))
    assert (first_place(a) == 0).all() and ((a == b) | (a == 0)).all()
    assert np.bincount(a.ravel())[2:] / 36_000 == pytest.approx([1 / 3] * 3, abs=0.02)

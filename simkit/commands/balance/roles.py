"""What each role wins, as the totals of a trial."""

import json
from collections.abc import Iterator

import numpy as np

from simkit.core.results import Results
from simkit.core.study import Sums

SEATS, WINS = "role_seats ", "role_wins "
"""These are followed by the role and the one that it is against, as JSON."""


def role_totals(results: Results) -> dict[str, np.ndarray]:
    """By game. A role is `against` those that its opponents have, and always against ""."""
    if results.roles is None or not results.sides.has_winners:
        return {}
    of_seat, wins = np.array(results.sides.of_seat), results.seats_wins
    holds = {name: results.roles == name for name in sorted(set(results.roles.ravel()))}
    meets = {name: mask @ (of_seat[:, None] != of_seat) for name, mask in holds.items()}
    found: dict[str, np.ndarray] = {}
    for name, mask in holds.items():
        for other, is_met in [("", True), *meets.items()]:
            if (seats := mask & is_met).any():
                pair = json.dumps([name, other])
                found |= {SEATS + pair: seats.sum(axis=1), WINS + pair: (wins * seats).sum(axis=1)}
    return found


def pairs_in(sums: Sums) -> Iterator[tuple[str, str, str]]:
    """Each role and what it is against, with the end of their totals' names."""
    pairs = (name.removeprefix(SEATS) for name in sums if name.startswith(SEATS))
    for (role, against), pair in sorted((json.loads(pair), pair) for pair in pairs):
        yield role, against, pair

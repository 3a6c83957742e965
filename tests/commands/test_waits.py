"""Nothing is compiled that has not changed."""

import re
import secrets
from pathlib import Path

import pytest
from helpers import write

import simkit

# Each run of the test puts another number for MARK, so that no cache has the code.
RACE = """
    import simkit

    class Race(simkit.Game):
        seats, moves = (2, 3), 3
        goal: int = simkit.rule(9, 3, 50)

        def legal_moves(self):
            return [1, 2]

        def play(self, move, rng):
            self.scores[self.seat] += min(rng.below(1 + move), MARK)
            if self.scores[self.seat] >= self.goal:
                self.end_round()
            self.seat = (self.seat + 1) % self.players

    class Slow(Race.Strategy):
        def choose(self, view, rng):
            return min(1, MARK)

    class Quick(Race.Strategy):
        def choose(self, view, rng):
            return min(2, MARK)
"""


@pytest.mark.long
def test_a_study_compiles_once_and_an_edit_compiles_only_that_strategy(caplog):
    def compiled_by(call, **given):
        caplog.clear()
        with caplog.at_level("INFO", "simkit"):
            call(game="race.py", strategies=["race.py"], games=200, **given)
        return sorted(re.findall(r"Compiling .*?(Race|Slow|Quick)", caplog.text))

    write("race.py", RACE.replace("MARK", str(mark := 9 + secrets.randbelow(10**9))))
    vary = {"goal": [5, 9, 20], "players": [2, 3]}
    assert compiled_by(simkit.balance, vary=vary, metrics="moves") == ["Quick", "Race", "Slow"]
    assert compiled_by(simkit.run_tournament, rules={"goal": 7}) == []
    write("race.py", Path("race.py").read_text().replace(f"min(2, {mark})", f"min(1, {mark}) + 1"))
    assert compiled_by(simkit.run_tournament) == ["Quick"]

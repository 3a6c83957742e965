"""Whatever a user's code passes to ours, both modes give the same value or the same error."""

import inspect

import pytest
from helpers import strategy_file, write
from twins import compare_values

import simkit
from simkit import petir, ratuki

WILD = "(view.hand, -view.hand, 4, -5, 64, 2**62, 0, -1)[view.trick % 8]"
STATE = "state = petir.sample(view, rng)\n"
_NOT_FOR_STRATEGIES = {"env", "judge", "observation", "parse_card", "move_name", "roll_out"}
_FIXED = {"rng": "rng", "view": "view", "state": "state", "saved": "view"}


def calls(owner, prefix):
    """Of each public function, with each number in turn out of all range."""
    for name, member in inspect.getmembers(owner, callable):
        if name[0].islower() and name not in _NOT_FOR_STRATEGIES:
            names = [n for n in inspect.signature(member).parameters if n != "self"]
            for wild in (n for n in names if n not in _FIXED):
                given = ("wild" if n == wild else _FIXED.get(n, "1") for n in names)
                yield f"{prefix}.{name}({', '.join(given)})"


def guarded(lines):
    """So that one error does not hide the calls after it."""
    tries = (f"try: found.append(digest({c}))\nexcept Exception: found.append(-1)" for c in lines)
    return f"{STATE}found, wild = [], {WILD}\n" + "\n".join(tries) + "\nreturn found"


@pytest.mark.parametrize(
    "owner, prefix", [(petir, "petir"), (petir.State, "state"), (ratuki, "simkit.ratuki")]
)
def test_every_public_function_takes_any_number(owner, prefix):
    lines = [line for line in calls(owner, prefix) if "card_name" not in line]
    counts = compare_values(guarded(lines))
    assert len(lines) > 6 and counts["equal"] >= 20
    assert all(outcome == "equal" or outcome.startswith("left") for outcome in counts)


@pytest.mark.parametrize(
    "change",
    [
        "state.voids[(view.seat + 1) % 4] = wild\nstate.deck = -1\nstate = petir.sample(state, rng)",
        "state.players = 8\nreturn state.scores, state.hand_of(7)",
        "state.trick, state.position, state.legal = 10, 3, wild\nstate.step(2, rng)",
        "state.seat, state.leader = 7, 3\nreturn petir.sample(state, rng).hand",
        "state.legal = -1\nfor _ in range(60):\n    state.legal = -1\n    petir.step(state, 62)",
    ],
)
def test_a_state_that_was_tampered_with_stays_within_its_memory(change):
    counts = compare_values(f"{STATE}wild = {WILD}\n{change}\nreturn state.scores")
    assert not any(outcome.startswith("refused") for outcome in counts)


@pytest.mark.parametrize(
    "game, line",
    [
        ("petir", "view.round_score(view.hand)"),
        ("petir", "view.round_score(4)"),
        ("petir", "petir.sample(view, rng).hand_of(view.hand)"),
        ("ratuki", "view.unplayed(view.legal, 1)"),
    ],
)
def test_a_wrong_index_is_one_error_in_both_modes_and_names_the_line(game, line):
    file, said = strategy_file(f"{line}\nreturn view.legal_moves()[0]", game=game), []
    for compiled in True, False:
        with pytest.raises(simkit.StrategyError) as caught:
            simkit.run_tournament([file], game=game, games=4, seed=1, compiled=compiled)
        said.append(str(caught.value).partition("To reproduce")[0])
    assert said[0] == said[1] and "IndexError" in said[0]
    assert 'bot.py", line 8' in said[0] and line in said[0]


@pytest.mark.filterwarnings("error::simkit.SlowStrategyWarning")
def test_a_power_of_two_is_stored_in_a_field_unless_it_is_a_fraction():
    source = """
        import simkit
        class Stakes(simkit.Game):
            seats, moves = 2, 3
            least: int = simkit.rule(0, -1, 0)
            stake = simkit.field()
            def legal_moves(self): return range(3)
            def play(self, move, rng):
                self.stake = 2 ** (move + self.least)
                self.scores[0] += self.stake
                self.end_round()
        """
    options = {"game": write("stakes.py", source), "games": 60, "seed": 1}
    assert set(simkit.run_tournament(["random"], **options).games.score) == {0, 1, 2, 4}
    with pytest.raises(simkit.GameError, match="holds whole numbers, but is given 0.5"):
        simkit.run_tournament(["random"], rules={"least": -1}, **options)

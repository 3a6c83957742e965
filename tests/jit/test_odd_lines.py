"""One line of logging, formatting or a library's call does not keep the rest from compiling."""

import logging
import warnings

import pytest
from helpers import write
from twins import compare_values

import simkit
from simkit.core import compile_modes
from simkit.lookup import catalogue

TOP = """
    import json, logging, random, re, fractions, scipy.stats
    log = logging.getLogger("odd lines")
    VOWELS = re.compile("[aeiou]")
    class Talker:
        log = log
        def info(self, text): return text + "!"
        def note(self, cards): self.log.debug(f"{cards} {1.5:>9}")
"""

EXAMPLES = {
    "messages": """
        log.info(f"{view.seat} has {hand!r} in {view}, {'few' if len(hand) < 3 else view} {view!s}")
        log.debug("%s" % view + "{}".format(rng), view.disc, extra={"a": 1})
        logging.getLogger("odd lines.inner").log(logging.INFO, str(view))
        Talker().note({1: view})
        return log.isEnabledFor(logging.DEBUG), log.isEnabledFor(logging.ERROR)
    """,
    "what a message does on the way": """
        cards = [*hand, 1, 2, 3]
        log.info(f"{cards.pop()} {rng.below(9)}" + ", ".join(str(cards.pop()) for _ in range(2)))
        log.info(kept := f"{view.disc}.")
        return cards, kept, Talker().info(f"{view.disc}")
    """,
    "a message uses up what it joins": """
        words = (str(card) for card in [*hand, 1, 2])
        log.info(next(words) + ", ".join(words))
        return list(words)
    """,
    "formats": """
        return (f"{view.disc / 3:.2f} {view.trick:03d} {hand} {view.disc > 3} {view.scores}",
                "{1} {0} {x!r}".format(view.disc, (1.5, None), x=f"é{view.seat}"), "%5s" % view.disc)
    """,
    "libraries": """
        name = petir.card_name(hand[0])
        return (statistics.median_low(hand), statistics.median_high(view.scores), json.dumps([hand, 1.5]),
                VOWELS.sub("", name), re.sub(r"\\d", "#", name, flags=re.I), name.title(),
                scipy.stats.binom.cdf(view.disc, 9, 0.5), np.std(np.array([*hand, 1]), ddof=1))
    """,
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_it_means_the_same(name):
    assert compare_values(EXAMPLES[name], TOP).keys() == {"equal"}


def test_an_error_in_the_call_is_left_to_python():
    body = """
        try:
            return statistics.median_low(hand[: view.disc % 2])
        except ValueError:
            return -1
    """
    assert {outcome.split(":")[0] for outcome in compare_values(body)} == {
        "equal",
        "left to Python",
    }


@pytest.mark.parametrize("message", ["'seat ' + view.seat", "', '.join(hand)"])
def test_a_mistake_in_a_silent_message_is_not_hidden(message):
    body = f"try:\n    log.info({message})\nexcept TypeError:\n    return 1\nreturn 0"
    assert compare_values(body, TOP)  # which raises if the two modes differ


def test_a_call_that_changes_its_array_is_left_to_python():
    body = "row = np.array([9.0, 1.0, view.disc, 0.0])\nnp.median(row, overwrite_input=True)\nreturn row.tolist()"
    assert all(outcome.startswith("left to Python") for outcome in compare_values(body))


@pytest.mark.parametrize(
    "call",
    [
        "random.gauss(0, view.disc)",
        "scipy.stats.norm.rvs(view.disc)",
        "fractions.Fraction(view.disc, 3)",
        "re.match('a', str(view.disc))",
        "np.shares_memory(row := np.array(hand), row[:1])",
        "np.save('written', np.array(hand))",
    ],
)
def test_chance_effects_and_objects_stay_in_plain_python(call, tmp_path):
    (outcome,) = compare_values(f"return {call}", TOP)
    assert outcome.startswith("refused") and not [*tmp_path.iterdir()]


GAME = """
    import logging, simkit
    log = logging.getLogger("counting")
    class Count(simkit.Game):
        seats, moves = 2, 3
        def legal_moves(self): return [1, 2]
        def play(self, move, rng):
            log.info(f"seat {self.seat} adds {move} to {self.scores}")
            self.scores[self.seat] += move
            self.seat = 1 - self.seat
            if self.scores[1] > 5: self.end_round()
"""


def test_logging_follows_its_level_from_run_to_run(caplog):
    def play(is_compiled):
        caplog.clear()
        with warnings.catch_warnings(action="error"):
            result = simkit.run_tournament(["random"], game=file, games=6, seed=1, workers=1)
        game = catalogue.get(file)
        assert compile_modes.compiles_faithfully(game, game.rules_type(), 2) == is_compiled
        return result, [line.message for line in caplog.records if line.name == "counting"]

    file = write("count.py", GAME)
    quiet, nothing = play(True)
    with caplog.at_level(logging.INFO, "counting"):
        loud, lines = play(False)
    again, nothing_again = play(True)
    assert nothing == nothing_again == []
    assert sum(line.endswith("to [0 0]") for line in lines) >= 6
    assert quiet.games.equals(loud.games) and quiet.games.equals(again.games)

"""What does not compile is named in Python's terms, with its line and a remedy."""

import warnings

import pytest
from helpers import strategy_file

import simkit

TOP = "import contextlib, fractions, functools, random, re, time\nCOUNT, LOG, SEEN = 0, [], functools.cache(lambda n: [n])"


def warned(line, **parts):
    file = strategy_file(f"{line}\nreturn petir.cards(view.legal)[0]", **{"top": TOP} | parts)
    with warnings.catch_warnings(record=True, action="always") as caught:
        simkit.run_tournament([file], games=4)
    return caught


@pytest.mark.parametrize(
    "line, words",
    [
        ("fractions.Fraction(view.disc, 3)", "Fraction() does not compile; use floats"),
        ("random.choice([1, 2])", "take chance from `rng`"),
        ("time.time()", "time.time() does not compile; count work"),
        ("re.search('a', 'b')", "re.search() does not compile"),
        ("with contextlib.suppress(KeyError): pass", "write `try` and `except` in place of `with`"),
        ("SEEN(view.disc).append(1)", "a cached function returns a list"),
        ("hand = [1]; hand.__iadd__([2])", "`.__iadd__` of a list does not compile"),
        ("class Inner: pass", "define it at the top level"),
        (
            "self.best = view.disc",
            "'best' cannot be assigned to; declare what changes with simkit.memory()",
        ),
        ("x = view.disc + 10**30", "for 'very large', write math.inf"),
        (
            "max(*petir.cards(view.hand), 0, 1, **{'key': abs}, default=0) if view.trick > 10 else 0",
            "name them all",
        ),
    ],
)
def test_a_refusal_names_the_construct_its_line_and_a_remedy(line, words):
    (message,) = (str(w.message) for w in warned(line) if w.category is simkit.SlowStrategyWarning)
    assert "cannot be compiled" in message and "bot.py, line 9" in message
    assert words in message and message.endswith(f"\n    {line}")


@pytest.mark.parametrize(
    "line, fields",
    [
        ("self.seen[view.disc] += 1", "seen = [0] * 9"),
        ("type(self).total += 1", "total = 0"),
        ("self.seen[view.disc] = 1", "seen = {}"),
        ("self.seen[view.disc] += 1", "seen = np.zeros(9)"),
        ("LOG.append(view.disc)", ""),
        ("global COUNT; COUNT += 1", ""),
        ("fractions.Fraction(1, 2); LOG.append(1)", ""),
    ],
)
def test_state_shared_between_games_is_called_that(line, fields):
    (shared,) = (w for w in warned(line, fields=fields) if w.category is UserWarning)
    assert "shared between seats and games" in str(shared.message)
    assert "simkit.memory" in str(shared.message)


@pytest.mark.parametrize("cached", ["cached_property", "cache"])
def test_what_is_cached_of_memory_is_left_to_python(cached):
    fields = f"n = simkit.memory(0)\n    @functools.{cached}\n    def start(self): return self.n"
    call = "()" * (cached == "cache")
    (warning,) = warned(f"self.n += 1; assert self.start{call} == 1", fields=fields)[:1]
    assert "cannot be compiled" in str(warning.message) and "cached" in str(warning.message)

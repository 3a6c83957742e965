"""Where machine arithmetic differs from Python's, compiled code follows Python."""

import collections
import sys

import numpy as np
import psutil
import pytest
from helpers import match, process, strategy_file
from twins import compare_values

import simkit
from simkit import petir

RECURSION = """
    def down(n): return 0 if n == 0 else 1 + down(n - 1)
    def even(n): return n == 0 or odd(n - 1)
    def odd(n): return n != 0 and even(n - 1)
    @functools.total_ordering
    class Ranked:
        def __init__(self, n): self.n = n
        def __eq__(self, other): return self.n == other.n
        def __lt__(self, other): return self.n < other.n
"""


@pytest.mark.parametrize(
    "values",
    [
        "2 ** -view.disc, (-2) ** (view.disc - 4), view.disc ** 0",
        "-view.disc // 3, -view.disc % 3, view.disc % -3.5, -view.hand >> 70, round(view.disc / 2)",
        "(view.scores[0] >= 0) + (view.scores[1] <= 0) + (view.face_up[0] != 99)",
        "type(view.scores[0]) is int, [type(n) is int for n in view.face_up[:2]]",
        "list(set(hand)), list({card * 64 for card in hand} | {7}), set(hand).pop()",
        "max(hand, key=petir.colour), min(hand, key=petir.number), sorted(hand, key=petir.number, reverse=True)",
        "max(view.disc, 4.0), min(1, True), max(math.nan, view.disc), sum([0.1] * len(hand))",
        "np.empty(view.disc), np.empty_like(view.scores)",
        "hash((1, view.disc)), list({(card % 5, card // 5) for card in hand})",
        "bin(view.hand)[2:], len(bin(-view.disc)), bin(0), bin(view.hand).count('0')",
        "statistics.pstdev([view.disc / 10] * 3) == 0, statistics.pvariance(hand), statistics.mean([0.1 * view.disc] * 3)",
        "max(range(len(hand)), key=hand.__getitem__), list(filter(hand.__contains__, range(9)))",
        "np.arange(9 + view.disc)[1:7].reshape(2, 3), hand.index(hand[-1], -1, 99)",
        "str(-view.disc).zfill(4), ' a '.rstrip(), str(view.hand).strip('12'), petir.card_name(hand[0])[0].isalpha()",
        "Ranked(view.disc) >= Ranked(4), Ranked(view.disc) > Ranked(4)",
        "down(3), down(view.disc), even(view.disc)",
    ],
)
def test_the_values_are_pythons(values):
    assert set(compare_values(f"return {values}", RECURSION)) == {"equal"}


@pytest.mark.parametrize(
    "body",
    [
        "if view.position: limit = 3\nreturn limit",
        "return view.dogs >> view.target",
        "return 1 << view.target",
        "return math.sqrt(view.target)",
        "return math.log(view.position)",
        "return math.exp(300 * view.position)",
        "return 1.0 / view.position",
        "return 0 ** (view.position - 1)",
        "return max(petir.cards(view.table))",
        "return next(card for card in hand if card > 33)",
        "a, b = petir.cards(view.table)",
        "return np.int8(1) + 100 * view.position",
        "return int(math.inf if view.position else 1)",
        "return down(view.position - 1)",
        "return np.bincount(np.array([view.target, 3]))",
        "a, b = [], []\na.append(a), b.append(b)\nreturn view.position and a == b",
        "return even(view.position - 1)",
    ],
)
def test_what_raises_in_python_raises_compiled(body):
    assert set(compare_values(body, RECURSION)) == {"equal", "both raise"}


@pytest.mark.parametrize(
    "value, reason",
    [
        ("view.hand * view.unseen", "outgrows 64 bits"),
        ("1 << 10 * view.disc", "outgrows 64 bits"),
        ("np.int8(100) + np.int8(10 * view.disc)", "does not fit in NumPy's int8"),
        ("np.uint8(view.disc) - np.uint8(4)", "does not fit in NumPy's uint8"),
        ("np.argsort(np.array(hand) % 8)", "stable"),
    ],
)
def test_what_machine_code_cannot_match_is_left_to_python(value, reason):
    (other,) = compare_values(f"return {value}").keys() - {"equal"}
    assert other.startswith("left to Python") and reason in other


def test_a_rare_overflow_neither_stops_nor_changes_a_run(recwarn):
    body = "big = 3 ** (50 if rng.below(3000) == 0 else 5)\ncards = petir.cards(view.legal)\nreturn cards[big % 7 % len(cards)]"
    played = [match([strategy_file(body)], compiled=mode) for mode in (True, False)]
    compiled, plain = (each.play(1, 0, np.zeros((80, 4), int)).planes for each in played)
    assert played[0]._helped["Bot"] > 0 and (compiled == plain).all() and not recwarn.list


def test_runaway_recursion_is_a_named_error():
    file = strategy_file("return deep(1)", top="def deep(n): return n and 1 + deep(n - 2)")
    assert "RecursionError" in process("tournament", "-s", file, "--games", 4, status=1).stderr


@pytest.mark.parametrize("compiled", [True, False])
def test_memory_arrays_keep_their_type_and_take_no_fraction(compiled):
    fields = "seen = simkit.memory(np.zeros(40, bool)); counts = simkit.memory([0] * 4)"
    body = "assert (~self.seen).sum() == 40\nself.counts[0] += 0.5 if view.trick == 7 else 1.0\nreturn petir.cards(view.legal)[0]"
    with pytest.raises(simkit.StrategyError, match="(?s)trick 7.*holds whole numbers"):
        simkit.run_tournament([strategy_file(body, fields=fields)], games=4, compiled=compiled)


@pytest.mark.skipif(sys.platform != "linux", reason="other allocators keep more in hand")
def test_nothing_leaks_from_abandoned_generators_errors_or_cycles():
    top = """
class Node:
    def __init__(self, parent): self.parent, self.children = parent, []
def rows(view):
    held = np.abs(np.arange(200) - view.disc)
    for card in petir.cards(view.hand):
        yield card, [held] * 20
"""
    body = """
        card, row = next(rows(view))
        root = Node(None)
        root.children.append(Node(root))
        try:
            {c: row[:] for c in range(9)}[card]
        except KeyError:
            pass
        return petir.cards(view.legal)[0]
    """
    played, tables = match([strategy_file(body, top=top)]), np.zeros((1500, 4), int)
    assert not played.entrants[0].plain
    played.play(1, 0, tables[:100])
    before = psutil.Process().memory_info().rss
    played.play(1, 0, tables)
    assert psutil.Process().memory_info().rss - before < 6e6  # 32 bytes a decision would be 8 MB


def test_choices_and_shuffles_are_uniform():
    rng, orders = simkit.Rng.seeded(1), collections.Counter()
    for _ in range(4800):
        rng.shuffle(items := [0, 1, 2])
        orders[(*items, rng.choice("abcd"))] += 1
    assert len(orders) == 24
    assert sum((n - 200) ** 2 / 200 for n in orders.values()) < 49.8  # chi-squared, p = 0.001
    with pytest.raises(IndexError, match="at least one"):
        rng.choice(petir.cards(0))

"""A nested function sees each later assignment to a variable that it captured."""

import pytest
from twins import compare_values

TOP = """
    class Holder:
        def __init__(self, call): self.call = call
    class Plain:
        def worth(self, card): return card
    class Wary(Plain):
        def __init__(self): self.fear = 3
        def worth(self, card): return self.fear - super().worth(card)
    class Low:
        def __init__(self, n): self.n = n
        def __lt__(self, other): return self.n < other.n
        def __eq__(self, other): return self.n == other.n
        def __add__(self, other): return 1
    class High(Low):
        def __gt__(self, other): return self.n % 3 > other.n % 3
        def __eq__(self, other): return self.n % 2 == other.n % 2
        def __radd__(self, other): return 2
    class Throw(Low):
        def __lt__(self, other): return (self.n + 1) % 3 == other.n % 3
    class Maker:
        LIMIT = 4
        @classmethod
        def make(cls, n): return n + cls.LIMIT
    class Doubler(Maker):
        @classmethod
        def make(cls, n): return super().make(2 * n) + super().LIMIT
"""
CASES = {
    "in a branch": """
        factor = 1
        def times(n): return factor * n
        if view.disc > 4:
            factor = 100
        return times(3)""",
    "a lambda": "k = 1\nf = lambda: k\nk = view.disc\nreturn f()",
    "a parameter": "f = lambda: hand\nhand = [view.disc]\nreturn f()",
    "a generator expression": "k = 1\ng = (k + c for c in hand)\nk = view.disc\nreturn list(g)",
    "a generator being looped over": """
        k, found = 1, []
        for item in (k + c for c in hand):
            found.append(item)
            k = item % 7
        return found""",
    "a generator function being looped over": """
        k, found = 1, []
        def twice():
            yield k
            yield k
        for item in twice():
            found.append(item)
            k = view.disc
        return found""",
    "the variable of a loop": """
        calls = []
        for k in range(view.disc):
            calls.append(lambda: k)
        return [call() for call in calls]""",
    "an except block": """
        k = 1
        f = lambda: k
        try:
            hand[view.disc + 3]
        except IndexError:
            k = 2
        return f()""",
    "a finally block": """
        k = 1
        f = lambda: k
        try:
            if view.position: return f()
        finally:
            k = 2
        return f()""",
    "held by an object": "k = 1\nheld = Holder(lambda: k)\nk = view.disc\nreturn held.call()",
    "stored before its variable changed": """
        k, calls = 1, [abs]
        calls.append(lambda x: x + k)
        first = calls[1](0)
        k = view.disc
        return first, [call(2) for call in calls]""",
    "a recursive function that a loop defines": """
        total = 0
        for k in range(view.disc):
            def again(n): return k if n <= 0 else again(n - 1) + 1
            total += again(2)
        return total""",
    "two levels down": "k = 1\nf = (lambda: lambda: k)()\nk = view.disc\nreturn f()",
    "unpacking and :=": "j = k = 1\nf = lambda: (j, k)\nj, _ = view.disc, (k := view.trick)\nreturn f()",
}


@pytest.mark.parametrize("case", CASES)
def test_a_later_assignment_is_seen(case):
    assert set(compare_values(CASES[case], TOP)) == {"equal"}


@pytest.mark.parametrize(
    "values",
    [
        "(view.position or None) == None, None != view.disc, (view.position or None) != 1",
        "max(*hand, 0), min(3, *hand, key=petir.number), max(*hand, *hand), tuple(hand)",
        "max(hand, key=(Wary() if view.disc > 4 else Plain()).worth)",
        "Doubler.make(view.disc)",
        "Low(4) < High(view.disc), Low(4) == High(view.disc), Low(4) != High(view.disc), Low(1) + High(1)",
        "[low.n for low in sorted(Low(card % 5) for card in hand)]",
    ],
)
def test_ordinary_lines_compile(values):
    assert set(compare_values(f"return {values}", TOP)) == {"equal"}


def test_a_star_before_one_item_raises_as_in_python():
    assert set(compare_values("return max(*hand[: view.position + 1])")) == {"equal", "both raise"}


def test_a_sort_by_an_order_that_contradicts_itself_is_left_to_python():
    counts = compare_values("return [each.n for each in sorted(map(Throw, hand))]", TOP)
    assert any("no consistent order" in outcome for outcome in counts)


@pytest.mark.parametrize(
    "body",
    [
        "def own():\n    yield next(lazy, 1) if view.position else 2\nlazy = own()\nreturn next(lazy)",
        "held = [iter(hand)]\nfor _ in range(view.position * 5000):\n    held[0] = (card for card in held[0])\nreturn next(held[0])",
    ],
    ids=["asks itself", "nested too deep"],
)
def test_a_generator_that_python_cannot_run_is_an_error_and_no_crash(body):
    too_deep = "left to Python: it recurses more than 800 calls deep"  # which the newest can run
    assert set(compare_values(body)) in ({"equal", "both raise"}, {"equal", too_deep})

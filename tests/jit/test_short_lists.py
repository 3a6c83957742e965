"""Lists on the stack, as bits and in vectors mean what Python's do."""

import pytest
from twins import compare_values

TOP = """
    import heapq
    def made(n): return [n, n + 1]
    def twice(n): return made(n), made(n + 5)
    def either(items, n): return items if n % 2 else [n, *items]
    def trail(n): return [] if n <= 0 else [*trail(n - 1), n]
    def deep(n):
        own = [n] * 20
        return sum(own) + (deep(n - 1) if n else 0) + own[-1]
    def batches(items):
        for item in items:
            yield [item]
    def holding(n):
        own = [n]
        yield own[0]
        own.append(7)
        yield sum(own)
    def reader(n):
        return iter([n, n + 1, n + 2])
"""

EXAMPLES = {
    "a list from an earlier turn": """
        before, seen = [0], 0
        for card in hand:
            now = [card] * 3
            seen, before = seen + before[0] * now[1], now
        return seen, before
    """,
    "one place, reached twice": "return twice(view.disc), made(1), made(2)",
    "new or given": "return either([1], view.disc), either(either([4, 2], view.trick), view.seat)",
    "recursion": "return trail(view.disc), deep(view.disc)",
    "generators": """
        first, second, numbers = holding(1), holding(2), reader(view.disc)
        rows = batches(hand)
        one, other = next(rows, [0]), next(rows, [0])
        return one, other, list(zip(first, second)), next(numbers), next(reader(9)), next(numbers)
    """,
    "after an error": """
        old = [0]
        for card in hand:
            try:
                new = [card]
                old[1]
            except IndexError:
                old, kept = new, old[0]
        return old, kept
    """,
    "growing again and again": "return sum(sum([x * c for x in range(700)]) for c in hand)",
    "only counted": "return len([c for c in range(300) if c % view.disc]), not [c for c in hand if c > 30]",
    "filters of masks": """
        odd, changed = [c for c in hand if c % 2], [c for c in hand if c > 9]
        changed.append(99)
        return odd, changed, [c for c in odd if c > 30] or hand, odd == hand, odd[-1:] + odd
    """,
    "membership": """
        small, large, below = [c * 3 for c in hand], [c * 5 for c in hand], [c - 9 for c in hand]
        return [(n in small, n in large, n in below) for n in range(-70, 270)]
    """,
    "searches": """
        rows = [[c * 7 % 23 for c in range(n)] + [view.disc] for n in (0, 5, 15, 16, 23, 24, 70)]
        return [(row.index(view.disc), row.count(3)) for row in rows], [c > 20 for c in [*hand, 40]].index(1)
    """,
    "sorting": """
        rows = [[c * 7 % 11 - 4 for c in range(n)] for n in (0, 1, 16, 17, 64, 65)]
        return [(sorted(row), sorted(row, key=abs, reverse=view.disc > 4)) for row in rows]
    """,
    "the first of the sorted": """
        mixed = [(c % 3, c) if c % 2 else (c % 3, 0.5) for c in hand]
        return (sorted(hand, key=lambda c: c % 3)[0], sorted(hand, key=lambda c: c % 3, reverse=True)[0],
                sorted((c % 2 == 0, -c) for c in hand)[0], sorted(mixed)[0],
                sorted([3, 2.5, view.disc])[0], sorted([(1, 2), (1,), (view.disc,)])[0], hand)
    """,
    "tuples in order": "return [((a, b) < (b, 2), (a, b) >= (b,), (a, True) <= (b, a)) for a in range(3) for b in range(3)]",
    "ranges": """
        ends = [(c - 20, c * 3 - view.disc) for c in hand]
        mixed = [0.5, *range(view.disc)]
        return [(len(list(range(a, b))), [a, *range(a, b)], 9 in [*range(a, b, 1)]) for a, b in ends], mixed
    """,
    "division at any size": """
        sizes = [view.disc, -view.disc, 2**32 - view.disc, 2**32, 2**32 + view.disc, -(2**62)]
        return [(a // b, a % b, divmod(a, b), divmod(0, b)) for a in sizes for b in sizes]
    """,
    "shifts of a constant": "return [(1 << c + 23, 5 << c + 21) for c in hand]",
    "none of the largest": """
        cards, asked = iter(hand), []
        none = heapq.nlargest(0, cards), heapq.nsmallest(-view.disc, hand, key=lambda c: asked.append(c) or c)
        return none, asked, heapq.nlargest(view.disc - 4, cards), list(cards)
    """,
    "powers of two": "return [((c - 20) % 8, (c - 20) // 4, c % 1, (c - 20) // 1) for c in hand]",
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_it_means_the_same(name):
    assert compare_values(EXAMPLES[name], TOP).keys() == {"equal"}

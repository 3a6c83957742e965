"""Everyday Python compiles, leaves nothing to plain Python, and gives the same values."""

import pytest
from twins import compare_values

TOP = """
    WORTH = {1: 4, 2: -1, 5: 9}
    NAMES = {"cat": 0.5, "dog": -2}
    WEIGHTS = np.arange(24).reshape(8, 3) / 4

    def pairs(cards, disc):
        for card in cards:
            yield card, abs(petir.number(card) - disc)

    def first_high(cards):
        for card in cards:
            if petir.number(card) > 6:
                return card
        return None

    class Base:
        scale = {"low": 1, "high": 3}
        def worth(self, card): return card % 5
        @classmethod
        def of(cls, word): return cls.scale[word]

    class Middle(Base):
        def worth(self, card): return 2 * super().worth(card)

    class Side(Base):
        def worth(self, card): return super().worth(card) - 7

    class Both(Middle, Side):
        scale = {"low": -1, "high": 8}

    @dataclasses.dataclass(order=True)
    class Option:
        worth: float
        card: int

    class Icon(enum.IntEnum):
        OWN, CAT, DOG = range(3)
"""

EXAMPLES = {
    "filters": """
        mixed = [card if card % 3 else None for card in hand]
        kept = [c for c in mixed if c is not None], [c for c in hand if c % 2 if c > 9 or c < 4]
        nested = [b for a in hand if a % 2 for b in range(a) if b % 3 == 0 and b != a - 1]
        return kept, nested, [c for c in hand if False], [c for c in range(99) if c != view.disc]
    """,
    "remainders": "return [(c - 20) % (d - 9) for c in hand for d in range(20) if d != 9]",
    "keys": """
        def gap(card): return abs(petir.number(card) - view.disc)
        return (max(hand, key=gap), min(hand, key=lambda c: (gap(c), -c)), max(hand, key=Both().worth),
                sorted(hand, key=gap, reverse=True), min(petir.cards(view.table), key=gap, default=None))
    """,
    "closures": """
        total = 0
        def add(more):
            nonlocal total
            total += more
        late = [lambda: card for card in hand]
        for each in late:
            add(each())
        return total
    """,
    "generators": """
        far = (card for card, gap in pairs(hand, view.disc) if gap > 2)
        return next(far, -1), list(far), any(c > 30 for c in hand), all(hand), sum(c / 3 for c in hand)
    """,
    "iterators": """
        return (list(map(petir.number, hand)), list(filter(lambda c: c % 2, reversed(hand))),
                list(zip(hand, hand[1:])), [i * c for i, c in enumerate(hand, 1)])
    """,
    "comprehensions": """
        colours = {petir.colour(card) for card in hand}
        return colours, {c: [x for x in hand if petir.colour(x) == c] for c in colours}
    """,
    "constant dicts": """
        word = "cat" if view.icon == Icon.CAT else "dog"
        return WORTH.get(view.disc, 0), NAMES[word], view.disc in WORTH, Both.of("high"), Base().of("low")
    """,
    "counting": """
        counts, groups = collections.Counter(map(petir.colour, hand)), collections.defaultdict(list)
        for card in hand:
            groups[petir.number(card)].append(card)
        return counts.most_common(2), counts[4], groups
    """,
    "comparing keys": """
        held, few = collections.Counter(map(petir.colour, hand)).keys(), {0, view.disc % 3}
        return few <= held, few < held, few >= held, held < few, held >= WORTH.keys(), 1 in held
    """,
    "itertools": """
        return (max(itertools.combinations(hand, 2), key=sum, default=(0, 0)), list(itertools.accumulate(hand)),
                [(k, len(list(g))) for k, g in itertools.groupby(hand, petir.colour)],
                sum(a * b for a, b in itertools.product(hand, (1, 2))), list(itertools.chain(hand, range(2))))
    """,
    "syntax": """
        first, *rest = hand
        found = high if (high := first_high(rest)) is not None else -1
        match view.position, rest:
            case 0, [*_, last]:
                found += last
            case _, []:
                found -= 1
        match high:
            case int(card) if card > 20:
                found += card
        return first, rest, found, (*rest, 1), 1 < view.disc <= 5
    """,
    "numbers": """
        return (view.hand.bit_length(), view.hand.bit_count(), math.comb(len(hand), 2), 2 ** -view.disc,
                round(view.disc / 3, 2), divmod(-view.disc, 3), statistics.mean(hand), bin(view.hand).count("1"))
    """,
    "cards are a list": """
        table = petir.cards(view.table) or [-1]
        hand.append(table[-1])
        hand.reverse()
        return hand[1:4], table, np.array(petir.cards(view.legal)), hand + table, petir.cards(0) == []
    """,
    "arrays": """
        held = np.zeros(8, dtype=float)
        for card in hand:
            held[card & 7] += 1
        scores = np.maximum(held @ WEIGHTS - 9, 0)
        return scores, int(scores.argmax()), np.where(held > 1)[0], held[held > 0].sum()
    """,
    "classes": """
        options = [Option(Both().worth(card) / 2, card) for card in hand]
        heapq.heapify(options)
        return max(options).card, heapq.heappop(options).card, Icon(view.icon).name
    """,
    "text": """
        names = [petir.card_name(card) for card in hand]
        return "-".join(names), max(names), f"{view.disc}{names[0][0].lower()}", names[0].startswith("R")
    """,
    "chance": """
        rng.shuffle(hand)
        return hand, rng.choice(hand), rng.choice(range(9)), rng.choice(("cat", "dog"))
    """,
    "values of several kinds": """
        thing = hand if view.trick % 2 else view.disc if view.position else None
        if isinstance(thing, (int, float)):
            return thing + 1
        return sum(thing) if thing is not None else 0
    """,
    "errors that are caught": """
        try:
            return WORTH[view.disc] / view.trick
        except KeyError:
            return -1
        except ZeroDivisionError:
            return hand
    """,
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_it_compiles(name):
    assert set(compare_values(EXAMPLES[name], TOP)) == {"equal"}

"""From what secret piles held in random games, to the deck or the dice that filled them."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from simkit.engine.probing.retries import Cards, Prober, Retry
from simkit.game.base import Game
from simkit.game.sampling import STOCK

_COVERED = 0.9  # of the different cards that a deck should have shown by then
_SURE = 4.0  # standard errors
_FEWEST_DRAWS = 8


class Holdings:
    def __init__(self, prober: Prober, by_luck: Sequence[Retry]) -> None:
        self._prober, self._by_luck = prober, by_luck
        self._games = [game for game in prober.games if game]
        self._states = [*itertools.chain(*self._games), *(each.after for each in by_luck)]

    def _held(self, state: Game, group: Sequence[int]) -> Cards:
        return Cards(card for index in group for card in self._prober.cards(state, index))

    def _all(self, group: Sequence[int]) -> list[Cards]:
        """Each holding once."""
        starts = [self._prober.regions[index] for index in group]
        distinct = {
            b"|".join(s.read(state._raw).tobytes() for s in starts): state for state in self._states
        }
        return [self._held(state, group) for state in distinct.values()]

    def is_used(self, index: int) -> bool:
        return any(state._raw[self._prober.regions[index].start] for state in self._states)

    def _apart(self, group: Sequence[int]) -> list[Cards]:
        """Holdings that have no luck in common: each game's fullest, and those of new tries."""
        starts = [self._prober.regions[index].start for index in group]
        fullest = [max(game, key=lambda state: state._raw[starts].sum()) for game in self._games]
        renewed = (t.after for t in self._by_luck if not t.before._raw[starts].any())
        return [held for state in (*fullest, *renewed) if (held := self._held(state, group))]

    def first_cards(self, group: Sequence[int]) -> Cards | None:
        """What a group always starts with, if it never holds any others."""
        first = self._held(self._games[0][0], group)
        deals = [game[0] for game in self._games] + [t.after for t in self._by_luck if t.is_first]
        is_fixed = all(self._held(state, group) == first for state in deals)
        return first if is_fixed and all(held <= first for held in self._all(group)) else None

    def shuffled_deck(self, group: Sequence[int]) -> Cards | None:
        """The smallest shuffled list that has all of a group's holdings, and seems their source."""
        most = Cards()
        for held in self._all(group):
            most |= held
        shuffled = sorted(self._prober.shuffled, key=lambda cards: (len(cards), cards))
        for deck in map(Cards, shuffled):
            if most <= deck and self._is_covered(group, deck):
                return deck
        return None

    def _is_covered(self, group: Sequence[int], deck: Cards) -> bool:
        """Whether each declared pile has shown about as many of a deck's cards as it should."""
        shares = np.array([*deck.values()]) / deck.total()
        for _, parts in itertools.groupby(group, lambda index: self._prober.regions[index].name):
            own = list(parts)
            deals = len(self._apart(own))
            if len(set().union(*self._all(own))) < _COVERED * (1 - (1 - shares) ** deals).sum():
                return False
        return True

    def likely_deck(self, group: Sequence[int]) -> Cards | None:
        """If equal cards meet surely less often than dice would, the deck that fits how often."""
        holdings, most, seen = self._apart(group), Cards(), Cards()
        for held in self._all(group):
            most |= held
        for held in holdings:
            seen += held
        pairs = sum(held.total() * (held.total() - 1) / 2 for held in holdings)
        equal = sum(count * (count - 1) / 2 for held in holdings for count in held.values())
        chance = sum((count / seen.total()) ** 2 for count in seen.values())
        if (
            not pairs
            or equal > pairs * chance - _SURE * np.sqrt(pairs * chance * (1 - chance))
            or chance == 1
        ):
            return None
        deck, size = most, (1 - equal / pairs) / (chance - equal / pairs)
        if equal and max(held.total() for held in holdings) < most.total():
            deck = most | Cards({card: round(size * n / seen.total()) for card, n in seen.items()})
        return deck if deck.total() <= STOCK and self._is_covered(group, deck) else None

    def in_sight(self, group: Sequence[int], deck: Cards, others: Sequence[int]) -> list[int]:
        """Those of the others that hold cards of the deck, and never one that is elsewhere too."""
        found: list[int] = []
        for _, parts in itertools.groupby(others, lambda index: self._prober.regions[index].name):
            own = list(parts)
            if len(deck.keys() & set().union(*self._all(own))) > 1:
                holdings = self._all([*group, *found, *own])
                if all(
                    held[card] <= deck[card] for held in holdings for card in held if card in deck
                ):
                    found += own
        return found

    def draws(self, indices: Sequence[int], room: int) -> list[list[int]] | None:
        """For each pile, cards that are each as likely as the others. None if there is no room."""
        counts = list(map(self._put_in, indices))
        even = [
            tuple(sorted(each)) if _is_even(each) and len(each) <= room // 2 else None
            for each in counts
        ]
        share = (room - sum(map(len, set(filter(None, even))))) // max(even.count(None), 1)
        if share < (_FEWEST_DRAWS if None in even else 0):
            even, share = [None] * len(even), room // max(len(even), 1)
        if None in even and share < _FEWEST_DRAWS:
            return None
        return [
            list(cards or _spread(each, share)) for cards, each in zip(even, counts, strict=True)
        ]

    def _put_in(self, index: int) -> Cards:
        """What a pile got. Habits tell what it can get, but not how often."""
        habitual = self._prober.habitual
        at_random = [game for game in self._games if not any(game is each for each in habitual)]
        tries = ((each.before, each.after) for each in self._by_luck)
        found = self._gains(index, [*self._steps(at_random), *tries])
        return found | Cards(set(self._gains(index, self._steps(habitual))))

    def _steps(self, games: Iterable[list[Game]]) -> Iterator[tuple[Game, Game]]:
        for game in games:
            yield from itertools.pairwise([self._prober.probe.blank, *game])

    def _gains(self, index: int, steps: Iterable[tuple[Game, Game]]) -> Cards:
        found = Cards()
        for before, after in steps:
            old, new = self._prober.cards(before, index), self._prober.cards(after, index)
            if new != old:
                found += Cards(new) - Cards(old) if len(new) != len(old) else Cards(new)
        return found


def _is_even(counts: Cards) -> bool:
    """By the chi-squared test."""
    seen, freedom = np.array([*counts.values()]), len(counts) - 1
    return bool(
        ((seen - seen.mean()) ** 2).sum() / seen.mean() <= freedom + _SURE * np.sqrt(2 * freedom)
    )


def _spread(counts: Cards, size: int) -> list[int]:
    """So many cards, in about these proportions. Rare ones are kept if there is room."""
    kept = sorted(counts) if len(counts) <= size // 4 else []
    cards, rest = sorted(counts.elements()), size - len(kept)
    return sorted(kept + [cards[(2 * n + 1) * len(cards) // (2 * rest)] for n in range(rest)])

"""Finds from random games how the secret piles of a game are to be invented; see `sampling`.

Two tries of a step differ in their luck, their move or the order of the secret cards. A group of
piles is `KNOWN` if whatever that changes in the cards that it holds is also there for all to see.
The smallest such groups are taken, so piles that never trade cards are never mixed.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from simkit.engine.probing import decks
from simkit.engine.probing.random_games import RandomGames
from simkit.engine.probing.retries import Cards, Example, Prober, Retry
from simkit.game.base import Game
from simkit.game.sampling import DEALT, DRAWN, KNOWN, STOCK, UNTRIED
from simkit.game.visibility import NOBODY

_GAMES, _MOVES, _TRIES = 200, 3000, 1500
_MOST_COMBINED = 3  # of a deck's declared piles, unless all of them, where there are many


class Refused(Exception):
    """Why no honest sample can be made, and what to declare."""


class _Pair(NamedTuple):
    """By secret pile, how the cards of two tries differ."""

    after: dict[int, Cards]
    gained: dict[int, Cards]
    """The same, less how they differed before the step."""
    shown: Cards
    """How often a card more or fewer was to be seen."""
    is_deal: bool

    def is_explained(self, group: Sequence[int]) -> bool:
        for by_pile in self.gained, self.after:
            total = Cards()
            for index in group:
                total.update(by_pile.get(index, {}))
            if all(abs(count) <= self.shown[card] for card, count in total.items()):
                return True
        return False


def groups_of(probe: RandomGames) -> list[dict[str, Any]]:
    """Raises `Refused`."""
    return _GroupFinder(probe).groups() if probe.blank._has_secret_piles_ else []


class _GroupFinder:
    def __init__(self, probe: RandomGames) -> None:
        self.prober = prober = Prober(probe, 0)
        self.decks: dict[str | None, list[int]] = {}
        for index, region in prober.secret.items():
            self.decks.setdefault(region.place.deck, []).append(index)
        self.pairs: list[_Pair] = []
        self.by_luck: list[Retry] = []
        self.later_deals: list[Retry] = []
        examples = prober.examples(_GAMES, _MOVES)
        for example in itertools.islice(examples, _TRIES):
            self._probe(example)
            if probe.moves > _MOVES + _TRIES or len(self.by_luck) > _TRIES:
                break
        self.held = decks.Holdings(prober, self.by_luck)

    def _probe(self, example: Example) -> None:
        prober, is_deal = self.prober, example.step.move is None
        if not (usual := prober.tried(*example)):
            return
        by_luck = prober.with_other_luck(example) if usual.uses_luck else []
        self.by_luck += by_luck
        if is_deal and example.step.round:
            self.later_deals += [usual, *by_luck]
        others = [*by_luck, *filter(None, self._rearranged(example))]
        self._compare(((usual, other) for other in others), is_deal)
        moves = itertools.combinations([usual, *prober.with_other_moves(example)], 2)
        self._compare(((a, b) for a, b in moves if self._look(a) == self._look(b)), is_deal)

    def _rearranged(self, example: Example) -> Iterator[Retry | None]:
        """Once with the mover's own cards kept, as its move may need them."""
        if example.step.move is None and not example.step.round:
            return
        regions, seat = self.prober.regions, example.before.seat
        yield self.prober.with_other_cards(example, [*self.decks.values()])
        own = [[index] for index in self.prober.secret if regions[index].owner == seat]
        rest = [[i for i in deck if regions[i].owner != seat] for deck in self.decks.values()]
        yield self.prober.with_other_cards(example, own + rest)

    def _look(self, tried: Retry) -> Any:
        public = (region.read(tried.after._raw).tolist() for region in self.prober.public)
        return tried.came, tried.went, tried.after.seat, tried.after.scores.tolist(), [*public]

    def _compare(self, pairs: Iterable[tuple[Retry, Retry]], is_deal: bool) -> None:
        prober = self.prober
        for a, b in pairs:
            if a.ends_game or b.ends_game or prober.lengths(a.after) != prober.lengths(b.after):
                continue
            after, gained = self._differences(a.after, b.after), self._differences(a.after, b.after)
            for index, cards in self._differences(a.before, b.before).items():
                gained.setdefault(index, Cards()).subtract(cards)
            shown = (a.came - b.came) + (b.came - a.came) + (a.went - b.went) + (b.went - a.went)
            if after:
                self.pairs.append(_Pair(after, gained, shown, is_deal))

    def _differences(self, a: Game, b: Game) -> dict[int, Cards]:
        found = {}
        for index in self.prober.secret if a is not b else ():
            ours, theirs = self.prober.cards(a, index), self.prober.cards(b, index)
            if sorted(ours) != sorted(theirs):
                found[index] = Cards(ours)
                found[index].subtract(theirs)
        return found

    def _candidates(self, left: list[int], by_owner: bool, is_rising: bool) -> Iterator[list[int]]:
        """Whole declared piles, or one seat's parts of them. Those taken from `left` drop out."""
        regions = self.prober.regions
        names = list(dict.fromkeys(regions[index].name for index in left))
        most = len(names)
        sizes = [n for n in range(1, most + 1) if most < 9 or n <= _MOST_COMBINED or n == most]
        for size in sizes if is_rising else sizes[::-1]:
            for chosen in itertools.combinations(names, size):
                for owner in range(self.prober.probe.blank.players) if by_owner else [None]:
                    named = [i for i in left if regions[i].name in chosen]
                    group = [i for i in named if owner in (None, regions[i].owner)]
                    if group:
                        yield group

    def groups(self) -> list[dict[str, Any]]:
        found: list[dict[str, Any]] = []
        drawn: list[int] = []
        for deck in self.decks.values():
            left = [index for index in deck if self.held.is_used(index)]
            unused = [index for index in deck if index not in left]
            own = [*self._known(left), *self._dealt(left)]
            if own:  # a pile that is seldom used most likely gets its cards from the others
                max(own, key=lambda group: len(group["regions"]))["regions"] += unused
            elif unused:
                own = [{"kind": UNTRIED, "regions": unused}]
            found, drawn = found + own, drawn + left
        room = STOCK - sum(len(group.get("cards", ())) for group in found)
        lists = self.held.draws(drawn, room)
        if room < 0 or lists is None:
            raise Refused(
                f"its decks have more than {STOCK} cards that may be in no pile. Keep those that "
                'are undealt or burnt in a pile too, with seen_by="nobody"'
            )
        found += [
            {"kind": DRAWN, "regions": [i], "cards": cards}
            for i, cards in zip(drawn, lists, strict=True)
        ]
        return sorted(found, key=lambda group: min(group["regions"]))

    def _known(self, left: list[int]) -> Iterator[dict[str, Any]]:
        for by_owner in True, False:
            for group in self._candidates(left, by_owner, is_rising=True):
                if all(pair.is_explained(group) for pair in self.pairs):
                    left[:] = [index for index in left if index not in group]
                    yield {"kind": KNOWN, "regions": group}

    def _dealt(self, left: list[int]) -> Iterator[dict[str, Any]]:
        held, taken = self.held, set[int]()
        ways = (held.first_cards, True), (held.shuffled_deck, False), (held.shuffled_deck, True)
        for find_deck, by_owner in (
            *ways,
            (held.first_cards, False),
            (held.likely_deck, False),
            (held.likely_deck, True),
        ):
            if find_deck == held.likely_deck:
                self._refuse_shuffled(left)
            for group in self._candidates(left, by_owner, is_rising=False):
                if deck := find_deck(group):
                    left[:] = [index for index in left if index not in group]
                    in_sight = held.in_sight(group, deck, self._sights(taken))
                    taken |= set(in_sight)
                    yield {
                        "kind": DEALT,
                        "regions": group,
                        "cards": sorted(deck.elements()),
                        "in_sight": in_sight,
                        "shows_losses": all(p.is_deal or p.is_explained(group) for p in self.pairs),
                        "is_redealt": any(
                            self._gains(each, [*group, *in_sight]) for each in self.later_deals
                        ),
                    }

    def _sights(self, taken: set[int]) -> list[int]:
        """Other spots that may hold a deck's cards, piles first."""
        regions = self.prober.regions
        free = ((i, s) for i, s in regions.items() if i not in taken)
        found = [i for i, s in free if not (s.is_secret_pile or s.place.seen_by == NOBODY)]
        return sorted(found, key=lambda index: not regions[index].place.is_pile)

    def _gains(self, tried: Retry, group: Sequence[int]) -> bool:
        before = Cards(c for i in group for c in self.prober.cards(tried.before, i))
        after = Cards(c for i in group for c in self.prober.cards(tried.after, i))
        return bool(after - before)

    def _refuse_shuffled(self, left: Sequence[int]) -> None:
        """It is a deck, and yet no one deck fits it."""
        prober = self.prober
        names = {prober.regions[index].name for index in left} & prober.shuffled_piles
        if names and not prober.probe.layout.overrides("resample"):
            raise Refused(
                f"cards join or leave '{min(names)}' unseen, so there is no telling what it may "
                "hold. Keep such cards in secret piles before and after, or give the game a "
                "method resample(self, rng) that fills the unseen piles"
            )

"""A game's own methods on plain lists and ints, with nothing of simkit's around them."""

import random
import types
from typing import Any

from simkit.game.cards.table import Cards
from simkit.game.declarations import Question
from simkit.game.layout import Layout, declared


class _Rng(random.Random):
    below = random.Random.randrange


class _Card:
    """Names are keys, so it must equal its own."""

    name: str

    def __eq__(self, other: object) -> bool:
        return self is other or self.name == other

    def __hash__(self) -> int:
        return hash(self.name)


class _Cards(list[_Card]):
    def __getitem__(self, name: Any) -> Any:
        return self.by_name[name]  # type: ignore[attr-defined]

    def all(self) -> list[Any]:
        return [card for card in self for _ in range(vars(card)["count"])]


class _Pile(list[Any]):
    def show(self, *_: object, **__: object) -> None:
        pass


class _Counts(dict[Any, int]):
    def __iter__(self) -> Any:
        return iter(self.values())


class _Question:
    def __init__(self, rng: _Rng, is_optional: bool) -> None:
        self.rng, self.extra = rng, [None] * is_optional

    def ask(self, seat: int, options: Any) -> Any:
        listed = [*dict.fromkeys(options), *self.extra]
        return self.rng.choice(listed) if listed else None


class Bare:
    """Plays a game at random. A field of two dimensions is a dict, to be indexed by a pair."""

    def __init__(self, layout: Layout, players: int) -> None:
        self.layout, self.players, self.rng = layout, players, _Rng(1)
        kept = {n: m for n, m in declared(layout.cls) if isinstance(m, types.FunctionType)}
        authored = {n: m for n, m in kept.items() if not m.__module__.startswith("simkit.game.")}
        body = {"end_round": lambda game: setattr(game, "over", True), "finished": lambda _: True}
        body |= {"begin_round": lambda *_: None, **authored}
        self.cls = type("Bare", (), body)
        for name, member in declared(layout.cls):
            if isinstance(member, Question):
                setattr(self.cls, name, _Question(self.rng, member.optional))
            elif isinstance(member, Cards):
                self.cards = _Cards(_Card() for _ in member)
                for row, card in enumerate(self.cards):
                    vars(card).update({n: cells[row] for n, cells in member._columns_.items()})
                vars(self.cards)["by_name"] = {card.name: card for card in self.cards}
                setattr(self.cls, name, self.cards)
        for name, spec in layout.options.items():
            setattr(self.cls, name, spec["default"])

    def _empty(self, place: Any) -> Any:
        if place.is_pile:
            return _Pile() if place.is_typed else []
        if place.per is not None:
            return _Counts.fromkeys(self.cards, 0)
        if len(place.shape) == 2:
            return {(r, c): 0 for r in range(place.shape[0]) for c in range(place.shape[1])}
        return [0] * place.shape[0] if place.shape else 0

    def play(self) -> list[int]:
        game, rng, seats = self.cls(), self.rng, range(self.players)
        game.players, game.seat, game.round, game.scores = self.players, 0, 0, [0] * self.players
        for name, place in self.layout.places.items():
            setattr(
                game,
                name,
                [self._empty(place) for _ in seats] if place.per_seat else self._empty(place),
            )
        while True:
            game.over = False
            game.begin_round(rng)
            if self.layout.questions:
                while not game.over:
                    game.take_turn(rng)
            while not game.over:
                game.play(rng.choice(game.legal_moves()), rng)
            if game.finished():
                return list(game.scores)
            game.round += 1

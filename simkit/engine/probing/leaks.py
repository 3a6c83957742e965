"""Hunts for leaks: two games that look alike to a seat must give it the same samples."""

import itertools
from collections.abc import Hashable, Iterator
from typing import Any

from simkit.engine.probing import impossible_samples, secret_piles
from simkit.engine.probing.random_games import RandomGames
from simkit.engine.probing.retries import Example, Prober, Retry
from simkit.game import sampling
from simkit.game.base import Game

_FRESH = 10**6  # the seed of games that `secret_piles` has not seen
_GAMES, _MOVES, _EXAMPLES = 40, 600, 30
THOROUGH = 5
"""The effort of `simkit check`, as a multiple of that before a run."""


def tested(probe: RandomGames) -> dict[str, Any]:
    """The `groups` to sample by, and a `refusal` that is empty if a brief hunt finds no leak."""
    try:
        groups = secret_piles.groups_of(probe)
    except secret_piles.Refused as refusal:
        return {"groups": [], "refusal": str(refusal)}
    sampling.install(probe.blank, groups)
    return {"groups": groups, "refusal": hunt(probe) or impossible_samples.find(probe)}


def hunt(probe: RandomGames, effort: int = 1) -> str:
    """What the first leak is, if there is one. The games' blank state has the groups."""
    prober = Prober(probe, _FRESH * effort)
    for example in itertools.islice(
        prober.examples(_GAMES * effort, _MOVES * effort), _EXAMPLES * effort
    ):
        if name := sampling.untried(prober.secret, example.before):
            return (
                f"random games never use '{name}', so there is no telling what it may hold. Keep "
                "that secret in a field, which a method resample(self, rng) invents"
            )
        hunter = _Hunter(prober, example)
        for viewer, a, b in hunter.look_alikes():
            if a[1] != b[1] and hunter.is_repeatable(viewer, a[0]):
                return hunter.describe(viewer, a[0], b[0])
    return ""


Sampled = tuple[Game, bytes | None]
"""A state, and a seat's sample of it."""


class _Hunter:
    def __init__(self, prober: Prober, example: Example) -> None:
        self._prober, self._example, self._game = prober, example, prober.probe.game
        self._seed = prober.rng.below(1 << 62)

    def look_alikes(self) -> Iterator[tuple[int, Sampled, Sampled]]:
        """Each try is sampled at once, in case the game keeps a secret outside its state."""
        seen: dict[Hashable, Sampled] = {}
        for tried, viewers in self._tries():
            if tried and not tried.after.over:
                for viewer in viewers:
                    shown = sorted(tried.came.items()), sorted(tried.went.items())
                    look = viewer, str(shown), self._look(tried.after, viewer)
                    sampled = tried.after, self._sample(tried.after, viewer)
                    yield viewer, seen.setdefault(look, sampled), sampled

    def _tries(self) -> Iterator[tuple[Retry | None, list[int]]]:
        """With the seats to which all was alike before it."""
        prober, (before, step) = self._prober, self._example
        everyone = list(range(before.players))
        yield (usual := prober.tried(before, step)), everyone
        for _ in range(3 if usual and usual.uses_luck else 0):
            yield prober.tried(before, step._replace(luck=prober.rng.below(1 << 62))), everyone
        if step.move is not None:
            for _ in range(3):
                move = prober.rng.choice(prober.probe.legal(before.copy()))
                others = [seat for seat in everyone if seat != before.seat]
                yield prober.tried(before, step._replace(move=move)), others
            seed = prober.rng.below(1 << 62)
            if imagined := self._prober.probe.imagined(before, before.seat, seed):
                yield prober.tried(imagined, step), [before.seat]

    def _sample(self, state: Game, viewer: int) -> bytes | None:
        imagined = self._prober.probe.imagined(state, viewer, self._seed)
        if imagined is None:
            return None
        return bytes(imagined._raw[: self._game.layout.view._sampled_._size].tobytes())

    def _look(self, state: Game, viewer: int) -> bytes:
        """The view, without what it keeps for `sample`."""
        raw = self._game.view_of(state, viewer)._raw
        for region in self._prober.secret.values():
            if not region.is_seen_by(viewer):
                region.read(raw)[:] = 0
        if state._has_secret_piles_:
            self._game.layout.state(raw)._stock_[:] = 0
        return bytes(raw.tobytes())

    def is_repeatable(self, viewer: int, state: Game) -> bool:
        """A `resample` that takes its chance from elsewhere is told off for that."""
        return self._sample(state, viewer) == self._sample(state, viewer)

    def describe(self, viewer: int, a: Game, b: Game) -> str:
        regions = self._prober.regions.items()
        names = {s.name for i, s in regions if self._prober.cards(a, i) != self._prober.cards(b, i)}
        what = " or ".join(f"'{name}'" for name in sorted(names)) or "something unseen"
        return (
            f"seat {viewer}'s samples give away {what}. Keep every card in a pile, even if it is "
            "undealt or burnt, and any other secret in a field that resample(self, rng) invents "
            "from what the seat sees"
        )

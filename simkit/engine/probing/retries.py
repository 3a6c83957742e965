"""Takes steps of random games again with something changed, and notes what all could see."""

import collections
import itertools
import sys
from collections.abc import Hashable, Iterator, Sequence
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from simkit.engine.probing.random_games import GameStep, RandomGames
from simkit.game.base import Game
from simkit.game.piles import Pile
from simkit.game.visibility import ALL
from simkit.jit.rng import Rng

Cards = collections.Counter[int]

_CHANCE = {getattr(Rng, name).__code__ for name in ("random", "below", "choice", "shuffle")}
_OF_A_KIND = 200  # steps that are kept, of those that change the same piles alike
_LUCKS, _MOVES = 3, 3  # other tries of one step


class Example(NamedTuple):
    before: Game
    step: GameStep


class Retry(NamedTuple):
    """A step that ends a round goes on to the next deal."""

    before: Game
    after: Game
    came: Cards
    """What public fields and piles got, if only for a moment."""
    went: Cards
    uses_luck: bool
    ends_game: bool
    is_first: bool
    """Whether it is the first deal of a game."""


class Prober:
    def __init__(self, probe: RandomGames, seed: int) -> None:
        self.probe, self.rng, self._seed = probe, Rng.seeded(seed), seed
        regions = enumerate(probe.layout.regions)
        self.regions = {i: region for i, region in regions if region.owner < probe.blank.players}
        self.secret = {i: region for i, region in self.regions.items() if region.is_secret_pile}
        self.public = [region for region in self.regions.values() if region.place.seen_by == ALL]
        self._piles = [region.start for region in self.regions.values() if region.is_pile]
        self.modules = probe.game.fingerprint.modules if probe.game.fingerprint else set()
        self.games: list[list[Game]] = []
        """By random game, the states after its steps."""
        self.habitual: list[list[Game]] = []
        """Those of them in which the seats kept to favourite moves."""
        self.shuffled: set[tuple[int, ...]] = set()
        """The sorted lists and piles that `rng.shuffle` was given."""
        self.shuffled_piles: set[str] = set()

    def cards(self, state: Game, index: int) -> list[int]:
        return list(self.regions[index].read(state._raw).ravel().tolist())

    def lengths(self, state: Game) -> bytes:
        return bytes(state._raw[self._piles].tobytes())

    def examples(self, games: int, moves: int) -> Iterator[Example]:
        """Without end. Each kind of step has its turn, so a rare one is tried as much as any."""
        kinds: dict[Hashable, list[Example]] = {}
        last, played = None, None
        for state, step in self.probe.games(games, moves, self._seed):
            now = state.copy()
            if state is not played:
                played, last = state, None
                is_habitual = self.probe.is_habitual(self._seed + len(self.games))
                self.games.append([])
                self.habitual += self.games[-1:] if is_habitual else []
            if last:
                self.games[-1].append(now)
                if len(alike := kinds.setdefault(self._kind(last, now), [])) < _OF_A_KIND:
                    alike.append(last)
            last = step and Example(now, step)
        kinds.pop(None, None)
        rounds = zip(*map(itertools.cycle, kinds.values()), strict=True)
        return itertools.chain.from_iterable(rounds)

    def _kind(self, example: Example, after: Game) -> Hashable:
        """None if it changes nothing secret."""
        (before, step), changed = example, set[str]()
        for region in self.regions.values():
            if region.read(before._raw).tobytes() != region.read(after._raw).tobytes():
                changed.add(region.name)
        if step.move is None:
            return "deal", step.round > 0
        if all(self.probe.layout.places[name].seen_by == ALL for name in changed):
            return None
        growth = np.sign(after._raw[self._piles] - before._raw[self._piles])
        return frozenset(changed), growth.tobytes(), bool(after.over)

    def with_other_luck(self, example: Example) -> list[Retry]:
        steps = (example.step._replace(luck=self.rng.below(1 << 62)) for _ in range(_LUCKS))
        return list(filter(None, (self.tried(example.before, step) for step in steps)))

    def with_other_moves(self, example: Example) -> list[Retry]:
        before, step = example
        if step.move is None:
            return []
        self.rng.shuffle(others := [m for m in self.probe.legal(before.copy()) if m != step.move])
        tries = (self.tried(before, step._replace(move=move)) for move in others[:_MOVES])
        return list(filter(None, tries))

    def with_other_cards(self, example: Example, groups: Sequence[Sequence[int]]) -> Retry | None:
        """The same step, once the cards of each group of piles have changed places."""
        state = example.before.copy()
        for group in groups:
            places = [
                self.regions[index].start + 1 + place
                for index in group
                for place in range(state._raw[self.regions[index].start])
            ]
            self.rng.shuffle(cards := state._raw[places].tolist())
            state._raw[places] = cards
        return self.tried(state, example.step)

    def tried(self, before: Game, step: GameStep) -> Retry | None:
        """None if the game's code cannot take it, which may be for want of a real position."""
        state, probe = before.copy(), self.probe
        watcher = _Watcher(self, state, is_close=step.move is not None)
        try:
            if step.move is not None and step.move not in probe.legal(state):
                return None
            watcher.take(step)
            ends_game = bool(state.over) and state._is_last_()
            if state.over and not ends_game:
                probe.take(state, GameStep(None, step.round + 1, 0))
        except Exception:
            return None
        watcher.look()
        is_first = step.move is None and not step.round
        return Retry(before, state, *watcher.changes(), watcher.uses_luck, ends_game, is_first)


class _Watcher:
    """Looks at the public fields and piles after each line of the game's code."""

    def __init__(self, prober: Prober, state: Game, is_close: bool) -> None:
        self._prober, self._state, self._is_close = prober, state, is_close
        self._seen, self.uses_luck = [state._raw.copy()], False

    def take(self, step: GameStep) -> None:
        tracer = sys.gettrace()
        sys.settrace(self._enter)
        try:
            self._prober.probe.take(self._state, step)
        finally:
            sys.settrace(tracer)

    def _enter(self, frame: FrameType, *_: object) -> Any:
        if frame.f_code in _CHANCE:
            self.uses_luck = True
            if frame.f_code is Rng.shuffle.__code__:
                self._note_shuffle(frame.f_locals["items"])
        is_authors = frame.f_globals.get("__name__") in self._prober.modules
        return self._after_line if is_authors and self._is_close else None

    def _after_line(self, *_: object) -> Any:
        self.look()
        return self._after_line

    def _note_shuffle(self, items: Any) -> None:
        if isinstance(items, Pile):
            self._prober.shuffled_piles.add(items._name_)
        if all(isinstance(item, (int, np.integer)) for item in items):
            self._prober.shuffled.add(tuple(sorted(map(int, items))))

    def look(self) -> None:
        raw = self._state.copy()._raw if self._state._is_moved_ else self._state._raw
        if raw.tobytes() != self._seen[-1].tobytes():
            self._seen.append(raw.copy())

    def changes(self) -> tuple[Cards, Cards]:
        came, went = Cards(), Cards()
        scores = self._state._fields["scores"]
        for before, after in itertools.pairwise(self._seen):
            differs = before != after
            for region in self._prober.public:
                if differs[region.start : region.start + region.place.words].any():
                    old, new = (region.read(raw).ravel() for raw in (before, after))
                    if not region.is_pile:
                        old, new = old[old != new], new[old != new]
                    lost, got = Cards(old.tolist()), Cards(new.tolist())
                    came.update(got - lost if region.is_pile else got)
                    went.update(lost - got if region.is_pile else lost)
            gains = (after - before)[scores.offset : scores.offset + scores.size]
            came.update(np.abs(gains[gains != 0]).tolist())
        return came, went

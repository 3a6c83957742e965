"""Finds samples that no game could be in, such as a sealed bid above the bidder's purse.

From each of many random games it takes one position, and a sample of it. Half of the positions show
what can happen. In the other half, a sample that fits is no likelier than the truth to do something
new, so a figure that is often new in samples and never in truth shows a rule that they break.
"""

import ast
import collections
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from simkit.engine.probing.random_games import GameStep, RandomGames
from simkit.game import sampling
from simkit.game.base import Game
from simkit.game.regions import Region
from simkit.game.source_analysis.meanings import Integers, SourceMeanings
from simkit.game.visibility import ALL
from simkit.jit.rng import Rng

_SEED, _GAMES, _MOVES = 10**9, 800, 4000
_SURE = 24  # times that a figure is new; by chance, once in 2 ** 24
_ERRORS = 6  # standard errors by which odds surely differ
_FIRST_CARDS, _PUBLIC_NUMBERS = 6, 16
_PLAYED_ON, _PLAYED_EACH = 1000, 100  # moves

Pair = tuple[Game, Game]
"""A position, and the mover's sample of it."""

Figure = tuple[Any, ...]
"""The name of a secret pile, what else says which figure this is, and last its value."""

_REMEDY = "Give the game a method resample(self, rng) that fills {} from what `self.seat` can see"


def find(probe: RandomGames) -> str:
    """Why samples do not fit, or empty. What a game's own `resample` invents is taken to."""
    pairs = _pairs(probe)
    if probe.layout.overrides("resample"):
        return _forgotten_field(probe, pairs)
    return _broken_rule(probe, pairs) or _wrong_odds(probe, pairs) or _failure(probe, pairs)


def _unseen(probe: RandomGames, state: Game) -> list[Region]:
    regions = (region for region in probe.layout.regions if region.owner < state.players)
    return [region for region in regions if not region.is_seen_by(state.seat)]


def _pairs(probe: RandomGames) -> list[Pair]:
    probe.has_habits, rng = False, Rng.seeded(_SEED)
    chosen, count, game = list[Any](), 0, None
    for state, step in probe.games(_GAMES, _MOVES, _SEED):
        count, game = count if state is game else 0, state
        if step and step.move is not None:
            if any(state._raw[region.start] for region in _unseen(probe, state)):
                if not count:
                    chosen.append(None)
                if rng.below(count := count + 1) == 0:
                    chosen[-1] = state.copy()
    pairs = ((state, probe.imagined(state, state.seat, n)) for n, state in enumerate(chosen))
    return [(state, sample) for state, sample in pairs if sample is not None]


def _forgotten_field(probe: RandomGames, pairs: Sequence[Pair]) -> str:
    used, invented = set[str](), probe.layout.reading.names_in("resample")
    for state, sample in pairs:
        for region in (region for region in _unseen(probe, state) if not region.is_pile):
            used |= {region.name} if region.read(state._raw).any() else set()
            invented |= {region.name} if region.read(sample._raw).any() else set()
    if name := min(used - invented, default=""):
        return f"resample leaves the unseen field '{name}' at zero. Have it invent that too"
    return ""


def _wrong_odds(probe: RandomGames, pairs: Sequence[Pair]) -> str:
    """Of a roll or a secret move, which is drawn alike whatever there is to be seen."""
    gaps, squares = collections.Counter[Figure](), collections.Counter[Figure]()
    drawn = {probe.layout.regions[index].start for index in sampling.drawn(probe.blank)}
    for state, sample in pairs:
        public = _public_numbers(probe, state)
        for region in (region for region in _unseen(probe, state) if region.start in drawn):
            true, imagined = (region.read(each._raw).tolist() for each in (state, sample))
            found = {card: true.count(card) - imagined.count(card) for card in {*true, *imagined}}
            for what, gap in [*found.items(), ("sum", sum(true) - sum(imagined))]:
                for name, number in public:
                    gaps[figure := (region.name, name, number, region.owner, what)] += gap
                    squares[figure] += gap * gap
    for figure in sorted(gaps, key=str):
        if gaps[figure] ** 2 > _ERRORS**2 * squares[figure]:
            odds = f"the odds of what is in '{figure[0]}' depend on '{figure[1][0]}'"
            return f"{odds}, which samples would ignore. {_REMEDY.format('it')}"
    return ""


def _broken_rule(probe: RandomGames, pairs: Sequence[Pair]) -> str:
    ordered = set(_read_in_order(probe.layout.reading))

    def figures(state: Game) -> set[Figure]:
        return set(_figures(probe, state, ordered))

    known = set[Figure]().union(*(figures(state) for state, _ in pairs[::2]))
    in_truth, in_samples = (
        collections.Counter(new[:-1] for pair in pairs[1::2] for new in figures(pair[side]) - known)
        for side in (0, 1)
    )
    for (name, *how), count in sorted(in_samples.items(), key=str):
        if count >= _SURE and not in_truth[name, *how]:
            beside = f" beside '{how[-1][0]}'" if isinstance(how[-1], tuple) else ""
            misfit = f"samples would put cards in '{name}' that never lie so{beside} in a game"
            return f"{misfit}. {_REMEDY.format('it')}"
    return ""


def _figures(probe: RandomGames, state: Game, ordered: set[str]) -> Iterator[Figure]:
    """The cards at the ends of each unseen pile: alone, in pairs, and less each public number."""
    public = _public_numbers(probe, state)
    for region in (region for region in _unseen(probe, state) if region.is_pile):
        held = region.read(state._raw).tolist()
        for order, cards in enumerate(
            [sorted(held), held] if region.name in ordered else [sorted(held)]
        ):
            which = region.name, region.owner, order
            for place, card in enumerate(cards[:_FIRST_CARDS]):
                yield *which, "card", place, card
                yield *which, "pair", place, tuple(cards[place : place + 2])
            for end in (0, -1) if cards else ():
                yield *which, "end", end, cards[end]
                yield from ((*which, end, name, cards[end] - number) for name, number in public)


def _public_numbers(probe: RandomGames, state: Game) -> list[tuple[tuple[Hashable, ...], int]]:
    """Some of them, each after its name and place."""
    found: list[tuple[tuple[Hashable, ...], int]] = [(("round",), state.round)]
    for region in probe.layout.regions:
        if region.place.seen_by == ALL and region.owner < state.players:
            numbers = region.read(state._raw).ravel().tolist()
            shown = enumerate(numbers[-1:] if region.is_pile else numbers[:4])
            found += [((region.name, region.owner, place), number) for place, number in shown]
    return found[:_PUBLIC_NUMBERS]


def _read_in_order(reading: SourceMeanings) -> Iterator[str]:
    """The piles from whose fixed places the code takes cards. Elsewhere order may not matter."""
    for f, node in reading.nodes():
        match node:
            case ast.Call(ast.Attribute(pile, "pop"), [] | [ast.Constant()]):
                meaning = reading.meaning(f, pile)
            case ast.Subscript(
                ast.Attribute() | ast.Subscript() as pile,
                ast.Constant() | ast.UnaryOp() | ast.Slice(),
            ):
                meaning = reading.meaning(f, pile)
            case _:
                continue
        if isinstance(meaning, Integers) and meaning.depth == 1:
            yield from reading.places.keys() & meaning.sources


def _failure(probe: RandomGames, pairs: Sequence[Pair]) -> str:
    """An error that the rules meet only in imagined games."""
    rng, last = Rng.seeded(_SEED), probe.moves + _PLAYED_ON
    for _, sample in pairs if not probe.has_failed else ():
        try:
            for _ in range(min(_PLAYED_EACH, last - probe.moves)):
                if not sample.over:
                    move = rng.choice(probe.legal(sample))
                    probe.take(sample, GameStep(move, sample.round, rng.below(1 << 62)))
        except Exception as error:
            remedy = _REMEDY.format("the unseen piles")
            return f"its rules go wrong in samples, though not in real games ({error}). {remedy}"
    return ""

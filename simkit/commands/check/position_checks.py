"""Tries a game's promises, in plain Python, at positions of random games."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from simkit.core.user_code.tracebacks import point_at
from simkit.engine.plain_table import PlainTable
from simkit.game import sampling
from simkit.game.base import Game
from simkit.game.errors import RuleError, UnseenError
from simkit.game.layout import Layout
from simkit.jit.rng import Rng

STEADY, FAIR, RESAMPLE = "steady", "fair", "resample"

_GUESSES = 4


def broken_promises(table: PlainTable, rng: Rng) -> Iterator[tuple[str, str]]:
    """At the table's position: which promise, and how. Raises `GameError` if its code does."""
    game, state = table._game, table._state
    layout: Layout = game.layout
    str(table), table._seen_by(table.seat)
    checks = [_sampled] if layout.questions else [_changes, _guesses]
    found = table._ruled(lambda: [each for check in checks for each in check(layout, state, rng)])
    for promise, method, what in found:
        code = getattr(layout.cls, method).__code__
        place = point_at("look here", code.co_filename, code.co_firstlineno)
        shown = game.show_state(state).replace("\n", "\n  ")
        yield promise, f"{what}\nThe position:\n  {shown}{place}"


def _moves(state: Game) -> set[int]:
    return set(map(state._checked_, state._given_moves_()))


def _differences(layout: Layout, a: Game, b: Game, viewer: int | None) -> str:
    """The names of what differs, of what the viewer can see."""
    names = [
        name
        for name in layout.view._fields
        if name[0] != "_" and name not in layout.places
        if not np.array_equal(getattr(a, name), getattr(b, name))
    ]
    for region in layout.regions:
        ours, theirs = region.read(a._raw), region.read(b._raw)
        is_seen = viewer is None or region.is_seen_by(viewer, a)
        if ours.shape != theirs.shape or (is_seen and (ours != theirs).any()):
            names.append(region.name)
    names += ["over"] if a.over != b.over else []
    return ", ".join(f"'{name}'" for name in dict.fromkeys(names))


def _changes(layout: Layout, state: Game, rng: Rng) -> Iterator[tuple[str, str, str]]:
    """One move on, since the table has asked here already, and a change may be made only once."""
    fresh = state.copy()
    fresh._make_(rng.choice(sorted(_moves(state.copy()))), rng)
    if fresh.over or not 0 <= fresh.seat < fresh.players:
        return
    _moves(asked := fresh.copy())
    if names := _differences(layout, fresh, asked.copy(), None):
        yield STEADY, "legal_moves", f"legal_moves changes {names}. Make that change in `play`."


def _sampled(layout: Layout, state: Any, rng: Rng) -> Iterator[tuple[str, str, str]]:
    """In a game with questions, a sample that does not look the same is never found."""
    if layout.overrides("resample") and state._is_tracked_:
        try:
            state.sample(rng)
        except RuleError as error:
            yield RESAMPLE, "resample", f"With resample, {error}."


def _guess(layout: Layout, state: Any, rng: Rng) -> Game:
    guess = state.copy()
    if guess._has_blocks_ and guess._is_tracked_:
        return layout.state(guess._sample_(state.seat, rng)._raw)
    if guess._has_secret_piles_ and not guess._group_count_:
        sampling.install(guess, sampling.by_deck(layout.regions))
    guess._forget_(rng)
    guess.resample(rng)
    return guess.copy()  # which takes any piles home that it assigned


def _guesses(layout: Layout, state: Game, rng: Rng) -> Iterator[tuple[str, str, str]]:
    legal, can_sample = _moves(state.copy()), not layout.state._cannot_sample_
    for _ in range(_GUESSES):
        guess = _guess(layout, state, rng)
        if names := _differences(layout, state, guess, state.seat):
            how = f"resample changes {names}, which seat {state.seat} can see."
            yield RESAMPLE, "resample", how
            return
        try:
            is_same = _moves(guess) == legal
        except Exception:
            if can_sample:
                raise
            is_same = False  # zeros in place of what is unseen make no sense to it
        if not is_same:
            yield (
                FAIR,
                "legal_moves",
                f"The legal moves depend on {_first_unseen(layout, state)}, which seat "
                f"{state.seat} cannot see, so they give it away. Allow the move, and let `play` "
                "deal with it.",
            )
            return


def _first_unseen(layout: Layout, state: Game) -> str:
    """What legal_moves reads first, when it has only a view."""
    try:
        list(layout.cls.legal_moves(layout.seen(state, state.seat)))
    except UnseenError as error:
        return str(error).partition("cannot read ")[2].partition(";")[0]
    except Exception:
        pass
    return "something"

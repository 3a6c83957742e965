"""What `encoding` adds for a game with cards or questions.

A pile is its length and how many of each kind it holds; for one that the viewer cannot see, how
many it knows of. A pile that is seen also gives its last card. Then come the open question,
whether this is the viewer's own turn, and the last answer to each question that it gave or heard.
"""

from collections.abc import Iterator
from typing import Any

from simkit.core.features import Vector
from simkit.game import ledger
from simkit.game.card_state import blocks
from simkit.game.card_state.piles import known_kinds
from simkit.game.cards.card import KIND
from simkit.game.questions.turns import last_move
from simkit.game.visibility import PARTNERS, sees
from simkit.jit.struct import Ints
from simkit.learning import encoding
from simkit.learning.encoding import LARGEST, ONE_HOT, EncodingStep, Planned, Ranges

SIZE, HELD, TOP, REAL, SHARED, OWN_TURN, HEARD = range(encoding.LAST + 1, encoding.LAST + 8)
"""The first three have a slot for their start. `SHARED` is a number that a team sees, with its
span for `words`; a `REAL` that a team sees has 1 for `low`."""

_COPY, _TENTH = 0.25, 0.1  # what a card counts among its kind, and in a length
_MOST_ANSWERS = 256


def plan(layout: Any, ranges: Ranges, seats: int) -> list[EncodingStep]:
    """Those of `encoding`, and then ours."""
    steps = encoding.plan(layout, ranges, seats)
    return [*steps, *_steps(layout, ranges, seats)] if layout.state._has_blocks_ else steps


def _steps(layout: Any, ranges: Ranges, seats: int) -> Iterator[EncodingStep]:
    for name in (name for name in ranges if name in layout.places):
        place, held, (low, values) = layout.places[name], layout.held(name), ranges[name]
        start = min(region.start for region in layout.regions if region.name == name)
        cells = 1 if place.is_pile else place.words
        if held and place.of is None:
            low, values = held.first + max(held.code(low), 0), min(values, held.size)
        elif held:
            low, values = held.first, held.size
        for seat in range(seats if place.per_seat else 1):
            by_seat = seat, cells if place.per_seat else 0
            for slot in range(start, start + cells) if held else ():
                yield EncodingStep(SIZE, slot, 0, 2, 2, *by_seat)
                yield EncodingStep(HELD, slot, low, values, values, *by_seat)
                if place.is_pile and encoding.may_be_seen(place, seat):
                    yield EncodingStep(TOP, slot, low, values, 1, *by_seat)
            if not held and place.of is float and encoding.may_be_seen(place, seat):
                yield EncodingStep(REAL, start, place.seen_by == PARTNERS, cells, cells, *by_seat)
            elif not held and place.seen_by == PARTNERS and seat:
                for word in range(start, start + cells):
                    yield EncodingStep(SHARED, word, low, 1, max(values - 1, 1), *by_seat)
    if layout.questions:
        yield EncodingStep(
            ONE_HOT, layout.view._fields["_question_"].offset, 1, len(layout.questions)
        )
        yield EncodingStep(OWN_TURN, 0, 0, 1)
    for kind in layout.questions.values():
        if (count := kind._choices_.size + kind._is_optional_) <= _MOST_ANSWERS:
            yield EncodingStep(HEARD, kind._number_, kind._first_, count)


def write(view: Any, plan: Ints, vector: Vector, first: int = 0) -> None:
    encoding.write(view, plan, vector, first)
    for index in range(plan[0] if view._has_blocks_ else 0):
        step = encoding.planned(plan, index)
        if view._has_blocks_ and step.kind >= SIZE and step.place < view.players:
            seat = (view.seat + step.place) % view.players
            _follow(view, step, seat, step.start + step.stride * seat, vector, first)
        first += step.size


def _follow(view: Any, step: Planned, seat: int, start: int, vector: Vector, first: int) -> None:
    def count(value: int, weight: float) -> None:
        if step.low <= value < step.low + step.values:
            vector.add(first + value - step.low, weight)

    if step.kind == OWN_TURN:
        vector.add(first, view._turn_seat_ == view.seat)
    elif step.kind == HEARD:
        count(last_move(view, step.start), 1.0)
    elif step.kind == SHARED:
        if sees(PARTNERS, seat, view):
            vector.add(first, _clipped((view._words_[start] - step.low) / step.words))
    elif step.kind == REAL:
        for index in range(step.words if not step.low or sees(PARTNERS, seat, view) else 0):
            vector.add(first + index, _clipped(view._reals_[start + index]))
    else:
        size = blocks.length(view, block := view._bound_[start])
        is_seen = view._blocks_[block, ledger.SEERS] >> view._viewer_ & 1
        if step.kind == SIZE:
            vector.add(first, size * _TENTH)
            vector.add(first + 1, size == 0)
        elif step.kind == TOP:
            if is_seen and size:
                count(blocks.cell_at(view, block, size - 1) & KIND, 1.0)
        elif size:
            kinds = known_kinds(view, block) if not is_seen else _kinds(view, block)
            run = 0
            for index, kind in enumerate(kinds):
                run += 1
                if index + 1 == len(kinds) or kinds[index + 1] != kind:
                    count(kind, 1 + (run - 1) * _COPY)
                    run = 0


def _kinds(view: Any, block: int) -> list[int]:
    return sorted(
        [blocks.cell_at(view, block, at) & KIND for at in range(blocks.length(view, block))]
    )


def _clipped(value: float) -> float:
    return max(-LARGEST, min(value, LARGEST)) if value == value else 0.0

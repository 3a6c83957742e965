"""Which seats get to see a move, judged by what it does to what they can and cannot see."""

import copy
from collections.abc import Iterator
from typing import Any

from simkit.core.text import Record
from simkit.engine.plain_table import PlainTable
from simkit.game import phrases
from simkit.game.base import Game
from simkit.game.layout import Layout
from simkit.jit.primitives import part
from simkit.jit.rng import Rng
from simkit.jit.streams import TIMING

_RIVALS = 24  # other moves that are tried, beside the nearest two


def hidden_from(layout: Layout, table: PlainTable, move: int) -> list[int]:
    """The seats that must not be told the move that is about to be made."""
    if layout.questions:
        made: Any = table._state.copy()
        table._ruled(lambda: made._make_(move, Rng()))
        return [seat for seat in range(table.players) if not made._witnesses_ >> seat & 1]
    if not layout.has_secrets:
        return []
    before, legal = table._state, table.legal
    luck = part(Rng, table._progress, table._progress._fields["streams"].offset + TIMING)
    near = legal[max(legal.index(move) - 1, 0) :][:3]
    others = {*near, *legal[:: -(-len(legal) // _RIVALS)]} - {move}

    def after(tried: int) -> Game:
        state = before.copy()
        state._make_(tried, copy.deepcopy(luck))
        return state

    made, *rivals = table._ruled(lambda: [after(each) for each in (move, *others)])
    return [
        seat
        for seat in range(before.players)
        if seat != before.seat
        if _is_face_down(layout, before, made, seat)
        or _shows_only_the_mover(layout, before, made, seat)
        or any(_differs_unseen(layout, made, rival, seat) for rival in rivals)
    ]


def _is_face_down(layout: Layout, before: Game, made: Game, viewer: int) -> bool:
    """The mover parts with a card, and only unseen piles grow."""
    piles = [region for region in layout.regions if region.is_pile]
    gains = [(r, len(r.read(made._raw)) - len(r.read(before._raw))) for r in piles]
    lost = [s for s, gain in gains if gain < 0 and s.owner == before.seat]
    grown = [region.is_seen_by(viewer, made) for region, gain in gains if gain > 0]
    return (
        any(not region.is_seen_by(viewer, made) for region in lost)
        and bool(grown)
        and not any(grown)
    )


def _shows_only_the_mover(layout: Layout, before: Game, made: Game, viewer: int) -> bool:
    """It changes a private field, and nothing that the viewer sees."""
    fields = [s for s in layout.regions if not s.is_pile and s.is_seen_by(before.seat, before)]
    is_changed = any((r.read(before._raw) != r.read(made._raw)).any() for r in fields)
    return is_changed and _values(layout, before, viewer) == _values(layout, made, viewer)


def _differs_unseen(layout: Layout, made: Game, rival: Game, viewer: int) -> bool:
    """Another move would look the same, and yet have another effect."""
    looks = [
        [state.seat, *(len(s.read(state._raw)) for s in layout.regions if s.is_pile)]
        + _values(layout, state, viewer)
        for state in (made, rival)
    ]
    return looks[0] == looks[1] and _values(layout, made, None) != _values(layout, rival, None)


def _values(layout: Layout, state: Game, viewer: int | None) -> list[object]:
    seen = (
        region for region in layout.regions if viewer is None or region.is_seen_by(viewer, state)
    )
    values = (region.read(state._raw).tolist() for region in seen)
    return [state.scores.tolist(), state.over, *values]


def forced(layout: Layout, table: PlainTable, round: int) -> Iterator[Record]:
    """Takes a round's answers that were no choice, and so are no moves, since the last call."""
    while table._forced and table._forced[0][0] <= round:
        _, seat, move, heard = table._forced.popleft()
        question = layout.questions[layout.moves[move].partition(" ")[0]]
        if move < question._first_ + question._choices_.size:  # or it was only None
            unheard = [other for other in range(table.players) if not heard >> other & 1]
            yield {"seat": seat, "said": phrases.usual(layout, move), "hidden_from": unheard}

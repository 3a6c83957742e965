"""Any turn-based game for a learner: its `encoding`, its own features, and each move's name."""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from simkit.core.features import Encoding, Features, SparseVector
from simkit.core.text import Record
from simkit.errors import InputError
from simkit.game.errors import RuleError
from simkit.game.layout import Layout
from simkit.game.state import BaseState
from simkit.jit.struct import Field, Ints
from simkit.learning import card_encoding, encoding
from simkit.learning.encoding import LARGEST, ONE_HOT, EncodingStep


def describe(layout: Layout, blanks: Sequence[BaseState], states: Iterable[BaseState]) -> Record:
    """As JSON, what fixes the inputs of a player who is trained in games with such states.

    `blanks` has a state for each setting of the rules.
    """
    rules = [
        (name, {int(s._raw[_rule_field(layout, name).offset]) for s in blanks})
        for name in layout.options
    ]
    return {
        "version": encoding.VERSION,
        "seats": max(layout.seats),
        "ranges": list(encoding.ranges_in(layout, states).items()),
        "varied": [(name, sorted(words)) for name, words in rules if len(words) > 1],
        "declared": _declared(layout),
    }


def _declared(layout: Layout) -> list[str]:
    places = (
        f"{n} {p.shape} {p.per_seat} {p.seen_by} {p.is_pile} {_parts(p.names)}"
        + (f" {_digest(p.names)}" if p.is_typed else "")
        for n, p in layout.places.items()
    )
    asked = f" {_digest(layout.moves)}" if layout.questions else ""
    cards = [f"cards {_digest(table._columns_['name'])}" for table in layout.tables]
    return [f"moves {len(layout.moves)} {_parts(layout.moves)}{asked}", *places, *cards]


def _digest(names: Sequence[str]) -> int:
    return zlib.crc32("\n".join(names).encode())


def _parts(names: Sequence[str]) -> int:
    return zlib.crc32(str(encoding.name_parts(names)).encode())


def _rule_field(layout: Layout, name: str) -> Field:
    return layout.view._fields.get(name) or layout.view._fields[f"_{name}_index_"]


def steps(layout: Layout, described: Record) -> list[EncodingStep]:
    """Raises `InputError` if the game no longer has what was described."""
    lost = [line.split()[0] for line in described["declared"] if line not in _declared(layout)]
    lost += [name for name, _ in described["varied"] if name not in layout.options]
    if described["version"] != encoding.VERSION or lost:
        raise InputError(f"its inputs do not fit this game's {', '.join(lost) or 'observations'}")
    varied = [
        EncodingStep(ONE_HOT, _rule_field(layout, name).offset, word, 1)
        for name, words in described["varied"]
        for word in words
    ]
    return [*card_encoding.plan(layout, dict(described["ranges"]), described["seats"]), *varied]


def of(layout: Layout, described: Record) -> Features:
    plan, moves = steps(layout, described), len(layout.moves)
    own, of_moves = len(layout.view._features_), len(layout.view._move_features_)
    columns, outputs = [np.arange(moves)], moves
    for groups in map(np.array, encoding.name_parts(layout.moves)):
        columns.append(np.where(groups < 0, -1, outputs + groups))
        outputs += int(groups.max()) + 1
    by_move = [*np.transpose(columns).ravel()[::-1], len(columns)]  # it is read from the end
    most = own + encoding.most_entries(plan) + moves * (len(columns) + of_moves)
    inputs, array = own + encoding.size(plan), encoding.as_array(plan, by_move)
    is_open = not layout.has_secrets
    both = Encoding(of_position, inputs), Encoding(of_move, of_moves + outputs)
    return Features(*both, most, array, hides_nothing=is_open, bluffs=not is_open)


def of_position(view: BaseState, plan: Ints, vector: SparseVector, place: int = 0) -> None:
    for feature in view._features_:
        vector.add(place, _checked(feature(view)))
        place += 1
    card_encoding.write(view, plan, vector, place)


def of_move(view: BaseState, plan: Ints, move: int, vector: SparseVector, place: int = 0) -> None:
    for feature in view._move_features_:
        vector.add(place, _checked(feature(view, move)))
        place += 1
    columns = int(plan[-1])
    for column in range(columns):
        output = int(plan[-2 - move * columns - column])
        vector.add(place + output, output >= 0)


def _checked(value: object) -> float:
    if not (isinstance(value, (int, float, np.number, np.bool_)) and abs(float(value)) <= LARGEST):
        raise RuleError("a feature gives {!r}, but must be a number of at most a million", value)
    return float(value)

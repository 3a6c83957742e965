"""A game's declared rules as options. They are described in JSON, so a run can store them."""

import inspect
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, Self

from simkit.core import text
from simkit.core.options import GameRules, Option
from simkit.errors import InputError
from simkit.game.cards.columns import MAX_CARDS, Columns
from simkit.game.declarations import Rule

KINDS = {"int": int, "float": float, "bool": bool, "str": str}

Spec = dict[str, Any]


def describe(cls: type, name: str, rule: Rule) -> Spec:
    """Its kind is its annotation, or else that of its default."""
    noted = (inspect.get_annotations(parent).get(name) for parent in cls.__mro__)
    annotation = next(filter(None, noted), type(rule.default))
    kind, title = getattr(annotation, "__name__", str(annotation)), f"{cls.__name__}.{name}"
    if text.key_name(name) in ("to_dict", "to_toml"):
        raise InputError(f"The rule {title} has a name that simkit uses. Choose another.")
    if kind not in KINDS or (kind == "str") != bool(rule.choices):
        raise InputError(
            f'The rule {title} must be an int, a float, a bool, or a str with choices=("a", "b").'
        )
    low, high = (
        None if limit in (None, math.inf, -math.inf) else text.number(f"A limit of {title}", limit)
        for limit in (rule.low, rule.high)
    )
    spec: Spec = {"kind": kind, "help": str(rule.help), "choices": [*map(str, rule.choices)]}
    spec["low"], spec["high"] = (
        int(n) if n is not None and kind == "int" else n for n in (low, high)
    )
    return spec | {"default": check(spec, f"The default of {title}", rule.default)}


def check(spec: Spec, name: str, value: object) -> Any:
    limits = {end: spec[end] for end in ("low", "high") if spec[end] is not None}
    if spec["kind"] in ("int", "float"):
        return (text.integer if spec["kind"] == "int" else text.number)(name, value, **limits)
    if spec["kind"] == "bool":
        return text.boolean(name, value)
    return text.choice(name, value, spec["choices"])


def limits(spec: Spec) -> range | None:
    """Of a whole number that has both."""
    ends = spec["low"], spec["high"]
    is_bounded = spec["kind"] == "int" and all(n is not None and abs(n) < 2**62 for n in ends)
    return range(ends[0], ends[1] + 1) if is_bounded else None


def extremes(specs: Mapping[str, Spec]) -> list[dict[str, Any]]:
    """Each rule by itself at each of its limits, or in each of its other settings."""
    return [
        {name: value}
        for name, spec in specs.items()
        for ends in [(False, True) if spec["kind"] == "bool" else (spec["low"], spec["high"])]
        for value in spec["choices"] or ends
        if value not in (None, spec["default"])
    ]


def rules_type(
    base: Any, specs: Mapping[str, Spec], tables: Sequence[Columns] = ()
) -> type[GameRules]:
    for name in base._options.keys() & set(map(text.key_name, specs)):
        raise InputError(f"The game that you extend has a rule '{name}'. Choose another name.")
    is_new = specs or tables or base is GameRules
    return _rules_type(base, json.dumps([specs, tables])) if is_new else base


@lru_cache(maxsize=256)
def _rules_type(base: Any, written: str) -> type[GameRules]:
    class Rules(base):
        @classmethod
        def _from(cls, value: Any) -> Self:
            """Options of the game that it extends serve too."""
            is_other = isinstance(value, GameRules) and not isinstance(value, cls)
            return super()._from(value._changes() if is_other else value)

        def __reduce__(self) -> tuple[Any, ...]:
            return _rebuilt, (base, written, self.to_dict())

    specs, tables = json.loads(written)
    Rules._options = base._options | {
        text.key_name(name): Option(spec["default"], partial(check, spec), _help(spec), "")
        for name, spec in specs.items()
    }
    for table in tables:
        Rules._options |= dict(_card_numbers(table))
    return Rules


def _card_numbers(table: Columns) -> Iterator[tuple[str, Option]]:
    checks: dict[type, Any] = {int: _whole, float: text.number, bool: text.boolean}
    count = partial(text.integer, low=0, high=MAX_CARDS)
    for row, name in enumerate(table["name"]):
        for column, cells in table.items():
            if check := count if column == "count" else checks.get(type(cells[row])):
                yield f"{name}.{column}", Option(cells[row], check, "", "", is_minor=True)


def _whole(name: str, value: object) -> int:
    if isinstance(value, float) and math.isfinite(value) and not value.is_integer():
        remedy = f"simkit.cards(..., floats=[{name.rpartition('.')[2]!r}])"
        raise InputError(f"{name} is {value}, in a column of whole numbers. Write {remedy}.")
    return text.integer(name, value)


def _rebuilt(base: Any, written: str, values: dict[str, Any]) -> GameRules:
    return _rules_type(base, written)(**values)


def _help(spec: Spec) -> str:
    limits = {"from": spec["low"], "up to": spec["high"]}
    ends = [f"{word} {limit}" for word, limit in limits.items() if limit is not None]
    allowed = " or ".join(spec["choices"]) or " ".join(ends)
    return f"{spec['help']} ({allowed})" if spec["help"] and allowed else spec["help"] or allowed

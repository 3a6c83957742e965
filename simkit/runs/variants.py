"""The rule variants that a balance study compares."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from simkit.core import text
from simkit.core.adapter import GameAdapter
from simkit.core.options import GameRules, option_key
from simkit.core.study import Changes
from simkit.errors import InputError

MAX_VARIANTS = 64

Variant = dict[str, Any]
"""`label`, `rules` in full, and `players`, which is None unless the variant fixes it.

If it is of another game than the study's first, `game` is that one's number.
"""


class VariantBase(NamedTuple):
    """What variants are made from."""

    label: str
    game: GameAdapter
    rules: GameRules
    number: int = 0
    """Of the game, among those of the study."""


def changed(game: GameAdapter, base: GameRules, label: str, changes: Changes) -> Variant:
    options = text.by_key("A variant", changes)
    players = game.players(options.pop("players")) if "players" in options else None
    rules = GameRules.replace(base, **options).to_dict()
    return {"label": label, "rules": rules, "players": players}


def grid(bases: Sequence[VariantBase], vary: Mapping[str, Any]) -> list[Variant]:
    """Each base with each combination of the values in `vary`, as far as it has those rules."""
    axes = {key: _values(key, values) for key, values in text.by_key("--vary", vary).items()}
    size = len(bases) * math.prod(map(len, axes.values()))
    if size > MAX_VARIANTS:
        raise InputError(
            f"That grid has {size:,} variants, and the limit is {MAX_VARIANTS}. Vary fewer values."
        )
    if size < 2:
        raise InputError("A study compares at least two variants, as in --vary KEY=V1,V2.")
    variants: list[Variant] = []
    known = {key for base in bases for key in base.rules._options}
    combinations = (
        (base, dict(zip(own, values, strict=True)))
        for base in bases
        for own in [_own_axes(base.rules, axes, known)]
        for values in itertools.product(*own.values())
    )
    for base, changes in combinations:
        variant = changed(base.game, base.rules, "", changes)
        variant |= {"game": base.number} if base.number else {}
        settled = variant["rules"] | {"players": variant["players"]}
        label = " ".join([base.label, *(f"{k}={_written(settled[k])}" for k in changes)]).strip()
        copies = sum(earlier["label"].partition("#")[0] == label for earlier in variants)
        variants.append(variant | {"label": f"{label}#{copies + 1}" if copies else label})
    return variants


def _own_axes(rules: GameRules, axes: dict[str, Any], known: set[str]) -> dict[str, Any]:
    """Without those that only other games have."""
    others = set(map(option_key, known - rules._options.keys()))
    return {rules._name(key): axis for key, axis in axes.items() if option_key(key) not in others}


def typed(key: str, values: object) -> str:
    """One axis as it is typed after --vary."""
    return f"{key}={','.join(map(_written, _values(key, values)))}"


def _values(key: str, values: object) -> list[object]:
    if isinstance(values, str):
        return [text.parse_value(value) for value in text.split_commas(values)]
    if not isinstance(values, Iterable):
        raise InputError(f"Give a list of values to vary {key} over, not {text.brief(values)}.")
    return [value.tolist() if hasattr(value, "tolist") else value for value in values]


def _written(value: object) -> str:
    return value if isinstance(value, str) else text.to_toml(value).replace(" ", "")

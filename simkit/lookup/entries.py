"""Turns what a user names (`[LABEL=]NAME[:key=value,...]`, or objects) into labelled entrants."""

import ast
import contextlib
import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sized
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from simkit.core import bundled, handicap, strategy, text
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.sides import Sides
from simkit.core.strategy import (
    BaseStrategy,
    argument_names,
    build,
    parameter_values,
    plain_arguments,
    traits,
)
from simkit.core.user_code.files import Files
from simkit.errors import InputError, unknown
from simkit.jit.ownership import is_bundled
from simkit.learning.trained import PLAYER, TrainedPlayer
from simkit.lookup import catalogue

MAX_ENTRANTS = 100
MAX_LABEL = 200

Entry = str | os.PathLike[str] | BaseStrategy | type[BaseStrategy]
Entries = Entry | Iterable[Entry] | Mapping[str, Entry]
Arguments = Mapping[str, Mapping[str, Any]]
"""By class name, what to give an `__init__` unless the entry says otherwise."""

_NAME = re.compile(
    r"\s*(?:(?P<file>.+?\.py)(?:::(?P<cls>\w+))?|(?P<name>[^\W\d][\w-]*)(?P<version>@\d{1,9})?)"
    r"\s*(?::(?P<values>.*))?",
    re.IGNORECASE | re.DOTALL,
)


_BUNDLED = re.compile(_NAME.pattern.replace(r".+?\.py", "(?!)"), _NAME.flags)


def _parts(game: GameAdapter, written: str) -> re.Match[str] | None:
    """After a bundled name, a file can only be a parameter's value."""
    named = _BUNDLED.fullmatch(written)
    return named if named and _is_known(game, named) else _NAME.fullmatch(written)


class _Parsed(NamedTuple):
    label: str | None
    parts: re.Match[str]


def _parse(game: GameAdapter, entry: str) -> _Parsed:
    """Labels, paths and values may all contain `=`, so try each place where a label could end."""
    readings = []
    for cut in [-1, *(found.start() for found in re.finditer("=", entry))][:50]:
        if parts := _parts(game, entry[cut + 1 :]):
            readings.append(_Parsed(entry[:cut].strip() if cut >= 0 else None, parts))
    for reading in readings:
        if _is_known(game, reading.parts):
            return reading
    for reading in readings:
        if "=" not in (reading.parts["file"] or ""):
            return reading
    raise InputError(
        f"Cannot read the strategy {text.brief(entry)}. Write [LABEL=]NAME[:key=value,...], "
        "where NAME is a bundled name, FILE.py, FILE.py::Class or a trained folder."
    )


def _is_known(game: GameAdapter, parts: re.Match[str]) -> bool:
    if not parts["file"]:
        return parts["name"].lower() in bundled.strategy_names(game)
    return os.path.isfile(os.path.expanduser(parts["file"]))  # noqa: PTH111, PTH113 (never raise)


def trained_player(game: GameAdapter, entry: str) -> Entrant | None:
    """If the entry names a folder. A bundled name or a file comes first."""
    for cut in [-1, *(found.start() for found in re.finditer("=", entry))][:50]:
        rest = entry[cut + 1 :]
        if (parts := _parts(game, rest)) and _is_known(game, parts):
            return None
        for folder, values in (rest.strip(), ""), rest.rpartition(":")[::2]:
            if folder and os.path.isdir(path := os.path.expanduser(folder)):  # noqa: PTH111, PTH112
                if not Path(path, PLAYER).exists():
                    raise InputError(
                        f"The folder {folder} holds no trained player. `simkit train --out DIR` "
                        "makes one, and with --resume finishes one."
                    )
                given = _keywords(game.learners[0], values)
                traits = {k: v for k, v in given.items() if k in game.learners[0]._trait_kinds}
                label = entry[: max(cut, 0)].strip()
                player = TrainedPlayer.read(Path(path), folder)
                return Entrant(label, player.fit(game.learners[0](**traits), game), folder)
    return None


def _keywords(cls: type[BaseStrategy], written: str) -> dict[str, Any]:
    """`a=1,reflexes.b=2` as keyword arguments for `cls`."""
    known = *cls._parameters, *cls._trait_kinds, *argument_names(cls)
    names = {text.key_name(name): name for name in known}
    values: dict[str, Any] = {}
    for part in text.split_commas(written):
        key, equals, value = (piece.strip() for piece in part.partition("="))
        if not equals:
            raise InputError(f"Write a parameter as key=value, not {text.brief(part)}.")
        head, _, detail = key.partition(".")
        name = head if head in names.values() else names.get(text.key_name(head))
        if name is None or (detail and name not in cls._trait_kinds):
            dotted = [f"{t}.{o}" for t, kind in cls._trait_kinds.items() for o in kind._options]
            raise unknown(f"{cls.__name__} parameter", key, [*names.values(), *dotted])
        target = values.setdefault(name, {}) if name in cls._trait_kinds else values
        slot = (detail or "preset") if name in cls._trait_kinds else name
        if slot in target:
            raise InputError(f"{key} is given twice for {cls.__name__}. Keep one.")
        if name in cls._parameters:
            target[slot] = cls._parameters[name].check(key, value)
        else:
            target[slot] = value if name in cls._trait_kinds else literal(value)
    return values


def literal(written: str) -> object:
    """An argument of `__init__`, as in JSON or in Python, or else the bare word."""
    for read in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return read(written)
    return written


def settings(strategy: BaseStrategy) -> str:
    """What differs from the defaults, as it is typed after the colon."""
    parts = []
    for name, value in parameter_values(strategy).items():
        if value != strategy._parameters[name].default:
            parts.append(f"{name}={str(value).lower() if isinstance(value, bool) else value}")
    for name, trait in traits(strategy).items():
        for key, value in trait._changes().items():
            parts.append(f"{name}={value}" if key == "preset" else f"{name}.{key}={value}")
    return ",".join(parts)


def typed(entrant: Entrant, with_arguments: bool = True) -> str:
    """The entrant as a `-s` entry, without a label."""
    given = plain_arguments(entrant.strategy) if with_arguments else {}
    written = (f"{k}={text.literal(v)}" for k, v in given.items())
    helped = handicap.typed(entrant.handicap)
    values = ",".join(filter(None, (settings(entrant.strategy), *written, *helped)))
    return f"{entrant.name}:{values}" if values else entrant.name


def _name_of(cls: type[BaseStrategy]) -> str:
    if is_bundled(cls.__module__):
        return bundled.strategy_name(cls)
    module = sys.modules.get(cls.__module__)
    file = getattr(module, "__file__", None)
    reachable = file and Path(file).is_file() and getattr(module, cls.__name__, None) is cls
    return f"{file}::{cls.__name__}" if reachable else f"FILE.py::{cls.__name__}"


def make(cls: type[BaseStrategy], given: Arguments, written: str) -> BaseStrategy:
    return build(cls, **{**given.get(cls.__name__, {}), **_keywords(cls, written)})


def _expand(game: GameAdapter, entry: Any, files: Files, given: Arguments) -> list[Entrant]:
    """The entrants of one entry; their label is empty unless the user gave one."""
    if isinstance(entry, (str, os.PathLike)):
        if trained := trained_player(game, str(entry)):
            return [trained]
        label, parts = _parse(game, str(entry))
        if parts["file"]:
            found = files.strategies(parts["file"], parts["cls"])
            classes = {f"{parts['file']}::{name}": cls for name, cls in found.items()}
            suited = {n: cls for n, cls in classes.items() if game.suits(cls)}
            classes = suited or classes
        else:
            name = parts["name"].lower() + (parts["version"] or "")
            classes = {name: bundled.strategy(game, name)}
        return [
            Entrant(label or "", make(cls, given, parts["values"] or ""), name)
            for name, cls in classes.items()
        ]
    cls = entry if isinstance(entry, type) else type(entry)
    if not strategy.is_playable(cls):
        raise InputError(
            f"{text.brief(entry)} is not a strategy. Pass a name, a file, or a subclass of "
            "the game's Strategy that has a `choose` method."
        )
    entrant = Entrant("", make(cls, given, "") if entry is cls else entry, _name_of(cls))
    return [entrant.with_values({})]  # a copy, so that later changes to the object do not leak in


def _items(entries: Entries | None) -> list[tuple[str | None, Entry]]:
    if isinstance(entries, Mapping):
        return [(str(label), entry) for label, entry in entries.items()]
    many = isinstance(entries, Iterable) and not isinstance(entries, str)
    each: Any = () if entries is None else entries if many else (entries,)
    return [(None, entry) for entry in each]


def listed(entries: Entries | None) -> list[Entry]:
    return [entry for _, entry in _items(entries)]


def choose_game(name: catalogue.Choice, entries: Entries | None) -> GameAdapter:
    """The game that was asked for; failing that, the one that the strategy objects are for."""
    if name is None and not isinstance(entries, Iterator):
        for entry in listed(entries):
            cls: Any = entry if isinstance(entry, type) else type(entry)
            if strategy.is_playable(cls) and cls.__game__:
                return catalogue.written_for(cls)
    return catalogue.get(name)


def game_written_for(name: catalogue.Choice, entry: Entry) -> GameAdapter:
    """As `choose_game`, but it also looks inside a file."""
    if name is None and isinstance(entry, (str, os.PathLike)):
        found = _expand(catalogue.get(None), handicap.split(str(entry))[0], Files(), {})
        return catalogue.written_for(type(found[0].strategy))
    return choose_game(name, [entry])


def resolve(
    game: GameAdapter, entries: Entries | None, given: Arguments | None = None
) -> list[Entrant]:
    """An entrant for each strategy named. Repeats still share a label; see `distinct`."""
    files, entrants = Files(game.module), []
    for label, entry in _items(entries):
        bare, helped = handicap.split(entry) if isinstance(entry, str) else (entry, {})
        for plain in _expand(game, bare, files, given or {}):
            require_suited(game, entrant := replace(plain, handicap=helped))
            entrant = entrant.fitted(game)
            unfiled = replace(entrant, name=PurePath(entrant.name.rpartition("::")[2]).name)
            short = typed(unfiled, with_arguments=isinstance(entry, str))
            chosen = label or entrant.label
            entrants.append(replace(entrant, label=_checked(chosen) if chosen else short))
        if len(entrants) > MAX_ENTRANTS:
            raise InputError(f"A run takes at most {MAX_ENTRANTS} entrants. Split the field.")
    return entrants


def require_suited(game: GameAdapter, entrant: Entrant) -> None:
    if not game.suits(cls := type(entrant.strategy)):
        other = catalogue.written_for(cls)
        raise InputError(
            f"{cls.__name__} is a strategy for {other.title}, but the game is {game.title}. "
            f"Add --game {text.quoted(other.source)}."
        )


def refuse_handicaps(entrants: Iterable[Entrant], why: str) -> None:
    for entrant in (entrant for entrant in entrants if entrant.handicap):
        raise InputError(f"Leave out the handicap of {entrant.label}: {why}.")


def refuse_opponents(game: GameAdapter, sides: Sides, named: Sized, flag: str) -> None:
    if len(named) and not sides.has_opponents:
        raise InputError(f"{game.title} has no opponents. Leave out {flag}. {sides.guess}".strip())


def resolve_one(game: GameAdapter, entry: Entry) -> Entrant:
    found = resolve(game, [entry])
    if len(found) > 1:
        raise InputError(f"{entry} has several strategies. Pick one, as in {found[0].name}.")
    return found[0]


def _checked(label: str) -> str:
    if len(label) > MAX_LABEL or any(unicodedata.category(c) in ("Cc", "Cs") for c in label):
        raise InputError(
            f"The label {text.brief(label)} must be a line of {MAX_LABEL} characters at most."
        )
    return label


def distinct(entrants: Iterable[Entrant]) -> list[Entrant]:
    """Number repeated labels: `duck`, `duck#2`."""
    found: dict[str, Entrant] = {}
    for entrant in entrants:
        label, copies = entrant.label, 1
        while label in found:
            copies += 1
            label = f"{entrant.label}#{copies}"
        found[label] = replace(entrant, label=label)
    return list(found.values())


def lineup(entrants: list[Entrant]) -> tuple[list[Entrant], tuple[int, ...]]:
    """For one fixed table: each repeated entry once, and who sits where."""
    keys = [(e.label, e.fingerprint.digest, typed(e)) for e in entrants]
    unique = dict(zip(keys, entrants, strict=True))
    return distinct(unique.values()), tuple(list(unique).index(key) for key in keys)


def fast_bundled(game: GameAdapter) -> list[str]:
    """All bundled strategies but those that say `slow = True` or `named_only = True`."""
    found = {name: bundled.strategy(game, name) for name in bundled.strategy_names(game)}
    marks = "slow", "named_only"
    return [name for name, cls in found.items() if not any(getattr(cls, m, False) for m in marks)]

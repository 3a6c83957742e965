"""Named, checked, immutable options: a game's rules, or a player's traits."""

import functools
import html
import json
import os
import re
import textwrap
import tomllib
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from simkit.core import text
from simkit.errors import InputError, unknown

MAX_FILE_BYTES = 1 << 20


@dataclass(frozen=True)
class Option:
    default: Any
    check: Callable[[str, object], object]
    """Takes the option's name and a value, and returns the value in its one normal form."""
    meaning: str
    assumed: str
    """Why the default is a guess; empty where the rulebook states it."""
    is_minor: bool = False
    """One of many, such as a card's cost, that a report lists only if it is changed."""


def option(
    default: object, check: Callable[[str, object], object], meaning: str, assumed: str = ""
) -> Any:
    return Option(default, check, meaning, assumed)


def option_key(name: object) -> str:
    """The same for all ways of typing a name."""
    return text.key_name(name).replace(" ", "_")


class Options:
    """Subclasses declare each option as a class attribute made by `option`."""

    _options: ClassVar[dict[str, Option]]
    _noun: ClassVar[str] = "rule"

    def __init_subclass__(cls) -> None:
        cls._options = {name: o for name, o in vars(cls).items() if isinstance(o, Option)}

    def __init__(self, /, **values: object) -> None:
        given = self._named(values)
        for name in sorted(given.keys() - self._options.keys()):
            raise unknown(self._noun, name, self._options)
        for name, spec in self._options.items():
            vars(self)[name] = spec.check(name, given.get(name, spec.default))

    @classmethod
    @functools.cache
    def _names(cls) -> dict[str, str]:
        return {option_key(name): name for name in cls._options}

    @classmethod
    def _name(cls, key: object) -> str:
        """An option's name as it is declared, however it is typed."""
        return cls._names().get(option_key(key), text.key_name(key))

    @classmethod
    def _named(cls, values: Mapping[Any, Any]) -> dict[str, Any]:
        """By declared name. A table of dotted options, such as a card's numbers, is taken apart."""
        found, dotted = dict[str, Any](), dict[str, Any]()
        for key, value in text.by_key(cls.__name__, values).items():
            if isinstance(value, Mapping) and cls._name(key) not in cls._options and value:
                dotted |= {cls._name(f"{key}.{entry}"): item for entry, item in value.items()}
            else:
                found[cls._name(key)] = value
        return found | dotted

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} cannot change; use .replace({name}=...)")

    def replace(self, /, **changes: object) -> Self:
        """A copy with some options changed."""
        return type(self)(**self.to_dict() | self._named(changes))

    def to_dict(self) -> dict[str, Any]:
        """Every option, as plain lists, dicts, strings and numbers."""
        return json.loads(json.dumps(vars(self)))

    @classmethod
    @functools.cache
    def _usual(cls) -> Self:
        return cls()

    @classmethod
    @functools.cache
    def _defaults(cls) -> dict[str, Any]:
        return cls._usual().to_dict()

    def _changes(self) -> dict[str, Any]:
        defaults = self._defaults()
        return {name: value for name, value in self.to_dict().items() if value != defaults[name]}

    @classmethod
    def _from(cls, value: object) -> Self:
        """Options from whatever a user may pass for them."""
        if isinstance(value, cls):
            return value
        if value is None:
            return cls._usual()
        if isinstance(value, Mapping):
            return cls(**text.by_key(cls.__name__, value))
        raise InputError(f"Expected the game's {cls.__name__} or a dict, not {text.brief(value)}.")

    def _words(self) -> list[int]:
        """Traits as an engine reads them from a seat."""
        return [int(value) for value in vars(self).values()]

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(tuple(value for value in vars(self).values() if isinstance(value, (int, str))))

    def __repr__(self) -> str:
        changes = ", ".join(f"{name}={value!r}" for name, value in self._changes().items())
        return f"{type(self).__name__}({changes})"

    def _repr_html_(self) -> str:
        rows = [(self._noun, "value", "meaning", "assumed because"), *rows_of(self)]
        cell = '<td style="text-align:left">{}</td>'
        lines = ("".join(cell.format(html.escape(item)) for item in row) for row in rows)
        return "<table><tr>" + "</tr><tr>".join(lines) + "</tr></table>"


def rows_of(options: Options, is_whole: bool = False) -> list[tuple[str, str, str, str]]:
    """Each option's name, value, meaning and, if it is still our guess, why."""
    changed, values = options._changes(), options.to_dict()
    return [
        (name, text.to_toml(values[name]), spec.meaning, "" if name in changed else spec.assumed)
        for name, spec in options._options.items()
        if is_whole or name in changed or not spec.is_minor
    ]


def guesses_in(options: Options) -> list[str]:
    """The options that are still our guess."""
    return [name for name, _, _, why in rows_of(options) if why]


class GameRules(Options):
    """The options of one game."""

    def to_toml(self) -> str:
        """A commented rules file that holds these options."""
        blocks = []
        for name, value, meaning, assumed in rows_of(self, is_whole=True):
            key = (
                name
                if re.fullmatch(r"\w+", name, re.ASCII)
                else json.dumps(name, ensure_ascii=False)
            )
            notes = [meaning, f"ASSUMED: {assumed}"] if assumed else [meaning]
            comments = [f"# {line}\n" for note in notes for line in textwrap.wrap(note, 90)]
            blocks.append(f"{''.join(comments)}{key} = {value}\n")
        return "".join(f"\n{block}" if block[0] == "#" else block for block in blocks).lstrip()

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """The options in a TOML file, with defaults for the rest."""
        values = read_rules(path)
        try:
            return cls._from(values)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None

    @classmethod
    def _from(cls, value: object) -> Self:
        return cls.load(value) if isinstance(value, (str, os.PathLike)) else super()._from(value)

    def _with_settings(self, settings: Iterable[str]) -> Self:
        return type(self)(**with_settings(self.to_dict(), settings))


RulesLike = GameRules | Mapping[str, Any] | str | os.PathLike[str] | None
"""How a user gives rules: as an object, a dict or a TOML file."""


def read_rules(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        return _read_toml(Path(path).expanduser())
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def split_setting(setting: str) -> tuple[str, str, str]:
    """`partition("=")`, but a card's name may begin with that sign."""
    key, equals, value = setting[1:].partition("=")
    return setting[:1] + key, equals, value


def with_settings(values: Mapping[str, Any], settings: Iterable[str]) -> dict[str, Any]:
    """Apply `KEY=VALUE` texts. A dotted key sets one entry of a table."""
    changed, known = dict(values), {option_key(name): name for name in values}
    for setting in settings:
        key, equals, value = split_setting(setting)
        if not equals:
            raise InputError(f"Write a rule as KEY=VALUE, not {text.brief(setting)}.")
        name, _, entry = text.key_name(key).partition(".")
        parsed = text.parse_value(value)
        if option_key(key) in known:
            name = known[option_key(key)]
        elif entry:
            table = changed[name] if isinstance(changed.get(name), dict) else {}
            parsed = table | {entry: parsed}
        changed[name] = parsed
    return changed


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read this rules file ({error.strerror}).") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError("a rules file may be at most 1 MiB. Is this the right file?")
    try:
        content = data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise InputError("this is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    lines = unicodedata.normalize("NFKC", content).splitlines()  # no-break spaces, wide letters
    try:
        return tomllib.loads("\n".join(_lower_truth(line) for line in lines) + "\n")
    except (ValueError, RecursionError) as error:
        remedy = (
            'Write one `key = value` a line, words in "quotes"; `simkit rules` prints a sample.'
        )
        raise InputError(f"not valid TOML: {error}. {remedy}") from None


def _lower_truth(line: str) -> str:
    """TOML wants `true`; people write `True`."""
    key, equals, rest = line.partition("=")
    is_truth = rest.partition("#")[0].strip().lower() in ("true", "false")
    return key + equals + rest.lower() if is_truth else line

"""Values as people type them, and as simkit writes them back."""

import json
import math
import numbers
import re
import secrets
import shlex
import sys
import tomllib
from collections.abc import Iterable, Mapping
from typing import Any

import mslex
import numpy as np

from simkit.errors import InputError, unknown

_TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_SUFFIXES = {"k": 1e3, "m": 1e6, "b": 1e9, "g": 1e9}
Record = dict[str, Any]
"""A JSON object, such as a manifest or a transcript."""


def key_name(key: object) -> str:
    return str(key).strip().lower().replace("-", "_")


def brief(value: object) -> str:
    """A value for an error message."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def command(*words: object) -> str:
    """A simkit command to paste into this system's shell."""
    return f"simkit {quoted(*words)}"


def quoted(*words: object) -> str:
    quote = mslex.quote if sys.platform == "win32" else shlex.quote
    return " ".join(quote(str(word)) for word in words)


def parse_value(text: str) -> Any:
    """A TOML value, a list without its brackets, or else the bare word."""
    for candidate in (text, f"[{text}]") if "," in text else (text,):
        try:
            return tomllib.loads(f"value = {candidate}")["value"]
        except (ValueError, RecursionError):
            continue
    return text.strip()


def split_commas(text: str) -> list[str]:
    """Split at the commas that are outside brackets and double quotes."""
    parts, depth = [""], 0
    for char in re.findall(r'"(?:\\.|[^"\\])*"|.', text, re.DOTALL):
        before = parts[-1].rstrip()
        opens = char in "[{" or (char == "(" and (depth > 0 or before.endswith("=")))
        depth += opens - (char in "]})" and depth > 0)
        if char == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += char
    return [part.strip() for part in parts if part.strip()]


def literal(value: object) -> str:
    """As JSON, unless that would lose a tuple."""
    written = json.dumps(value, separators=(",", ":"))
    return written if json.loads(written) == value else repr(value)


def to_toml(value: object) -> str:
    if isinstance(value, Mapping):
        return "{ " + ", ".join(f"{key} = {to_toml(item)}" for key, item in value.items()) + " }"
    return json.dumps(value)


def _as_number(value: object) -> Any:
    if isinstance(value, str):
        for kind in (int, float):
            try:
                return kind(value)
            except ValueError:
                continue
    return value


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    value = _as_number(value)
    is_real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_real and abs(value) < 1e300 and low <= value <= high):
        raise InputError(f"{name} must be a number{_span(low, high)}, not {brief(value)}.")
    return float(value)


def integer(name: str, value: object, low: float = -(2**63), high: float = 2**63 - 1) -> int:
    if type(value) is int and low <= value <= high:
        return value
    value = _as_number(value)
    is_real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not (is_real and low <= value <= high and value == int(value)):
        raise InputError(f"{name} must be a whole number{_span(low, high)}, not {brief(value)}.")
    return int(value)


def _span(low: float, high: float) -> str:
    if low <= -(2**63):
        return "" if high >= 2**63 - 1 else f" of at most {high:,}"
    return f" of at least {low:,}" if high == math.inf else f" from {low:,} to {high:,}"


def count(name: str, value: object, high: int) -> int:
    """A positive count, also written as 1e6, 1_000_000, 1,000,000 or 2M."""
    if isinstance(value, str):
        value = value.strip().lower()
        if re.fullmatch(r"\d{1,3}([, ]\d{3})+", value):
            value = re.sub("[, ]", "", value)
        elif scaled := re.fullmatch(r"(\d{1,20}(?:\.\d+)?) ?([kmbg])", value):
            value = round(float(scaled[1]) * _SUFFIXES[scaled[2]])
    return integer(name, value, 1, high)


def choose_seed(seed: int | None) -> int:
    """The one given, checked, or else a fresh one."""
    return secrets.randbelow(10**9) if seed is None else integer("seed", seed, 0)


def boolean(name: str, value: object) -> bool:
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    word = {"0": "no", "1": "yes"}.get(key_name(value), key_name(value))
    if word not in _TRUTH:
        raise InputError(f"{name} must be true or false, not {brief(value)}.")
    return _TRUTH[word]


def choice(name: str, value: object, choices: Iterable[str]) -> str:
    """One of `choices`, in any letter case."""
    by_key = {key_name(option): option for option in choices}
    if key_name(value) not in by_key:
        raise unknown(name, value, by_key.values())
    return by_key[key_name(value)]


def integers(
    name: str, value: object, low: int, high: int, size: int | None = None
) -> tuple[int, ...]:
    """A list of whole numbers, of a given length if `size` says so."""
    if not isinstance(value, (list, tuple, np.ndarray, range)) or size not in (None, len(value)):
        wanted = "whole numbers" if size is None else f"{size} whole numbers"
        raise InputError(f"{name} must be a list of {wanted}, not {brief(value)}.")
    return tuple(integer(f"Each of {name}", item, low, high) for item in value)


def by_key(name: str, table: Mapping[Any, Any]) -> dict[str, Any]:
    """A table with its keys in lower case."""
    found: dict[str, Any] = {}
    for key, value in table.items():
        if key_name(key) in found:
            raise InputError(f"{name} sets '{key_name(key)}' twice. Keep one.")
        found[key_name(key)] = value
    return found


def rate(name: str, value: object, below: float, example: str) -> float:
    """A win rate, as a fraction or a percentage."""
    written = value.strip() if isinstance(value, str) else ""
    found = number(name, written[:-1]) / 100 if written.endswith("%") else number(name, value)
    if not 0 <= found < below:
        raise InputError(
            f"{name} must be a win rate from 0 to under {below}, not {brief(value)}. "
            f"Write {example}."
        )
    return found

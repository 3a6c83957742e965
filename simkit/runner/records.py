"""What a manifest says about who played what, and how to get the same match back from it."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from simkit import games
from simkit.core import entries, text
from simkit.core.entrant import Entrant
from simkit.core.game import Game
from simkit.core.options import GameRules
from simkit.core.strategy import parameter_values, traits
from simkit.errors import InputError
from simkit.jit.rng import STREAMS_VERSION

Record = dict[str, Any]
MAX_GAMES = 10**10


def choose_seed(seed: Any) -> int:
    return secrets.randbelow(10**9) if seed is None else text.whole("seed", seed, 0)


def describe(game: Game, rules: GameRules, seed: int, entrants: Sequence[Entrant]) -> Record:
    return {
        "game": game.name,
        "rules": rules.to_dict(),
        "rules_version": game.rules_version,
        "streams_version": STREAMS_VERSION,
        "seed": seed,
        "entrants": [_describe(entrant) for entrant in entrants],
    }


def _values(entrant: Entrant) -> Record:
    own = {name: trait.to_dict() for name, trait in traits(entrant.strategy).items()}
    return parameter_values(entrant.strategy) | own


def _describe(entrant: Entrant) -> Record:
    return {
        "label": entrant.label,
        "name": entrant.name,
        "entry": entries.typed(entrant),
        "bundled": entrant.bundled,
        "parameters": _values(entrant),
        "source_hash": entrant.survey.digest,
    }


def game_and_rules(record: Mapping[str, Any]) -> tuple[Game, GameRules]:
    game = games.get(record["game"])
    return game, game.rules_type(**record["rules"])


def own_strategy_flags(record: Mapping[str, Any]) -> list[str]:
    """The `-s` flags that name a run's own strategies again."""
    names = dict.fromkeys(e["name"] for e in record["entrants"] if not e["bundled"])
    return [word for name in names for word in ("-s", name)]


def rule_flags(rules: GameRules) -> list[str]:
    settings = [
        f"{k}={v if isinstance(v, str) else text.to_toml(v)}" for k, v in rules._changes().items()
    ]
    return [word for setting in settings for word in ("--set", setting)]


def restore(
    record: Mapping[str, Any],
    supplied: entries.Entries | None,
    again: str,
    needed: Sequence[int] | None = None,
) -> list[Entrant]:
    """A run's entrants, or those `needed`, with their stored parameters.

    Nothing stored is ever run: users' code comes from `supplied` and must have the stored hash.
    `again` is the command that would supply it.
    """
    game = games.get(record["game"])
    if (record["rules_version"], record["streams_version"]) != (
        game.rules_version,
        STREAMS_VERSION,
    ):
        raise InputError("This run was played under another version of the rules or streams.")
    given = entries.resolve(game, supplied)
    for entrant in given:
        _refuse_stranger(entrant, record["entrants"])
    restored = []
    for index in range(len(record["entrants"])) if needed is None else needed:
        stored = record["entrants"][index]
        candidates = [e for e in given if _class_name(e.name) == _class_name(stored["name"])]
        if stored["bundled"]:
            candidates = entries.resolve(game, stored["name"])
        if not candidates:
            raise InputError(
                f"'{stored['label']}' is your own strategy, and a run never stores code. "
                f"Name it again (in Python, pass strategies=[...]):\n  {again}"
            )
        values = stored["parameters"]
        candidates = [
            e.with_values(values) for e in candidates if values.keys() <= _values(e).keys()
        ]
        same = [e for e in candidates if e.survey.digest == stored["source_hash"]]
        if not same:
            remedy = (
                f"Install simkit {record['versions']['simkit']}"
                if stored["bundled"]
                else "Restore it"
            )
            raise InputError(
                f"The source of '{stored['label']}' ({stored['name']}) has changed since this run: "
                "its code, or a helper or global that it reads. "
                f"{remedy}, or start a new run."
            )
        restored.append(replace(same[0], label=stored["label"]))
    return restored


def _class_name(name: str) -> str:
    return name.rpartition("::")[2]


def _refuse_stranger(entrant: Entrant, stored: Sequence[Record]) -> None:
    """Whatever is named again must be in the run, with the same parameters if it has any."""
    namesakes = [e for e in stored if _class_name(e["name"]) == _class_name(entrant.name)]
    customised = bool(entries.settings(entrant.strategy))
    if customised and _values(entrant) not in [e["parameters"] for e in namesakes]:
        namesakes = []
    if not namesakes and (entrant.bundled or customised):
        played = ", ".join(e["entry"] for e in stored)
        raise InputError(f"{entries.typed(entrant)} is not in this run, which has: {played}.")


def refuse_changes(record: Mapping[str, Any], **given: Any) -> None:
    """On resuming, each setting that is given must be what the run has."""
    changes = []
    for name, value in given.items():
        if name == "rules" and value is not None:
            new = games.get(record["game"]).rules_type._from(value).to_dict()
            pairs = [(key, record["rules"].get(key), item) for key, item in new.items()]
        else:
            pairs = [] if value is None else [(name, record[name], value)]
        changes += [
            f"{k} was {old!r} and is now {now!r}"
            for k, old, now in pairs
            if str(old) != now and old != now
        ]
    if changes:
        raise InputError(
            f"Cannot resume with other settings: {'; '.join(changes)}. "
            "Leave them out, or start a new run."
        )


def setup_flags(record: Mapping[str, Any]) -> list[object]:
    """The flags that give a run's game, players, seed and rules."""
    game, rules = game_and_rules(record)
    players = ["--players", record["players"]] if record.get("players") else []
    return ["--game", game.name, *players, "--seed", record["seed"], *rule_flags(rules)]


def entry(stored: Mapping[str, Any]) -> str:
    """A stored entrant as it would be typed, with its label if that is not the automatic one."""
    automatic = stored["label"].partition("#")[0] == stored["entry"].rpartition("::")[2]
    return str(stored["entry"]) if automatic else f"{stored['label']}={stored['entry']}"


def entry_flags(record: Mapping[str, Any], indices: Iterable[int]) -> list[str]:
    return [word for index in indices for word in ("-s", entry(record["entrants"][index]))]

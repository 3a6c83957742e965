"""What a manifest says about who played what, and how to get the same match back from it."""

import contextlib
from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

from simkit.core import bundled, text
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.options import GameRules
from simkit.core.sides import BY_SCORE, BY_WIN, OBJECTIVES, Sides
from simkit.core.strategy import arguments, parameter_values, plain_arguments, traits
from simkit.core.text import Record
from simkit.errors import InputError
from simkit.jit.streams import STREAMS_VERSION
from simkit.lookup import entries
from simkit.lookup.catalogue import of_record

MAX_GAMES = 10**10
_LONGEST_SUMMARY = 300


def describe(game: GameAdapter, rules: GameRules, seed: int, entrants: Sequence[Entrant]) -> Record:
    return {
        **game.describe(),
        "rules": rules.to_dict(),
        "rules_version": game.rules_version,
        "streams_version": STREAMS_VERSION,
        "seed": seed,
        "entrants": [describe_entrant(entrant) for entrant in entrants],
    }


def values(entrant: Entrant) -> Record:
    own = {name: trait.to_dict() for name, trait in traits(entrant.strategy).items()}
    return parameter_values(entrant.strategy) | own


def describe_entrant(entrant: Entrant) -> Record:
    strategy, plain = entrant.strategy, plain_arguments(entrant.strategy)
    return {
        "label": entrant.label,
        "name": bare_name(entrant.name) if entrant.bundled else entrant.name,
        "entry": entries.typed(entrant),
        "bundled": entrant.bundled,
        "summary": summary(type(strategy)),
        "parameters": values(entrant),
        "arguments": plain,
        "exact_arguments": {k: text.literal(v) for k, v in plain.items()},
        "unstored_arguments": [name for name in arguments(strategy) if name not in plain],
        "source_hash": entrant.fingerprint.digest,
        **({"handicap": dict(entrant.handicap)} if entrant.handicap else {}),
    }


def summary(cls: type) -> str:
    """The first paragraph of a strategy's own docstring."""
    return " ".join((cls.__doc__ or "").strip().partition("\n\n")[0].split())[:_LONGEST_SUMMARY]


def cast(record: Record) -> list[tuple[str, str]]:
    """Each entrant's label, and what it does. Those that are alike but for numbers share a line."""
    labels: dict[tuple[str, str], list[str]] = {}
    for entrant in record["entrants"]:
        said = entrant.get("summary", "")
        if entrant["bundled"] and not said:
            with contextlib.suppress(InputError):
                said = summary(bundled.strategy(of_record(record), entrant["name"]))
        labels.setdefault((entrant["name"], said), []).append(entrant["label"])
    return [
        (", ".join(own), said or f"{name}, which has no docstring to say how it plays.")
        for (name, said), own in labels.items()
    ]


def stored_arguments(stored: Record) -> Record:
    exact = {k: entries.literal(v) for k, v in stored.get("exact_arguments", {}).items()}
    return {**stored.get("arguments", {}), **exact}


def bare_name(name: str) -> str:
    """Without a file, a parent folder or a version."""
    return PurePath(name.rpartition("::")[2]).name.partition("@")[0]


def game_and_rules(record: Record) -> tuple[GameAdapter, GameRules]:
    game = of_record(record)
    return game, game.rules(record["rules"])


def sides_of(record: Record) -> Sides:
    """Of a run. In a study or a training, those of its first setting."""
    if "sides" in record:
        return Sides.read(record["sides"])
    return Sides.each_alone(record["players"] or record["player_counts"][0])


def cuts_stand(record: Record) -> bool:
    """Before version 0.3, a game that was cut counted as it stood, and runs had no `sides`."""
    return "sides" not in record


def is_by_score(record: Record) -> bool:
    """Then a game that is cut does not keep the points that it had."""
    return record.get("objective") == BY_SCORE and not cuts_stand(record)


def each_game(record: Record) -> list[Any]:
    """The parts that each describe a game. Only a balance study can have several."""
    return [record, *record.get("other_games", ())]


def refuse_changes(record: Record, **given: Any) -> None:
    """On resuming, each setting that is given must be what the run has."""
    changes = []
    for name, value in given.items():
        if name == "rules" and value is not None:
            new = of_record(record).rules(value).to_dict()
            pairs = [(key, record["rules"].get(key), item) for key, item in new.items()]
        elif name == "objective" and value is not None:
            pairs = [(name, record.get(name, BY_WIN), text.choice(name, value, OBJECTIVES))]
        else:
            pairs = [] if value is None else [(name, record.get(name, value), value)]
        changed = [(key, old, now) for key, old, now in pairs if str(old) != now and old != now]
        changes += [f"{key} was {old!r} and is now {now!r}" for key, old, now in changed]
    if changes:
        raise InputError(
            f"Cannot resume with other settings: {'; '.join(changes)}. "
            "Leave them out, or start a new run."
        )

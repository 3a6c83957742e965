"""What a manifest says about who played what, and how to get the same match back from it."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from simkit.core import bundled, text
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.options import GameRules
from simkit.core.sides import BY_SCORE, BY_WIN, OBJECTIVES, Sides
from simkit.core.strategy import arguments, parameter_values, plain_arguments, traits
from simkit.engine.adapter import TurnBasedGame
from simkit.errors import InputError
from simkit.jit.streams import STREAMS_VERSION
from simkit.lookup import catalogue, entries

Record = dict[str, Any]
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
    version = {"name": bare_name(entrant.name), "version": bundled.version(type(strategy))}
    return {
        "label": entrant.label,
        "name": entrant.name,
        "entry": entries.typed(entrant),
        "bundled": entrant.bundled,
        "summary": summary(type(strategy)),
        "parameters": values(entrant),
        "arguments": plain,
        "exact_arguments": {k: text.literal(v) for k, v in plain.items()},
        "unstored_arguments": [name for name in arguments(strategy) if name not in plain],
        "source_hash": entrant.fingerprint.digest,
        **({"handicap": dict(entrant.handicap)} if entrant.handicap else {}),
    } | (version if entrant.bundled else {})


def summary(cls: type) -> str:
    """The first paragraph of a strategy's own docstring."""
    return " ".join((cls.__doc__ or "").strip().partition("\n\n")[0].split())[:_LONGEST_SUMMARY]


def cast(record: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each entrant's label, and what it does. Those that are alike but for numbers share a line."""
    labels: dict[tuple[str, str], list[str]] = {}
    for entrant in record["entrants"]:
        said = entrant.get("summary", "")
        if entrant["bundled"] and not said:
            with contextlib.suppress(InputError):
                said = summary(bundled.bundled(game_of(record), entrant["name"]))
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


def game_of(record: Mapping[str, Any]) -> GameAdapter:
    """A user's own game comes without its code: it can be reported on, but not played."""
    return (
        TurnBasedGame.described(record) if "definition" in record else catalogue.get(record["game"])
    )


def game_and_rules(record: Mapping[str, Any]) -> tuple[GameAdapter, GameRules]:
    game = game_of(record)
    return game, game.rules_type(**record["rules"])


def sides_of(record: Mapping[str, Any]) -> Sides:
    """Of a run. In a study or a training, those of its first setting."""
    if "sides" in record:
        return Sides.read(record["sides"])
    return Sides.each_alone(record["players"] or record["player_counts"][0])


def cuts_stand(record: Mapping[str, Any]) -> bool:
    """Before version 0.3, a game that was cut counted as it stood, and runs had no `sides`."""
    return "sides" not in record


def is_by_score(record: Mapping[str, Any]) -> bool:
    """Then a game that is cut does not keep the points that it had."""
    return record.get("objective") == BY_SCORE and not cuts_stand(record)


def each_game(record: Mapping[str, Any]) -> list[Any]:
    """The parts that each describe a game. Only a balance study can have several."""
    return [record, *record.get("other_games", ())]


def own_code_flags(record: Mapping[str, Any]) -> list[str]:
    """The flags that name a run's own games and strategies again."""
    names = dict.fromkeys(e["name"] for e in record["entrants"] if not e["bundled"])
    game_list = [game for game in map(game_of, each_game(record)) if not game.is_bundled]
    return [*game_flags(game_list), *(word for name in names for word in ("-s", name))]


def game_flags(game_list: Iterable[GameAdapter]) -> list[str]:
    return [word for game in game_list for word in ("--game", game.source)]


def objective_flags(record: Mapping[str, Any]) -> list[str]:
    """Unless it is the game's own."""
    usual = sides_of(record).objective(None)
    return [] if record.get("objective", usual) == usual else ["--objective", record["objective"]]


def rule_flags(rules: GameRules) -> list[str]:
    settings = [
        f"{k}={v if isinstance(v, str) else text.to_toml(v)}" for k, v in rules._changes().items()
    ]
    return [word for setting in settings for word in ("--set", setting)]


def refuse_changes(record: Mapping[str, Any], **given: Any) -> None:
    """On resuming, each setting that is given must be what the run has."""
    changes = []
    for name, value in given.items():
        if name == "rules" and value is not None:
            new = game_of(record).rules_type._from(value).to_dict()
            pairs = [(key, record["rules"].get(key), item) for key, item in new.items()]
        elif name == "objective" and value is not None:
            pairs = [(name, record.get(name, BY_WIN), text.choice(name, value, OBJECTIVES))]
        else:
            pairs = [] if value is None else [(name, record.get(name, value), value)]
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
    game_list, (_, rules) = map(game_of, each_game(record)), game_and_rules(record)
    players = ["--players", record["players"]] if record.get("players") else []
    return [
        *game_flags(game_list),
        *players,
        "--seed",
        record["seed"],
        *([] if "given_rules" in record else rule_flags(rules)),
    ]


def typed(record: Mapping[str, Any], index: int) -> str:
    """A stored entrant as it is typed today: a retired version needs its number."""
    stored = record["entrants"][index]
    name, version = stored["name"], stored.get("version", 1)
    if stored["bundled"] and version != bundled.version(bundled.bundled(game_of(record), name)):
        return f"{name}@{version}" + "".join(stored["entry"].partition(":")[1:])
    return str(stored["entry"])


def entry(record: Mapping[str, Any], index: int) -> str:
    """`typed`, with its label if that is not the automatic one."""
    label, written = record["entrants"][index]["label"], typed(record, index)
    automatic = label.partition("#")[0] == written.rpartition("::")[2]
    return written if automatic else f"{label}={written}"


def entry_flags(record: Mapping[str, Any], indices: Iterable[int]) -> list[str]:
    return [word for index in indices for word in ("-s", entry(record, index))]

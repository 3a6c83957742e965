"""Gets a run's games and entrants back. Nothing stored is ever run: users name their code again."""

import json
from collections.abc import Sequence
from dataclasses import replace

from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.strategy import arguments, plain_arguments
from simkit.core.text import Record
from simkit.errors import InputError
from simkit.jit.streams import STREAMS_VERSION
from simkit.lookup import catalogue, entries
from simkit.runs import manifests
from simkit.runs.manifests import bare_name


def game_list(
    record: Record, supplied: Sequence[catalogue.Choice], again: str
) -> list[GameAdapter]:
    """A run's games, with their code. That may have changed since; see `code_changes`."""
    stored = [catalogue.of_record(each) for each in manifests.each_game(record)]
    given = catalogue.get_all(choice for choice in supplied if choice is not None)
    for game in given:
        if not any(_are_namesakes(game, each) for each in stored):
            raise InputError(
                f"Cannot go on with other settings: game was '{stored[0].name}' and is now "
                f"'{game.name}'. Leave it out, or start a new run."
            )
    found: list[GameAdapter] = []
    for game in stored:
        free = [each for each in given if each not in found]
        found.append(game if game.is_bundled else _own_game(game, free, again))
    return found


def _are_namesakes(a: GameAdapter, b: GameAdapter) -> bool:
    return (a.name, a.is_bundled) == (b.name, b.is_bundled)


def _own_game(stored: GameAdapter, given: Sequence[GameAdapter], again: str) -> GameAdapter:
    def likeness(game: GameAdapter) -> tuple[bool, bool]:
        now = game.describe()["definition"]
        return now["source_hash"] == then["source_hash"], game.source == stored.source

    then = stored.describe()["definition"]
    if not (namesakes := [game for game in given if _are_namesakes(game, stored)]):
        raise InputError(
            f"{stored.title} is your own game, and a run never stores code. "
            f"Name it again (in Python, pass game=...):\n  {again}"
        )
    game = max(namesakes, key=likeness)
    now = game.describe()["definition"]
    if then["rules"].keys() - now["rules"].keys() or [*then["metrics"]] != [*now["metrics"]]:
        raise InputError(
            f"{game.title} has changed since this run: a rule is gone, or its metrics are others. "
            "Restore it, or start a new run."
        )
    return game


def restore(
    record: Record,
    game: GameAdapter,
    supplied: entries.Entries | None,
    again: str,
    needed: Sequence[int] | None = None,
) -> list[Entrant]:
    """A run's entrants, or those `needed`, with their stored values.

    Their source may have changed; see `code_changes`. `again` is the command that supplies them.
    """
    everyone = record["entrants"]
    stored_versions = record["rules_version"], record["streams_version"]
    if stored_versions != (game.rules_version, STREAMS_VERSION):
        raise InputError("This run was played under another version of the rules or streams.")
    first_arguments = {
        bare_name(e["name"]): manifests.stored_arguments(e)
        for e in reversed(everyone)
        if not e.get("unstored_arguments")
    }
    given = entries.distinct(entries.resolve(game, supplied, first_arguments))
    for entrant in given:
        _refuse_stranger(entrant, everyone)
    named = {bare_name(entrant.name) for entrant in given}
    missing = {bare_name(e["name"]) for e in everyone if not e["bundled"]} - named
    beside = [
        e for e in game.own_entries if bare_name(e if isinstance(e, str) else e.__name__) in missing
    ]
    given += entries.resolve(game, beside, first_arguments)
    restored = []
    for index in range(len(everyone)) if needed is None else needed:
        stored = everyone[index]
        own = [entrant for entrant in given if not _is_another(entrant, stored, everyone)]
        candidates = entries.resolve(game, stored["name"]) if stored["bundled"] else own
        if stored["bundled"] and stored["parameters"].get("guide"):
            candidates = [_with_stored_values(each, stored).fitted(game) for each in candidates]
        restored.append(_likeliest(stored, candidates, again))
    return restored


def _is_another(entrant: Entrant, stored: Record, everyone: Sequence[Record]) -> bool:
    """Whether a namesake is recognised as some other entrant, as in v1.py::Bot and v2.py::Bot."""
    marks = {"source_hash": entrant.fingerprint.digest, "name": entrant.name}

    def fits(record: Record) -> bool:
        return any(record[key] == mark for key, mark in marks.items())

    return not fits(stored) and any(map(fits, everyone))


def _likeliest(stored: Record, given: Sequence[Entrant], again: str) -> Entrant:
    unstored = stored.get("unstored_arguments", [])
    namesakes = [
        entrant
        for entrant in given
        if bare_name(entrant.name) == bare_name(stored["name"])
        and entrant.bundled == stored["bundled"]
        and set(unstored) <= arguments(entrant.strategy).keys()
    ]
    if not namesakes:
        why = f", nor an object such as its argument '{unstored[0]}'" if unstored else ""
        raise InputError(
            f"'{stored['label']}' is your own strategy, and a run never stores code{why}. "
            f"Name it again (in Python, pass strategies=[...]):\n  {again}"
        )
    candidates = [
        _with_stored_values(entrant, stored)
        for entrant in namesakes
        if stored["parameters"].keys() <= manifests.values(entrant).keys()
    ]
    if not candidates:
        raise InputError(
            f"The source of '{stored['label']}' ({stored['name']}) has changed since this run: "
            "a parameter is gone. Restore it, or start a new run."
        )

    def likeness(entrant: Entrant) -> tuple[bool, ...]:
        same = entrant.fingerprint.digest == stored["source_hash"]
        return same, entrant.name == stored["name"], entrant.label == stored["label"]

    best = max(candidates, key=likeness)
    mode = stored.get("mode") if best.fingerprint.digest == stored["source_hash"] else None
    own = {"label": stored["label"], "handicap": stored.get("handicap", {})}
    return replace(best, plain=mode == "plain", settled=bool(mode), **own)


def _with_stored_values(entrant: Entrant, stored: Record) -> Entrant:
    plain = plain_arguments(entrant.strategy)
    surplus = plain.keys() - stored.get("arguments", plain).keys()
    return entrant.with_values(stored["parameters"] | manifests.stored_arguments(stored), surplus)


def _refuse_stranger(entrant: Entrant, stored: Sequence[Record]) -> None:
    """Whatever is named again must be in the run, with the same values if it has any."""
    now = manifests.describe_entrant(entrant)
    namesakes = [e for e in stored if bare_name(e["name"]) == bare_name(entrant.name)]
    if customised := bool(entries.settings(entrant.strategy)):
        namesakes = [e for e in namesakes if e["parameters"].items() <= now["parameters"].items()]
    if now["arguments"]:
        arguments = json.loads(json.dumps(now["arguments"]))
        namesakes = [e for e in namesakes if e.get("arguments", arguments) == arguments]
    if not namesakes and (entrant.bundled or customised or now["arguments"]):
        played = ", ".join(e["entry"] for e in stored)
        raise InputError(f"{entries.typed(entrant)} is not in this run, which has: {played}.")

"""When a run's code has changed, a sample of its stored games decides whether it may go on."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from simkit.core.entrant import Entrant
from simkit.errors import InputError, StrategyError
from simkit.runner import records, store

SAMPLE = 300
"""Games for each entrant in doubt, if the run has so many."""

Replayed = tuple[int, bool]
"""A number of stored games that were played again, and whether they came out the same."""

_MAKERS = ("simkit", "python", "numba", "numpy")  # each has a say in what a source plays


def edited(manifest: Mapping[str, Any], entrants: Mapping[int, Entrant]) -> list[int]:
    stored = manifest["entrants"]
    return [i for i, e in entrants.items() if e.survey.digest != stored[i]["source_hash"]]


def upgraded(manifest: Mapping[str, Any]) -> dict[str, list[str]]:
    """By name, the version then and now."""
    then, now = manifest["versions"], store.versions()
    return {name: [then[name], now[name]] for name in _MAKERS if then[name] != now[name]}


def confirm(
    manifest: Mapping[str, Any],
    changed: Sequence[int],
    sample: Iterable[Replayed],
    entrants: Sequence[Entrant],
) -> int:
    """The size of the sample, if all of it matches."""
    total = 0
    try:
        for games, same in sample:
            if not same:
                raise refusal(manifest, changed, entrants)
            total += games
    except StrategyError as error:
        raise InputError(f"{refusal(manifest, changed, entrants)}\n{error}") from None
    return total


def _blamed(manifest: Mapping[str, Any], changed: Sequence[int]) -> list[int]:
    """A release may edit bundled strategies, but not their play."""
    excused = "simkit" in upgraded(manifest)
    return [i for i in changed if not (excused and manifest["entrants"][i]["bundled"])]


def refusal(
    manifest: Mapping[str, Any], changed: Sequence[int], entrants: Sequence[Entrant]
) -> InputError:
    stored = [manifest["entrants"][index] for index in _blamed(manifest, changed)]
    lines = [
        f"The source of '{e['label']}' ({e['name']}) has changed since this run: its code, or a "
        "helper or global that it reads."
        for e in stored
    ]
    lines += [f"It was played with {k} {a}, not {b}." for k, (a, b) in upgraded(manifest).items()]
    lines += [
        f"'{e.label}' uses {e.unrepeatable}, which no seed repeats."
        for e in entrants
        if e.unrepeatable
    ]
    remedy = "Restore it" if stored else "Install what it was played with"
    return InputError(
        f"{' '.join(lines)} Stored games now come out differently. {remedy}, or start a new run."
    )


def accept(
    manifest: dict[str, Any], entrants: Sequence[Entrant], changed: Sequence[int], games: int
) -> None:
    """Make today's code the run's own, and note that `games` were checked."""
    stored = manifest["entrants"]
    if games:
        hashes = {
            stored[index]["label"]: [stored[index]["source_hash"], entrants[index].survey.digest]
            for index in _blamed(manifest, changed)
        }
        check = {"after_games": manifest["progress"]["games_done"], "games_replayed": games}
        check |= {"source_hashes": hashes, "versions": upgraded(manifest)}
        manifest.setdefault("sample_checks", []).append(check)
    for index in changed:
        stored[index] = records.describe_entrant(entrants[index])
    manifest["versions"] = store.versions()


def notes(manifest: Mapping[str, Any]) -> list[str]:
    """What a report says of each check."""
    found = []
    for check in manifest.get("sample_checks", ()):
        changes = [f"the source of {label} changed" for label in check["source_hashes"]]
        changes += [f"{name} went from {a} to {b}" for name, (a, b) in check["versions"].items()]
        found.append(
            f"After {check['after_games']:,} games, {' and '.join(changes)}. The run went on "
            f"because a sample of {check['games_replayed']:,} stored games was checked, and "
            "replayed the same; a rarer change in play would not show in it."
        )
    return found

"""When a run's code has changed, a sample of its stored games decides whether it may go on."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from simkit.core.entrant import Entrant
from simkit.core.game import Game
from simkit.errors import GameError, InputError, StrategyError
from simkit.runner import records, store

SAMPLE = 300
"""Games for each entrant in doubt, if the run has so many."""

Replayed = tuple[int, bool]
"""A number of stored games that were played again, and whether they came out the same."""

_MAKERS = ("simkit", "python", "numba", "numpy")  # each has a say in what a source plays


@dataclass
class Changes:
    """Between a run's code and today's. It is false if nothing differs."""

    manifest: dict[str, Any]
    game_list: Sequence[Game]
    entrants: Mapping[int, Entrant]
    """By their place in the run; perhaps not all."""

    @property
    def edited(self) -> list[int]:
        stored = self.manifest["entrants"]
        return [i for i, e in self.entrants.items() if e.survey.digest != stored[i]["source_hash"]]

    @property
    def edited_games(self) -> dict[str, list[str]]:
        """By title, the source hash then and now."""
        pairs = zip(records.each_game(self.manifest), self.game_list, strict=True)
        hashes = {
            game.title: [side["definition"]["source_hash"] for side in (stored, game.describe())]
            for stored, game in pairs
            if "definition" in stored
        }
        return {title: pair for title, pair in hashes.items() if pair[0] != pair[1]}

    @property
    def upgraded(self) -> dict[str, list[str]]:
        """By name, the version then and now."""
        then, now = self.manifest["versions"], store.versions()
        return {name: [then[name], now[name]] for name in _MAKERS if then[name] != now[name]}

    @property
    def doubted(self) -> list[int]:
        """The entrants whose stored games may no longer come out the same."""
        return [*self.entrants] if self.upgraded or self.edited_games else self.edited

    def __bool__(self) -> bool:
        return bool(self.doubted)

    @property
    def _blamed(self) -> list[int]:
        """A release may edit bundled strategies, but not their play."""
        stored, excused = self.manifest["entrants"], "simkit" in self.upgraded
        return [index for index in self.edited if not (excused and stored[index]["bundled"])]

    def confirm(self, sample: Iterable[Replayed]) -> int:
        """The size of the sample, if all of it matches."""
        total = 0
        try:
            for games, same in sample:
                if not same:
                    raise self.refusal()
                total += games
        except (StrategyError, GameError) as error:
            raise InputError(f"{self.refusal()}\n{error}") from None
        return total

    def refusal(self) -> InputError:
        stored = [self.manifest["entrants"][index] for index in self._blamed]
        sources = [*self.edited_games, *(f"'{e['label']}' ({e['name']})" for e in stored)]
        lines = [
            f"The source of {source} has changed since this run: its code, or a helper or global "
            "that it reads."
            for source in sources
        ]
        lines += [f"It was played with {k} {a}, not {b}." for k, (a, b) in self.upgraded.items()]
        lines += [
            f"'{e.label}' uses {e.unrepeatable}, which no seed repeats."
            for e in self.entrants.values()
            if e.unrepeatable
        ]
        remedy = "Restore it" if sources else "Install what it was played with"
        return InputError(
            f"{' '.join(lines)} Stored games now come out differently. "
            f"{remedy}, or start a new run."
        )

    def accept(self, games: int) -> None:
        """Make today's code the run's own, and note that `games` were checked."""
        manifest, stored = self.manifest, self.manifest["entrants"]
        if games:
            hashes = self.edited_games | {
                stored[i]["label"]: [stored[i]["source_hash"], self.entrants[i].survey.digest]
                for i in self._blamed
            }
            check = {"after_games": manifest["progress"]["games_done"], "games_replayed": games}
            check |= {"source_hashes": hashes, "versions": self.upgraded}
            manifest.setdefault("sample_checks", []).append(check)
        for index in self.edited:
            stored[index] = records.describe_entrant(self.entrants[index])
        for record, game in zip(records.each_game(manifest), self.game_list, strict=True):
            record |= json.loads(json.dumps(game.describe()))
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

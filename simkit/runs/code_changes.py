"""Whether a run may go on with today's code: by source hashes, or else by a sample of its games."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.text import Record
from simkit.core.user_code import global_state
from simkit.errors import GameError, InputError, StrategyError
from simkit.jit.fingerprints import CodeFingerprint, is_comparable
from simkit.runs import manifests, store

SAMPLE = 300
"""Games for each entrant in doubt, if the run has so many."""

Replayed = tuple[int, bool]
"""A number of stored games that were played again, and whether they came out the same."""

NEW_RUN = "start a new run: leave out --resume, and give another folder with --out."

_MAKERS = ("simkit", "python", "numba", "numpy")  # each has a say in what a source plays


@dataclass
class CodeChanges:
    """Between a run's code and today's. It is false if nothing differs."""

    manifest: Record
    game_list: Sequence[GameAdapter]
    entrants: Mapping[int, Entrant]
    """By their place in the run; perhaps not all."""

    @property
    def edited(self) -> list[int]:
        stored = self.manifest["entrants"]
        return [
            i for i, e in self.entrants.items() if e.fingerprint.digest != stored[i]["source_hash"]
        ]

    @property
    def edited_games(self) -> dict[str, list[str]]:
        """By title, the source hash then and now."""
        pairs = zip(manifests.each_game(self.manifest), self.game_list, strict=True)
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
        is_unseen = any(_has_unseen_inputs(game.fingerprint) for game in self.game_list)
        if self.upgraded or self.edited_games or (is_unseen and self._is_repeatable):
            return [*self.entrants]
        unseen = (i for i, e in self.entrants.items() if _has_unseen_inputs(e.fingerprint))
        return sorted({*self.edited, *(unseen if self._is_repeatable else ())})

    @property
    def fingerprints(self) -> list[CodeFingerprint]:
        of_games = (game.fingerprint for game in self.game_list if game.fingerprint)
        return [*of_games, *(entrant.fingerprint for entrant in self.entrants.values())]

    @property
    def _is_repeatable(self) -> bool:
        """A batch may go to a service or a GPU, which need not answer alike each time."""
        has_model = any(entrant.is_batched for entrant in self.entrants.values())
        return not (has_model or any(map(global_state.unrepeatable, self.fingerprints)))

    def __bool__(self) -> bool:
        return bool(self.doubted)

    def refuse_edits(self) -> None:
        """Even if a sample would agree, since an edit may change only rare games."""
        if edits := " ".join(self._edits()):
            raise InputError(f"{edits} A run never mixes two versions. Restore it, or {NEW_RUN}")

    def _edits(self) -> list[str]:
        """Those that are sure. A release may reword what it bundles, or hash in another way."""
        records_of_games = (each.get("definition") for each in manifests.each_game(self.manifest))
        games = [d for d in records_of_games if d and d["title"] in self.edited_games]
        entrants = [self.manifest["entrants"][index] for index in self.edited]
        sources = [(d["title"], d) for d in games]
        sources += [(f"'{e['label']}' ({e['name']})", e) for e in entrants]
        return [
            f"The source of {name} has changed since this run: its code, or a helper or global "
            f"that it reads{', or the names or text of its cards' if 'cards' in stored else ''}."
            for name, stored in sources
            if is_comparable(stored["source_hash"])
            and not (stored["bundled"] and "simkit" in self.upgraded)
        ]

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
        edits = self._edits()
        lines = [f"It was played with {k} {a}, not {b}." for k, (a, b) in self.upgraded.items()]
        chancy = [e for e in self.entrants.values() if e.unrepeatable]
        lines += [f"'{e.label}' uses {e.unrepeatable}, which no seed repeats." for e in chancy]
        lines += ["Stored games now come out differently."]
        if edits:
            remedy = "Restore it"
        elif self.upgraded:
            lines += self._fixes_since() + (
                ["Or your own code has changed."] if self._has_own_code else []
            )
            remedy = "Install what it was played with"
        else:
            remedy = "Restore any file or model that the code reads"
        return InputError(f"{' '.join(edits + lines)} {remedy}, or {NEW_RUN}")

    @property
    def _has_own_code(self) -> bool:
        has_own_game = not all(game.is_bundled for game in self.game_list)
        return has_own_game or not all(entrant.bundled for entrant in self.entrants.values())

    def _fixes_since(self) -> list[str]:
        """Those of version 0.3 that change how a game goes, if they bear on this run."""
        entrants, game = self.entrants.values(), self.game_list[0]
        has_head_start = self.manifest["kind"] == "handicap" or any(e.handicap for e in entrants)
        samples = game.fingerprint and (game.looks_ahead or any(e.looks_ahead for e in entrants))
        fixes = {
            "Look-ahead then knew more than a seat has seen.": samples,
            "`search` then let a game that went on and on count as it stood.": samples,
            "A head start was then added after the game.": has_head_start,
            "Assigning one pile to another could then duplicate cards.": not game.is_bundled,
        }
        is_older = self.manifest["versions"]["simkit"].startswith(("0.1.", "0.2."))
        return [fix for fix, bears in fixes.items() if bears and is_older]

    def accept(self, games: int) -> None:
        """Make today's code the run's own, and note that `games` were checked."""
        manifest, stored = self.manifest, self.manifest["entrants"]
        if games and self.upgraded:
            check = {"after_games": manifest["progress"]["games_done"], "games_replayed": games}
            check |= {"source_hashes": {}, "versions": self.upgraded}
            manifest.setdefault("sample_checks", []).append(check)
        for index in self.edited:
            stored[index] = manifests.describe_entrant(self.entrants[index])
        for record, game in zip(manifests.each_game(manifest), self.game_list, strict=True):
            record |= json.loads(json.dumps(game.describe()))
        manifest["versions"] = store.versions()


def _has_unseen_inputs(fingerprint: CodeFingerprint | None) -> bool:
    return bool(fingerprint and global_state.has_unseen_inputs(fingerprint))


def refuse_other_winners(manifest: Record, game: GameAdapter, cuts: Callable[[], int]) -> None:
    """Runs from before version 0.3 knew no partners, and let a game that was cut be won."""
    if not manifests.cuts_stand(manifest):
        return
    stored = manifests.sides_of(manifest)
    now = game.sides(game.rules(manifest["rules"]), len(stored.of_seat))
    if now != stored:
        why = "each seat played for itself in it, and simkit now knows who plays with whom"
    elif count := cuts():
        why = f"{count:,} of its games were cut at a limit, and such games no longer have a winner"
    else:
        manifest["sides"] = now.to_dict()
        return
    raise InputError(f"This run can be read, but it cannot go on: {why}. Instead, {NEW_RUN}")


def notes(manifest: Record) -> list[str]:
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

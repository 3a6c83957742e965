"""A trained player's folder: `weights.npz`, and `player.json`, which says what they are for."""

import copy
import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from simkit.core import text
from simkit.core.adapter import GameAdapter
from simkit.core.options import GameRules
from simkit.core.strategy import BaseStrategy
from simkit.core.text import Record
from simkit.errors import InputError
from simkit.jit.blocks import aligned
from simkit.jit.fingerprints import is_comparable
from simkit.learning import network, player
from simkit.learning.network import Network

FORMAT, WEIGHTS = 1, "weights.npz"
PLAYER = "player.json"
"""The file that makes a folder a trained player."""


def about(game: GameAdapter, described: Record, settings: Sequence[Record]) -> Record:
    """`settings` have `rules` and `players`."""
    known = {"name": game.name, "bundled": game.is_bundled, "title": game.title}
    code = game.describe().get("definition", {}).get("source_hash")
    return {
        "format": FORMAT,
        "game": known,
        "code": code,
        "settings": settings,
        "inputs": described,
    }


def files(described: Record, weights: Network) -> Iterator[tuple[str, bytes]]:
    """The file that marks a folder as a player comes last."""
    np.savez(buffer := io.BytesIO(), **weights._asdict())
    yield WEIGHTS, buffer.getvalue()
    yield PLAYER, json.dumps(described).encode()


@dataclass(frozen=True, eq=False)
class TrainedPlayer:
    name: str
    about: Record
    weights: Network

    @classmethod
    def read(cls, folder: Path, name: str) -> "TrainedPlayer":
        try:
            described = json.loads((folder / PLAYER).read_bytes())
            if described["format"] > FORMAT:
                raise ValueError("a newer simkit wrote it")
            if missing := {"game", "code", "settings", "inputs"} - described.keys():
                raise ValueError(f"{PLAYER} lacks {', '.join(sorted(missing))}")
            with np.load(folder / WEIGHTS) as stored:
                layers = [aligned(stored[n].astype(np.float32)) for n in Network._fields]
            if not all(np.isfinite(layer).all() for layer in layers):
                raise ValueError("some weights are not numbers")
        except (OSError, ValueError, LookupError, TypeError, EOFError, zipfile.BadZipFile) as error:
            again = text.command("train", "--resume", "--out", folder)
            raise InputError(
                f"Cannot read the player in {name} ({error}). `{again}` writes its files anew."
            ) from None
        return cls(name, described, Network(*layers))

    def fit(self, strategy: BaseStrategy, game: GameAdapter) -> BaseStrategy:
        """A copy of a `NetworkPlayer` that has these weights, and reads this game's views."""
        own = self.about["game"]
        if (own["name"], own["bundled"]) not in game.lineage:
            raise InputError(
                f"{self.name} was trained for {own['title']}, so it cannot play {game.title}. "
                "Name that game with --game, or train another player."
            )
        try:
            features = game.features(self.about["inputs"])
            sizes = [network.shapes(features, width) for width in (network.WIDTH, network.NARROW)]
            if [layer.shape for layer in self.weights] not in sizes:
                raise InputError("its weights have other shapes than it needs")
        except (InputError, LookupError, TypeError) as error:
            raise InputError(
                f"{self.name} cannot play {game.title} as it is now: {error}. Train it again."
            ) from None
        twin = player.with_network(copy.copy(strategy), features, self.weights)
        vars(twin).update(_trained=self, _fits=game.source)
        return twin

    def caveat(self, game: GameAdapter, rules: GameRules, players: int) -> str:
        """Empty if it was trained for just this."""
        own, now = self.about["game"], rules.to_dict() | {"players": players}
        settings = [each["rules"] | {"players": each["players"]} for each in self.about["settings"]]
        gaps = min(([k for k in then if now.get(k) != then[k]] for then in settings), key=len)
        code = game.describe().get("definition", {}).get("source_hash")
        if (own["name"], own["bundled"]) != (game.name, game.is_bundled):
            other = f"{own['title']}, not for {game.title}"
        elif gaps:
            other = f"other rules than {', '.join(f'{k}={now.get(k)}' for k in gaps)}"
        elif (
            not game.is_bundled and is_comparable(self.about["code"]) and code != self.about["code"]
        ):
            other = f"an earlier version of {game.title}'s code"
        else:
            return ""
        return f"{self.name} was trained for {other}, so it may play badly here."

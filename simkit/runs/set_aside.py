"""Moves what miscompiled code played out of its run, which then starts again."""

import itertools
import json

from simkit.core.text import Record
from simkit.runs.store import MANIFEST, Store, write_atomically

_SUMMARIES = (".csv", ".png", ".html", ".json", ".npz")


def start_again(run: Store, folder: str, manifest: Record, difference: str) -> str:
    """`manifest` is the run's as it was opened. Returns what to tell the user.

    The new manifest comes first, so that after a kill no listed part is missing or wrong.
    """
    places = (run.path / f"set-aside-{number}" for number in itertools.count(1))
    aside, games = next(p for p in places if not p.exists()), sum(p["games"] for p in run.parts)
    old = json.dumps(run.manifest, indent=1).encode()
    restart = {"games": games, "folder": aside.name, "difference": difference}
    for entrant in manifest["entrants"]:
        entrant.pop("mode", None)
    run.start_over(manifest | {"restarts": [*manifest.get("restarts", ()), restart]})
    write_atomically(aside / "old-manifest.json", old)
    write_atomically(aside / "difference.txt", f"{difference}\n".encode())
    for item in list(run.path.iterdir()):
        if item.name == folder or (item.suffix in _SUMMARIES and item.name != MANIFEST):
            item.rename(aside / item.name)
    return (
        f"Compiled code differed from plain Python. The {games:,} games stored so far are set "
        f"aside in {aside}, and the run starts again uncompiled."
    )


def notes(manifest: Record) -> list[str]:
    """What a report says of each restart."""
    return [
        "This run started again, because compiled code differed from plain Python. That code then "
        "played in plain Python, and nothing that it played before is counted. "
        f"{restart['folder']}/difference.txt says where."
        for restart in manifest.get("restarts", ())
    ]

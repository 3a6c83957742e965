"""One game, move by move."""

import collections
import functools
import html
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from simkit.core import text
from simkit.core.adapter import UNFINISHED, GameAdapter
from simkit.core.match import Match
from simkit.core.options import GameRules
from simkit.core.seat import MOVES
from simkit.core.text import Record
from simkit.engine.adapter import TurnBasedGame
from simkit.errors import InputError
from simkit.lookup import catalogue
from simkit.replay import endings, page, review
from simkit.runs import restoring
from simkit.runs.store import FORMAT, PathName, write_file

MAX_FILE_BYTES = 1 << 28


class Transcript(Record):
    """The JSON form of a game. It prints as text, and a notebook shows it as a page."""

    @classmethod
    def _of(
        cls,
        game: GameAdapter,
        rules: GameRules,
        seed: int,
        game_id: int,
        deal: int,
        seats: list[str],
        scores: list[int],
        unfinished: bool,
        rounds: list[Record],
        more: Record,
    ) -> "Transcript":
        setup = {"format": FORMAT, **game.describe(), "rules": rules.to_dict(), "seed": seed}
        record = cls(
            setup, game_id=game_id, seats=seats, scores=scores, unfinished=unfinished, rounds=rounds
        )
        record |= more
        game.add_positions(record, deal)
        vars(record)["_game"] = game
        return record

    @functools.cached_property
    def _game(self) -> GameAdapter:
        return catalogue.of_record(self)

    @property
    def _title(self) -> str:
        if "seed" not in self:
            return f"{self._game.title}, a game from a real table"
        return f"{self._game.title}, game {self.get('game_id', 0)} of seed {self['seed']}"

    def __str__(self) -> str:
        totals = zip(self["seats"], self["scores"], strict=True)
        final = ", ".join(f"{seat} {label} {score}" for seat, (label, score) in enumerate(totals))
        cut = "Scores (unfinished)" if self.get(UNFINISHED) else "Final scores"
        cut += f", with the head starts {self['head_starts']}" if "head_starts" in self else ""
        advice = "\n\n" + "\n  ".join(page.advice_lines(self)) if "advice" in self else ""
        won = f"\n{endings.verdict(self)}" if self.keys() & {"sides", "roles"} else ""
        return f"{self._title}\n{self._game.narrate(self)}\n\n{cut}: {final}{won}{advice}"

    def review(self, samples: int = 1000, game: catalogue.Choice = None) -> pd.DataFrame:
        """Judge each move that was a choice, from the mover's view alone.

        The verdicts are also kept under "review", so that the text and the page show them. After
        `load`, pass your own `game` again.
        """
        played = self._with_code(game, "its moves cannot be reviewed")
        self["review"] = review.of_game(played, self, _checked(samples))
        self.pop("spotlight", None)
        return pd.DataFrame(self["review"])

    def advise(self, samples: int = 1000, game: catalogue.Choice = None) -> pd.DataFrame:
        """Where an unfinished game stops, the legal moves with their prospects, best first.

        They are also kept under "advice". A `contender` is not shown to be worse than the first.
        """
        played = self._with_code(game, "there is no next move to advise on")
        self["advice"] = review.next_move(played, self, _checked(samples))
        return pd.DataFrame(self["advice"]["moves"])

    def _with_code(self, game: catalogue.Choice, so: str) -> TurnBasedGame:
        found = self._game if game is None else restoring.game_list(self, [game], "")[0]
        return catalogue.turn_based(found, so)

    def html(self) -> str:
        """A self-contained page to step through the game."""
        return page.to_html(self._game, self, self._title)

    def save(self, path: PathName) -> Path:
        """Write the page if the name ends in .html, and otherwise JSON that `load` opens."""
        is_page = Path(path).suffix.lower() in (".html", ".htm")
        return write_file(path, (self.html() if is_page else json.dumps(self)).encode())

    def _repr_html_(self) -> str:
        escaped = html.escape(self.html())
        style = "width:100%;height:760px;border:1px solid #ccc"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{escaped}"></iframe>'

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(self._title)


def _checked(samples: int) -> int:
    return text.integer("samples", samples, 50, 100_000)


def transcribe(
    match: Match, seed: int, number: int, seats: np.ndarray, per_deal: int
) -> Transcript:
    """Play game `number` of a tournament with the entrants `seats`, and write it down."""
    played = match.play(seed, number, seats[None], per_deal, MOVES, room=10_000)
    game, labels = match.game, [match.entrants[index].label for index in seats]
    rounds, more = game.transcribe(played.trace, match.players), played.ending()
    if any(starts := match.head_starts[seats].tolist()):
        more |= {"head_starts": starts, "head_starts_seen": not match.adds_head_starts}
    ending = played.scores[0].tolist(), bool(played.is_cut[0]), rounds, more
    return Transcript._of(game, match.rules, seed, number, number // per_deal, labels, *ending)


def _without_repeats(pairs: list[tuple[str, Any]]) -> Record:
    for key, count in collections.Counter(key for key, _ in pairs).most_common(1):
        if count > 1:
            raise InputError(f"'{key}' is given twice within one pair of braces. Keep one.")
    return dict(pairs)


def read(path: Path) -> Transcript:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError("it is larger than 256 MiB")
        typed = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        given = {"format": FORMAT, "game": catalogue.DEFAULT} | text.by_key("it", typed)
        if text.integer("format", given["format"]) > FORMAT:
            raise ValueError("a newer simkit wrote it")
        game = catalogue.of_record(given)
        transcript = Transcript(game.complete_typed(given | {"game": game.name}))
        transcript._game.players(len(transcript["seats"]))
        str(transcript)  # follows every move
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path} is not a transcript, as it is not valid JSON: {error}. Check the quotes, "
            "commas and brackets there."
        ) from None
    except InputError as error:
        counting = (
            "\nRounds, tricks and seats count from 0." if str(error).startswith("round") else ""
        )
        raise InputError(f"In {path}, {error}{counting}") from None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path} is not a transcript that simkit can read ({type(error).__name__}: {error}). "
            "Give a run directory, or a file from `simkit play` or `simkit replay --json`."
        ) from None
    return transcript

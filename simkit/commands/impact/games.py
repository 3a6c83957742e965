"""The workers' jobs. In game `n`, seat `n % players` is the one that is watched, or barred."""

import base64
import zlib
from dataclasses import replace

import numpy as np

from simkit.commands.impact import dealt
from simkit.commands.train.practice import with_arrays
from simkit.core.match import Match
from simkit.core.results import Results, TracedResults
from simkit.core.text import Record
from simkit.core.user_code import global_state
from simkit.errors import StrategyError
from simkit.jit.struct import Ints
from simkit.learning.player import BARRED, NetworkPlayer


def _is_network(match: Match) -> bool:
    player = match.entrants[0]
    return isinstance(player.strategy, NetworkPlayer) and not player.looks_ahead


def _by_seat(played: Results) -> np.ndarray:
    """Wins, or points where nobody wins."""
    sides = played.sides
    return sides.by_seat(played.win_rates if sides.has_winners else played.totals).round(9)


def _watched(by_seat: np.ndarray, numbers: Ints) -> np.ndarray:
    return np.asarray(by_seat[np.arange(len(numbers)), numbers % by_seat.shape[1]])


def _could_differ(match: Match, offered: Ints, taken: Ints) -> np.ndarray:
    """By game and move: whether a ban could change that game. The others need no second play.

    A network is asked again only once it has chosen the move. A searcher plans around its ban
    from the start, and what takes its chance from elsewhere never plays the same game twice.
    """
    player, game = match.entrants[0], match.game
    is_chancy = player.unrepeatable or (
        game.fingerprint and global_state.unrepeatable(game.fingerprint)
    )
    is_alien = player.is_batched or (player.plain and not _is_network(match))
    if is_chancy or is_alien or player.looks_ahead or game.looks_ahead:
        return np.ones(offered.shape, bool)
    return np.asarray((taken if _is_network(match) else offered) > 0)


def unbarred(match: Match, seed: int, games: range, has_deals: bool) -> Record:
    tables, numbers = np.zeros((len(games), match.players), np.int64), np.array(games)
    played = match.watched(is_tallied=True).play(seed, games.start, tables)
    results, moves = _by_seat(played), match.game.move_count
    offered, taken, hands = np.split(played.tally, [moves, 2 * moves], axis=2)
    marks = _could_differ(match, _watched(offered, numbers), _watched(taken, numbers))
    return {
        "results": _watched(results, numbers).tolist(),
        "counts": [each.sum(axis=(0, 1)).tolist() for each in (offered, taken, offered > 0)],
        "marks": base64.b64encode(zlib.compress(np.packbits(marks.T, axis=1).tobytes())).decode(),
        "dealt": dealt.sums(hands, results).tolist() if has_deals else [],
        "cut": int(played.is_cut.sum()),
    }


def marks_in(found: Record) -> np.ndarray:
    """Of what `unbarred` found: for each move, a bit for each game that its ban could change."""
    data = zlib.decompress(base64.b64decode(found["marks"]))
    return np.frombuffer(data, np.uint8).reshape(len(found["counts"][0]), -1)


def _play_without(match: Match, seed: int, numbers: Ints, move: int) -> TracedResults:
    tables = np.zeros((len(numbers), match.players), np.int64)
    if not _is_network(match):
        return match.watched(move, numbers=numbers).play(seed, 0, tables)
    (limits := vars(match.entrants[0].strategy)["limits"].copy())[BARRED] = move
    seated = match.entrants[0], with_arrays(match.entrants[0], {"limits": limits})
    tables[np.arange(len(numbers)), numbers % match.players] = 1
    vars(both := replace(match, entrants=seated, numbers=numbers))["looks_ahead"] = (
        match.looks_ahead
    )
    return both.play(seed, 0, tables)


def barred(match: Match, seed: int, numbers: Ints, move: int, before: np.ndarray) -> Record:
    """How often the seat lost how much, against its results `before` on the same deals."""
    try:
        played = _play_without(match, seed, numbers, move)
    except StrategyError as error:
        return {"fault": str(error)}
    losses = before - _watched(_by_seat(played), numbers)
    losses = losses if played.sides.has_winners else np.sign(losses) / 2
    values, counts = np.unique(losses.round(9), return_counts=True)
    found = {"losses": values.tolist(), "counts": counts.tolist()}
    return found | {"cut": int(played.is_cut.sum()), "insisted": played.has_insisted}

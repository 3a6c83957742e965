"""Finds out whether a head start would last, or be overwritten by the game."""

import collections

from simkit.core.match import Match
from simkit.engine.playable_game import playable
from simkit.engine.probing.random_games import GameStep, RandomGames
from simkit.errors import InputError
from simkit.game.base import Game

_TRIED_GAMES, _TRIED_MOVES = 40, 3000  # to see what becomes of a head start
_ADDED, _RAISED, _LOST = "added to", "overwritten with more", "overwritten with no more"


def are_kept(probe: RandomGames) -> bool:
    """A bust may take it, as it would any points.

    A deal may not, nor most endings, nor moves that work a higher score out afresh.
    """
    count, endings = collections.Counter[str](), list[bool]()
    for state, step in probe.games(_TRIED_GAMES, _TRIED_MOVES):
        if step is not None and (step.move is not None or step.round):
            try:
                fate, has_ended = _fate(probe, state, step)
            except Exception:  # a score that the game does not expect
                continue
            if (is_overwritten := fate in (_RAISED, _LOST)) and step.move is None:
                return False
            count[fate] += 1
            endings += [is_overwritten] if has_ended else []
    is_usually_lost = sum(endings) > 0.75 * len(endings)
    is_never_added_to = count[_LOST] and not count[_ADDED]
    return not (count[_RAISED] > count[_LOST] or is_usually_lost or is_never_added_to)


def _fate(probe: RandomGames, state: Game, step: GameStep) -> tuple[str, bool]:
    """What a step does to the scores, and whether it ends the round."""
    totals, is_over = [], []
    for more in 0, 1, 1000:
        (twin := state.copy())._add_to_scores_(more)
        probe.take(twin, step)
        is_over.append(bool(twin.over))
        if twin.over:
            twin._is_last_()
        totals.append(twin.scores.tolist())
    by_seat = list(zip(state.scores.tolist(), *totals, strict=True))
    if overwritten := [a - before for before, a, b, c in by_seat if a == b == c]:
        return _RAISED if max(overwritten) > 0 else _LOST, is_over[0]
    is_added = any(a != before and b == a + 1 for before, a, b, _ in by_seat)
    return _ADDED if is_added else "", is_over[0]


def require_to_count(match: Match) -> None:
    game = playable(match.game)
    outcome = game.layout.outcome
    if match.adds_head_starts and outcome:
        if "scores" not in game.layout.reading.names_in(outcome.__name__):
            raise InputError(
                f"A head start cannot count in {game.title}: it overwrites its scores, and "
                f"{outcome.__name__} does not read them. Add to them instead, as in "
                "self.scores[seat] += points, before you work out who has won."
            )

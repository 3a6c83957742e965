"""What a game's scores tell: who plays with whom, and whether a head start would last."""

import collections
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from simkit.core.match import Match
from simkit.core.sides import DECLARE_TEAMS, Sides
from simkit.core.user_code.tracebacks import point_at, users_traceback
from simkit.engine.probing.random_games import RandomGames
from simkit.errors import InputError
from simkit.game.errors import UnseenError

if TYPE_CHECKING:
    from simkit.engine.playable_game import PlayableGame

_GAMES, _MOVES = 400, 20_000  # at most, while some seats have scored alike
_TRIED_GAMES, _TRIED_MOVES = 40, 3000  # to see what becomes of a head start
_ENTRANTS_GAMES = 16
_ADDED, _RAISED, _LOST = "added to", "overwritten with more", "overwritten with no more"


def sides(game: "PlayableGame", rules: Any, players: int) -> Sides:
    has_outcome = bool(game.layout.outcome)
    if game.layout.team:
        return Sides.named(_teams(game, game.blank_state(rules, players)), has_outcome, False)
    return Sides.named(_guess(game, rules, players)[0], has_outcome, True)


def _teams(game: "PlayableGame", blank: Any) -> list[Any]:
    method, why = game.layout.team, "this reads '{}'"
    seen = game.layout.without_state(blank, why)
    try:
        names = [method(seen, seat) for seat in range(blank.players)]
        set(names)
    except UnseenError as error:
        place = point_at(
            str(error), method.__code__.co_filename, method.__code__.co_firstlineno + 1
        )
        raise InputError(
            f"A team of {game.title} may depend only on the seat, the players and the rules. Where "
            f"sides are dealt or change, say who has won with @simkit.outcome instead.{place}"
        ) from None
    except Exception as error:
        raise InputError(
            f"@simkit.team must give a number or a name.\n{users_traceback(error)}"
        ) from None
    if any(name is None for name in names):
        raise InputError(f"{method.__name__} gives None. Give each seat a team; it may be its own.")
    return names


def _guess(game: "PlayableGame", rules: Any, players: int) -> tuple[list[int], bool]:
    """As `_partners`."""
    alone = list(range(players)), False
    if game.is_bundled or players == 1:
        return alone
    return game.conclusions.conclude(_partners, rules, players, alone)


def _partners(random_games: RandomGames) -> tuple[list[int], bool]:
    """By seat, its first partner or itself; and whether some seats never gave any sign."""
    players, endings = random_games.blank.players, []
    for state, step in random_games.games(_GAMES, _MOVES):
        if step is None:
            try:
                wins = [state._outcome_(seat) if state.over else 0 for seat in range(players)]
            except Exception:  # which the run itself will report
                continue
            endings.append(list(zip(state.scores.tolist(), wins, strict=True)))
            if len(set(zip(*endings, strict=True))) == players:
                break
    return _alike(endings, players)


def _alike(endings: Sequence[Sequence[Any]], players: int) -> tuple[list[int], bool]:
    """Seats that always end with the same fixed score, such as none, may be rivals all the same."""
    columns = list(zip(*endings, strict=True))
    if not columns:
        return list(range(players)), False
    firsts = [columns.index(own) if len(set(own)) > 1 else s for s, own in enumerate(columns)]
    return firsts, len(set(columns)) < len(set(firsts))


def require_clear_sides(match: Match) -> None:
    """Where random players never score, the entrants' own games must show no partners."""
    game: Any = match.game
    if game.layout.team or not match.entrants or not _guess(game, match.rules, match.players)[1]:
        return
    endings = list(_endings(replace(match, spot_checks=None, most_turns=_MOVES)))
    if (
        found := Sides.named(_alike(endings, match.players)[0], False, True)
    ).count < match.sides.count:
        raise InputError(
            f"Some seats of {game.title} always score alike among these players, but random "
            "players never show whether they are partners. "
            + DECLARE_TEAMS.format(f"{found.of_seat}[seat]  # or `seat`, if all are rivals")
        )


def _endings(match: Match) -> Iterable[list[int]]:
    """Of each entrant among its like, and among the next."""
    count, seats = len(match.entrants), np.arange(match.players)
    for entrant in range(count):
        games = np.arange(_ENTRANTS_GAMES)[:, None]
        is_next = (games % 2 == 1) & (seats != games // 2 % match.players)
        yield from match.play(0, 0, (entrant + is_next) % count).scores.tolist()


def keeps_head_starts(random_games: RandomGames) -> bool:
    """A bust may take it, as it would any points.

    A deal may not, nor most endings, nor moves that work a higher score out afresh.
    """
    count, endings = collections.Counter[str](), list[bool]()
    for state, step in random_games.games(_TRIED_GAMES, _TRIED_MOVES):
        if step is not None and (step.move is not None or step.round):
            try:
                fate, has_ended = _fate(random_games, state, step)
            except Exception:  # a score that the game does not expect
                continue
            if (is_overwritten := fate in (_RAISED, _LOST)) and step.move is None:
                return False
            count[fate] += 1
            endings += [is_overwritten] if has_ended else []
    is_usually_lost = sum(endings) > 0.75 * len(endings)
    is_never_added_to = count[_LOST] and not count[_ADDED]
    return not (count[_RAISED] > count[_LOST] or is_usually_lost or is_never_added_to)


def _fate(random_games: RandomGames, state: Any, step: Any) -> tuple[str, bool]:
    """What a step does to the scores, and whether it ends the round."""
    totals, is_over = [], []
    for more in 0, 1, 1000:
        (twin := state.copy()).scores += more
        random_games.take(twin, step)
        is_over.append(bool(twin.over))
        if twin.over:
            twin._is_last_()
        totals.append(twin.scores.tolist())
    by_seat = list(zip(state.scores.tolist(), *totals, strict=True))
    if overwritten := [a - before for before, a, b, c in by_seat if a == b == c]:
        return _RAISED if max(overwritten) > 0 else _LOST, is_over[0]
    is_added = any(a != before and b == a + 1 for before, a, b, _ in by_seat)
    return _ADDED if is_added else "", is_over[0]


def require_head_starts_to_count(match: Match) -> None:
    game: Any = match.game
    outcome = game.layout.outcome
    if match.adds_head_starts and outcome:
        if "scores" not in game.layout.reading.names_in(outcome.__name__):
            raise InputError(
                f"A head start cannot count in {game.title}: it overwrites its scores, and "
                f"{outcome.__name__} does not read them. Add to them instead, as in "
                "self.scores[seat] += points, before you work out who has won."
            )

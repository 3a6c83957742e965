"""Who plays with whom: as the game declares it, or as its scores tell."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from simkit.core.match import Match
from simkit.core.options import GameRules
from simkit.core.sides import DECLARE_TEAMS, Sides
from simkit.core.user_code.tracebacks import point_at, users_traceback
from simkit.engine.playable_game import PlayableGame
from simkit.engine.probing.random_games import Conclusions, RandomGames
from simkit.errors import InputError
from simkit.game.base import Game
from simkit.game.errors import UnseenError

_GAMES, _MOVES = 400, 20_000  # at most, while some seats have scored alike
_ENTRANTS_GAMES = 16


def sides(conclusions: Conclusions, rules: GameRules, players: int) -> Sides:
    game = conclusions.game
    has_outcome = bool(game.layout.outcome)
    if game.layout.team:
        return Sides.named(_teams(game, game.blank_state(rules, players)), has_outcome, False)
    return Sides.named(_guess(conclusions, rules, players)[0], has_outcome, True)


def _teams(game: PlayableGame, blank: Game) -> list[Hashable]:
    method, why = game.layout.team, "this reads '{}'"
    seen = game.layout.without_state(blank, why)
    try:
        names = [method(seen, seat) for seat in range(blank.players)]
        set(names)
    except UnseenError as error:
        code = method.__code__
        place = point_at(str(error), code.co_filename, code.co_firstlineno + 1)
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


def _guess(conclusions: Conclusions, rules: GameRules, players: int) -> tuple[list[int], bool]:
    """As `_partners`."""
    alone = list(range(players)), False
    if conclusions.game.is_bundled or players == 1:
        return alone
    return conclusions.conclude(_partners, rules, players, alone)


def _partners(probe: RandomGames) -> tuple[list[int], bool]:
    """By seat, its first partner or itself; and whether some seats never gave any sign."""
    players, endings = probe.blank.players, []
    for state, step in probe.games(_GAMES, _MOVES):
        if step is None:
            try:
                wins = [state._outcome_(seat) if state.over else 0 for seat in range(players)]
            except Exception:  # which the run itself will report
                continue
            endings.append(list(zip(state.scores.tolist(), wins, strict=True)))
            if len(set(zip(*endings, strict=True))) == players:
                break
    return _alike(endings, players)


def _alike(endings: Sequence[Sequence[Hashable]], players: int) -> tuple[list[int], bool]:
    """Seats that always end with the same fixed score, such as none, may be rivals all the same."""
    columns = list(zip(*endings, strict=True))
    if not columns:
        return list(range(players)), False
    firsts = [columns.index(own) if len(set(own)) > 1 else s for s, own in enumerate(columns)]
    return firsts, len(set(columns)) < len(set(firsts))


def require_clear_sides(conclusions: Conclusions, match: Match) -> None:
    """Where random players never score, the entrants' own games must show no partners."""
    game = conclusions.game
    if (
        game.layout.team
        or not match.entrants
        or not _guess(conclusions, match.rules, match.players)[1]
    ):
        return
    endings = list(_endings(replace(match, spot_checks=None, most_turns=_MOVES)))
    found = Sides.named(_alike(endings, match.players)[0], False, True)
    if found.count < match.sides.count:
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

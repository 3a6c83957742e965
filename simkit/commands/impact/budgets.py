"""How many games a player can afford. No clock has a say, so a seed repeats the run."""

from simkit.core.entrant import Entrant
from simkit.core.match import Match
from simkit.core.strategy import BaseStrategy
from simkit.learning.player import NetworkPlayer

# Work is counted in the moves of a scripted player, of which a core makes a few million a second.
_FOR_AN_OPTION, _FOR_A_CHECK, _FOR_A_JOB = 2.4e7, 2e8, 5e5
_NETWORK, _FOLLOWED, _IMAGINED, _IN_PYTHON = 5, 12, 0.4, 100  # such moves, for one of these
_LEAST, _MOST = 800, 160_000
_TALLY_WORDS = 1 << 20

_ITERATIONS, _LEAST_CHECKED = (200, 60), 600
_TRAINING, _DECISIONS = 30_000, 4_000_000  # games, unless they would have more decisions
_SHORT = 10  # moves; a shorter game needs as many decisions


def _pace(strategy: BaseStrategy, has_cards: bool) -> float:
    return (_FOLLOWED if has_cards else _NETWORK) if isinstance(strategy, NetworkPlayer) else 1


def work(match: Match, length: float) -> float:
    """Of one game among copies of its first entrant."""
    player, has_cards = match.entrants[0], match.game.has_cards
    searched = player.budget or (100 if player.looks_ahead or player.is_slow else 0)
    pace = searched * length / 2 * _IMAGINED or _pace(player.strategy, has_cards)
    is_plain = match.plain_rules or (player.plain and not player.is_batched)
    return length * pace * (_IN_PYTHON if is_plain else 1)


def most_games(game_work: float) -> int:
    """For an option."""
    return int(min(max(float(f"{_FOR_AN_OPTION / game_work:.2g}"), _LEAST), _MOST))


def job_games(match: Match, game_work: float) -> int:
    words = match.players * (2 * match.game.move_count + len(match.game.dealt))
    return int(max(4, min(_FOR_A_JOB / game_work, _TALLY_WORDS / words)))


def decisions(length: float, most: int | None) -> int:
    """To train on. Few games for an option call for a short training too."""
    return int(min(max(length, _SHORT) * min(_TRAINING, 5 * (most or _TRAINING)), _DECISIONS))


def search(guide: Entrant, has_cards: bool, length: float, rows: int) -> tuple[int, int, float]:
    """Iterations for a guided search that checks so many rows, its games for each, and their work.

    No iterations if the game is too long for that.
    """
    for iterations in _ITERATIONS:
        each = length * iterations * length / 2 * max(_pace(guide.strategy, has_cards) / 2, 1)
        if (games := int(_FOR_A_CHECK / (rows + 1) / each)) >= _LEAST_CHECKED:
            return iterations, min(games, _MOST), each
    return 0, 0, 0.0

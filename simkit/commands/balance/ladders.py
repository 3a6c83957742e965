"""Ladders of skill that nobody tuned for one variant, and how much of them a study can afford."""

from collections.abc import Sequence
from typing import NamedTuple

from simkit.commands.balance.trials import MIN_GAMES
from simkit.core.text import Record

MANY = 6
"""Variants. More than these get a smaller first look, and then a race."""

WEAK_SEARCH = 2
"""The budget of the searchers who are the second ladder's opponents."""

ITERATIONS = 6
"""Of `mcts`, for each unit of a budget."""

_SKILL_WORK, _SKILL_ITERATIONS = 3e6, (150, 50, 16)
SEARCHING_LEVELS = [f"mcts:iterations={n}" for n in _SKILL_ITERATIONS]
_TOP_BUDGET = {"quick": 16, "normal": 16, "thorough": 32}
_SEARCHED = 320
"""For each game of the study, the moves of a game times those of a round, which is what a search
costs. Four rounds of forty moves get a twentieth of the games."""
_TOP_MOVES, _MOST_TIMES = 800, 10  # for each game of the study, of the best fast level
_TRAINING, _TESTING = 15, 60  # for each game of the study, decisions to learn from and to play


class Ladders(NamedTuple):
    """A manifest stores this as a dict."""

    searcher: str = ""
    budgets: Sequence[int] = ()
    search_games: int = 0
    trained: str = ""
    """The label of the trained players, if there are any."""
    decisions: int = 0
    """That each of them learns from."""
    trained_games: int = 0
    top_times: float = 1
    """How many times the study's games its best fast level plays. Beside searchers it is cheap."""
    slow_games: int = 0
    """That one of the `SEARCHING_LEVELS` plays at least."""
    length: Sequence[float] = ()
    """The moves and rounds of a typical game, from which all this follows."""

    @classmethod
    def of(cls, setup: Record) -> "Ladders":
        return cls(**setup.get("ladders") or {})

    def label(self, budget: int) -> str:
        """Budget 0 plays at random."""
        name = "iterations" if self.searcher == "mcts" else "samples"
        return f"{self.searcher}:{name}={self.effort(budget)}" if budget else "random"

    def effort(self, budget: int) -> int:
        """The searcher's iterations or samples. A budget is about the deals for each move."""
        return ITERATIONS * budget if self.searcher == "mcts" else budget

    @property
    def rungs(self) -> dict[int, list[int]]:
        """By the budget of the opponents, those that play alone among them."""
        weakest = (0, WEAK_SEARCH) if self.budgets else ()
        return {weak: [budget for budget in self.budgets if budget > weak] for weak in weakest}


def skill_iterations(moves: float) -> int:
    """What `mcts` gets as a level of skill, in a game of this length."""
    fitting = (n for n in _SKILL_ITERATIONS if n * moves**2 <= _SKILL_WORK)
    return next(fitting, _SKILL_ITERATIONS[-1])


def sized(setup: Record, searcher: str, moves: float, rounds: float) -> Ladders:
    """Given a typical game's length. No clock has a say, so a seed repeats the study."""
    games = setup["games"] * (share := min(1, MANY / len(setup["variants"])))
    times = max(1, min(_MOST_TIMES, _TOP_MOVES // moves)) if share == 1 else 1
    found = Ladders(top_times=times, length=[moves, rounds])
    if searcher:
        stops = 1 if searcher == "mcts" else rounds  # it plays on to the end of the game
        wanted = games * min(0.5, _SEARCHED * stops / moves**2)
        top = max(4, _TOP_BUDGET[setup["effort"]] * min(1, wanted / MIN_GAMES))
        budgets = [1 << power for power in range(int(top).bit_length())]
        found = found._replace(
            searcher=searcher,
            budgets=budgets,
            search_games=max(MIN_GAMES, round(wanted)),
            slow_games=round(wanted / 2),
        )
    if searcher and setup["effort"] != "thorough":
        return found
    label = "trained"
    while any(entrant["label"] == label for entrant in setup["entrants"]):
        label += "*"
    played = max(MIN_GAMES, round(games * min(1, _TESTING / moves)))
    return found._replace(trained=label, decisions=round(games * _TRAINING), trained_games=played)

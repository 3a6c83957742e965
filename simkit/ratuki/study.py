"""Ratuki's balance study: player counts, the wild rule, the speed game, speed against strategy."""

from collections.abc import Mapping
from typing import Any

from simkit.core import study
from simkit.core.results import TracedResults
from simkit.core.strategy import BaseStrategy, traits
from simkit.ratuki import engine


def _measure(played: TracedResults, first_game: int, groups: int) -> study.Sums:
    results = played.planes
    return study.by_group(
        first_game,
        groups,
        seconds=results[engine.DURATION, :, 0] / 1000,
        stuck=results[engine.FIRST_END + engine.STUCK, :, 0],
        moves=results[engine.DECISIONS].sum(axis=1),
        misses=results[engine.MISSES].sum(axis=1),
        captures=results[engine.CAPTURES].sum(axis=1),
    )


def _slowed(strategy: BaseStrategy, ms: int) -> dict[str, Any]:
    reflexes: Any = traits(strategy)["reflexes"]
    return {"reflexes": reflexes.replace(reaction_ms=min(reflexes.reaction_ms + ms, 60_000))}


def _ignores(rules: Mapping[str, Any], option: str) -> str:
    if rules["speed"] and option in ("target", "max_rounds"):
        return "the speed game has a single round"
    return "the decks have no wilds" if option == "wild" and not rules["wilds"] else ""


STUDY = study.Study(
    title="players, wilds and speed",
    variants={
        "standard": {},
        **{f"players={count}": {"players": count} for count in (2, 3, 4, 5)},
        "wild=substitute": {"wild": "substitute"},
        "wild=capture": {"wild": "capture"},
        "speed=false": {"speed": False},
        "speed=true": {"speed": True},
    },
    names={
        "standard": "the standard game",
        **{f"players={count}": f"the {count}-player game" for count in (2, 3, 4, 5)},
        "wild=substitute": "the game with substituting wilds",
        "wild=capture": "the game with capturing wilds",
        "speed=false": "the full game",
        "speed=true": "the speed game",
    },
    players=(4,),
    skills=("random", "greedy", "planner"),
    thorough_skills=(),
    games=20_000,
    metrics=(
        study.Metric(
            "round_seconds",
            "the length of a round in seconds",
            "The mean simulated seconds in a round.",
            study.NUMBER,
            study.per("seconds", "rounds"),
        ),
        study.Metric(
            "stuck_rate",
            "the stuck rate",
            "The share of rounds that end because no card fits.",
            study.SHARE,
            study.per("stuck", "rounds"),
        ),
        study.ROUND_COUNT,
        study.Metric(
            "misses",
            "the number of misses",
            "The mean lost races in a round.",
            study.NUMBER,
            study.per("misses", "rounds"),
        ),
        study.Metric(
            "captures",
            "the number of stacks taken",
            "The mean stacks taken in a round.",
            study.NUMBER,
            study.per("captures", "rounds"),
        ),
    ),
    headlines=("skill_edge", "round_seconds", "stuck_rate"),
    shown=("round_seconds", "stuck_rate"),
    measure=_measure,
    ignores=_ignores,
    slowing=study.Slowing(
        "reaction time", "ms", (0, 50, 100, 200, 300, 450, 650, 1000, 2000), _slowed
    ),
)

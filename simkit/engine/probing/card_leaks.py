"""Hunts for what `knowledge` cannot follow, such as a card that is picked in secret by its name.

From one position, a step is tried with other luck and other unheard answers. Wherever two of these
look alike to a spectator, it must get the same samples.
"""

import itertools
from collections.abc import Hashable
from typing import Any

from simkit.engine.loop import MAX_ROUNDS
from simkit.engine.probing.random_games import GameStep, RandomGames
from simkit.errors import NoSampleFound
from simkit.game import ledger
from simkit.game.card_state.piles import UNSURE
from simkit.game.knowledge import requests
from simkit.jit.rng import Rng

_GAMES, _MOVES, _OF_EACH = 6, 400, 3
_TRIES, _STEPS_ON = 4, 2
_TOO_MANY = "it has more cards about at once than can be followed"


def hunt(probe: RandomGames, effort: int) -> str:
    """What the first leak is, if there is one. The games' blank state is tracked."""
    rng = Rng.seeded(effort)
    for seed in range(_GAMES * effort):
        positions, named = list[Any](), list[int]()
        for state, step in probe.games(1, _MOVES * min(effort, 2), seed + effort * MAX_ROUNDS):
            if not getattr(state, "_is_tracked_", True):
                return UNSURE if getattr(state, "_is_unsure_", False) else _TOO_MANY
            named.append(getattr(state, "_named_", 0))
            positions += [(state._packed_(), step)] if step else []
        steps = [step for _, step in positions]
        for first, last in _stretches(steps, named, rng):
            (before := probe.blank.copy())._unpack_(positions[first][0])
            if why := _leak_at(probe, before, steps[first : last + 1], rng):
                return why
    return ""


def _stretches(steps: list[GameStep], named: list[int], rng: Rng) -> list[tuple[int, int]]:
    """Of one game: its opening, some deals and other steps, and those that lead to a card that is
    put by name."""
    deals = [index for index, step in enumerate(steps) if step.move is None]
    naming = [index for index, (a, b) in enumerate(itertools.pairwise(named)) if a != b]
    later = list(range(_OF_EACH, len(steps)))
    for kind in deals, naming, later:
        rng.shuffle(kind)
    single = *range(min(len(steps), _OF_EACH)), *deals[:1], *later[:_OF_EACH]
    longer = ((max(last - back, 0), last) for last in naming[:1] for back in range(_OF_EACH))
    return sorted({*((index, index) for index in single), *longer})


def _leak_at(probe: RandomGames, before: Any, steps: list[GameStep], rng: Rng) -> str:
    seed, seen = rng.below(1 << 62), dict[Hashable, Any]()
    if steps[0].move is not None and (why := _unsampled(probe, before, seed)):
        return why
    for _ in range(_TRIES):
        try:
            after, look = before, list[Hashable]()
            for step in steps:
                after, heard = _retried(probe, after, step, rng)
                if after.over or after._is_stalled_:
                    break
                look.append((heard, after.seat, _answers(after), _sight(after), after._shown_))
            if len(look) < len(steps):
                continue
            imagined = _contents(probe, after._sample_(after.players, Rng.seeded(seed)), seed)
        except Exception:  # which the run itself will report
            continue
        if (other := seen.setdefault(tuple(look), imagined)) != imagined:
            names = sorted({name for name in imagined if imagined[name] != other.get(name)})
            return (
                f"samples give away {' or '.join(names)}. Pick unseen cards with rng.shuffle or "
                "rng.choice on the cards themselves, or with a question whose options are the "
                "cards, and move those very cards. If all are meant to know a card, show it with "
                "pile.show([card])"
            )
    return ""


def _unsampled(probe: RandomGames, state: Any, seed: int) -> str:
    """Why the seat to move gets no sample."""
    try:
        state._sample_(state.seat, Rng.seeded(seed))
    except NoSampleFound as error:
        return "" if state._cannot_sample_ else str(error)
    except Exception:  # which a check of `resample` reports
        pass
    return ""


def _retried(probe: RandomGames, before: Any, step: GameStep, rng: Rng) -> tuple[Any, int | None]:
    """The state after it, and the answer if all know it."""
    after, luck = before.copy(), rng.below(1 << 62)
    if step.move is None:
        probe.take(after, step._replace(luck=luck))
        return after, None
    probe.moves += 1
    move = rng.choice(legal := probe.legal(after))
    if after._asks_ and after._answers_[after._cursor_, ledger.HEARD] == ledger.EVERYONE:
        move = step.move if step.move in legal else move
    after._step_(move, Rng.seeded(luck))
    return after, move if after._asks_ and after._witnesses_ >> after.players & 1 else None


def _answers(state: Any) -> Hashable:
    """Those of this turn that a spectator knows, and the open question."""
    rows = state._answers_[: state._used_[ledger.ANSWERS]].tolist() if state._asks_ else []
    told = (row for row in rows if (row[ledger.HEARD] | row[ledger.INFERRED]) >> state.players & 1)
    return state._question_, tuple(tuple(row[: ledger.CHOICES]) for row in told)


def _sight(state: Any) -> int:
    return requests.send(state, requests.SIGHT, state.players, False)


def _contents(probe: RandomGames, sample: Any, seed: int) -> dict[str, Any]:
    """With what comes of its local variables in the next few moves."""
    found: dict[str, Any] = {}
    for region in probe.layout.regions:
        found.setdefault(f"'{region.name}'", []).append(region.read(sample._raw).tolist())
    rng, whole = Rng.seeded(seed), probe.layout.state(sample._raw)
    for _ in range(_STEPS_ON if whole._asks_ else 0):
        if not (whole.over or whole._is_stalled_):
            whole._step_(rng.choice(probe.legal(whole)), rng)
    return found | {"the scores to come": whole.scores.tolist()}

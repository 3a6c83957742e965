"""Judges moves by search, from what the mover could know."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from simkit.jit.kernel import Kernel
from simkit.jit.rng import Rng
from simkit.petir import transcript
from simkit.petir.deck import card_name, cards
from simkit.petir.forward import roll_out, sample, step
from simkit.petir.state import View
from simkit.strategies.petir._rollouts import make_plan, quick_card, uncertainty, win_chance

COSTLY = 0.03
"""The loss of win chance from which a move is a mistake."""

_SURE = 3.0  # standard errors, allowing for the best of several noisy cards


def _try_cards(view: View, rng: Rng, chances: np.ndarray, points: np.ndarray) -> int:
    spread, plan = uncertainty(view), make_plan(view)
    for deal in range(len(chances)):
        imagined = sample(view, rng)
        state = imagined.copy()
        for card in cards(view.legal):
            state.restore(imagined)
            step(state, card)
            roll_out(state, quick_card, rng, plan)
            chances[deal, card] = win_chance(state, view.seat, spread)
            points[deal, card] = state.round_scores[view.seat]
    return 0


_TRY_CARDS = Kernel(_try_cards, "the move review")


def estimates(view: View, samples: int) -> tuple[np.ndarray, np.ndarray]:
    """By imagined deal and card: the chance to win the game, and the round's score."""
    chances, points = np.zeros((samples, 40)), np.zeros((samples, 40))
    _TRY_CARDS(View(view._raw[: View._size].copy()), Rng.seeded(0), chances, points)
    return chances, points


def review(record: Mapping[str, Any], samples: int) -> list[dict[str, Any]]:
    verdicts = []
    for view, card, _ in transcript.moves(record):
        if len(legal := cards(view.legal)) == 1:
            continue
        chances, points = estimates(view, samples)
        means = chances.mean(axis=0)
        best = max([card, *legal], key=means.__getitem__)
        losses = chances[:, best] - chances[:, card]
        cost, error = float(losses.mean()), float(losses.std(ddof=1) / np.sqrt(samples))
        verdicts.append(
            {
                "round": view.round,
                "trick": view.trick,
                "seat": view.seat,
                "played": card_name(card),
                "best": card_name(best),
                "cost": cost,
                "ci_low": cost - 1.96 * error,
                "ci_high": cost + 1.96 * error,
                "round_points": float((points[:, best] - points[:, card]).mean()),
                "mistake": cost >= COSTLY and cost > _SURE * error,
                "win_chances": {card_name(option): float(means[option]) for option in legal},
            }
        )
    return verdicts

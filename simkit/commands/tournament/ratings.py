"""Ratings from who finished ahead of whom: a Bradley-Terry fit on the Elo scale.

Each table counts as a set of pairwise results, a tie being half a point each. Those results are not
independent, so the errors are sandwich estimates over groups of blocks.
"""

import numpy as np
import pandas as pd

from simkit.commands.tournament import tally as t
from simkit.commands.tournament.standings import require_rivals
from simkit.stats.intervals import require, t_quantile

CENTRE = 1500
_ELO = 400 / np.log(10)


def _laplacian(weights: np.ndarray) -> np.ndarray:
    return np.asarray(np.diag(weights.sum(axis=1)) - weights)


def _chances(strength: np.ndarray) -> np.ndarray:
    return np.asarray(1 / (1 + np.exp(strength[None, :] - strength[:, None])))


def ratings(tally: t.Tally) -> pd.DataFrame:
    require_rivals(tally, "Ratings")
    size = len(tally.labels)
    others = ~np.eye(size, dtype=bool)
    met, points = tally.pairs[..., t.MET] * others, tally.pairs[..., t.AHEAD] / 2 * others
    # One imagined tie for each pair that met keeps a clean sweep finite.
    prior = (met.sum(axis=0) > 0).astype(float)
    require(
        np.linalg.matrix_rank(_laplacian(prior)) == size - 1,
        "Ratings need every strategy to be linked to every other by games. Play more games.",
    )
    games, won = met.sum(axis=0) + prior, points.sum(axis=0) + prior / 2
    strength = np.zeros(size)
    for _ in range(200):  # Newton's method, in short steps
        chance = _chances(strength)
        inverse = np.linalg.pinv(_laplacian(games * chance * (1 - chance)), 1e-13, hermitian=True)
        step = inverse @ (won - games * chance).sum(axis=1)
        strength += (step - step.mean()) / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break
    surprises = (points - met * _chances(strength)).sum(axis=2)
    groups = len(surprises)
    spread = surprises.T @ surprises * groups / (groups - 1) + _laplacian(prior) / 4
    reach = t_quantile(groups - 1) * _ELO * np.sqrt(np.diag(inverse @ spread @ inverse))
    rating = CENTRE + _ELO * strength
    columns = {"rating": rating, "ci_low": rating - reach, "ci_high": rating + reach}
    frame = pd.DataFrame({"strategy": tally.labels} | columns)
    return frame.sort_values("rating", ascending=False, ignore_index=True)

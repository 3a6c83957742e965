"""What a seat gains by being dealt a card: the slope of its win on the copies in its first hand.

Seats are compared only with themselves in other games, since they may differ in both.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from simkit.stats.intervals import ALPHA, t_quantile

COLUMNS = ["card", "dealt", "gain", "ci_low", "ci_high"]
_LEAST_HANDS = 30  # that differ from the usual one, below which no interval can be trusted


def sums(hands: np.ndarray, results: np.ndarray) -> np.ndarray:
    """From copies by game, seat and kind, and results by game and seat. A column for each kind."""
    games, copies = len(hands), hands - hands.mean(axis=0)
    joint = np.einsum("gsk,gs->gk", copies, results - results.mean(axis=0))
    own, more = (copies * copies).sum(axis=1), games / max(games - 1, 1)
    squares = more * joint * joint, more * joint * own, more * own * own
    return np.stack([hands.sum(axis=1), joint, own, *squares]).sum(axis=1)


def table(names: Sequence[str], totals: np.ndarray, seats: int) -> pd.DataFrame:
    """Of the cards whose number in a hand varies. The intervals hold for all together."""
    varies = totals[2] > 1e-9
    copies, joint, own, joint2, both, own2 = totals[:, varies]
    gain = joint / own
    error = np.sqrt(np.maximum(joint2 - 2 * gain * both + gain * gain * own2, 0)) / own
    hands = own * own / own2
    reach = t_quantile(hands - 1, ALPHA / max(len(gain), 1)) * error
    reach[hands < _LEAST_HANDS] = np.nan
    columns = np.array(names, object)[varies], copies / seats, gain, gain - reach, gain + reach
    frame = pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))
    return frame.sort_values("gain", ascending=False, kind="stable", ignore_index=True)

"""What a ranking hides: cycles, and the effect of who sits just before you."""

import numpy as np
import pandas as pd

from simkit.commands.tournament import standings
from simkit.commands.tournament import tally as t
from simkit.commands.tournament.standings import MIN_BLOCKS
from simkit.core.wins import WIN
from simkit.stats.intervals import Estimate, ratio, require


def cycles(tally: t.Tally) -> list[list[str]]:
    """Rings in which each strategy clearly finishes ahead of the next."""
    standings.require_rivals(tally, "Cycles")
    blocks = standings.shared_blocks(tally)
    pair = np.nonzero(np.triu(blocks >= MIN_BLOCKS, 1))
    require(len(pair[0]), f"Cycles need pairs that shared {MIN_BLOCKS} deals. Play more games.")
    ahead = standings.ahead_rates(tally)[pair]
    edge = standings.corrected(Estimate(ahead.value - 0.5, ahead.pulls, ahead.groups), blocks[pair])
    signs = np.zeros(blocks.shape)
    signs[pair] = np.sign(edge["difference"]) * edge["significant"]
    beats = signs - signs.T > 0
    rings: list[list[int]] = []
    for start in range(len(beats)):
        if not any(start in ring for ring in rings) and (ring := _shortest_ring(beats, start)):
            rings.append(ring)
    return [[tally.labels[index] for index in ring] for ring in rings]


def _shortest_ring(beats: np.ndarray, start: int) -> list[int]:
    paths, reached = [[start]], {start}
    for path in paths:
        if beats[path[-1], start]:
            return path
        for following in sorted(set(np.flatnonzero(beats[path[-1]]).tolist()) - reached):
            reached.add(following)
            paths.append([*path, following])
    return []


def neighbours(tally: t.Tally) -> pd.DataFrame:
    """Win rate with an opponent in the seat just before, less that with it in another seat."""
    require(
        tally.sides.count > 2 and len(tally.labels) > 1 and not tally.is_lineup,
        "Neighbour effects need two strategies and three sides, in changing order (no --lineup).",
    )
    pairs = tally.pairs
    after, elsewhere = pairs[..., t.AFTER], pairs[..., t.MET] - pairs[..., t.AFTER]
    blocks = np.minimum(after.sum(axis=0), elsewhere.sum(axis=0)) / tally.places
    pair = np.nonzero((blocks >= MIN_BLOCKS) & ~np.eye(len(blocks), dtype=bool))
    too_few = f"Neighbour effects need {MIN_BLOCKS} deals for a pair in each order."
    require(len(pair[0]), f"{too_few} Play more games.")
    near = ratio(pairs[..., t.AFTER_WINS] / WIN, after)[pair]
    far = ratio((pairs[..., t.MET_WINS] - pairs[..., t.AFTER_WINS]) / WIN, elsewhere)[pair]
    names = standings.named(tally, pair[0], pair[1], "before")
    return pd.DataFrame(
        names | {"win_rate": near.value} | standings.corrected(near - far, blocks[pair])
    )

"""Playing strength, as the docs quote it. Seeds are fixed, so any machine prints the same rates.

python benchmarks/strength.py [budgets] [ladder] [compare]
"""

import statistics
import sys
import time

import numpy as np

import simkit
from simkit.stats.sequential import ConfidenceSequence


def budgets() -> None:
    """Each searcher alone among three planners."""
    entries = [(f"search:samples={samples}", 1200) for samples in (20, 100)]
    entries += [(f"ismcts:iterations={iterations}", 1200) for iterations in (50, 200, 800)]
    for entry, games in [*entries, ("search", 6000)]:
        field = [entry, *["planner"] * 3]
        simkit.run_tournament(field, lineup=True, games=4, progress=False)
        began = time.process_time()
        result = simkit.run_tournament(field, lineup=True, games=games, seed=1, progress=False)
        row = result.standings.query("strategy != 'planner'").iloc[0]
        rate = f"{row.win_rate:.1%} ({row.ci_low:.1%} to {row.ci_high:.1%})"
        print(
            f"| `{entry}` | {rate} | {(time.process_time() - began) / games / 4 * 1000:.1f} |",
            flush=True,
        )


def ladder() -> None:
    """A round robin under each setting. Commas join strategies that it cannot separate."""
    listed = simkit.list_strategies()
    field = {name: name for name in listed.name[~listed.slow]}
    field |= {"search": "search:samples=100", "ismcts": "ismcts:iterations=200"}
    settings: list[tuple[int, dict[str, str]]] = [(4, {}), (3, {}), (4, {"side": "B"})]
    settings += [(4, {"scoring": preset}) for preset in ("rescue", "strike", "collect")]
    for players, rules in settings:
        result = simkit.run_tournament(
            field, players=players, rules=rules, games=4000, seed=1, progress=False
        )
        tiers = [
            ", ".join(f"{row.strategy} {row.win_rate:.0%}" for row in tier.itertuples())
            for _, tier in result.standings.groupby("tier")
        ]
        print(f"| {players} players {rules or ''} | {' > '.join(tiers)} |", flush=True)


def compare() -> None:
    """Games until a verdict, for independent four-player games with a planted gap."""
    rng = np.random.default_rng(1)
    for gap in (0.1, 0.05, 0.02, 0.01, 0.005, 0.0):
        needed = []
        for _ in range(41):
            evidence = ConfidenceSequence(margin=0.005, most=500_000)
            evidence.add(
                (rng.binomial(4, 0.25 + gap, 500_000) - rng.binomial(4, 0.25, 500_000)) / 4
            )
            needed.append(8 * evidence.looks[-1][0])
        print(f"| {100 * gap:g} | {statistics.median(needed):,} | {sorted(needed)[36]:,} |")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (budgets, ladder, compare)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()

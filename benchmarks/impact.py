"""How often `simkit impact` finds planted faults, and what it costs.

python benchmarks/impact.py [cards] [planted] [tideport]
"""

import functools
import importlib
import sys

from measuring import ROOT, SIMKIT, process, versus

import simkit

sys.path.append(str(ROOT / "tests"))
GAMES = importlib.import_module("planted")


def planted() -> None:
    wanted = {"Bargain": "must have", "Ruin": "never taken", "Lure": "trap", "Trophy": "ordinary"}
    runs = [simkit.impact(GAMES.Shopper, seed=seed, progress=False) for seed in range(100, 120)]
    for card, verdict in wanted.items():
        found = sum(r.options.set_index("option").verdict[card] == verdict for r in runs)
        print(f"{card} is {verdict} in {found} of 20 runs  [19]")
    runs = [simkit.impact(GAMES.equal(30)[1], seed=s, progress=False) for s in range(100, 120)]
    clean = sum(not r.options.verdict.isin(["must have", "trap"]).any() for r in runs)
    print(f"30 equal cards have no must-have or trap in {clean} of 20 runs  [19]", flush=True)


def tideport() -> None:
    """Whole commands, once their code is compiled."""
    trained = simkit.train("tideport", minutes=1, seed=1, progress=False)
    for name, entry in ("trader", "trader"), ("a trained player", trained.entry):
        command = [*SIMKIT, "impact", "--game", "tideport", "-s", entry, "--seed", 1]
        process([*command, "--games", 2])
        print(f"tideport with {name}: {process(command).seconds:.0f} s  [60, aim 15]", flush=True)


def cards() -> None:
    @functools.cache
    def used(count: int) -> tuple[float, float]:
        call = f"simkit.impact(planted.equal({count})[1], seed=1, games={{}})"
        script = (
            f"import sys; sys.path.append({str(ROOT / 'tests')!r}); import simkit, planted; {call}"
        )
        process([sys.executable, "-c", script.format(2)])
        return process([sys.executable, "-c", script.format(20_000)])[:2]

    versus("time, 200 cards against 20", lambda: used(200)[0], lambda: used(20)[0], "10", 1)
    versus("memory, 200 cards against 20", lambda: used(200)[1], lambda: used(20)[1], "1", 1)


if __name__ == "__main__":
    for part in sys.argv[1:] or (
        "cards",
        "planted",
        "tideport",
    ):  # a child starts with our peak memory
        globals()[part]()

"""The audit, tried on a compiler that is made to go wrong."""

import json
import uuid
import warnings
from pathlib import Path

import numpy as np
import pytest
from helpers import strategy_file

import simkit
from simkit.core import audit
from simkit.jit.compiler import build  # noqa: F401  (loads the lowerings)
from simkit.jit.compiler.plans import LOWERINGS, known, lowers

WRONG = "return petir.cards(view.legal)[-callable(SALT)]"


@pytest.fixture
def miscompiled(monkeypatch):
    """Writes strategies in which `callable` is always true when compiled."""
    monkeypatch.setitem(LOWERINGS, callable, [])
    lowers(callable)(lambda site, kind: known(True))
    return lambda body, **parts: strategy_file(body, top=f"SALT = '{uuid.uuid4()}'", **parts)


def run(file, **options):
    return simkit.run_tournament([file, "duck"], games=8, seed=1, **options)


def modes(folder):
    return [e["mode"] for e in json.loads(Path(folder, "manifest.json").read_text())["entrants"]]


def test_a_difference_gives_one_warning_and_the_games_of_plain_python(miscompiled):
    file = miscompiled(WRONG)
    with pytest.warns(simkit.SlowStrategyWarning) as caught:
        result = run(file, out="run")
    (message,) = (str(warning.message) for warning in caught)
    assert "Compiled, it plays" in message and "in plain Python it plays" in message
    assert "legal:" in message and modes("run") == ["plain", "compiled"]
    assert result.games.equals(run(file, compiled=False).games)


def test_a_stored_mode_holds_for_replays_and_resuming(miscompiled, monkeypatch):
    file = miscompiled(WRONG)
    with warnings.catch_warnings(action="ignore"):
        first = run(file, out="run").replay(3)
        monkeypatch.setattr(audit, "audit", lambda match: audit.AuditResult())
        monkeypatch.setattr("simkit.core.compile_modes.CodeFingerprint", None)
        assert simkit.load("run").replay(3, [file]) == first
        simkit.run_tournament([file, "duck"], games=16, out="run", resume=True)
    assert modes("run") == ["plain", "compiled"]
    longer = simkit.run_tournament([file, "duck"], games=16, seed=1, compiled=False)
    assert simkit.load("run").games.equals(longer.games)


@pytest.mark.parametrize(
    "line, complaint",
    [
        ("self.n += callable(SALT)", "something else in 'n'"),
        ("callable(SALT) and rng.random()", "other random"),
    ],
)
def test_memory_and_the_stream_are_compared_too(miscompiled, line, complaint):
    file = miscompiled(f"{line}\nreturn petir.cards(view.legal)[0]", fields="n = simkit.memory(0)")
    with pytest.warns(simkit.SlowStrategyWarning, match=complaint):
        run(file)


def test_check_covers_a_slow_searcher(miscompiled):
    body = f"for i in range(30_000):\n    self.n = (self.n + i) % 7\n{WRONG}"
    file = miscompiled(body, fields="n = simkit.memory(0)")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "simkit.commands.check.strategy_checks.StrategyChecks.findings",
            lambda self, games: self.compiles(),
        )
        found = simkit.check(file).findings.set_index("check")
    assert found.status["audit"] == "warn" and "Compiled, it plays" in found.detail["audit"]


def test_the_sample_is_fixed_and_a_warm_start_skips_it(monkeypatch):
    outcomes, real = [], audit.audit
    monkeypatch.setattr(audit, "audit", lambda match: outcomes.append(real(match)) or outcomes[-1])
    for _ in range(2):
        file = strategy_file(WRONG, top=f"SALT = '{uuid.uuid4()}'")
        run(file), run(file)
    assert len(outcomes) == 2 and outcomes[0] == outcomes[1] and outcomes[0].compared > 100


@pytest.mark.filterwarnings("error::simkit.SlowStrategyWarning")
def test_near_ties_do_not_cost_a_network_its_compilation():
    """Each card's weights are the same numbers in another order, so only rounding picks one."""
    np.save(
        "w.npy",
        np.random.default_rng(0).permuted(np.tile(np.sqrt(np.arange(64.0)), (40, 1)), axis=1),
    )
    body = "worth = np.exp(W @ np.full(64, view.disc / 700))\nreturn max(petir.cards(view.legal), key=lambda c: worth[c])"
    file = strategy_file(body, top="W = np.load('w.npy')")
    run(file, out="run")
    assert modes("run")[0] == "compiled"
    found = simkit.check(file, games=4).findings.set_index("check")
    assert found.status["audit"] == "pass" and "near-ties" in found.detail["audit"]

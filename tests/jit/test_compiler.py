import json
import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from helpers import SIMKIT, process, write
from hypothesis import given, settings
from hypothesis import strategies as st

from simkit.jit import cache
from simkit.jit import primitives as p
from simkit.jit.bits import members
from simkit.jit.fingerprints import CodeFingerprint
from simkit.jit.kernel import Kernel
from simkit.jit.ownership import is_in_library
from simkit.jit.rng import Rng
from simkit.jit.streams import draw, mix, stream

WORDS = st.integers(-(2**63), 2**63 - 1)


def every_primitive(a, b, out):
    out[0], out[1], out[2] = p.times(a, b, 0), p.multiply_high(a, b), p.shift_right(a, 7)
    out[3], out[4], out[5] = p.popcount(a), p.lowest(a), p.select(a < b, a, b)
    mask = p.shift_right(a, 1) | 1
    out[6], out[7] = p.nth_bit(mask, (b & 63) % p.popcount(mask)), stream(a, 3, b)
    out[8] = len(members(a)) + 100 * members(mask)[-1] + (5 in members(a))
    for member in members(b):
        out[9] = (out[9] * 3 + member) % 1000003
    out[10] = p.width(a)
    return 0


EVERY_PRIMITIVE = Kernel(every_primitive, "a test")


@given(WORDS, WORDS)
@settings(deadline=None, derandomize=True, database=None, max_examples=300)
def test_primitives_agree_compiled_and_in_python(a, b):
    compiled, plain = np.zeros(11, np.int64), np.zeros(11, np.int64)
    EVERY_PRIMITIVE(a, b, compiled)
    every_primitive(a, b, plain)
    assert compiled.tolist() == plain.tolist()


def test_the_mixer_is_splitmix64():
    assert numba.njit(mix)(np.uint64(0x9E3779B97F4A7C15)) == 0xE220A8397B1DCDAF


@given(WORDS, st.integers(1, 2**90))
@settings(deadline=None, derandomize=True, database=None)
def test_a_stream_is_wyrand_for_any_limit(state, limit):
    word = (state + 0xA0761D6478BD642F) % 2**64
    high, low = divmod(word * (word ^ 0xE7037ED1A0B428DB), 2**64)
    rng = Rng(np.array([state]))
    assert (rng.below(limit), rng._state % 2**64) == ((high ^ low) * limit >> 64, word)


def test_a_library_is_known_through_a_symbolic_link(tmp_path):
    """As on Homebrew, where `sysconfig` and a module's file spell one folder in two ways."""
    (tmp_path / "python").symlink_to(Path(json.__file__).parents[1])
    (tmp_path / "packages").symlink_to(Path(np.__file__).parents[1])
    for file in "python/json/__init__.py", "packages/numpy/__init__.py":
        assert is_in_library(str(tmp_path / file))
    assert not is_in_library(str(tmp_path / "mine.py"))
    script = (
        "import sys; sys.path.insert(0, sys.argv[1]); import statistics, simkit\n"
        "class Bot(simkit.petir.Strategy):\n"
        "    def choose(self, view, rng):\n"
        "        return simkit.petir.cards(view.legal)[int(statistics.fmean([0, view.disc])) * 0]\n"
        "assert statistics.__file__.startswith(sys.argv[1])\n"
        "simkit.run_tournament([Bot], games=4)"
    )
    python = [sys.executable, "-Werror::UserWarning"]
    process("-c", script, tmp_path / "python", program=python)


def test_draws_are_uniform():
    rng, counts, jitted = Rng.seeded(1), {}, numba.njit(draw)
    for _ in range(5600):
        chosen = jitted(0b1011_0110_1101, 8, 6, rng._raw)
        counts[chosen] = counts.get(chosen, 0) + 1
    assert len(counts) == 28
    assert sum((n - 200) ** 2 / 200 for n in counts.values()) < 56  # chi-squared, p = 0.001
    assert {rng.below(3) for _ in range(100)} == {0, 1, 2}
    assert abs(np.mean([rng.random() for _ in range(4000)]) - 0.5) < 0.02
    with pytest.raises(ValueError, match="at least 1"):
        rng.below(0)


@pytest.mark.parametrize(
    "edit",
    [("LIMIT = 1", "LIMIT = 2"), ("[1, 2]", "[1, 3]"), ("x + 1", "x + 2"), ("y=4", "y=5")],
)
@pytest.mark.parametrize("portable", [False, True])
def test_a_digest_follows_all_that_a_function_reaches(edit, portable):
    source = (
        "import numpy as np\nLIMIT = 1\nTABLE = np.array([1, 2])\nUNUSED = 0\n"
        "def helper(x, y=4): return x + 1 + TABLE[y]\n"
        "def root(x): return helper(x) + LIMIT + root(x)\n"
    )

    def digest(text):
        exec(text, names := {"__name__": "sample"})
        return CodeFingerprint(names["root"], portable=portable).digest

    assert digest(source) == digest(source.replace("UNUSED = 0", "UNUSED = 9 # hm"))
    assert digest(source) != digest(source.replace(*edit))


def test_a_damaged_cache_entry_is_a_miss(monkeypatch):
    monkeypatch.setenv("SIMKIT_CACHE_DIR", "cache")
    cache.write("key", b"code")
    assert cache.read("key") == b"code"
    Path("cache/key").write_bytes(Path("cache/key").read_bytes()[:-1])
    assert cache.read("key") is None


@pytest.mark.long
def test_first_runs_at_once_share_a_cache_and_any_cpu_gives_the_same_results():
    """The portable build has no pdep, popcnt or vector instructions beyond the baseline."""
    words = "tournament -s random -s greedy --games 400 --seed 1 --json --no-report".split()
    env = os.environ | {"SIMKIT_CACHE_DIR": "cache", "SIMKIT_PORTABLE": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([*SIMKIT, *words], env=env, **pipes) for _ in range(2)]
    outputs = [racer.communicate(timeout=280) for racer in racers]
    assert any("Compiling" in errors for _, errors in outputs)
    warm, native = process(*words, env=env), process(*words)
    assert "Compiling" not in warm.stderr
    tables = [json.loads(text)["standings"] for text in (outputs[0][0], outputs[1][0], warm.stdout)]
    assert tables == [json.loads(native.stdout)["standings"]] * 3


def test_it_works_with_nowhere_to_write():
    write("blocked", "a file, so nothing can be made below it, even by root")
    env = {k: v for k, v in os.environ.items() if not k.startswith(("SIMKIT", "XDG"))}
    script = "from simkit import petir; print(petir.judge([[0, 4, 7]], 5)[0])"
    home = {"HOME": str(Path("blocked/home").absolute())}
    assert process("-c", script, program=[sys.executable], env=env | home).stdout == "1\n"

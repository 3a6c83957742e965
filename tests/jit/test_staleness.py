"""The cache never answers with old code, and helpers are found wherever they are."""

import os
import sys
from pathlib import Path

import pytest
from helpers import process, strategy_file, write
from twins import HEAD, define

import simkit
from simkit.jit.kernel import compile_entry
from simkit.jit.primitives import call

pytestmark = pytest.mark.filterwarnings("error::simkit.SlowStrategyWarning")


def scores(strategy, **options):
    return simkit.run_tournament(
        [strategy, "duck"], games=8, seed=1, **options
    ).games.score.tolist()


@pytest.mark.parametrize(
    "before, after, answers",
    [
        ("sum(W[0:3])", "sum(W[3:6])", [6, 15]),
        ("int(b in {1, 2})", "int(b in {0, 2})", [0, 1]),
        ("int(math.copysign(1, 0.0))", "int(math.copysign(1, -0.0))", [1, -1]),
    ],
)
def test_every_kind_of_constant_is_in_the_key(before, after, answers):
    sources = (f"{HEAD}W = [1, 2, 3, 4, 5, 6]\ndef f(a, b): return {e}" for e in (before, after))
    assert [call(compile_entry(define(s)["f"], "f").address, 0, 0) for s in sources] == answers


def test_a_constant_that_cannot_be_looked_into_is_not_cached():
    source = "import string\nT = string.Template({!r})\ndef f(a, b): return len(T.template)"
    codes = [compile_entry(define(source.format(text))["f"], "f") for text in ("ab", "abc")]
    assert [(c.is_cached, call(c.address, 0, 0)) for c in codes] == [(False, 2), (False, 3)]


def test_numbas_switches_leave_no_unchecked_code_behind():
    body = "np.arange(3)[np.array([view.trick])]\nreturn petir.cards(view.legal)[len(HERE) * 0]"
    words = "tournament", "-s", strategy_file(body, top=f"HERE = {str(Path.cwd())!r}"), "--games", 4
    for switch in ({"NUMBA_BOUNDSCHECK": "0"}, {}):
        assert "IndexError" in process(*words, status=1, env=os.environ | switch).stderr


def test_a_helper_from_another_folder_is_read_anew(monkeypatch):
    Path("lib").mkdir()
    monkeypatch.syspath_prepend("lib")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    file = strategy_file("return petir.cards(view.legal)[far_away.AT]", top="import far_away")
    found = []
    for index in (" 0", "-1", " 0"):
        write("lib/far_away.py", f"AT = {index}")
        __import__("far_away")  # as a notebook would have
        found.append(scores(file))
    del sys.modules["far_away"]
    assert found[0] == found[2] != found[1]


@pytest.mark.parametrize("compiled", [True, False])
def test_a_helper_imported_inside_a_function_is_found_and_followed(compiled):
    file, found = strategy_file("from nearby import AT\nreturn petir.cards(view.legal)[AT]"), []
    for index in (" 0", "-1"):
        write("nearby.py", f"AT = {index}")
        found.append(scores(file, compiled=compiled))
    assert found[0] == scores(strategy_file("return petir.cards(view.legal)[0]")) != found[1]

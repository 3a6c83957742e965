"""Makes the same decisions in machine code and in plain Python, with no audit in between."""

import collections
import functools
import itertools
import sys
import textwrap
import types
import warnings

from simkit import petir
from simkit.core.entrant import Entrant
from simkit.core.python_player import PlayerFault, PythonPlayer
from simkit.core.seat import Seat, is_legal
from simkit.jit.failures import OUR_FAULT, CompileError
from simkit.jit.primitives import address, call
from simkit.jit.rng import Rng
from simkit.lookup import catalogue

_serial = itertools.count()
DIGEST = """
def digest(value):
    if value is None: return 1
    if isinstance(value, (bool, np.bool_)): return 2 + int(value)
    if isinstance(value, (int, np.integer)): return int(value) % 1000003 + 4 + isinstance(value, int)
    if isinstance(value, float): return int(math.fmod(value, 1024) * 2.0**44) % 1000003 if math.isfinite(value) else 9
    if isinstance(value, str): return sum(i * ord(c) for i, c in enumerate(value, 1))
    total = 7
    for item in value.items() if isinstance(value, dict) else value:
        total = (31 * total + digest(item)) % 1000003
    return total
"""
HEAD = """
import bisect, collections, dataclasses, enum, functools, heapq, itertools, math, operator, statistics
from typing import NamedTuple
import numpy as np
import simkit
from simkit import petir
"""


def define(source):
    name = f"made_up_{next(_serial)}"
    module = sys.modules[name] = types.ModuleType(name)
    exec(compile(source, f"{name}.py", "exec"), vars(module))
    return vars(module)


@functools.cache
def views():
    table, rng, found = petir.Table(seed=3), Rng.seeded(3), []
    while not table.over:
        found.append(table.view())
        table.play(petir.random_card(found[-1].legal, rng))
    return found[::5]


def compare(strategy):
    """Counts of "equal", "both raise", "left to Python: ..." and "refused: ...". Asserts the rest."""
    entrant, counts = Entrant("bot", strategy, "bot"), collections.Counter()
    try:
        code = entrant.program.code(petir.View)
    except CompileError as error:
        if error.reason.startswith(OUR_FAULT):
            raise error.__cause__ from None
        return collections.Counter([f"refused: {error.reason}"])
    player = PythonPlayer(entrant, catalogue.get("petir"))
    for number, view in enumerate(views()):
        ours, theirs = entrant.row(), entrant.row()
        Seat(ours).rng = Seat(theirs).rng = number
        answer, plain = call(code.address, address(view), address(ours)), player.self_from(theirs)
        try:
            move = player.mover(plain, theirs)(view)
        except PlayerFault as fault:
            assert not is_legal(view.legal, answer), (
                f"only plain Python {fault.what}\n{fault.detail}"
            )
            counts["both raise"] += 1
            continue
        if failure := code.failure(answer):
            counts[f"left to Python: {failure.reason}"] += 1
            continue
        assert (answer, Seat(ours).rng) == (move, Seat(theirs).rng)
        for name, value in entrant.program.memory(ours).items():
            same = value == getattr(plain, name)
            assert same.all() if hasattr(same, "all") else same or value != value, (name, number)
        counts["equal"] += 1
    return counts


def compare_values(body, top=""):
    """`compare`, for whatever a function of `view`, `rng` and the list `hand` returns."""
    source = f"""{HEAD}{DIGEST}{textwrap.dedent(top)}
def work_out(view, rng, hand):
{textwrap.indent(textwrap.dedent(body), "    ")}
class Bot(petir.Strategy):
    found = simkit.memory(0)
    def choose(self, view, rng):
        self.found = digest(work_out(view, rng, petir.cards(view.hand)))
        return petir.cards(view.legal)[0]
"""
    with warnings.catch_warnings(action="ignore"):
        return compare(define(source)["Bot"]())

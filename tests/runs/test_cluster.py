"""A real Dask cluster of separate processes on loopback, whose workers cannot see users' files."""

import contextlib
import functools
import itertools
import os
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import distributed
import pandas as pd
import pytest
from helpers import ROOT, cli, strategy_file, write

import simkit
from simkit import petir
from simkit.report.progress import Progress
from simkit.runs import cluster as clusters
from simkit.runs.pool import Pool

pytestmark = pytest.mark.long


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    address, elsewhere = free_address(), tmp_path_factory.mktemp("elsewhere")

    def dask(*words):
        local = "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        return subprocess.Popen(
            [sys.executable, "-m", "dask", *words, *local], cwd=elsewhere, stderr=subprocess.DEVNULL
        )

    worker = "worker", address, "--nthreads", "1", "--no-nanny", "--host", "127.0.0.1"
    processes = [dask("scheduler", "--host", address), dask(*worker), dask(*worker)]
    try:
        with distributed.Client(address, timeout=90, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
            yield address, client, processes[1:]
    finally:
        for child in processes:
            child.kill()
            child.wait()


def test_a_users_game_reaches_the_workers(cluster):
    write("parent.py", (ROOT / "games/pig.py").read_text())
    write("short.py", "from parent import Pig, Steady\nclass Short(Pig):\n    goal = 30")
    here, there = (
        simkit.run_tournament(game="short.py", games=300, seed=1, scheduler=scheduler)
        for scheduler in (None, cluster[1])
    )
    pd.testing.assert_frame_equal(here.games, there.games)
    assert set(there.standings.strategy) == {"Steady", "random", "mcts"}


def test_a_card_game_takes_its_table_to_the_workers(cluster):
    for name in "masks.py", "masks.csv":
        write(name, (ROOT / "games" / name).read_text())
    setup = {"game": "masks.py", "rules": {"Heiress.rank": 0}, "games": 200, "seed": 1}
    here, there = (
        simkit.run_tournament("masks.py", scheduler=s, **setup) for s in (None, cluster[1])
    )
    pd.testing.assert_frame_equal(here.games, there.games)


def test_users_code_reaches_the_workers(cluster, monkeypatch):
    class Local(petir.Strategy):
        def choose(self, view, rng):
            return petir.cards(view.legal)[-1]

    write("helper.py", "from simkit import petir\ndef pick(mask): return petir.cards(mask)[0]")
    file = strategy_file("return helper.pick(view.legal)", top="import helper")
    monkeypatch.syspath_prepend(Path.cwd())
    imported = __import__(
        strategy_file("return pick(view.legal)", "imported.py", top="from helper import pick")[:-3]
    )
    field = [file, Local, imported.Bot, "random"]
    remote = simkit.run_tournament(field, games=2000, seed=1, scheduler=cluster[1])
    pd.testing.assert_frame_equal(
        remote.games, simkit.run_tournament(field, games=2000, seed=1).games
    )


def test_every_long_call_gives_the_same_on_a_cluster(cluster):
    def results(**where):
        common = {"seed": 1, **where}
        study = simkit.balance(
            {"start": [1, 5]}, strategies=["random"], players=4, games=200, **common
        )
        tuning = simkit.tune("voider", games=4000, generations=2, **common)
        return (
            study.metrics.to_dict(),
            simkit.impact("steady", game="pig", games=400, **common).options.to_dict(),
            tuning.entry,
            tuning.gain,
            repr(simkit.compare("duck", "random", **common)),
        )

    assert results(scheduler=cluster[0]) == results()


def test_a_fault_on_a_worker_is_reported(cluster):
    words = "tournament", "-s", strategy_file("return 1 // view.trick"), "--scheduler", cluster[0]
    assert "ZeroDivisionError" in cli(*words, status=1).stderr


def test_a_version_mismatch_is_refused(cluster):
    clusters.build.cache_clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clusters, "__version__", "0.0.1")
        message = cli("tournament", "--scheduler", cluster[0], status=2).stderr
    clusters.build.cache_clear()
    assert "Version mismatch" in message and "0.0.1" in message and not Path("results").exists()


def test_an_unreachable_scheduler_is_an_error(monkeypatch):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 1)
    assert "Cannot reach" in cli("tournament", "--scheduler", free_address(), status=2).stderr


@contextlib.contextmanager
def slow_link(address, bytes_a_second):
    """A relay on loopback, whose answers trickle."""

    def pump(source, target, pace):
        with contextlib.suppress(OSError), source, target:
            while data := source.recv(65536):
                time.sleep(pace * len(data))
                target.sendall(data)

    def serve():
        with contextlib.suppress(OSError):
            while True:
                near = server.accept()[0]
                far = socket.create_connection(("127.0.0.1", int(address.rpartition(":")[2])))
                for route in ((near, far, 0), (far, near, 1 / bytes_a_second)):
                    threading.Thread(target=pump, args=route, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        yield f"tcp://127.0.0.1:{server.getsockname()[1]}"


def test_a_result_may_take_long_to_download(cluster):
    found = []

    def fetch(address):
        with Pool(scheduler=address) as pool:
            found.extend(pool.map([functools.partial(os.urandom, 6_000_000)]))

    with slow_link(cluster[0], 30e6 / 8) as address:
        (thread := threading.Thread(target=fetch, args=[address], daemon=True)).start()
        thread.join(120)
    assert list(map(len, found)) == [6_000_000]


def test_a_worker_killed_midway_costs_no_game(cluster, monkeypatch):
    """This test comes last, as it leaves one worker."""
    setup, calls = {"games": 800_000, "seed": 3, "report": False}, itertools.count()
    whole = simkit.run_tournament(["greedy", "random"], **setup)
    monkeypatch.setattr(Progress, "advance", lambda *_: next(calls) == 3 and cluster[2][0].kill())
    remote = simkit.run_tournament(["greedy", "random"], scheduler=cluster[0], **setup)
    assert cluster[2][0].wait(60) and remote.games.equals(whole.games)

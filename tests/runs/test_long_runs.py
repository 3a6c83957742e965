"""Runs that are killed, stopped, damaged, extended or spread out lose nothing."""

import errno
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, cli, process, strategy_file, write

import simkit
from simkit.runs import parquet, pool, store

FIELD = ["random", "duck", "greedy"]
FLAGS = [word for name in FIELD for word in ("-s", name)] + ["--seed", "5"]


def run(games=2000, field=FIELD, **options):
    return simkit.run_tournament(field, games=games, seed=5, report=False, **options)


def assert_same(a, b):
    assert a.games.equals(b.games)
    pd.testing.assert_frame_equal(a.standings, b.standings, check_exact=True)


def done(path="run"):
    manifest = Path(path, "manifest.json")
    return json.loads(manifest.read_text())["progress"]["games_done"] if manifest.exists() else -1


@pytest.mark.parametrize("game", ["petir", "ratuki"])
def test_rows_do_not_depend_on_the_workers(game):
    runs = [run(3000, ["random", "greedy"], game=game, workers=workers) for workers in (1, 2, 7)]
    assert_same(runs[0], runs[1])
    assert_same(runs[0], runs[2])


def paused_after(calls):
    """A command that prints a line and then waits for good, at a known point of its progress."""
    script = f"""
import itertools, time
from simkit.cli import main
from simkit.runs import store
add, count, store.HOLD_SECONDS = store.Store.add, itertools.count(1), 0
def add_and_pause(self, *args, **facts):
    self._next_commit = 0 if (number := next(count)) < {calls} else float("inf")
    add(self, *args, **facts)
    if number == {calls}:
        print(flush=True)
        time.sleep(600)
store.Store.add = add_and_pause
main()
"""
    return [sys.executable, "-c", script]


@pytest.mark.long
def test_a_run_killed_again_and_again_resumes_to_the_same_rows():
    """benchmarks/kills.py does this at random moments. Here a part is always left unlisted."""
    whole, words, before = run(1_200_000), [*FLAGS, "--games", "1.2M"], 0
    for calls in (2, 3, 2):
        command = [*paused_after(calls), "tournament", *words, "--out", "run", "--workers", "1"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            child.kill()
        words, kept = ["--resume"], simkit.load("run")
        assert before < kept.games_played and not kept.complete
        assert kept.games.equals(whole.games[: len(kept.games)])
        before = kept.games_played
    cli("tournament", "--resume", "--out", "run")
    assert_same(simkit.load("run"), whole)
    assert pd.read_parquet("run/games").equals(whole.games)


def test_a_short_run_is_one_part(monkeypatch):
    monkeypatch.setattr(store, "HOLD_SECONDS", 600, raising=False)
    run(90, out="run")
    assert len(list(Path("run/games").iterdir())) == 1


def test_an_extended_run_equals_a_longer_one():
    run(1004, out="run")
    assert_same(simkit.run_tournament(out="run", resume=True, games=5000), run(5000))
    with pytest.raises(simkit.InputError, match="can only extend"):
        simkit.run_tournament(out="run", resume=True, games=100)


@pytest.mark.parametrize("number, status", [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
@pytest.mark.long
def test_a_signal_stops_even_a_strategy_that_never_returns(number, status):
    file = strategy_file(
        "while rng.below(20_000) == 0:\n    while rng.random() < 2: pass\nreturn petir.cards(view.legal)[0]"
    )
    # On a slow disk the manifest is not due again before the strategy hangs.
    script = "import os, time; os.fsync = lambda _: time.sleep(0.05); from simkit.cli import main; main()"
    words = f"tournament -s {file} -s random --seed 2 --out run --move-timeout 120".split()
    child = subprocess.Popen(
        [sys.executable, "-c", script, *words], stderr=subprocess.PIPE, text=True
    )
    while done() <= 0 and child.poll() is None:
        time.sleep(0.05)
    child.send_signal(number)
    message = child.communicate(timeout=280)[1]
    assert child.returncode == status and "Traceback" not in message
    assert "simkit tournament --resume --out run -s bot.py::Bot" in message
    assert "partial" in cli("report", "run").stdout


def test_in_python_an_interruption_keeps_the_partial_result(monkeypatch):
    def interrupt(self, games):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt) as stop:
        patch.setattr("simkit.report.progress.Progress.advance", interrupt)
        run()
    assert simkit.load(stop.value.path).games_played == 4
    assert_same(simkit.run_tournament(out=stop.value.path, resume=True), run())
    shutil.rmtree(stop.value.path)


ENDLESS = "while view.trick == 3: pass\nreturn petir.cards(view.legal)[0]"


def test_an_endless_loop_is_named_and_the_command_ends():
    words = "-s", f"stuck={strategy_file(ENDLESS)}", "-s", "random", "--move-timeout", 1
    message = process("tournament", *words, status=1).stderr
    assert "'stuck' in game 0 has not moved for 1 seconds" in message and "trick 3" in message
    assert "restart the kernel" in message


@pytest.mark.filterwarnings("ignore::simkit.SlowStrategyWarning")
def test_an_endless_loop_in_plain_python_is_ended():
    before = set(threading.enumerate())
    with pytest.raises(simkit.StrategyError, match="has not moved"):
        run(4, [strategy_file(f"id(self)\n{ENDLESS}")], move_timeout=1, out="run")
    for thread in set(threading.enumerate()) - before:
        thread.join(60)
        assert not thread.is_alive()


def test_plain_python_strategies_move_to_processes(monkeypatch):
    monkeypatch.setattr(pool, "_PROCESSES_AFTER", -1)
    write("helper.py", "import os, pathlib\ndef note(): pathlib.Path(f'pid{os.getpid()}').touch()")
    file = strategy_file(
        "view.trick or helper.note()\nreturn petir.random_card(view.legal, rng)",
        top="import helper",
    )
    with pytest.warns(simkit.SlowStrategyWarning):
        result = run(80, [f"random={file}", "duck"], workers=2)
    assert_same(result, run(80, ["random", "duck"]))
    assert {*Path().glob("pid*")} - {Path(f"pid{os.getpid()}")}


@pytest.mark.parametrize(
    "harm",
    [
        Path.unlink,
        lambda file: file.write_bytes(file.read_bytes()[:-9]),
        lambda file: file.write_bytes(file.read_bytes()[::-1]),
    ],
)
def test_a_harmed_part_is_named_and_played_again(harm, monkeypatch):
    monkeypatch.setattr(parquet, "LARGEST", 400)
    whole = run(out="run").games
    file = sorted(Path("run/games").iterdir())[1]
    harm(file)
    assert file.name in cli("report", "run", status=2).stderr
    cli("tournament", "--resume", "--out", "run")
    pd.testing.assert_frame_equal(pd.read_parquet("run/games"), whole)


@pytest.mark.parametrize(
    "edit, complaint",
    [
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer simkit"),
        (lambda text: text[:200], "damaged"),
        (lambda text: text.replace('"seed": 5', '"seed": 6'), "damaged"),
        (lambda text: "[]", "damaged"),
    ],
)
def test_a_bad_manifest_is_named(edit, complaint):
    run(8, out="run")
    file = Path("run/manifest.json")
    file.write_text(edit(file.read_text()))
    for words in (
        ("report", "run"),
        ("replay", "run", 0),
        ("tournament", "--resume", "--out", "run"),
    ):
        message = cli(*words, status=2).stderr
        assert "manifest.json" in message and complaint in message


def test_resuming_refuses_what_changed():
    file = strategy_file("return petir.cards(view.legal)[0]", fields="x: int = 0")
    run(8, [f"{file}:x=1", "duck"], out="run", rules={"start": 2})
    again = "tournament", "--resume", "--out", "run", "--games", 16
    assert "-s bot.py::Bot" in cli(*again, status=2).stderr
    assert "seed was 5 and is now 6" in cli(*again, "-s", file, "--seed", 6, status=2).stderr
    assert (
        "side was 'A' and is now 'B'" in cli(*again, "-s", file, "--set", "side=B", status=2).stderr
    )
    assert "not in this run" in cli(*again, "-s", f"{file}:x=2", status=2).stderr
    assert "not in this run" in cli(*again, "-s", file, "-s", "random", status=2).stderr
    strategy_file("return petir.cards(view.legal)[-1]", fields="x: int = 0")
    assert "has changed" in cli(*again, "-s", file, status=2).stderr
    assert "has changed" in cli("replay", "run", 0, "-s", file, status=2).stderr
    strategy_file("return petir.cards(view.legal)[0]  # only a comment is new", fields="x: int = 0")
    cli(*again, "-s", file, "--set", "start=2")
    assert done() == 16


def test_a_run_is_never_overwritten_nor_written_twice():
    run(8, out="run")
    assert "already holds a run" in cli("tournament", "--out", "run", status=2).stderr
    with store.Store.open("run").writing():
        assert (
            "Another process" in process("tournament", "--resume", "--out", "run", status=2).stderr
        )


def test_a_full_disk_leaves_a_resumable_run():
    whole = run(200_000)

    def limit():  # writes beyond this size fail as on a full disk, even for root
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    message = process(
        "tournament", *FLAGS, "--games", "200k", "--out", "run", status=1, preexec_fn=limit
    ).stderr
    assert (
        os.strerror(errno.EFBIG) in message and "--resume" in message and "Traceback" not in message
    )
    assert_same(simkit.run_tournament(out="run", resume=True), whole)


def test_an_unwritable_folder_is_named():
    write("file", "")
    assert "Cannot write file/run" in cli("tournament", "--out", "file/run", status=1).stderr


def test_games_too_big_for_memory_can_be_iterated(monkeypatch):
    monkeypatch.setattr(parquet, "LARGEST", 400)
    result = run()
    with monkeypatch.context() as patch, pytest.raises(simkit.RunError, match="iter_games"):
        patch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"available": 1000}))
        result.games  # noqa: B018
    pieces = list(result.iter_games())
    assert max(map(len, pieces)) <= 4 * 400  # how much less depends on the pace of play
    pd.testing.assert_frame_equal(pd.concat(pieces, ignore_index=True), result.games)


@pytest.mark.parametrize("game", ["petir", "ratuki"])
def test_a_run_of_format_1_opens_replays_and_extends(game):
    """These runs are never regenerated: they stand for what users have stored."""
    shutil.copytree(ROOT / "tests/data/format-1" / game, "run")
    stored = simkit.load("run")
    expected = pd.read_csv("run/standings.csv")
    assert list(stored.standings.strategy) == list(expected.strategy)
    assert stored.standings.win_rate.tolist() == pytest.approx(expected.win_rate.tolist())
    assert stored.replay(5) == simkit.load("run/game-5.json")
    games, field = stored.games, [e["entry"] for e in stored._run.manifest["entrants"]]
    again = simkit.run_tournament(
        field, game=game, seed=stored.seed, rules=stored.rules, games=len(games) // 2
    )
    pd.testing.assert_frame_equal(again.games[: len(games)], games)
    assert_same(simkit.run_tournament(out="run", resume=True, games=len(games) // 2), again)
    assert pd.read_parquet("run/games").score.tolist() == again.games.score.tolist()


def test_studies_and_tuning_runs_of_format_1_open():
    study, tuning = (
        simkit.load(ROOT / "tests/data/format-1" / name) for name in ("balance", "tune")
    )
    expected = pd.read_csv(ROOT / "tests/data/format-1/balance/metrics.csv")
    pd.testing.assert_frame_equal(
        expected.merge(study.metrics, on=list(expected)[:4])
        .filter(like="value_y")
        .set_axis(["value"], axis=1),
        expected[["value"]],
    )
    assert tuning.entry.startswith("voider") and len(tuning.history) == 2


def test_a_file_that_a_strategy_leaves_open_is_written_to_its_end():
    top = "LOG = open('moves.log', 'w')"
    strategy_file("print(view.trick, file=LOG)\nreturn petir.cards(view.legal)[0]", top=top)
    process("tournament", "-s", "bot.py", "--games", 4, "--no-compile", "--no-report")
    assert len(Path("moves.log").read_text().splitlines()) == 4 * 4 * 40

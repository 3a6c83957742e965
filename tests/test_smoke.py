"""A little of everything that leans on a dependency. CI also runs it on the lowest versions."""

import shutil
from pathlib import Path

import distributed
import pandas as pd
import pytest
from helpers import ROOT, cli, process, strategy_file

import simkit
from simkit import petir
from simkit.cli import main
from simkit.runs import pool


@pytest.mark.parametrize(
    "command",
    [
        "tournament -s duck -s random -s greedy --schedule mixed --games 4000",
        "compare duck random",
        "tune voider --games 2000 --generations 2",
        "balance --vary start=1,5 -s random -s duck --games 200",
    ],
)
def test_each_kind_of_run_plays_reports_and_resumes(command):
    process(*command.split(), "--out", "run")
    cli(command.split()[0], "--resume", "--out", "run", "--json")
    cli("report", "run", "--format", "pdf")
    assert "<img" in Path("run/report.html").read_text() and list(Path("run").glob("*.pdf"))


def test_stored_games_are_read():
    shutil.copytree(ROOT / "tests/data/format-1/petir", "run")
    assert simkit.load("run").games.equals(pd.read_parquet("run/games"))
    assert "Wrote" in cli("replay", "run", 5, "--html").stdout


@pytest.mark.filterwarnings("ignore::simkit.SlowStrategyWarning")
def test_processes_and_clusters_play_the_same_games(monkeypatch):
    def games(field, **where):
        return simkit.run_tournament({"a": field, "b": "random"}, games=16, seed=1, **where).games

    monkeypatch.setattr(pool, "_PROCESSES_AFTER", -1)
    plain = strategy_file("open\nreturn petir.random_card(view.legal, rng)")
    with distributed.Client(processes=False, n_workers=1, dashboard_address=None) as client:
        assert games("random", scheduler=client).equals(games(plain, workers=2))


def test_the_environment_steps():
    (env := petir.env(opponents={1: "random"})).reset(seed=1)
    env.step(env.last()[0]["action_mask"].argmax())
    assert env.agent_selection == "player_2"


@pytest.mark.parametrize("flags", [(), ("--no-compile", "--no-report")])
def test_switches_are_on_unless_switched_off(flags):
    found = main.commands["tournament"].make_context("tournament", list(flags)).params
    assert found["compiled"] is found["report"] is (not flags)

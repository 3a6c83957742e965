"""The package as users get it: its public names, and its wheel."""

import importlib
import inspect
import os
import pkgutil
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import ROOT, process

import simkit
from simkit import petir, ratuki

RELEASED = {
    simkit: """Balance BatchStrategy Checkup Comparison Explanation Game GameError Handicaps
        InputError Interrupted NotEnoughData Result Rng RunError SimkitError SlowStrategyWarning
        StrategyError Table Training Transcript Tuning balance check compare env feature field
        gym_env handicap list_games list_strategies load memory metric new_game new_strategy
        parameter pile play rule run_tournament train tune vector_env games petir ratuki""",
    petir: """CAT DOG OWN TRICKS Game Rules State Strategy Table View card_name card_names cards
        colour colour_mask count env judge number number_mask observation parse_card random_card
        roll_out sample step strike_order""",
    ratuki: """WAIT WILD Reflexes Rules Strategy View card_of discard move_name moves play
        random_move stack_of value_of""",
}


def test_the_names_in_the_last_releases_manual_are_where_it_shows_them():
    for module in pkgutil.walk_packages(simkit.__path__, "simkit."):
        importlib.import_module(module.name)  # which would hide a function of the same name
    for package, names in RELEASED.items():
        found = {name: getattr(package, name) for name in names.split()}
        modules = {name for name, value in found.items() if inspect.ismodule(value)}
        assert modules <= {"games", "petir", "ratuki"}


def test_only_the_registry_and_a_games_own_package_name_it():
    for file in (ROOT / "simkit").rglob("*.py"):
        if not {"petir", "ratuki", "catalogue.py"} & set(file.relative_to(ROOT).parts):
            assert not re.search("petir|ratuki", file.read_text("utf-8"), re.IGNORECASE), file


@pytest.mark.long
def test_a_wheel_plays_and_trains_outside_the_checkout():
    for name in ("simkit", "games", "strategies", "pyproject.toml", "README.md"):
        Path("source").mkdir(exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, f"source/{name}")
    build = "from setuptools import build_meta; build_meta.build_wheel('..')"
    subprocess.run([sys.executable, "-c", build], cwd="source", check=True, capture_output=True)
    zipfile.ZipFile(next(Path().glob("*.whl"))).extractall("site-packages")
    shutil.copy(ROOT / "tests/data/release-0.2.0/own.py", "own.py")
    script = """
import sys, warnings; sys.path.insert(0, "site-packages")
import simkit, simkit.strategies.petir.duck as duck
assert "site" in simkit.__path__[0] and "site" in duck.__file__
warnings.simplefilter("error", simkit.SlowStrategyWarning)
simkit.run_tournament(["learned"], games=4)
simkit.run_tournament(["money", "random"], game="tideport", games=4)
for game in "petir", "ratuki", "pig":
    simkit.run_tournament(["random"], game=game, games=4, out=game).replay(0).html()
    simkit.new_strategy(f"new_{game}", game)
simkit.train("own.py", games=200, out="player")
simkit.run_tournament(["own.py", "player"], game="own.py", games=40, out="own")
"""
    process("-c", script, program=[sys.executable], env=os.environ | {"SIMKIT_CACHE_DIR": "cache"})
    assert Path("own/report.html").exists() and Path("site-packages/simkit/py.typed").exists()

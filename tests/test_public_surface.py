"""Programs written against a release keep working: lines may join the pinned list, never leave."""

import inspect
import os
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
from simkit.cli import main
from simkit.runs.run import Execution


def arguments(function):
    found = inspect.signature(function).parameters.values()
    return ", ".join(str(p.replace(annotation=p.empty)) for p in found if p.name != "self")


def surface():
    for module in (simkit, petir, ratuki):
        for name in module.__all__:
            item, title = getattr(module, name), f"{module.__name__}.{name}"
            yield (
                f"{title}({arguments(item)})"
                if inspect.isfunction(getattr(item, "py_func", item))
                else title
            )
            for member in dir(item) if inspect.isclass(item) else ():
                value = inspect.getattr_static(item, member)
                if (
                    member[0] != "_"
                    and not hasattr(dict, member)
                    and not hasattr(Exception, member)
                ):
                    yield f"{title}.{member}" + (
                        f"({arguments(value)})" if inspect.isfunction(value) else ""
                    )
    yield from (f"execution keyword {name}" for name in Execution.__annotations__)
    for name, command in main.commands.items():
        yield from (
            f"simkit {name} {flag}" for parameter in command.params for flag in parameter.opts
        )
    for game in simkit.list_games().name:
        for row in simkit.list_strategies(game).itertuples():
            yield f"{game} strategy {row.name}({', '.join(row.parameters)})"


def has_grown_from(old, new):
    """Whether the signature `new` only gives defaults, or adds optional arguments at the end."""
    (name, _, before), (same, _, after) = old.partition("("), new.partition("(")
    before, after = (
        re.sub(r"(, )?(\*\*\w+)?\)$", "", side).split(", ") for side in (before, after)
    )
    kept = all(was in (now, now.partition("=")[0]) for was, now in zip(before, after, strict=False))
    added = after[len(before) :]
    return name == same and kept and len(after) >= len(before) and all("=" in a for a in added)


def test_the_public_surface_is_the_pinned_one():
    now, pinned = set(surface()), set((ROOT / "tests/public_surface.txt").read_text().splitlines())
    assert now <= pinned
    assert [old for old in pinned - now if not any(has_grown_from(old, new) for new in now)] == []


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
for game in "petir", "ratuki", "pig":
    simkit.run_tournament(["random"], game=game, games=4, out=game).replay(0).html()
    simkit.new_strategy(f"new_{game}", game)
simkit.train("own.py", games=200, out="player")
simkit.run_tournament(["own.py", "player"], game="own.py", games=40, out="own")
"""
    process("-c", script, program=[sys.executable], env=os.environ | {"SIMKIT_CACHE_DIR": "cache"})
    assert Path("own/report.html").exists() and Path("site-packages/simkit/py.typed").exists()

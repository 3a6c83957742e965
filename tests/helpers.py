import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
from click.testing import CliRunner

from simkit.cli import main
from simkit.core.results import Results
from simkit.core.sides import Sides
from simkit.lookup import catalogue, entries
from simkit.replay.transcript import transcribe
from simkit.runs.pool import Pool

ROOT = Path(__file__).parents[1]
SIMKIT = [sys.executable, "-m", "simkit"]
NASTY_LABELS = ["<b>x</b>", "$a_b$", "[red]", "=1+1", "猫", r"$\bad{$", "</script><i>"]


def cli(*words, status=0, input=None):
    """Run a command in this process."""
    result = CliRunner().invoke(main, [str(w) for w in words], input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def process(*words, status=0, program=SIMKIT, **options):
    """Run a command as a user would."""
    command = [*program, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=280, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def write(name, source):
    Path(name).write_text(textwrap.dedent(source), "utf-8")
    return name


def strategy_file(body, name="bot.py", game="petir", top="", fields=""):
    """A file with one strategy, `Bot`, whose `choose` has this body."""
    lines = textwrap.indent(textwrap.dedent(body).strip(), " " * 8)
    header = f"import numpy as np\nimport simkit\nfrom simkit import {game}\n{top}\n"
    cls = f"class Bot({game}.Strategy):\n    {fields}\n    def choose(self, view, rng):\n{lines}\n"
    return write(name, header + cls)


def match(strategies, game="petir", players=4, compiled=True, **rules):
    played, pool = catalogue.get(game), Pool(1, compiled=compiled)
    entrants = pool.prepare(played, entries.distinct(entries.resolve(played, strategies)))
    return pool.match(played, played.rules_type(**rules), players, entrants)


def transcript(played, seed=0, number=0):
    """One game, with the entrants seated in turn."""
    return transcribe(
        played, seed, number, np.arange(played.players) % len(played.entrants), played.players
    )


def finished(scores):
    """The results of games that end with these scores."""
    planes = np.ascontiguousarray(scores, np.int32)[None]
    return Results(planes, Sides.each_alone(planes.shape[2]), np.zeros(planes.shape[1], bool))

import json
import re
import subprocess
import sys
from pathlib import Path

import naive_petir as naive
import pytest
from helpers import SIMKIT, cli, process, strategy_file, write

import simkit

BAD_INPUT = {
    "tournament -s plannr": "did you mean 'planner'",
    "tournament -s planner:shedd=1": "did you mean 'shed'",
    "tournament -s planner:shed=much": "must be a number",
    "tournament -s planner:shed": "key=value",
    "tournament -s search:samples=1e9": "to 100,000",
    "tournament -s missing.py": "Cannot read the file missing.py",
    "tournament -s broken.py": "SyntaxError",
    "tournament -s empty.py": "defines no strategy",
    "tournament -s bot.py::Bott": "did you mean 'Bot'",
    "tournament -s bot.py --game ratuki": "--game petir",
    "tournament --game petr": "did you mean 'petir'",
    "tournament --set sied=B": "did you mean 'side'",
    "tournament --set side": "KEY=VALUE",
    "tournament --set layout=OCD": "8 letters",
    "tournament --set start=9": "from 1 to 8",
    "tournament --set rounds=1001": "to 1,000",
    "tournament --set dogs=1,1": "twice",
    "tournament --set scoring.face_up=1,1,1,1,1,1,1,1": "face_down",
    "tournament --set scoring={face_up=[1,1,1,1,1,1,1,99999],face_down=[1,1,1,1,1,1,1,1]}": "to 10,000",
    "tournament --players 5": "3 or 4 players",
    "tournament --games 0": "from 1 to",
    "tournament --games 1e400": "whole number",
    "tournament --games many": "whole number",
    "tournament --seed -1": "seed must be",
    "tournament --workers 0": "workers must be",
    "tournament --rules missing.toml": "cannot read",
    "tournament --rules broken.py": "not valid TOML",
    "tournament --rules huge.toml": "at most 1 MiB",
    "tournament --lineup -s duck": "one -s for each",
    "tournament --schedule mixd": "did you mean 'mixed'",
    "tournament --resume": "--out RUN",
    "tournament --out bot.py": "not an empty folder",
    "tournament" + " -s duck" * 101: "at most 100",
    "tournament --game ratuki --players 6": "2, 3, 4 or 5 players",
    "tournament --game ratuki --set counts=0,7,7,6,6": "at least one 1",
    "tournament --game ratuki -s greedy:reflexes.reach_ms=-5": "from 0 to 60,000",
    "tournament --game ratuki -s greedy:reflexes=exprt": "did you mean 'expert'",
    "tournament --game ratuki -s greedy:reaction_ms=1": "did you mean 'reflexes.reaction_ms'",
    "compare duck random --margin 0.5": "0.5%",
    "tune duck": "no parameter to tune",
    "tune planner --parameter shed=1:0": "LOW:HIGH",
    "balance --vary start=1,2,3,4,5,6,7,8 --vary rounds=1,2,3,4,5,6,7,8,9": "72 variants",
    "balance --vary start=1": "at least two",
    "balance --vary strat=1,2": "did you mean 'start'",
    "balance --threshold tierate=0.1": "did you mean 'tie_rate'",
    "balance --effort max": "quick, normal, thorough",
    "report nowhere": "No run at nowhere",
    "replay bot.py": "not a transcript",
    "play --game ratuki": "cannot be played",
    "new 3rd": "cannot name a class",
}


@pytest.mark.parametrize("command", BAD_INPUT, ids=lambda command: command[:60])
def test_bad_input_names_its_cause_and_leaves_nothing_behind(command):
    strategy_file("return 0")
    write("broken.py", "def (")
    write("empty.py", "")
    write("huge.toml", "#" * 2_000_000)
    before = set(Path().iterdir())
    result = cli(*command.split(), status=2)
    assert BAD_INPUT[command] in result.stderr and len(result.stderr) < 900
    assert set(Path().iterdir()) == before


def test_a_tournament_says_what_it_did():
    result = cli("tournament", "--games", "1001")
    (run,) = Path("results").iterdir()
    assert (
        "Rounded up to 1,004" in result.stderr and f"Seed {simkit.load(run).seed}" in result.stderr
    )
    assert f"Results are in {run}" in result.stdout and "Assumed" in result.stdout
    assert "planner" in result.stdout and "search" not in result.stdout


def test_json_is_strict_and_alone_even_for_a_tiny_run():
    found = json.loads(
        process("tournament", "--games", 1, "--json").stdout, parse_constant=pytest.fail
    )
    assert found["games"] == 4 and len(found["standings"]) == 7
    assert [row["win_rate"] for row in found["standings"]].count(None) == 3


def test_help_imports_nothing_heavy():
    imported = process(
        "-X", "importtime", "-m", "simkit", "--help", program=[sys.executable]
    ).stderr
    assert "click" in imported and not re.search(r"numpy|pandas|numba|matplotlib|rich", imported)


def test_strategies_are_listed_with_their_parameters():
    assert re.search(r"planner .*\n +care=", cli("strategies").stdout)
    assert "reflexes.reaction_ms=320" in cli("strategies", "--game", "ratuki").stdout


def test_a_whole_game_at_the_terminal():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    words = "play -s duck -s random --seat 1 --seed 3 --out game.json".split()
    screen, hand, turns = "", [], 0
    with subprocess.Popen([*SIMKIT, *words], **pipes) as game:
        for line in game.stdout:
            screen += line
            hand = line.split()[1:] if line.startswith("  Hand") else hand
            if line.startswith("  Legal"):
                legal, turns = line.split()[1:], turns + 1
                wrong = [card for card in hand if card not in legal][:1]
                typed = (
                    f"{naive.COLOURS[legal[0][0]]} {legal[0][1]}" if turns % 2 else legal[0].lower()
                )
                print(
                    *["hint", "zz"] * (turns == 1),
                    *wrong,
                    typed,
                    sep="\n",
                    file=game.stdin,
                    flush=True,
                )
    assert game.returncode == 0 and turns == 40
    assert all(text in screen for text in ("Hint: play", "is not a card", "was led", "Winner:"))
    record = json.loads(Path("game.json").read_text())
    naive.follow_game(record)
    assert record["seats"] == ["duck", "you", "random", "duck#2"]
    assert "Review: mistakes in" in cli("replay", "game.json", "--review", "--samples", 50).stdout


@pytest.mark.parametrize("typed", ["quit\n", ""])
def test_leaving_a_game_saves_it(typed):
    assert "You left the game" in cli("play", "--out", "game.json", input=typed).stdout
    assert "unfinished" in cli("replay", "game.json").stdout
    cli("replay", "game.json", "--html", "--review")

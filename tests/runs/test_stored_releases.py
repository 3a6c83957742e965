"""All that commit 6fa92a6 stored opens whole. `make.sh` in its folder says how that was made."""

import gzip
import io
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, cli

import simkit
from simkit import petir, ratuki

STORED = ROOT / "tests/data/release-6fa92a6"
AS_READ = json.loads(gzip.decompress((STORED / "as-read.json.gz").read_bytes()))
REPLAYED = {
    "petir": "-s petir-player",
    "ratuki": "-s ratuki-player",
    "pig": "-s pig-player",
    "house": "--game house.py",
    "own": "--game own.py -s own.py",
}


@pytest.fixture(autouse=True)
def _with_a_copy(_in_an_empty_folder):
    shutil.copytree(STORED, ".", dirs_exist_ok=True)


def as_frame(written):
    return pd.read_json(io.StringIO(written), orient="split", dtype=False)


@pytest.mark.parametrize("run", AS_READ)
def test_a_run_gives_the_figures_that_it_gave_then_and_a_report(run):
    result = simkit.load(run)
    for name, then in AS_READ[run].items():
        now = getattr(result, name)
        if isinstance(now, pd.DataFrame):
            then = as_frame(json.dumps(then))
            now = as_frame(now.to_json(orient="split", double_precision=15))
            pd.testing.assert_frame_equal(now[then.columns], then, obj=name)
        else:
            assert now == pytest.approx(then, nan_ok=True), name
    assert "<h1" in result.report()[0].read_text("utf-8")


@pytest.mark.parametrize("run", REPLAYED)
@pytest.mark.long
def test_a_game_replays_with_its_trained_player_as_its_transcript_has_it(run):
    then = simkit.load(f"{run}.json")
    now = json.loads(cli("replay", run, 7, *REPLAYED[run].split(), "--json").stdout)
    assert now["scores"] == then["scores"] and now["seats"] == then["seats"]
    assert [played["scores"] for played in now["rounds"]] == [r["scores"] for r in then["rounds"]]


@pytest.mark.parametrize("name", [*REPLAYED, "played"])
def test_a_transcript_opens_with_all_that_it_holds(name):
    transcript = simkit.load(f"{name}.json")
    assert transcript.items() >= json.loads(Path(f"{name}.json").read_text("utf-8")).items()
    assert str(transcript["scores"][0]) in str(transcript) and "<script" in transcript.html()


def test_rules_files_give_the_rules_that_they_did():
    assert petir.Rules.load("petir.toml") == simkit.load("petir").rules
    assert ratuki.Rules.load("ratuki.toml") == simkit.load("ratuki").rules

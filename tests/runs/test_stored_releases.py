"""All that a release stored opens whole. `make.sh` in each folder says how that was made."""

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

REPLAYED = {
    "6fa92a6": {
        "petir": "-s petir-player",
        "ratuki": "-s ratuki-player",
        "pig": "-s pig-player",
        "house": "--game house.py",
        "own": "--game own.py -s own.py",
    },
    "0.3.0": {
        "caravan": "--game caravan.py -s caravan-player -s caravan.py",
        "tideport": "",
        "masks": "",
        "hunt": "--game hunt.py",
    },
}


def stored(release):
    return ROOT / f"tests/data/release-{release}"


AS_READ = {
    release: json.loads(gzip.decompress((stored(release) / "as-read.json.gz").read_bytes()))
    for release in REPLAYED
}


def copy_of(release):
    shutil.copytree(stored(release), ".", dirs_exist_ok=True)


def each(by_release, *more):
    return [(release, name) for release, names in by_release.items() for name in (*names, *more)]


def as_frame(written):
    return pd.read_json(io.StringIO(written), orient="split", dtype=False)


@pytest.mark.parametrize(("release", "run"), each(AS_READ))
def test_a_run_gives_the_figures_that_it_gave_then_and_a_report(release, run):
    copy_of(release)
    result = simkit.load(run)
    for name, then in AS_READ[release][run].items():
        now = getattr(result, name)
        if isinstance(now, pd.DataFrame):
            then = as_frame(json.dumps(then))
            now = as_frame(now.to_json(orient="split", double_precision=15))
            pd.testing.assert_frame_equal(now[then.columns], then, obj=name)
        else:
            assert now == pytest.approx(then, nan_ok=True), name
    assert "<h1" in result.report()[0].read_text("utf-8")


@pytest.mark.parametrize(("release", "run"), each(REPLAYED))
@pytest.mark.long
def test_a_game_replays_with_its_trained_player_as_its_transcript_has_it(release, run):
    copy_of(release)
    then = simkit.load(f"{run}.json")
    now = json.loads(cli("replay", run, 7, *REPLAYED[release][run].split(), "--json").stdout)
    assert now["scores"] == then["scores"] and now["seats"] == then["seats"]
    assert [played["scores"] for played in now["rounds"]] == [r["scores"] for r in then["rounds"]]


@pytest.mark.parametrize(("release", "name"), each(REPLAYED, "played"))
def test_a_transcript_opens_with_all_that_it_holds(release, name):
    copy_of(release)
    transcript = simkit.load(f"{name}.json")
    assert transcript.items() >= json.loads(Path(f"{name}.json").read_text("utf-8")).items()
    assert str(transcript["scores"][0]) in str(transcript) and "<script" in transcript.html()


def test_rules_files_give_the_rules_that_they_did():
    copy_of("6fa92a6")
    assert petir.Rules.load("petir.toml") == simkit.load("petir").rules
    assert ratuki.Rules.load("ratuki.toml") == simkit.load("ratuki").rules


def test_a_card_games_rules_file_gives_the_numbers_that_it_did():
    copy_of("0.3.0")
    given = simkit.Table("caravan.py", rules="caravan.toml").rules.to_dict()
    assert given == simkit.load("caravan").rules.to_dict() and given["Camel.cost"] == 2


@pytest.mark.parametrize(
    ("run", "table", "own"),
    [
        ("caravan", "games", REPLAYED["0.3.0"]["caravan"]),
        ("hunt", "games", "--game hunt.py"),
        ("impact", "options", "--game caravan.py -s caravan.py::Choosy"),
        ("prices", "prices", ""),
        ("one-metric", "metrics", ""),
    ],
)
@pytest.mark.long
def test_a_run_that_lost_a_part_resumes_to_the_same_table(run, table, own):
    copy_of("0.3.0")
    then, manifest = (
        getattr(simkit.load(run), table),
        json.loads(Path(run, "manifest.json").read_text()),
    )
    Path(run, manifest["parts"][-1]["file"]).unlink()
    cli(manifest["kind"], "--resume", "--out", run, *own.split())
    pd.testing.assert_frame_equal(getattr(simkit.load(run), table), then)

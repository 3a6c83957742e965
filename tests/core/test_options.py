import tomllib
from pathlib import Path

import pytest
from helpers import cli

import simkit
from simkit import petir, ratuki
from simkit.core import bundled, text
from simkit.lookup import catalogue

CLEAN = 'side = "B"\nlayout = "OOCCDDOO"\nscoring = "rescue"\n'


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace(" ", "\u00a0").replace("B", "Ｂ").encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        b'SIDE = "b"\nLayout = "oo cc dd oo"\nScoring = " Rescue "',
    ],
)
def test_rules_files_as_people_save_them(data):
    Path("règles du jeu.toml").write_bytes(data)
    assert petir.Rules.load("règles du jeu.toml") == petir.Rules(**tomllib.loads(CLEAN))


def test_truth_in_any_case():
    Path("r.toml").write_text("speed = True  # one round\nCount-Hand = 'YES'")
    assert ratuki.Rules.load("r.toml") == ratuki.Rules(speed=True, count_hand=True)


@pytest.mark.parametrize("name", bundled.packaged_games())
def test_printed_rules_load_back(name):
    game = catalogue.get(name)
    for changes in ({}, *game.variants):
        Path("r.toml").write_text(game.rules_type(**changes).to_toml())
        Path("r.toml").write_text(cli("rules", "--game", name, "--rules", "r.toml").stdout)
        assert game.rules_type.load("r.toml") == game.rules_type(**changes)


def test_only_unchanged_guesses_are_marked_assumed():
    assert cli("rules").stdout.count("ASSUMED") == 5
    assert cli("rules", "--set", "layout=OOOOCCDD").stdout.count("ASSUMED") == 4


def test_settings():
    settings = [
        "dogs=2,4",
        "scoring.face_up=[1,1,1,1,1,1,1,1]",
        "scoring.face_down=2,2,2,2,2,2,2,2",
        "SIDE=b",
    ]
    scoring = {"face_up": [1] * 8, "face_down": [2] * 8}
    assert petir.Rules()._with_settings(settings) == petir.Rules(
        dogs=[4, 2], scoring=scoring, side="B"
    )


@pytest.mark.parametrize("written", ["2e6", "2_000_000", "2M", "2000k", "2,000,000", " 2 m ", 2e6])
def test_counts(written):
    assert text.count("games", written, 10**9) == 2_000_000


def test_card_names():
    assert {petir.parse_card(name) for name in ("r5", "R5", "red 5", " RED5 ")} == {4}
    assert [petir.parse_card(petir.card_name(card)) for card in range(40)] == list(range(40))
    with pytest.raises(simkit.InputError):
        petir.parse_card("r9")

"""Entrants as people type them."""

from pathlib import Path

import pytest
from helpers import strategy_file

from simkit.lookup import catalogue, entries


@pytest.mark.parametrize("label", ["a", "=1+1", "x:y", "a.py", "<b>x</b>", "猫 1"])
def test_labels_may_hold_anything(label):
    (entrant,) = entries.resolve(catalogue.get("petir"), f"{label}=Planner: Care=0.5, lead=1")
    assert (entrant.label, entrant.strategy.care, entrant.strategy.lead) == (label, 0.5, 1.0)


@pytest.mark.parametrize("folder", ["C:", "my été", "a=b"])
def test_paths_with_a_drive_letter_spaces_or_accents(folder):
    Path(folder).mkdir(exist_ok=True)
    file = strategy_file("return 0", f"{folder}/bot.py", fields="x: int = 0")
    found = entries.resolve(catalogue.get("petir"), [f"me={file}::Bot:x=2", f"{file}:x=3"])
    assert [(e.label, e.strategy.x) for e in found] == [("me", 2), ("Bot:x=3", 3)]

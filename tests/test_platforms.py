"""Machines other than the one that the tests run on, as far as they can be imitated."""

import os
import sys
from pathlib import Path

from helpers import cli

from simkit.runner import pool, store


def test_workers_keep_to_a_cpu_quota(monkeypatch):
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda *_: 1)
    assert pool.Pool().workers == 1


def test_a_file_that_a_reader_holds_open_is_replaced_once_it_lets_go(monkeypatch):
    replace, refusals = os.replace, [PermissionError(13, "Access is denied")] * 3

    def as_on_windows(*paths):
        if refusals:
            raise refusals.pop()
        replace(*paths)

    monkeypatch.setattr(os, "replace", as_on_windows)
    store.write_atomically(Path("manifest.json"), b"new")
    assert Path("manifest.json").read_bytes() == b"new" and not refusals


def test_printed_commands_suit_cmd_exe(monkeypatch):
    cli("new", "warm up")  # imports, which look at the platform too
    monkeypatch.setattr(sys, "platform", "win32")
    assert 'simkit check "my bot.py"' in cli("new", "my bot").stdout

"""Machines other than the one that the tests run on, as far as they can be imitated."""

import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, cli

from simkit.runs import pool, store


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


@pytest.mark.parametrize(
    "system, machine, pip_says, cause",
    [
        ("Darwin", "x86_64", "", "no build for .* Darwin x86_64.*Intel Mac"),
        ("Linux", "riscv64", "No matching distribution found for numba<9", "no build for .*riscv"),
        ("Linux", "x86_64", "No space left on device", "pip could not install"),
    ],
)
def test_start_names_why_it_cannot_install(monkeypatch, system, machine, pip_says, cause):
    spec = importlib.util.spec_from_file_location("start", ROOT / "start.py")
    spec.loader.exec_module(start := importlib.util.module_from_spec(spec))
    Path("installed-pip").touch()
    monkeypatch.setattr(start, "ENVIRONMENT", Path())
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("platform.machine", lambda: machine)
    failed = subprocess.CompletedProcess([], 1, "", pip_says)
    monkeypatch.setattr(subprocess, "run", lambda *_, **__: failed)
    with pytest.raises(SystemExit, match=cause):
        start.main(["tournament"])

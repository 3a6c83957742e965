"""Machines other than the one that the tests run on, as far as they can be imitated."""

from simkit.runner import pool


def test_workers_keep_to_a_cpu_quota(monkeypatch):
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda *_: 1)
    assert pool.Pool().workers == 1

"""Decides which of a run's games are played again in plain Python, and keeps that to its budget.

Each compiled part, the rules or an entrant, has an account of seconds. The clock fills it, and
checking empties it. No check changes a game, so the clock has no say in any result.
"""

import json
import random
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

from simkit.core.recording import OutOfTime
from simkit.core.watchdog import Overran, within
from simkit.errors import Miscompiled
from simkit.jit import cache

SHARE = 0.025
"""Of a run's time."""
FIRST_TIME = 1.7
"""Seconds more, shared by the users' code that no run has checked yet."""

_OVERDRAFT = 0.003  # seconds, so that even the shortest run checks something
_TRIAL = 1000  # games
_UNPRICED = 8  # games that a part is taken to afford, until one has been timed

_faults: dict[str, str] = {}


def known_fault(digest: str) -> str:
    """What a spot check once found wrong with the code that has this digest."""
    return _faults.get(digest) or (cache.read(f"{digest}-fault") or b"").decode()


def remember_fault(digest: str, difference: str) -> None:
    _faults[digest] = difference
    cache.write(f"{digest}-fault", difference.encode())


def _past(digest: str) -> tuple[int, float]:
    """The games that some code played while it was new, and the seconds that checks then took."""
    games, seconds = json.loads(cache.read(f"{digest}-checked") or b"[0, 0]")
    return games, seconds


@dataclass
class _Account:
    credit: float = 0.0
    price: float = 0.0
    """What its last game cost."""
    needs: float = 0.0
    """What it saves up for, after a check that was cut short with nothing to show."""


Check = Callable[[float], str]
"""Given a deadline, says where a part first differs in a game; empty if it does not."""


class SpotChecks:
    """Of one run. Each process that plays for it has its own copy, and its own clock."""

    def __init__(self, name: str = "") -> None:
        self.is_on, self.games, self.seconds = False, 0, 0.0
        self._name, self._lock = name or uuid.uuid4().hex, threading.Lock()
        self._paid = time.monotonic()
        self._accounts: dict[str, _Account] = {}
        self._digests: dict[str, set[str]] = {}
        self._new: dict[str, _Account] = {}

    def __reduce__(self) -> tuple[object, ...]:
        first_time = tuple((part, max(0.0, account.credit)) for part, account in self._new.items())
        return _in_worker, (self._name, self.is_on, first_time)

    def __deepcopy__(self, memo: object) -> "SpotChecks":
        return self

    def register(self, part: str, digest: str, is_users: bool, afresh: bool = False) -> None:
        """Code stays new after a trial of a few games, and keeps what is left of its seconds."""
        self._digests.setdefault(part, set()).add(digest)
        games, seconds = (0, 0.0) if afresh else _past(digest)
        if is_users and part not in self._new and games < _TRIAL and seconds < FIRST_TIME / 2:
            credits = [account.credit for account in self._new.values()] or [FIRST_TIME - seconds]
            self._new[part] = self._accounts.setdefault(part, _Account())
            for account in self._new.values():
                account.credit = sum(credits) / len(self._new)

    def close(self, games: int) -> None:
        """After a run of so many."""
        for digest in (digest for part in self._new for digest in self._digests[part]):
            before, seconds = _past(digest)
            past = before + games, seconds + self.seconds
            cache.write(f"{digest}-checked", json.dumps(past).encode())

    def mark_faulty(self, fault: Miscompiled) -> None:
        """A part that is not the run's own, such as a stand-in, puts all in doubt."""
        everything = set[str]().union(*self._digests.values())
        for digest in self._digests.get(fault.part, everything) if fault.part else ():
            remember_fault(digest, str(fault))

    @property
    def is_overdrawn(self) -> bool:
        return sum(account.credit for account in list(self._accounts.values())) < 0

    def can_afford(self, part: str) -> bool:
        return self._accounts[part].credit > self._accounts[part].needs + 10 * _OVERDRAFT

    def batch(self, parts: Sequence[str], games: int) -> "Sample":
        with self._lock:
            accounts = {part: self._accounts.setdefault(part, _Account()) for part in parts}
            earned, self._paid = SHARE * (time.monotonic() - self._paid), time.monotonic()
            for account in self._accounts.values():
                account.credit += earned / len(self._accounts)
        return Sample(self, accounts if self.is_on else {}, games)


@lru_cache(maxsize=8)
def _copy_of(name: str) -> SpotChecks:
    return SpotChecks(name)


def _in_worker(name: str, is_on: bool, first_time: Sequence[tuple[str, float]]) -> SpotChecks:
    (checks := _copy_of(name)).is_on = is_on
    for part, credit in first_time:
        checks._accounts.setdefault(part, _Account(credit))
    return checks


class Sample:
    """Of one batch. It spends half of what each account has, which spreads it over the run."""

    def __init__(self, checks: SpotChecks, accounts: dict[str, _Account], games: int) -> None:
        self._checks, self._accounts, self._games = checks, accounts, games
        self._kept = {part: max(0.0, account.credit) / 2 for part, account in accounts.items()}

    def _spare(self, part: str) -> float:
        return self._accounts[part].credit - self._kept[part]

    def is_due(self, part: str) -> bool:
        is_affordable = part in self._accounts and self._spare(part) > self._accounts[part].needs
        return is_affordable and not self._checks.is_overdrawn

    def __iter__(self) -> Iterator[int]:
        """Games in rising order. Each is the first of as many random ones as can still be paid."""
        lots, start = random.SystemRandom(), 0
        while start < self._games and (due := [*filter(self.is_due, self._accounts)]):
            prices = ((self._spare(part), self._accounts[part].price) for part in due)
            count = max(spare / price if price else _UNPRICED for spare, price in prices)
            left = self._games - start
            if count < left:
                start += int(left * (1 - lots.random() ** (1 / max(count, 1))))
            yield start
            start += 1

    def run(self, checks: dict[str, Check], number: int, began: float) -> None:
        """Raises `Miscompiled`. The parts share the cost of the recording, which `began` then."""
        shared = (time.monotonic() - began) / len(checks)
        for part, check in random.SystemRandom().sample([*checks.items()], len(checks)):
            if self._checks.is_overdrawn:
                break
            account, began = self._accounts[part], time.monotonic()
            allowed = max(0.0, self._spare(part) - shared) + _OVERDRAFT
            found, is_cut = "", False
            try:
                found = within(allowed, partial(check, began + allowed))
            except (OutOfTime, Overran):
                is_cut = True
            with self._checks._lock:
                account.price = shared + time.monotonic() - began
                account.credit -= account.price
                self._checks.seconds += account.price
                account.needs = 2 * account.price if is_cut else 0.0
            if found:
                fault = Miscompiled(
                    f"In game {number}, compiled and plain Python first differ {found}"
                )
                fault.part = part
                raise fault
        self._checks.games += 1

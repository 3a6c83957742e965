"""Progress with the time left: a bar in a terminal or a notebook, a few lines in a log."""

import html
import logging
import sys
import time
from collections.abc import Callable
from typing import Any, Self

from simkit.report.wording import duration

_log = logging.getLogger("simkit")
_LOG_EVERY, _WORTH_SAYING = 30.0, 5.0  # seconds
_PRIOR = 0.1  # of the work, which counts as done at the expected pace


class Progress(logging.Handler):
    """Also relays simkit's log, which is how a run says that it is compiling."""

    def __init__(self, shown: bool) -> None:
        super().__init__()
        self._shown, self._said = shown, set[str]()
        self._total = self.done = 0
        self._began = self._drawn = time.monotonic()
        self._bar: Any = None
        self._cell: Any = None
        self._estimated = self._has_spoken = False
        self._work = self._worked = self._expected = 0.0
        self.aside: Callable[[], float] = lambda: 0.0
        """The seconds so far that went on other things than play."""

    def __enter__(self) -> Self:
        self._level = _log.level
        if self._shown:
            _log.addHandler(self)
            _log.setLevel(logging.INFO)
        return self

    def __exit__(self, *error: object) -> None:
        _log.removeHandler(self)
        _log.setLevel(self._level)
        if self._bar:
            self._bar.stop()
        if self._cell:
            self._cell.update({"text/plain": "", "text/html": ""}, raw=True)

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message.startswith("Compiling") and not self._said:
            message += " (compiled code is kept, so later runs start at once)"
        if message not in self._said:
            self._said.add(message)
            self.say(message)

    def say(self, message: str) -> None:
        if self._shown and in_notebook():
            self._show_in_cell(message, html.escape(message))
        elif self._shown:
            print(message, file=sys.stderr, flush=True)

    def start(
        self, total: int, done: int = 0, work: float | None = None, seconds: float = 0.0
    ) -> None:
        """If games differ in cost, give the `work` to do here and the work done to `advance`.

        The `total` may then be 0, for unknown. The `seconds` that are expected steady the first
        estimates of the time left.
        """
        self._expected = seconds
        self._total, self.done, self._began = total, done, time.monotonic() - self.aside()
        self._work, self._worked, self._drawn = work or total - done, 0.0, time.monotonic()
        if self._shown and not in_notebook() and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import BarColumn, TextColumn
            from rich.progress import Progress as Bar

            columns = BarColumn(30), TextColumn("{task.description}")
            if self._bar:
                self._bar.stop()
            self._bar = Bar(*columns, console=Console(stderr=True), transient=True)
            self._task = self._bar.add_task(self._status(), total=self._work)
            self._bar.start()

    def expect(self, seconds: float, how: str = "about") -> None:
        """From a trial of the players, since their first games may be long in coming."""
        if seconds > _WORTH_SAYING:
            self.say(f"This will take {how} {duration(seconds)}.")

    def wait(self) -> None:
        """While games are being played. A log gets a line even if none ends."""
        is_silent = not (self._bar or in_notebook()) and self._work
        if is_silent and time.monotonic() - self._drawn > (_LOG_EVERY if self._has_spoken else 4):
            self._drawn, self._has_spoken = time.monotonic(), True
            self.say(self._status())

    def advance(self, games: int, work: float | None = None) -> None:
        self.done += games
        self._worked += work or games
        now = time.monotonic()
        if self._bar:
            self._bar.update(self._task, completed=self._worked, description=self._status())
        elif self._shown and in_notebook():
            bar = f'<progress max="{self._work}" value="{self._worked}"></progress> '
            self._show_in_cell(self._status(), bar + self._status())
        elif self._left() > 3 and (not self._estimated or now - self._drawn > _LOG_EVERY):
            self._drawn, self._estimated, self._has_spoken = now, True, True
            self.say(self._status())

    def skip(self, work: float) -> None:
        """Work that turns out to be needless."""
        self._work = max(self._work - work, self._worked)
        if self._bar:
            self._bar.update(self._task, total=self._work)

    def _left(self) -> float:
        """Seconds to go, or -1 while it is too early to say."""
        elapsed, worked = time.monotonic() - self.aside() - self._began, self._worked
        is_telling = elapsed > 1 and 0 < worked <= self._work
        share = _PRIOR if self._expected else 0
        pace = (elapsed + share * self._expected) / (worked + share * self._work or 1)
        return (self._work - worked) * pace if is_telling else -1

    def _status(self) -> str:
        left = f", about {duration(self._left())} left" if self._left() >= 0 else ""
        whole = f" of {self._total:,}" if self._total else ""
        return f"{self.done:,}{whole} games{left}"

    def _show_in_cell(self, text: str, markup: str) -> None:
        from IPython.display import DisplayHandle

        show = self._cell.update if self._cell else None
        self._cell = self._cell or DisplayHandle()
        (show or self._cell.display)({"text/plain": text, "text/html": markup}, raw=True)


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")

"""What all long runs share: where they are stored, and what they say when they end early."""

import contextlib
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypedDict

from simkit.core import text
from simkit.errors import InputError, Interrupted, RunError, StrategyError
from simkit.reporting.chart import FORMATS
from simkit.reporting.document import Document
from simkit.runner import records, store
from simkit.runner.store import Place, Store

_temporary: set[Path] = set()


class Execution(TypedDict, total=False):
    """Keywords of every long call. They change how fast results come, never what they are."""

    workers: int | None
    """Threads, or processes for plain-Python strategies. By default, one for each core."""
    scheduler: Any
    """The address of a Dask scheduler, or a `distributed.Client`."""
    compiled: bool
    """False plays every strategy in plain Python on the calling thread, for a debugger."""
    move_timeout: float
    """Seconds after which a strategy that has not moved ends the run. By default 60."""


class InResults:
    """As `out`: a new folder under results/, which is where the commands write."""


def earlier_run(out: Place | InResults | None, kind: str) -> Store:
    if out is None or isinstance(out, InResults):
        raise InputError("To resume, name the run: --resume --out RUN.")
    return Store.open(out, kind)


def check_out(out: Place | InResults | None) -> None:
    if not (out is None or isinstance(out, InResults)):
        store.refuse_existing(Path(out).expanduser())


def new_run(out: Place | InResults | None, kind: str, setup: dict[str, Any]) -> Store:
    """With no `out`, a temporary folder; see `discard_with`."""
    if out is None:
        path = Path(tempfile.mkdtemp(prefix="simkit-"))
    elif isinstance(out, InResults):
        path = store.fresh_path(f"{setup['game']}-{kind}")
    else:
        path = Path(out).expanduser()
    return Store.new(path, kind, setup)


def discard_with(result: object, run: Store) -> None:
    """A finished run that nobody asked to keep goes when its result does."""
    _temporary.add(run.path.absolute())
    weakref.finalize(result, shutil.rmtree, run.path, ignore_errors=True)


def resume_command(run: Store) -> str:
    flags = records.own_strategy_flags(run.manifest)
    return text.command(run.manifest["kind"], "--resume", "--out", run.path, *flags)


def amend(error: BaseException, line: str) -> None:
    error.args = (f"{error}\n{line}",)


@contextlib.contextmanager
def recording(run: Store) -> Iterator[None]:
    """Write to a run. If that ends early, the error says what was kept and how to go on."""
    try:
        with run.writing():
            yield
    except KeyboardInterrupt:
        stop = Interrupted(f"Stopped. {_kept(run)}")
        stop.path = run.path
        raise stop from None
    except RunError as error:
        if not isinstance(error, StrategyError) and (run.path / store.MANIFEST).exists():
            amend(error, _kept(run))
        raise


def _kept(run: Store) -> str:
    games = (
        Store.open(run.path).manifest["progress"]["games_done"]
        if (run.path / store.MANIFEST).exists()
        else 0
    )
    return f"{games:,} finished games are kept in {run.path}. To go on:\n  {resume_command(run)}"


@contextlib.contextmanager
def reproduced_by(command: Callable[[int], str]) -> Iterator[None]:
    """Add to a strategy's fault the command that meets it again, given the game's number."""
    try:
        yield
    except StrategyError as error:
        amend(error, f"To reproduce it:\n  {command(error.game_id)}")
        raise


def write_file(path: Place, data: bytes) -> Path:
    store.write_atomically(Path(path).expanduser(), data)
    return Path(path).expanduser()


def write_report(report: Document, home: Path, path: Place | None, format: str) -> list[Path]:
    """Without a `path` it goes in the run's folder, or here if that is temporary."""
    home = Path() if home in _temporary else home
    format = text.choice("format", format, ("html", *FORMATS))
    if format == "html":
        target = Path(path or home).expanduser()
        file = target / "report.html" if target.is_dir() else target
        return [write_file(file, report.html().encode())]
    folder = Path(path or home)
    return [write_file(folder / f"{c.name}.{format}", c.render(format)) for c in report.charts]

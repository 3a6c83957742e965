"""How a command meets its process: signals, warnings, errors, exit status and standard output."""

import _thread
import contextlib
import gc
import json
import math
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import click

from simkit.errors import InputError, Interrupted, NotEnoughData, SimkitError


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        for stream in (sys.stdout, sys.stderr):  # a label may hold what the terminal cannot show
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(errors="backslashreplace")
        try:
            with _stoppable() as signals, _seldom_collecting(), warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: _complain("Warning: ", message)
                return super().invoke(ctx)
        except KeyboardInterrupt as stop:
            _complain("\n", stop if isinstance(stop, Interrupted) else "Stopped.")
            ctx.exit(128 + (signals[0] if signals else signal.SIGINT))
        except SimkitError as error:
            _complain("Error: ", error)
            ctx.exit(2 if isinstance(error, (InputError, NotEnoughData)) else 1)
        except BrokenPipeError:
            raise  # click ends quietly
        except OSError as error:
            _complain("Error: ", error)
            ctx.exit(1)


def _complain(prefix: str, message: object) -> None:
    click.echo(f"{prefix}{message}", err=True)


@contextlib.contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Most objects are imported code, which is never garbage."""
    usual = gc.get_threshold()
    gc.set_threshold(50_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextlib.contextmanager
def _stoppable() -> Iterator[list[int]]:
    """SIGTERM acts as Ctrl-C, and neither gets lost in a destructor or a C callback."""
    signals: list[int] = []

    def stop(number: int, frame: Any) -> None:
        signals.append(number)
        raise KeyboardInterrupt

    def raise_again(event: Any) -> None:
        if event.exc_type is KeyboardInterrupt:
            threading.Timer(0.02, _thread.interrupt_main).start()
        else:
            hook(event)

    hook, sys.unraisablehook = sys.unraisablehook, raise_again
    handlers = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield signals
    finally:
        sys.unraisablehook = hook
        for number, handler in handlers.items():
            signal.signal(number, handler)


@contextlib.contextmanager
def guarding_stdout(active: bool) -> Iterator[None]:
    """With --json, whatever strategies print goes to stderr, in worker processes too."""
    if not active:
        yield
        return
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def rows(frame: Any) -> list[dict[str, Any]]:
    """A DataFrame as JSON rows, with null for what is missing."""
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def facts(result: object, names: Iterable[str]) -> dict[str, Any]:
    """Some of its attributes, with null for NaN."""
    found = {name: getattr(result, name) for name in names}
    return {k: None if isinstance(v, float) and math.isnan(v) else v for k, v in found.items()}


def print_json(value: dict[str, Any]) -> None:
    click.echo(json.dumps(value, allow_nan=False))


def console() -> Any:
    """Prints text as it is: no markup, and no wrapping unless this is a terminal."""
    from rich.console import Console

    width = None if sys.stdout.isatty() else 200
    return Console(markup=False, highlight=False, emoji=False, width=width, soft_wrap=False)

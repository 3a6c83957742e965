"""Runs an engine on a thread that can be abandoned, since compiled code cannot be interrupted."""

import contextvars
import ctypes
import itertools
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from simkit.core.python_player import PlayerFault
from simkit.core.seat import Batch, Status
from simkit.core.user_code.tracebacks import users_stack
from simkit.jit.ownership import is_installed, is_internal

T = TypeVar("T")

cancelled: contextvars.ContextVar[threading.Event] = contextvars.ContextVar("cancelled")
"""A pool sets this in its threads; once the event is set, `watch` gives up."""

_STUCK = 1.0  # seconds without a move, after which an abandoned thread is taken to be in a loop
_PATIENCE = 4  # looks at a thread that is late, before it is cut short
_SPINNING = (
    "Compiled code is still running and cannot be stopped, so it keeps a core busy until its "
    "process ends. In a notebook, restart the kernel; on a cluster, the worker."
)
_stuck: list[threading.Thread] = []


class Overran(BaseException):
    """Not an `Exception`, so that a user's own `except` lets it pass."""


def _start(work: Callable[[], T]) -> tuple[threading.Thread, Future[T]]:
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True)
    thread.start()
    return thread, outcome


def within(seconds: float, work: Callable[[], T]) -> T:
    """Raises `Overran` if the users' Python that `work` calls keeps it well beyond that time."""
    leaving = threading.Lock()

    def guarded() -> T:
        try:
            return work()
        finally:
            with leaving:  # so that nothing is thrown at a thread that has just ended
                pass

    thread, outcome = _start(guarded)
    thread.join(seconds)
    seen, is_cut = 0, False
    while thread.is_alive():
        with leaving:
            seen += _is_in_users_code(thread)
            if seen > _PATIENCE:
                seen, is_cut = 0, True
                _throw(thread, Overran)
        thread.join(0.002)
    if is_cut:  # whatever came of it, as a bare `except:` may have swallowed the exception
        raise Overran
    return outcome.result()


def _is_in_users_code(thread: threading.Thread) -> bool:
    """And not within a library that it calls, such as numba's compiler, which must not be cut."""
    innermost = sys._current_frames().get(thread.ident or 0)
    frames = traceback.walk_stack(innermost) if innermost else ()
    modules = (frame.f_globals.get("__name__") for frame, _ in frames)
    above = [*itertools.takewhile(lambda module: module != __name__, modules)]
    return not any(map(is_installed, above)) and not all(map(is_internal, above))


def _throw(thread: threading.Thread, error: type[BaseException]) -> None:
    """Python code gets the exception. Machine code never looks for one."""
    ctypes.pythonapi.PyThreadState_SetAsyncExc(
        ctypes.c_ulong(thread.ident or 0), ctypes.py_object(error)
    )


def watch(
    engine: Callable[[], int], batch: Batch, progress: Callable[[], object], timeout: float
) -> int:
    """The engine's status. Raises `PlayerFault` if `progress` stands still for `timeout`."""
    thread, outcome = _start(engine)
    cancel, position, waited = cancelled.get(None), None, 0.0
    try:
        while waited <= timeout:
            began = time.monotonic()
            thread.join(0.05)
            if not thread.is_alive():
                return outcome.result()
            if cancel and cancel.is_set():
                return Status.STOPPED
            now = progress()
            # A long gap means that this process was suspended, which is nobody's fault.
            waited = waited + min(time.monotonic() - began, 1.0) if now == position else 0.0
            position = now
        frame = sys._current_frames().get(thread.ident or 0)
        lines = users_stack(frame) if frame else ""
    finally:
        batch.stop = 1
        if waited > min(timeout, _STUCK) and thread.is_alive():
            _end(thread)
    advice = "It may be in an endless loop. If it is only slow, raise --move-timeout."
    raise PlayerFault(
        f"has not moved for {timeout:g} seconds", f"{lines}{advice}\n{left_spinning()}"
    )


def _end(thread: threading.Thread) -> None:
    _throw(thread, SystemExit)
    thread.join(_STUCK)
    _stuck.append(thread)


def left_spinning() -> str:
    """A note on threads that could not be ended; empty if there are none."""
    _stuck[:] = [thread for thread in _stuck if thread.is_alive()]
    return _SPINNING if _stuck else ""

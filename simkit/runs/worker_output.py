"""Brings what a job prints or logs in a worker back to the process that began the run."""

import contextvars
import logging
import logging.handlers
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache, partial
from queue import SimpleQueue
from typing import Any, TextIO

from simkit.errors import SimkitError

Message = tuple[str, str] | logging.LogRecord
"""The name of a stream and some text, or a line for the log."""

_WORKERS_OWN = ("simkit", "numba", "distributed", "dask", "asyncio", "tornado")
_PLAIN = str, int, float, type(None)

_messages: contextvars.ContextVar[list[Message]] = contextvars.ContextVar("messages")


@dataclass
class Reply:
    value: Any = None
    error: SimkitError | None = None
    """As a value it keeps its attributes, and stays out of the worker's own log."""
    messages: list[Message] = field(default_factory=list)

    def deliver(self) -> Any:
        for message in self.messages:
            if isinstance(message, logging.LogRecord):
                logging.getLogger(message.name).handle(message)
            else:
                getattr(sys, message[0]).write(message[1])
        if self.error:
            raise self.error
        return self.value


def relayed(job: Callable[[], object]) -> Callable[[], Reply]:
    """The job, to be called in a process after `listen`."""
    named = logging.root.manager.loggerDict.items()
    loggers = {name: each for name, each in named if isinstance(each, logging.Logger)}
    levels = {n: each.level for n, each in loggers.items() if each.level and _is_users(n)}
    return partial(_run, job, levels | {"": logging.root.level})


def _run(job: Callable[[], object], levels: Mapping[str, int]) -> Reply:
    for name, level in levels.items():
        if (logger := logging.getLogger(name)).level != level:
            logger.setLevel(level)
    reply = Reply()
    token = _messages.set(reply.messages)
    try:
        reply.value = job()
    except SimkitError as error:
        reply.error = error
    finally:
        _messages.reset(token)
    return reply


@cache
def listen() -> None:
    """In a worker. What comes from outside a job goes where it did."""
    sys.stdout, sys.stderr = _Stream("stdout", sys.stdout), _Stream("stderr", sys.stderr)
    logging.root.addHandler(_Handler(SimpleQueue()))


def _is_users(logger: str) -> bool:
    return logger.partition(".")[0] not in _WORKERS_OWN


class _Stream:
    def __init__(self, name: str, stream: TextIO) -> None:
        self._name, self._stream = name, stream

    def write(self, text: str) -> int:
        if (messages := _messages.get(None)) is None:
            return self._stream.write(text)
        messages.append((self._name, text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class _Handler(logging.handlers.QueueHandler):
    def enqueue(self, record: logging.LogRecord) -> None:
        if (messages := _messages.get(None)) is not None and _is_users(record.name):
            extras = {k: str(v) for k, v in vars(record).items() if not isinstance(v, _PLAIN)}
            messages.append(logging.makeLogRecord(vars(record) | extras))

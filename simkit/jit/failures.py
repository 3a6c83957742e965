"""Why code does not compile, and why machine code gives up."""

from typing import NamedTuple

OUR_FAULT = "something here trips up simkit's compiler"
PRINTS = "it prints"
NEVER_THE_SAME = "`is` never holds between cards or piles; write == or != instead"
USE_MEMORY = "keep what changes in a simkit.memory(...) field"
"""How the reason ends when code changes something that outlives the call."""


class CompileError(Exception):
    """Code that does not compile. `where` is a file and line, if known."""

    def __init__(self, reason: str, where: tuple[str, int] | None = None) -> None:
        super().__init__(reason)
        self.reason, self.where = reason, where


class Failure(NamedTuple):
    """Why machine code may give up, and the file and line in users' code."""

    reason: str
    where: tuple[str, int] | None


class GaveUp(RuntimeError):
    """An entry met what only plain Python can decide. Without users' code in it, that is a bug."""

    @property
    def failure(self) -> Failure:
        return self.args[1]


class Suspend(BaseException):
    """Unwinds users' code, compiled or not, past any `except Exception` of theirs."""

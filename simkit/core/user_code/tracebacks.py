"""Points at users' own lines when their code goes wrong."""

import linecache
import traceback
from types import FrameType

from numba import TypingError

from simkit.jit.ownership import is_in_library, is_internal

_NOT_FOR_NUMBA = (
    "This calls an @njit function, which numba cannot compile for these arguments. It can take "
    "numbers, arrays, tuples of those and `rng`, but not a view, a state or a pile. If the "
    "function is yours, take @njit off: simkit compiles it all the same. numba says:\n"
)


def users_traceback(error: BaseException) -> str:
    """From their first frame to their last."""
    report = traceback.TracebackException.from_exception(error)
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    report.stack[:] = _theirs(frames, report.stack) or report.stack[-1:]
    if isinstance(error, TypingError):
        lines = [line for line in report.stack if not is_in_library(line.filename)]
        return "".join([*traceback.format_list(lines), _NOT_FOR_NUMBA, str(error).strip()])
    return "".join(report.format())


def users_stack(innermost: FrameType) -> str:
    """Where a thread is, as far as that is in users' code."""
    frames = [frame for frame, _ in traceback.walk_stack(innermost)][::-1]
    ours = [index for index, frame in enumerate(frames) if _is_ours(frame)][:1] or [0]
    lines = traceback.extract_stack(innermost)[ours[0] :]
    return "".join(traceback.format_list(_theirs(frames[ours[0] :], lines)))


def _theirs(
    frames: list[FrameType], lines: list[traceback.FrameSummary]
) -> list[traceback.FrameSummary]:
    return [line for frame, line in zip(frames, lines, strict=False) if not _is_ours(frame)]


def _is_ours(frame: FrameType) -> bool:
    return is_internal(frame.f_globals.get("__name__"))


def point_at(reason: str, file: str, line: int) -> str:
    """Indented lines that give a reason with its place, and the code there."""
    source = linecache.getline(file, line).strip()
    return f"\n  {file}, line {line}: {reason}" + (f"\n    {source}" if source else "")

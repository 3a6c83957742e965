"""What is said when a game's own code goes wrong."""

import textwrap
from collections.abc import Sequence

from simkit.core.adapter import RulesFault
from simkit.core.user_code.tracebacks import users_traceback
from simkit.errors import SimkitError


class RuleError(SimkitError):
    """A broken promise of the rules. It takes a format and its values, which cost no compiling."""

    def __str__(self) -> str:
        return str(self.args[0].format(*self.args[1:]))


class UnseenError(SimkitError):
    """A view was asked for what its seat cannot see."""


def explain(error: BaseException, moment: str, position: str, lines: Sequence[str]) -> RulesFault:
    """`lines` point at the methods to look at, for a mistake that no line of them raised."""
    is_ours = isinstance(error, RuleError)
    what = str(error) if is_ours else f"they raised {type(error).__name__}"
    detail = "\n".join(lines) if is_ours else users_traceback(error)
    return RulesFault(f"{what}.\n{moment}\n{textwrap.indent(position, '  ')}\n{detail}".rstrip())

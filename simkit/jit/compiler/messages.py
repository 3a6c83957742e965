"""Finds the steps that only make the text of a message for `logging`, which need not be made.

All else in the call's arguments is worked out as in Python, such as a card that is drawn there.
"""

import logging
import operator

from simkit.jit.compiler import special_forms
from simkit.jit.compiler.graph import Graph, Operand, Step
from simkit.jit.compiler.kinds import Constant
from simkit.jit.library import text

LEVELS = {name.lower(): level for name, level in logging.getLevelNamesMapping().items() if level}
LEVELS |= {"exception": logging.ERROR, "log": 0}
"""By method. `log` is told its level."""
_MAKERS = format, str, repr, ascii, text.concatenate, operator.add, operator.mod
_LOGGING = [Constant(name) for name in LEVELS]


def mark(graph: Graph) -> None:
    """Whether the call is a logger's is known only later, so `unless_logged` asks again."""
    steps = [(label, step) for label in sorted(graph.blocks) for step in graph.blocks[label].steps]
    tested = {block.end.operand for block in graph.blocks.values()}
    for end, (_, call) in enumerate(steps):
        if (start := _origin(steps, end, call.callee)) is None:
            continue
        label, found = steps[start]
        if found.calls(getattr) and found.args[1] in _LOGGING:
            between, idle = [step for _, step in steps[start + 1 : end]], [call]
            for place in range(end - 1, start, -1):
                at, step = steps[place]
                readers = (each for each in between if step.target in each.reads)
                is_passing = step.target[0] in "%$" and step.target not in tested
                if is_passing and all(any(each is other for other in idle) for each in readers):
                    if _makes_text(steps, place):
                        step.args = (
                            found.target if at == label else call.callee,
                            step.callee,
                            *step.args,
                        )
                        step.callee = Constant(special_forms.unless_logged)
                    if step.calls(
                        special_forms.unless_logged, special_forms.copy, special_forms.pack
                    ):
                        idle.append(step)


def _origin(steps: list[tuple[int, Step]], before: int, name: Operand) -> int | None:
    """The place of the step that made a value on the stack."""
    if not isinstance(name, str) or name[0] not in "%$":
        return None
    for place in range(before - 1, -1, -1):
        if (step := steps[place][1]).target == name:
            return _origin(steps, place, step.args[0]) if step.calls(special_forms.copy) else place
    return None


def _makes_text(steps: list[tuple[int, Step]], place: int) -> bool:
    if (step := steps[place][1]).calls(*_MAKERS):
        return True
    origin = _origin(steps, place, step.callee)
    found = step if origin is None else steps[origin][1]
    return found.calls(getattr) and _is_text(found.args[0]) and found.args[1] == Constant("format")


def _is_text(operand: Operand) -> bool:
    return isinstance(operand, Constant) and type(operand.value) is str

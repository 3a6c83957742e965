"""A function as blocks of calls on named variables, and which variables are still needed where."""

from dataclasses import dataclass, field
from types import CodeType
from typing import Any, Literal

from simkit.jit import ownership
from simkit.jit.compiler import special_forms
from simkit.jit.compiler.kinds import Constant

Operand = str | Constant
"""A variable is a local, `$n` for what stays on the stack between blocks, or `%n` within one."""

CAUGHT = "$caught"
SEALED = -1
"""As a handler: what is raised here is left to plain Python."""


@dataclass(frozen=True, eq=False)
class Source:
    """Code with its surroundings. A nested function's free variables are passed to it instead."""

    code: CodeType
    names: dict[str, Any]
    free: dict[str, Any] | None

    @property
    def is_library(self) -> bool:
        return str(self.names.get("__name__")).startswith("simkit.jit.library.")

    @property
    def is_users(self) -> bool:
        return not ownership.is_internal(self.names.get("__name__"))

    @property
    def has_long_loops(self) -> bool:
        """A module says so with `LONG_LOOPS = True`. Other loops are taken to be over a hand."""
        return "LONG_LOOPS" in self.names

    @property
    def is_seldom(self) -> bool:
        """Whether its module names it in `SELDOM`, to keep it out of its callers' loops."""
        return not self.is_users and self.code.co_name in self.names.get("SELDOM", ())

    @property
    def is_checked(self) -> bool:
        """Whether overflow is checked. The engines' arithmetic wraps on purpose."""
        is_asked = self.checks_indices if self.is_library else "CHECKED" in self.names
        return self.is_users or is_asked

    @property
    def checks_indices(self) -> bool:
        """simkit's own code does too, since users' code gives it arguments and changes states.

        A module that is `UNCHECKED` may not index an array from its end either.
        """
        return self.is_users or "UNCHECKED" not in self.names


@dataclass
class Step:
    target: str
    callee: Operand
    args: tuple[Operand, ...]
    names: tuple[str, ...]
    """Of the last arguments."""
    line: int
    live: frozenset[str] = frozenset()
    """What is needed afterwards."""

    def calls(self, *functions: Any) -> bool:
        return isinstance(self.callee, Constant) and any(self.callee.value is f for f in functions)

    @property
    def reads(self) -> list[str]:
        return [name for name in (self.callee, *self.args) if isinstance(name, str)]


@dataclass
class End:
    """A branch goes to its first target if the operand is true."""

    how: Literal["jump", "branch", "return", "yield", "raise", "refuse"]
    operand: Operand
    targets: tuple[int, ...]
    line: int


@dataclass
class Block:
    steps: list[Step]
    end: End
    handler: int | None
    live: frozenset[str] = frozenset()
    """What is needed at its start."""
    doomed: bool = False
    """Whether it only leads to an error or to printing, both of which plain Python does."""

    @property
    def catcher(self) -> int | None:
        return None if self.handler == SEALED else self.handler


@dataclass
class Graph:
    parameters: list[str]
    captured: tuple[str, ...]
    """The variables that nested functions read. Those see a store that nothing here reads."""
    blocks: dict[int, Block] = field(default_factory=dict)

    def analyse(self) -> None:
        blocks = [self.blocks[label] for label in sorted(self.blocks, reverse=True)]
        while [block for block in blocks if self._update(block)]:
            pass
        for block in blocks:
            block.steps = [step for step in block.steps if not self._is_idle(step)]

    def _update(self, block: Block) -> bool:
        before, end = (block.live, block.doomed), block.end
        caught = frozenset() if block.catcher is None else self.blocks[block.catcher].live
        caught -= {CAUGHT}
        live = caught.union(*(self.blocks[label].live for label in end.targets))
        live |= {end.operand} if isinstance(end.operand, str) else set()
        for step in reversed(block.steps):
            step.live = live
            if not self._is_idle(step):
                live = live - {step.target} | {*step.reads} | caught
        block.live = live
        block.doomed = (
            end.how == "raise"
            or any(step.calls(print) or Constant(print) in step.args for step in block.steps)
            or (bool(end.targets) and all(self.blocks[label].doomed for label in end.targets))
        )
        return before != (block.live, block.doomed)

    def _is_idle(self, step: Step) -> bool:
        is_read = step.target in step.live or step.target in self.captured
        return not is_read and step.calls(special_forms.copy, special_forms.pack)

"""`logging`. While a call's level is off it tests one word, and otherwise it is like `print`."""

import logging
import operator
from types import MethodType
from typing import Any

from simkit.jit.compiler import kinds, special_forms
from simkit.jit.compiler.calls import FALLBACKS
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.kinds import BOOL, NONE, Constant, Kind, Refusal
from simkit.jit.compiler.layout import WORD
from simkit.jit.compiler.messages import LEVELS
from simkit.jit.compiler.plans import CallSite, Plan, PlanBuilder, Value, known, lowers
from simkit.jit.failures import PRINTS
from simkit.jit.links import LogLink


def _logger_of(function: Any) -> logging.Logger | None:
    """If it is a function of `logging`, or a method of a logger that it knows by name."""
    name, logger = getattr(function, "__name__", ""), getattr(function, "__self__", logging.root)
    is_known = type(logger) in (logging.Logger, logging.RootLogger)
    if not (is_known and logger is logging.getLogger(logger.name)):
        return None
    ours = [getattr(owner, name, None) for owner in (logging, logger)]
    return logger if name in (*LEVELS, "isEnabledFor") and function in ours else None


def _call(site: CallSite, function: Any, args: tuple[Kind, ...], names: Any) -> Plan | None:
    if getattr(function, "__module__", None) != "logging":
        return None
    if args and isinstance(args[0], Constant) and isinstance(args[0].value, logging.Logger):
        function, args = MethodType(function, args[0].value), args[1:]
    if (logger := _logger_of(function)) is None:
        return None
    if not (level := LEVELS.get(function.__name__)):
        if not (args and isinstance(args[0], Constant) and type(args[0].value) is int):
            raise Refusal("a level of logging must be fixed; call log.debug, log.info and so on")
        level = args[0].value
    link = LogLink(logger.name, level)

    def is_on(out: IRBuilder, *_: Any) -> Any:
        return out.b.icmp_unsigned("!=", out.linked(link), WORD(0))

    if function.__name__ == "isEnabledFor":
        return Plan(BOOL, is_on)
    return Plan(NONE, lambda out, *_: out.fail(is_on(out), None, PRINTS))


FALLBACKS.append(_call)


@lowers(logging.getLogger)
def _get_logger(site: CallSite, name: Kind = NONE) -> Plan | None:
    return known(logging.getLogger(name.value)) if isinstance(name, Constant) else None


@lowers(special_forms.unless_logged, whole=True)
def _unless_logged(site: CallSite, reader: Kind, callee: Kind, *args: Kind, names: Any) -> Plan:
    script = PlanBuilder(site, reader, callee, *args)
    is_sum, is_modulo = (callee == Constant(each) for each in (operator.add, operator.mod))
    is_text = all(map(kinds.is_text, args if is_sum else args[:1] if is_modulo else ()))
    if not (is_text and isinstance(reader, Constant) and _logger_of(reader.value)):
        return script.finish(*script.args[1:], names=names)
    return script.done(Value(Constant("")))

"""Arithmetic. Where a word cannot hold what Python or NumPy would give, plain Python decides."""

import enum
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir

from simkit.jit.compiler import refusals, special_forms
from simkit.jit.compiler.ir_builder import IRBuilder
from simkit.jit.compiler.kinds import BOOL, FLOAT, INT, Constant, Kind, Number, Refusal, general
from simkit.jit.compiler.layout import BIT, DOUBLE, WORD, stored, struct
from simkit.jit.compiler.plans import CallSite, Plan, PlanBuilder, lowers
from simkit.jit.library import arithmetic
from simkit.jit.style import CompileStyle

OVERFLOW = "a whole number outgrows 64 bits; use floats, or keep it smaller with % or &"
_EXACT, _HALF = 1 << 53, ir.IntType(32)
_COMPARISONS = {
    f: text for f, text in refusals.SYMBOLS.items() if text in "== != < <= > >=".split()
}
_BITWISE = {operator.and_: "and_", operator.or_: "or_", operator.xor: "xor"}
_PLAIN = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_SCALARS = {np.dtype(code).type for code in np.typecodes["AllInteger"] + "?fd"}
_LIBM = """exp exp2 expm1 log log1p log2 log10 cbrt sin cos tan asin acos atan sinh cosh tanh asinh
    acosh atanh erf erfc""".split()


def number(kind: Kind) -> Number | None:
    if (
        isinstance(kind, Constant)
        and isinstance(kind.value, enum.Enum)
        and isinstance(kind.value, int)
    ):
        return INT
    is_candidate = isinstance(kind, Constant) and isinstance(kind.value, (int, float, np.generic))
    found = general(kind) if is_candidate else kind
    return found if isinstance(found, Number) else None


def is_whole(kind: Kind) -> bool:
    """Whether Python takes it for an index."""
    found = number(kind)
    return found is not None and found.letter != "f" and found.cls is not np.bool_


def convert(out: IRBuilder, value: Any, kind: Kind, to: Number, checked: bool = True) -> Any:
    """As `to.cls(value)` does, so a float is cut off."""
    b, source = out.b, number(kind)
    assert source
    value = out.cast(value, kind, source)
    if source == to:
        return value
    if to.letter == "b":
        differs = b.fcmp_unordered if source.letter == "f" else b.icmp_signed
        return differs("!=", value, value.type(0))
    if source.letter == "b":
        value = b.zext(value, WORD)
    if to.letter == "f":
        return narrowed(
            out, value if source.letter == "f" else b.sitofp(value, DOUBLE), to, checked
        )
    if source.letter == "f":
        if checked:
            size = out.native("llvm.fabs.f64", DOUBLE, value)
            out.fail(b.fcmp_unordered(">=", size, DOUBLE(2.0**63)), None, OVERFLOW)
        value = b.fptosi(value, WORD)
    return narrowed(out, value, to, checked)


def word(out: IRBuilder, value: Any, kind: Kind) -> Any:
    return convert(out, value, kind, INT)


def narrowed(out: IRBuilder, value: Any, to: Number, checked: bool) -> Any:
    """All integers are held in words, and all floats in doubles."""
    b, dtype = out.b, np.dtype(to.cls)
    if dtype == np.float32:
        return b.fpext(b.fptrunc(value, stored(dtype)), DOUBLE)
    if dtype.kind in "iu" and dtype != np.int64 and checked:
        limits: Any = np.iinfo(dtype.name)
        low, high = int(limits.min), min(int(limits.max), 2**63 - 1)
        is_outside = b.icmp_unsigned(">", b.sub(value, WORD(low)), WORD(high - low))
        out.fail(is_outside, None, f"a number does not fit in NumPy's {dtype}; use a wider type")
    return value


def _result(function: Any, *args: Number) -> Number | None:
    """Python and NumPy know best which class comes out."""
    try:
        return Number(type(function(*(arg.cls(1) for arg in args))))
    except TypeError:
        return None


def _is_huge(out: IRBuilder, value: Any) -> Any:
    return out.b.icmp_unsigned(">", out.b.add(value, WORD(_EXACT)), WORD(2 * _EXACT))


@lowers(*_COMPARISONS)
def _compare(site: CallSite, left: Kind, right: Kind, *, function: Any) -> Plan | None:
    a, b = number(left), number(right)
    if not (a and b):
        return None
    symbol, common = _COMPARISONS[function], _result(operator.mul, a, b)

    def emit(out: IRBuilder, x: Any, y: Any) -> Any:
        assert common
        if common.letter != "f":
            return out.b.icmp_signed(symbol, word(out, x, left), word(out, y, right))
        p, q = convert(out, x, left, common), convert(out, y, right, common)
        for value, kind in ((x, left), (y, right)):
            is_small = isinstance(kind, Constant) and abs(kind.value) <= _EXACT
            if common == FLOAT and number(kind) == INT and site.checked and not is_small:
                is_close = out.b.and_(
                    _is_huge(out, word(out, value, kind)), out.b.fcmp_ordered("==", p, q)
                )
                out.fail(is_close, None, "it compares a float with a huge whole number")
        return (out.b.fcmp_unordered if symbol == "!=" else out.b.fcmp_ordered)(symbol, p, q)

    return Plan(Number(np.bool_) if a.is_numpy or b.is_numpy else BOOL, emit)


@lowers(*_PLAIN, *_BITWISE, operator.lshift, operator.rshift)
@lowers(operator.truediv, operator.floordiv, operator.mod)
def _binary(site: CallSite, left: Kind, right: Kind, *, function: Any) -> Plan | None:
    a, b = number(left), number(right)
    if not (a and b and (result := _result(function, a, b))):
        return None
    if result.letter == "f" and function in (operator.floordiv, operator.mod):
        script = PlanBuilder(site, left, right)
        both = script.call(
            arithmetic.float_divmod, *(script.call(result.cls, v) for v in script.args)
        )
        return script.done(script.parts(both)[function is operator.mod])
    error = None if result.is_numpy else ZeroDivisionError

    def floating(out: IRBuilder, x: Any, y: Any) -> Any:
        p, q = convert(out, x, left, result), convert(out, y, right, result)
        if function is not operator.truediv:
            return narrowed(out, getattr(out.b, f"f{_PLAIN[function]}")(p, q), result, False)
        out.fail(out.b.fcmp_ordered("==", q, DOUBLE(0)), error, "it divides by zero")
        if a == b == INT and site.checked:
            sides = (_is_huge(out, word(out, *each)) for each in ((x, left), (y, right)))
            out.fail(out.b.or_(*sides), None, "it divides huge whole numbers; use // or floats")
        return narrowed(out, out.b.fdiv(p, q), result, False)

    def whole(out: IRBuilder, x: Any, y: Any) -> Any:
        common = INT if result.letter == "b" else result
        p, q = (convert(out, *each, common, site.checked) for each in ((x, left), (y, right)))
        return convert(
            out, _on_words(out, function, p, q, site.checked, error), INT, result, site.checked
        )

    return Plan(result, floating if result.letter == "f" else whole)


def _on_words(out: IRBuilder, function: Any, x: Any, y: Any, checked: bool, error: Any) -> Any:
    b = out.b
    if function in _BITWISE or (function in _PLAIN and not checked):
        return getattr(b, (_BITWISE | _PLAIN)[function])(x, y)
    if function in _PLAIN:
        both = out.native(f"llvm.s{_PLAIN[function]}.with.overflow.i64", struct(WORD, BIT), x, y)
        out.fail(b.extract_value(both, 1), None, OVERFLOW)
        return b.extract_value(both, 0)
    if function in (operator.lshift, operator.rshift):
        shift = b.shl if function is operator.lshift else b.ashr
        if not checked:
            return shift(x, b.and_(y, WORD(63)))
        out.fail(
            b.icmp_signed("<", y, WORD(0)), error and ValueError, "it shifts by a negative count"
        )
        if function is operator.rshift:
            return shift(x, out.native("llvm.umin.i64", WORD, y, WORD(63)))
        if isinstance(x, ir.Constant) and x.constant > 0:
            out.fail(b.icmp_signed(">", y, WORD(63 - x.constant.bit_length())), None, OVERFLOW)
            return shift(x, y)
        out.fail(b.icmp_signed(">", y, WORD(63)), None, OVERFLOW)
        out.fail(b.icmp_signed("!=", b.ashr(shifted := shift(x, y), y), x), None, OVERFLOW)
        return shifted
    if isinstance(y, ir.Constant) and y.constant > 0 and y.constant.bit_count() == 1:
        places = WORD(y.constant.bit_length() - 1)
        return b.and_(x, WORD(y.constant - 1)) if function is operator.mod else b.ashr(x, places)
    out.fail(b.icmp_signed("==", y, WORD(0)), error, "it divides by zero")
    is_lowest = b.icmp_signed("==", x, WORD(-(2**63)))
    out.fail(b.and_(is_lowest, b.icmp_signed("==", y, WORD(-1))), None, OVERFLOW)

    def divided() -> Any:
        rest = b.srem(x, y)
        signs = b.icmp_signed("<", b.xor(rest, y), WORD(0))
        is_off = b.and_(b.icmp_signed("!=", rest, WORD(0)), signs)
        if function is operator.mod:
            return b.select(is_off, b.add(rest, y), rest)
        return b.sub(b.sdiv(x, y), b.zext(is_off, WORD))

    def small() -> Any:
        divide = b.urem if function is operator.mod else b.udiv
        return b.zext(divide(b.trunc(x, _HALF), b.trunc(y, _HALF)), WORD)

    def any_size() -> Any:
        are_small = b.icmp_unsigned("<", b.or_(x, y), WORD(1 << _HALF.width))
        return out.choose(out.native("llvm.expect.i1", BIT, are_small, BIT(1)), small, divided, INT)

    if isinstance(y, ir.Constant):
        return divided()
    if function is not operator.mod:
        return any_size()
    # `(seat + 1) % players` is on the way to every decision, and needs no division.
    are_positive = b.icmp_signed(">=", b.or_(x, y), WORD(0))
    is_near = b.and_(are_positive, b.icmp_unsigned("<", x, b.add(y, y)))
    wrapped = out.native("llvm.umin.i64", WORD, x, b.sub(x, y))
    return out.choose(is_near, lambda: wrapped, any_size, INT)


@lowers(operator.pow, pow)
def _power(site: CallSite, left: Kind, right: Kind) -> Plan | None:
    a, b = number(left), number(right)
    if not (a and b and (result := _result(pow, a, b))):
        return None
    script = PlanBuilder(site, left, right)
    if result.letter == "f":
        power = script.call(math.pow, *(script.call(result.cls, value) for value in script.args))
        return script.finish(result.cls, power)
    if result == INT and not (isinstance(right, Constant) and right.value >= 0):
        return script.finish(arithmetic.any_power, *script.args)
    return script.finish(result.cls, script.call(arithmetic.whole_power, *script.args))


@lowers(operator.neg, operator.pos, operator.invert, abs)
def _unary(site: CallSite, kind: Kind, *, function: Any) -> Plan | None:
    if not (source := number(kind)):
        return None
    if not (result := _result(function, INT if source == BOOL else source)):
        return None

    def emit(out: IRBuilder, value: Any) -> Any:
        b, x = out.b, convert(out, value, kind, result)
        if function is operator.pos or (function is abs and result.letter == "b"):
            return x
        if result.letter == "f":
            return out.native("llvm.fabs.f64", DOUBLE, x) if function is abs else b.fneg(x)
        if function is operator.invert:
            return narrowed(out, b.not_(x), result, site.checked)
        if site.checked:
            out.fail(b.icmp_signed("==", x, WORD(-(2**63))), None, OVERFLOW)
        x = out.native("llvm.abs.i64", WORD, x, BIT(0)) if function is abs else b.neg(x)
        return narrowed(out, x, result, site.checked)

    return Plan(result, emit)


@lowers(bool, int, float, *_SCALARS)
def _convert(site: CallSite, kind: Kind, *, function: Any) -> Plan | None:
    if not number(kind):
        return None
    to = Number(function)
    return Plan(to, lambda out, value: convert(out, value, kind, to, site.checked))


@lowers(operator.index)
def _index(site: CallSite, kind: Kind) -> Plan | None:
    if not is_whole(kind):
        raise Refusal(f"{refusals.describe(kind)} stands where an int is needed; use int() or //")
    return site.call(int, kind)


def _on_floats(count: int, write: Callable[..., Any], result: Kind = FLOAT) -> Any:
    def make(site: CallSite, *args: Kind) -> Plan | None:
        def emit(out: IRBuilder, *values: Any) -> Any:
            return write(
                out, *(convert(out, *each, FLOAT) for each in zip(values, args, strict=True))
            )

        return Plan(result, emit) if len(args) == count and all(map(number, args)) else None

    return make


def _from_libm(name: str) -> Callable[..., Any]:
    """The very function that Python calls. LLVM may not swap it for one that rounds otherwise."""

    def write(out: IRBuilder, *values: Any) -> Any:
        function = out.unit.declare(name, DOUBLE, *[DOUBLE] * len(values))
        function.attributes.add("nobuiltin")
        size = out.native("llvm.fabs.f64", DOUBLE, result := out.b.call(function, values))
        is_odd = out.b.fcmp_unordered("==", size, DOUBLE(math.inf))
        out.fail(is_odd, None, f"math.{name} leaves its domain or its range")
        return result

    return write


def _square_root(out: IRBuilder, value: Any) -> Any:
    out.fail(
        out.b.fcmp_ordered("<", value, DOUBLE(0)), ValueError, "math.sqrt of a negative number"
    )
    return out.native("llvm.sqrt.f64", DOUBLE, value)


def _intrinsic(name: str) -> Callable[..., Any]:
    return lambda out, *values: out.native(f"llvm.{name}.f64", DOUBLE, *values)


for _name in _LIBM:
    lowers(getattr(math, _name))(_on_floats(1, _from_libm(_name)))
for _name in ("pow", "atan2", "fmod"):
    lowers(getattr(math, _name))(_on_floats(2, _from_libm(_name)))
lowers(math.sqrt)(_on_floats(1, _square_root))
lowers(math.fabs)(_on_floats(1, _intrinsic("fabs")))
lowers(math.copysign)(_on_floats(2, _intrinsic("copysign")))
lowers(special_forms.round_down)(_on_floats(1, _intrinsic("floor")))
lowers(special_forms.round_even)(_on_floats(1, _intrinsic("rint")))
lowers(special_forms.multiply_add)(_on_floats(3, _intrinsic("fma")))
lowers(special_forms.loose_add)(
    _on_floats(2, lambda out, x, y: out.b.fadd(x, y, flags=("reassoc",)))
)


@lowers(special_forms.inexact)
def _inexact(site: CallSite, kind: Kind) -> Plan:
    if site.routine.program.style is CompileStyle.SHAKEN:
        return site.call(arithmetic.shaken, kind)

    def emit(out: IRBuilder, value: Any) -> Any:
        out.unit.is_inexact = True
        return value

    return Plan(kind, emit, lent=True)


@lowers(special_forms.noise)
def _noise(site: CallSite) -> Plan:
    def emit(out: IRBuilder) -> Any:
        if "noise" not in out.unit.helpers:
            out.unit.helpers["noise"] = state = out.unit.constants.variable(WORD, WORD(1))
            state.global_constant = False
        place, b = out.unit.helpers["noise"], out.b
        b.store(state := b.add(b.mul(b.load(place), WORD(6364136223846793005)), WORD(1)), place)
        return b.fmul(b.sitofp(state, DOUBLE), DOUBLE(2.0**-63))

    return Plan(FLOAT, emit)

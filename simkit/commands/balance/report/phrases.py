"""How a balance report names variants and writes a metric's figures."""

from typing import Any

from simkit.commands.balance.tables import StudyTables
from simkit.core.study import EDGE, NUMBER, Metric
from simkit.report import wording as w


def name(tables: StudyTables, variant: str) -> str:
    return tables.study.names.get(variant, variant)


def under(tables: StudyTables, variant: str) -> str:
    """As in "on side A", "with start=1" and "in the speed game"."""
    words = name(tables, variant)
    return f"{'on' if words.startswith('side ') else 'with' if '=' in words else 'in'} {words}"


def capital(words: str) -> str:
    """Labels that users typed, such as `start=1`, keep their case."""
    first = words.split()[0].rstrip(".")
    return words if "=" in first or "." in first else words[0].upper() + words[1:]


def amount(metric: Metric, value: float) -> str:
    if metric.unit == NUMBER:
        return w.number(value, 2)
    return w.points(value) if metric.unit == EDGE else w.percent(value)


def spoken(metric: Metric, value: float) -> str:
    return amount(metric, value) + (" percentage points" if metric.unit == EDGE else "")


def change(metric: Metric, value: float) -> str:
    return f"{value:+z,.2f}" if metric.unit == NUMBER else w.points(value)


def bounds(metric: Metric, row: Any) -> str:
    return f"{change(metric, row.ci_low)} to {change(metric, row.ci_high)}"


def reach(metric: Metric, row: Any) -> str:
    return amount(metric, row.ci_high - row.value).strip("+%")

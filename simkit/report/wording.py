"""How numbers and lists are written."""

import math
import re
from collections.abc import Sequence

NONE = "n/a"


def digits_for(*widths: float) -> int:
    """Decimals of a percentage that resolve the narrowest of these intervals."""
    narrowest = min((width for width in widths if width > 0), default=1)
    return 1 if narrowest > 0.004 else 2


def percent(rate: float, digits: int = 1) -> str:
    return NONE if math.isnan(rate) else f"{100 * rate:z.{digits}f}%"


def percent_range(low: float, high: float, digits: int = 1) -> str:
    return NONE if math.isnan(low) else f"{100 * low:z.{digits}f} to {percent(high, digits)}"


def points(gap: float, digits: int = 1) -> str:
    """A difference between rates, in percentage points."""
    return f"{100 * gap:+z.{digits}f}"


def points_range(low: float, high: float, digits: int = 1) -> str:
    return f"{points(low, digits)} to {points(high, digits)}"


def number(value: float, digits: int = 1) -> str:
    return NONE if math.isnan(value) else f"{value:z,.{digits}f}"


def significant(value: float, width: float) -> str:
    """With the decimals that resolve an interval of this width."""
    return number(value, min(max(1, 1 - math.floor(math.log10(width or 1) + 0.3)), 4))


def signed(value: float, width: float) -> str:
    """As `significant`."""
    written = significant(value, width)
    return written if written.startswith("-") else f"+{written}"


def clock(ms: float) -> str:
    """As in 4:59.8."""
    if math.isnan(ms):
        return NONE
    minutes, tenths = divmod(round(ms / 100), 600)
    return f"{minutes}:{tenths / 10:04.1f}"


def listed(items: Sequence[object], most: int = 6) -> str:
    """'a, b and c', cut short after `most`."""
    most += len(items) == most + 1
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most} more")
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def shortened(label: str, most: int = 36) -> str:
    """Labels often differ at their ends, so the middle goes."""
    return label if len(label) <= most else f"{label[: most // 2]}…{label[-(most // 2 - 1) :]}"


def short_labels(labels: Sequence[str], most: int = 36) -> list[str]:
    """Shortened, but never so that two look alike: those keep the parts in which they differ."""
    found = [shortened(label, most) for label in labels]
    for short in {short for short in found if found.count(short) > 1}:
        alike = [index for index, each in enumerate(found) if each == short]
        parts = [re.split(r"(?<=[:,/ ])", labels[index]) for index in alike]
        for number, (index, own) in enumerate(zip(alike, parts, strict=True), 1):
            kept = (
                p if not i or any(p not in o for o in parts) else "…" for i, p in enumerate(own)
            )
            label = shortened(re.sub("…+", "…", "".join(kept)), most)
            found[index] = f"{label} ({number})" if label in found else label
    return found


def players(count: int) -> str:
    return "1 player" if count == 1 else f"{count} players"

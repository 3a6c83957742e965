"""A position for the terminal: the same places as on the replay page, with what has changed."""

import collections
from collections.abc import Iterator, Mapping, Sequence

from rich.text import Text

from simkit.core.text import Record
from simkit.game.board import Shown

_NEW, _GONE = "bold", "dim"


def _grouped(names: Sequence[str]) -> str:
    counts = collections.Counter(names)
    return ", ".join(name if count == 1 else f"{name} ×{count}" for name, count in counts.items())


def _contents(shown: Shown) -> str:
    if isinstance(shown, str):
        return shown
    if "unseen" in shown:
        known = f", among them {_grouped(shown['known'])}" if shown["known"] else ""
        return f"{shown['unseen']} unseen{known}" if shown["unseen"] else "empty"
    if "rows" in shown:
        width = max(len(cell) for row in shown["rows"] for cell in row)
        return "".join("\n      " + " ".join(c.rjust(width) for c in row) for row in shown["rows"])
    if "counts" in shown:
        return ", ".join(f"{name} {count}" for name, count in shown["counts"].items()) or "none"
    return (_grouped if len(shown["items"]) > 12 else ", ".join)(shown["items"]) or "empty"


def _change(now: Shown, before: Shown, is_pile: bool) -> str:
    if isinstance(now, dict) and isinstance(before, dict):
        if is_pile and "items" in now:
            new, old = (collections.Counter[str](each.get("items", ())) for each in (now, before))
            parts = ("new", new - old), ("gone", old - new)
            return "; ".join(f"{w}: {_grouped([*some.elements()])}" for w, some in parts if some)
        if "unseen" in now and now["unseen"] != before.get("unseen", now["unseen"]):
            return f"was {before['unseen']}"
        if "counts" in now:
            names = dict.fromkeys([*now["counts"], *before["counts"]])
            was = {name: before["counts"].get(name, "0") for name in names}
            return ", ".join(
                f"{n} was {x}" for n, x in was.items() if x != now["counts"].get(n, "0")
            )
        return "" if "unseen" in now else "changed"
    return f"was {_contents(before)}"


def lines(
    places: Sequence[Record], now: Sequence[Shown], before: Sequence[Shown], titles: Sequence[str]
) -> Iterator[Text]:
    """What is on the table, and then each seat's places under its title."""
    for seat, title in [(None, "Table"), *enumerate(titles)]:
        own = [number for number, place in enumerate(places) if place["seat"] == seat]
        if own or seat is not None:
            yield Text(f"  {title}", "bold")
        for number in own:
            place, shown = places[number], now[number]
            change = (
                ""
                if shown == before[number]
                else _change(shown, before[number], place["has_cards"])
            )
            line = Text(f"    {place['name']}: {_contents(shown)}", _NEW if change else "")
            yield line.append(f"  ({change})" if change else "", _GONE)


def described(name: str, columns: Mapping[str, str]) -> str:
    """A card, as in "Farm: cost 5, points 3. Draw a card."."""
    short = ", ".join(f"{column} {cell}" for column, cell in columns.items() if " " not in cell)
    long = (cell for cell in columns.values() if " " in cell)
    return f"{name}: {'. '.join(filter(None, (short, *long)))}"

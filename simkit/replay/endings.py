"""Who won a game that is written down, and how that is said."""

from simkit.core.sides import Sides
from simkit.core.text import Record


def sides_of(record: Record) -> Sides:
    """A transcript has them only where they are not the usual ones."""
    stored = record.get("sides")
    return Sides.read(stored) if stored else Sides.each_alone(len(record["seats"]))


def winning_seats(record: Record) -> list[int]:
    if record.get("unfinished"):
        return []
    if "wins" in record:
        return [seat for seat, win in enumerate(record["wins"]) if win > 0]
    return [seat for seat, total in enumerate(record["scores"]) if total == max(record["scores"])]


def verdict(record: Record) -> str:
    sides, seats = sides_of(record), winning_seats(record)
    if record.get("unfinished"):
        return "The game stopped here, unfinished, so nobody wins."
    if not sides.has_winners:
        return f"The game ends with a score of {max(record['scores'])}."
    if not seats:
        return "Nobody wins."
    who = " and ".join(_named(record, seat) for seat in seats)
    total = max(record["scores"][seat] for seat in seats)
    if sides.has_outcome:
        return f"{'Winners' if seats[1:] else 'Winner'}: {who}."
    if len({sides.of_seat[seat] for seat in seats}) > 1:
        return f"Winners, tied at {total}: {who}."
    return f"{'Winners' if seats[1:] else 'Winner'}: {who}, with a total of {total}."


def _named(record: Record, seat: int) -> str:
    details = [f"seat {seat}", *record.get("roles", [])[seat : seat + 1]]
    if sides_of(record).has_outcome and record["wins"][seat] < 1:
        details.append(f"{record['wins'][seat]:.0%} of a win")
    return f"{record['seats'][seat]} ({', '.join(details)})"


def how_it_is_won(record: Record) -> str:
    sides = sides_of(record)
    if sides.has_outcome:
        return "The rules say who has won."
    if not sides.has_opponents:
        return "There is no opponent, so the score is what counts."
    return "The team with the highest total wins." if sides.has_teams else "The highest total wins."

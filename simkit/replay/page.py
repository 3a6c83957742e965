"""A game as a page to step through, with its advice in words."""

from simkit.core.adapter import GameAdapter
from simkit.core.text import Record
from simkit.replay import endings
from simkit.report.document import render

_ADVISED = 10  # moves


def to_html(game: GameAdapter, record: Record, title: str) -> str:
    script, style = ((game.templates / f"replay.{end}").read_text("utf-8") for end in ("js", "css"))
    story = game.storyboard(record) | {
        "seats": record["seats"],
        "rounds": [played["scores"] for played in record["rounds"]],
        "totals": record["scores"],
        "headStarts": record.get("head_starts"),
        "unfinished": record.get("unfinished", False),
        "ending": f"{game.ending(record)} {endings.how_it_is_won(record)}".strip(),
        "winners": endings.winning_seats(record),
        "verdict": endings.verdict(record),
        "advice": advice_lines(record),
        "isReviewed": "review" in record,
        "spotlight": record.get("spotlight"),
    }
    return render("replay.html", title=title, story=story, script=script, style=style)


def advice_lines(record: Record) -> list[str]:
    """A sentence, and then each move."""
    if "advice" not in record:
        return []
    seat, moves = record["advice"]["seat"], record["advice"]["moves"]
    until = record["advice"].get("until", "round")
    best, *near = (each["move"] for each in moves if each["contender"])
    also = f" ({' or '.join(near[:3])} may be as good)" if near else ""
    lines, sides = [], endings.sides_of(record)
    for each in moves[:_ADVISED]:
        chance = f"a chance of about {each['win_chance']:.1%} to win" if sides.has_winners else ""
        points = f"{each['round_points']:+z.1f} points in the rest of the {until}"
        prospects = filter(None, (chance, "" if sides.has_outcome else points))
        lines.append(f"{each['move']}: {', and '.join(prospects)}")
    return [f"Advice for seat {seat} ({record['seats'][seat]}): play {best}{also}.", *lines]

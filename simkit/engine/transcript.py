"""A turn-based game written down: from the trace, as text, and as the frames of a page.

A transcript holds its positions as text, so it can be shown without the game's code.
"""

import collections
import textwrap
from collections.abc import Sequence

from simkit.core.text import Record
from simkit.engine.loop import END, TraceRow
from simkit.jit.struct import Ints

MISTAKE, SLIP, UNCLEAR, FINE = "mistake", "slip", "unclear", "fine"
TITLES = {MISTAKE: "Mistake", SLIP: "Slip", UNCLEAR: "Too close to judge, a move"}


def transcribe(trace: Ints, players: int, names: Sequence[str]) -> list[Record]:
    rounds, moves = [], list[Record]()
    for entry in map(TraceRow, trace):
        if entry.move == END:
            rounds.append({"moves": moves, "scores": entry.scores[:players].tolist()})
            moves = []
        else:
            moves.append({"seat": entry.seat, "move": entry.move, "name": names[entry.move]})
    return rounds


def _verdict(move: Record) -> str:
    """Reviews before version 0.3 knew only mistakes."""
    return str(move.get("verdict", MISTAKE if move["mistake"] else FINE))


def _doubt(move: Record) -> str:
    sizes = [f"{move['points_high']:.1f} points"] if move["points_high"] > 0 else []
    sizes += [f"{100 * move['ci_high']:.1f} percentage points of win chance"] * (
        move["ci_high"] > 0
    )
    return f"{move['best']} may be better than {move['played']}, by at most {' and '.join(sizes)}"


def _loss(move: Record) -> str:
    """In points, in win chance or in both: whatever is sure."""
    sizes = []
    if move.get("points_low", 0) > 0:
        low, high = move["points_low"], move["points_high"]
        sizes.append(f"{move['round_points']:.1f} points (95% interval {low:.1f} to {high:.1f})")
    if move["ci_low"] > 0:
        cost, low, high = (100 * move[key] for key in ("cost", "ci_low", "ci_high"))
        sizes.append(f"{cost:.1f} percentage points of win chance ({low:.1f} to {high:.1f})")
    return f"{move['best']} was better than {move['played']}, by about {' and '.join(sizes)}"


def remarks(record: Record, *place: str) -> dict[tuple[int, ...], Record]:
    """What a review says of the moves that were not fine, by these keys of its verdicts."""
    found = {}
    for move in record.get("review", ()):
        if (verdict := _verdict(move)) != FINE:
            words = _doubt(move) if verdict == UNCLEAR else _loss(move)
            found[tuple(move[key] for key in place)] = {"verdict": verdict, "words": words}
    return found


def remark_line(remark: Record, seat: int) -> str:
    return f"    {TITLES[remark['verdict']]} by seat {seat}: {remark['words']}"


def review_lines(record: Record) -> list[str]:
    if "review" not in record or "spotlight" in record:
        return []
    counts = collections.Counter(map(_verdict, record["review"]))
    return [
        "",
        f"Review: mistakes in {counts[MISTAKE]} of {counts.total()} choices, smaller slips in "
        f"{counts[SLIP]}, and {counts[UNCLEAR]} too close to judge.",
    ]


def narrate(record: Record) -> str:
    lines, flagged = [], remarks(record, "round", "turn")
    for number, played in enumerate(record["rounds"]):
        lines += ["", f"Round {number} (turn, seat, player: move)"]
        lines += [textwrap.indent(played["start"]["text"], "      ")] if "start" in played else []
        for turn, made in enumerate(played["moves"]):
            seat = made["seat"]
            lines.append(f"  {turn:>3} {seat} {record['seats'][seat]}: {made['name']}")
            if "\n" in (text := made.get("text", "")):
                lines.append(textwrap.indent(text, "      "))
            elif text:
                lines[-1] = f"{lines[-1]:<32}  {text}"
            if remark := flagged.get((number, turn)):
                lines.append(remark_line(remark, seat))
        lines.append(f"  Points in this round {played['scores']}")
    return "\n".join([*lines, *review_lines(record)])


def _captions(record: Record, number: int, turn: int) -> Record:
    """For everyone, and for the seats that are told something else."""
    played, seats = record["rounds"][number], record["seats"]
    made, is_long = played["moves"][turn], len(record["rounds"]) > 1
    place = f"Round {number}, move {turn}" if is_long else f"Move {turn}"
    who, end = f"{place}: {seats[made['seat']]} (seat {made['seat']})", ""
    if turn == len(played["moves"]) - 1 and made["turn"] is None:
        gains = (f"{points:+} for seat {n}" for n, points in enumerate(played["scores"]) if points)
        end = f" That ends the {'round' if is_long else 'game'}: {', '.join(gains) or 'no points'}."
    told = made.get("said_to", {}) | {
        str(s): "makes a move that you do not see" for s in made["hidden_from"]
    }
    said = made.get("said") or f'chooses "{made["name"]}"'
    return {
        "caption": f"{who} {said}.{end}",
        "captions": {seat: f"{who} {words}.{end}" for seat, words in told.items()},
    }


def storyboard(record: Record) -> Record:
    flagged, frames, board = remarks(record, "round", "turn"), [], record.get("board")
    texts = ("text",) if not board or board["is_drawn"] else ()

    def frame(number: int, shown: Record) -> Record:
        kept = {key: shown[key] for key in (*texts, "views", "turn")}
        kept |= {"changes": shown.get("changes"), "then": shown.get("then", [])}
        return kept | {"round": number, "scores": shown["totals"]}

    is_whole = True
    for number, played in enumerate(record["rounds"]):
        if "start" in played:
            begins = f"Round {number} begins." if len(record["rounds"]) > 1 else "The game begins."
            frames.append(frame(number, played["start"]) | {"caption": begins})
        for turn, made in enumerate(played["moves"]):
            if not (is_whole := is_whole and "text" in made):
                break
            notes = {"mover": made["seat"], "remark": flagged.get((number, turn))}
            frames.append(frame(number, made) | _captions(record, number, turn) | notes)
    if frames:
        frames[-1]["caption"] += "" if is_whole else " The rest of the game is too long to show."
    return {"frames": frames, "board": board}

"""A turn-based game written down: from the trace, as text, and as the frames of a page.

A transcript holds its positions as text, so it can be shown without the game's code.
"""

import textwrap
from collections.abc import Sequence

from simkit.core.text import Record
from simkit.engine.loop import END, TraceRow
from simkit.jit.struct import Ints


def transcribe(trace: Ints, players: int, names: Sequence[str]) -> list[Record]:
    rounds, moves = [], list[Record]()
    for entry in map(TraceRow, trace):
        if entry.move == END:
            rounds.append({"moves": moves, "scores": entry.scores[:players].tolist()})
            moves = []
        else:
            moves.append({"seat": entry.seat, "move": entry.move, "name": names[entry.move]})
    return rounds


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


def mistakes(record: Record, *place: str) -> dict[tuple[int, ...], str]:
    """A reviewed game's mistakes in words, by these keys of its verdicts."""
    mistakes = [move for move in record.get("review", ()) if move["mistake"]]
    return {tuple(move[key] for key in place): _loss(move) for move in mistakes}


def review_lines(record: Record) -> list[str]:
    verdicts = record.get("review", ())
    count = sum(move["mistake"] for move in verdicts)
    is_whole = "review" in record and "spotlight" not in record
    return ["", f"Review: mistakes in {count} of {len(verdicts)} choices."] if is_whole else []


def narrate(record: Record) -> str:
    lines, flagged = [], mistakes(record, "round", "turn")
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
            if mistake := flagged.get((number, turn)):
                lines.append(f"    Mistake by seat {made['seat']}: {mistake}")
        lines.append(f"  Points in this round {played['scores']}")
    return "\n".join([*lines, *review_lines(record)])


def storyboard(record: Record) -> Record:
    seats, flagged, frames = record["seats"], mistakes(record, "round", "turn"), []

    def frame(number: int, shown: Record, caption: str) -> Record:
        kept = {key: shown[key] for key in ("text", "views", "turn")}
        return kept | {"round": number, "scores": shown["totals"], "caption": caption}

    is_whole, verb = True, "answers" if record.get("definition", {}).get("asks") else "plays"
    for number, played in enumerate(record["rounds"]):
        if "start" in played:
            frames.append(frame(number, played["start"], f"Round {number} begins."))
        for turn, made in enumerate(played["moves"]):
            if not (is_whole := is_whole and "text" in made):
                break
            who = f"Round {number}, move {turn}: {seats[made['seat']]} (seat {made['seat']})"
            unseen = dict.fromkeys(made["hidden_from"], f"{who} makes a move that is not shown.")
            mistake = flagged.get((number, turn))
            notes = {"captions": unseen, "mover": made["seat"], "mistake": mistake}
            said = f"{who} {verb} {made['name']}."
            frames.append(frame(number, made, said) | notes)
    if frames:
        frames[-1]["caption"] += "" if is_whole else " The rest of the game is too long to show."
    return {"frames": frames}

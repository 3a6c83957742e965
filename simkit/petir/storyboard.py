"""A game as the frames that the replay page draws. The page itself knows no rule."""

from simkit.core.text import Record
from simkit.petir import transcript
from simkit.petir.deck import TRICKS, card_name, card_names, count
from simkit.petir.mechanics import State


def _hand(state: State, seat: int) -> list[str | None]:
    """None for each card that a typed game does not give."""
    return [*card_names(state.hand_of(seat)), *[None] * (TRICKS - count(state._dealt[seat]))]


def _frame(state: State, trick: list[tuple[int, str]], caption: str) -> Record:
    return {
        "round": state.round,
        "layout": state.layout.tolist(),
        "disc": state.disc,
        "turn": None if state.over else state.seat,
        "hands": [_hand(state, seat) for seat in range(state.players)],
        "up": [card_names(taken) for taken in state.taken_up],
        "down": [card_names(taken) for taken in state.taken_down],
        "voids": [[name[0] for name in card_names(void)[::8]] for void in state.voids],
        "piles": [card_names(state.cat_pile), card_names(state.dog_pile)],
        "scores": state.scores.tolist(),
        "trick": list(trick),
        "caption": caption,
    }


def storyboard(record: Record) -> Record:
    seats, flagged = record["seats"], transcript.remarks(record, "round", "trick", "seat")
    frames: list[Record] = []
    trick: list[tuple[int, str]] = []
    dogs, points = 0, ""
    for before, card, after in transcript.moves(record):
        who, dogs = f"{seats[before.seat]} (seat {before.seat})", before.dogs
        if before.trick == before.position == 0:
            own, piled = before.face_up.tolist(), before.face_down.tolist()
            points = f"Points for the numbers 1 to 8: own card {own}, from a pile {piled}."
            frames.append(_frame(before, [], f"Round {before.round} is dealt. {who} leads."))
        trick.append((before.seat, card_name(card)))
        caption = f"Round {before.round}, trick {before.trick}: {who} plays {card_name(card)}."
        frame = _frame(before, trick, caption)
        frame |= {key: _frame(after, [], "")[key] for key in ("hands", "voids", "turn")}
        remark = flagged.get((before.round, before.trick, before.seat))
        frames.append(frame | {"remark": remark, "mover": before.seat})
        if after.position == 0:
            seat, reason, received = transcript.trick_outcome(before, after)
            caption = (
                f"Lightning strikes {seats[seat]} (seat {seat}): {reason}. It gets {received}."
            )
            frames[-1] |= {"turn": None, "struck": seat}
            frames.append(_frame(after, trick, caption) | {"disc": before.disc, "struck": seat})
            trick = []
    return {"dogs": card_names(dogs), "frames": frames, "about": f"{transcript.RULES} {points}"}

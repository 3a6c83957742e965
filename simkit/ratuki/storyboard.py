"""A game as the frames that the replay page draws, one for each card that lands."""

from collections.abc import Iterator

from simkit.core.handicap import starting_scores
from simkit.core.text import Record
from simkit.ratuki.transcript import ENDINGS, describe


def _frames(record: Record, number: int, totals: list[int]) -> Iterator[Record]:
    played, seats = record["rounds"][number], record["seats"]
    hands = [deck[:3] for deck in played["decks"]]
    left, won = [len(deck) - 3 for deck in played["decks"]], [0] * len(seats)
    stacks = [{"top": 0, "height": 0} for _ in seats]
    last_play: dict[int, Record] = {}

    def frame(ms: int, caption: str, **more: object) -> Record:
        table = {"hands": [list(hand) for hand in hands], "stacks": [dict(s) for s in stacks]}
        counts = {"left": list(left), "won": list(won), "scores": list(totals)}
        return {"round": number, "ms": ms, "caption": caption} | table | counts | more

    yield frame(0, f"Round {number} begins.")
    for event in played["events"]:
        seat, action = event["seat"], event["action"]
        who, late = f"{seats[seat]} (seat {seat})", ""
        if action == "miss":
            rival = last_play[event["stack"]]
            late = f": seat {rival['seat']} changed it {event['ms'] - rival['ms']} ms earlier"
        else:
            hands[seat].remove(event["card"])
            hands[seat] += [] if event["drawn"] is None else [event["drawn"]]
        if action == "play":
            stack, takes = stacks[event["stack"]], event["value"] == 5
            left[seat] -= event["drawn"] is not None
            won[seat] += (stack["height"] + 1) * takes
            stack.update(
                top=0 if takes else event["value"], height=0 if takes else stack["height"] + 1
            )
            last_play[event["stack"]], action = event, "take" if takes else action
        captions = f"{who} {describe(event)}{late}.", f"{who} {describe(event, False)}{late}."
        others = {other: captions[1] for other in range(len(seats)) if other != seat}
        unseen = {} if captions[0] == captions[1] else {"captions": others}
        yield frame(event["ms"], captions[0], event=event | {"action": action}, **unseen)
    totals[:] = [total + score for total, score in zip(totals, played["scores"], strict=True)]
    unplayed = [
        n + len(h) * record["rules"]["count_hand"] for n, h in zip(left, hands, strict=True)
    ]
    where = "left" if record["rules"]["count_hand"] else "left to draw"
    sums = [
        f"{gain} won − {loss} {where} = {gain - loss}"
        + (f", which counts as {score}" if gain - loss != score else "")
        for gain, loss, score in zip(won, unplayed, played["scores"], strict=True)
    ]
    scores = ", ".join(f"{score:+} for seat {seat}" for seat, score in enumerate(played["scores"]))
    ended = f"Round {number} ends: {ENDINGS[played['end']]}."
    yield frame(played["ms"], f"{ended} It scores {scores}.", sums=sums)


def storyboard(record: Record) -> Record:
    totals, numbers = starting_scores(record), range(len(record["rounds"]))
    return {"frames": [frame for number in numbers for frame in _frames(record, number, totals)]}

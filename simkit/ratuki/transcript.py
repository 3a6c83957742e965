"""A game written down: from the engine's trace, and as text."""

from simkit.core.text import Record
from simkit.jit.struct import Ints
from simkit.ratuki.engine import DECK, DISCARD, END, ENDS
from simkit.ratuki.move import WILD, card_name

_ACTIONS = ("play", "discard", "miss")
ENDINGS = {
    "out": "a player has no card left",
    "stuck": "no card that anyone owns fits",
    "timeout": "the simulation's time limit was reached",
}


def transcribe(trace: Ints, players: int) -> list[Record]:
    rounds: list[Record] = []
    decks: list[list[int]] = [[] for _ in range(players)]
    events: list[Record] = []
    for kind, _, *values in trace.tolist():
        if kind == DECK:
            decks[values[0]].append(values[1])
        elif kind == END:
            end, ms, scores = ENDS[values[0]], values[1], values[2 : 2 + players]
            rounds.append(
                {"decks": decks, "end": end, "ms": ms, "scores": scores, "events": events}
            )
            decks, events = [[] for _ in range(players)], []
        else:
            ms, seen_ms, seat, card, value, stack, drawn = values
            event = {"ms": ms, "seen_ms": seen_ms, "seat": seat, "action": _ACTIONS[kind]}
            aim = {} if kind == DISCARD else {"value": value, "stack": stack}
            events.append(event | {"card": card} | aim | {"drawn": None if drawn < 0 else drawn})
    return rounds


def describe(event: Record, is_own: bool = True) -> str:
    """What a player did, to follow their name. Others know only the cards that land on a stack."""
    if not is_own and event["action"] != "play":
        return f"misses stack {event['stack']}" if event["action"] == "miss" else "discards a card"
    if event["action"] == "discard":
        return f"discards a {card_name(event['card'])}"
    card = f"a wild as a {event['value']}" if event["card"] == WILD else f"a {event['card']}"
    if event["action"] == "miss":
        return f"misses stack {event['stack']} with {card}"
    if event["value"] == 5:
        return f"takes stack {event['stack']} with {card}"
    return f"plays {card} on stack {event['stack']}"


def narrate(record: Record) -> str:
    names = [f"{seat} {label}" for seat, label in enumerate(record["seats"])]
    width, lines = max(map(len, names)), []
    for number, played in enumerate(record["rounds"]):
        lines += ["", f"Round {number}"]
        for name, deck in zip(names, played["decks"], strict=True):
            lines.append(f"  {name:<{width}}  deck {''.join(str(card or 'W') for card in deck)}")
        for event in played["events"]:
            who = f"{names[event['seat']]:<{width}}"
            lines.append(f"  {event['ms'] / 1000:7.3f} s  {who}  {describe(event)}")
        lines.append(f"  The round ends: {ENDINGS[played['end']]}. Scores {played['scores']}")
    return "\n".join(lines)

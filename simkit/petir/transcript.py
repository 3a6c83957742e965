"""A game written down: from the engine's trace, back into positions, and as text."""

from collections.abc import Iterator, Mapping
from typing import Any

from simkit.petir import rules
from simkit.petir.deck import card_name, card_names, number, parse_card
from simkit.petir.forward import step
from simkit.petir.judgment import key_position, strike_key
from simkit.petir.options import ICON_LETTERS, Rules
from simkit.petir.state import ICON_WORDS, OWN, State, View


def write_round(state: State) -> dict[str, Any]:
    """The record of a round's finished tricks."""
    tricks = state.history[: state.trick * state.players].reshape(-1, state.players)
    return {
        "layout": "".join(ICON_LETTERS[icon] for icon in state.layout),
        "hands": [card_names(hand) for hand in state._dealt[: state.players]],
        "extra": card_names(state.extra),
        "leader": state.round % state.players,
        "tricks": [
            {"cards": [card_name(card) for card in cards], "struck": int(struck)}
            for cards, struck in zip(tricks, state.struck, strict=True)
        ],
        "scores": state.round_scores.tolist(),
    }


def _mask(names: list[str]) -> int:
    return sum(1 << parse_card(name) for name in names)


def moves(transcript: Mapping[str, Any]) -> Iterator[tuple[State, int, State]]:
    """Each move of a game: the state before it, the card, and the state after it."""
    players = len(transcript["seats"])
    state = rules.new_state(Rules(**transcript["rules"]), players)
    for index, record in enumerate(transcript["rounds"]):
        state.layout[:] = [ICON_LETTERS.index(letter) for letter in record["layout"]]
        state._dealt[:players] = [_mask(hand) for hand in record["hands"]]
        state.extra = _mask(record["extra"])
        rules.begin_round(state, index, players)
        rules.begin_turn(state, 0, players)
        for card in (parse_card(name) for trick in record["tricks"] for name in trick["cards"]):
            before = state.copy()
            step(state, card)
            yield before, card, state.copy()


def strike_reason(cards: list[int], position: int, disc: int) -> str:
    """Why the card at `position` in a trick is the one that is struck."""
    struck = number(cards[position])
    others = [number(card) for index, card in enumerate(cards) if index != position]
    reason = f"{card_name(cards[position])} is closest to the disc on {disc}"
    if struck < disc and 2 * disc - struck in others:
        reason += f"; {2 * disc - struck} is as close, but the lower number is struck"
    if struck in others:
        reason += f"; of the {struck}s it was played last"
    return reason


def trick_outcome(before: View, last: int) -> tuple[int, str, str]:
    """When `last` completes a trick: the seat that is struck, why, and what it receives."""
    cards = [*before.history[before.trick * before.players :].tolist(), last]
    position = key_position(min(strike_key(c, before.disc, p) for p, c in enumerate(cards)))
    seat = rules.seat_after(before.leader, position, before.players)
    if before.icon == OWN:
        received = f"{card_name(cards[position])} face up"
    elif pile := before.pile(before.icon):
        received = f"the {ICON_WORDS[before.icon]} ({' '.join(card_names(pile))})"
    else:
        received = f"nothing, as there are no {ICON_WORDS[before.icon]}"
    points = before.stake(cards[position])
    return seat, strike_reason(cards, position, before.disc), f"{received}: {points:+d}"


def mistakes(transcript: Mapping[str, Any]) -> dict[tuple[int, int, int], str]:
    """A reviewed game's mistakes in words, by round, trick and seat."""
    return {
        (move["round"], move["trick"], move["seat"]): (
            f"{move['best']} was better than {move['played']}: "
            f"about {100 * move['cost']:.1f} points of win chance "
            f"(95% interval {100 * move['ci_low']:.1f} to {100 * move['ci_high']:.1f})"
        )
        for move in transcript.get("review", ())
        if move["mistake"]
    }


def narrate(transcript: Mapping[str, Any]) -> str:
    names = [f"{seat} {label}" for seat, label in enumerate(transcript["seats"])]
    width, lines, played = max(map(len, names)), [], []
    flagged = mistakes(transcript)
    for before, card, after in moves(transcript):
        if before.trick == before.position == 0:
            record = transcript["rounds"][before.round]
            lines += ["", f"Round {before.round}: layout {record['layout']}"]
            for name, hand in zip(names, record["hands"], strict=True):
                lines.append(f"  {name:<{width}}  {' '.join(hand)}")
            if record["extra"]:
                lines.append(f"  Undealt, on the piles: {' '.join(record['extra'])}")
        played.append(f"{before.seat}:{card_name(card)}")
        if after.position == 0:
            seat, _, received = trick_outcome(before, card)
            weather = f"disc {before.disc}, {ICON_WORDS[before.icon]}"
            lines.append(
                f"  Trick {before.trick}  {weather:<16}  {' '.join(played)}  "
                f"seat {seat} is struck and gets {received}"
            )
            for seat in range(before.players):
                if mistake := flagged.get((before.round, before.trick, seat)):
                    lines.append(f"    Mistake by seat {seat}: {mistake}")
            played = []
        if after.over:
            lines.append(f"  Scores {after.round_scores.tolist()}, totals {after.scores.tolist()}")
    if "review" in transcript:
        lines += ["", f"Review: mistakes in {len(flagged)} of {len(transcript['review'])} choices."]
    return "\n".join(lines)

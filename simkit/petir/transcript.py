"""A game written down: from the engine's trace, back into positions, and as text."""

from collections.abc import Iterator, Sequence

from simkit.core.handicap import starting_scores
from simkit.core.text import Record
from simkit.engine.loop import TraceRow
from simkit.engine.transcript import remark_line, remarks, review_lines
from simkit.jit.rng import Rng
from simkit.jit.struct import Ints
from simkit.petir import mechanics
from simkit.petir.deck import TRICKS, card_name, card_names, number, parse_card
from simkit.petir.look_ahead import step
from simkit.petir.options import ICON_LETTERS, Rules
from simkit.petir.view import ICON_WORDS, OWN, View

RULES = (
    "Follow the led colour if you can. Lightning strikes the number closest to the disc, whatever "
    "its colour: the lower at equal distance, the later at equal number. The struck player gets "
    "what the icon shows, and leads. The highest total wins."
)


def write_round(row: Ints, with_rulings: bool) -> Record:
    """The record of a round's finished tricks. Rulings are all that house rules may decide."""
    state = mechanics.State(row[TraceRow._size :])
    played = state.history[: state.trick * state.players].reshape(-1, state.players)
    tricks: list[Record] = [
        {"cards": [card_name(card) for card in cards], "struck": int(struck)}
        for cards, struck in zip(played, state.struck, strict=True)
    ]
    for index, trick in enumerate(tricks if with_rulings else ()):
        trick |= {"leader": state._leaders[index], "disc": state._discs[index]}
        trick["points"] = state._stakes[index]
    return {
        "layout": "".join(ICON_LETTERS[icon] for icon in state.layout),
        "hands": [card_names(hand) for hand in state._dealt[: state.players]],
        "extra": card_names(state.extra),
        "leader": state._leaders[0] if tricks else state.leader,
        "tricks": tricks,
        "scores": TraceRow(row).scores[: state.players].tolist(),
    }


def _as_recorded(rounds: Sequence[Record]) -> type[mechanics.State]:
    """Stands in for a house rule's code, which a transcript does not have."""

    class Recorded(mechanics.State):
        _follows_colour_, _is_rescored_ = False, True

        def _noted(self, trick: int, key: str) -> int:
            tricks = rounds[self.round]["tricks"]
            return int(tricks[trick][key]) if trick < len(tricks) else 1

        def disc_at(self, trick: int) -> int:
            return self._noted(trick, "disc")

        def strike_order(self, card: int, position: int) -> int:
            return (self.leader + position) % self.players != self._noted(self.trick, "struck")

        def stake(self, card: int) -> int:
            return self._noted(self.trick, "points")

        def next_leader(self, struck: int) -> int:
            return self._noted(self.trick + 1, "leader")

        def round_score(self, seat: int) -> int:
            return int(rounds[self.round]["scores"][seat])

        def step(self, move: int, rng: Rng) -> None:
            self.legal = self.hand
            super().step(move, rng)

    return Recorded


def _mask(names: list[str]) -> int:
    return sum(1 << parse_card(name) for name in names)


def dealt(transcript: Record) -> Iterator[tuple[mechanics.State, Iterator[int]]]:
    """Each round's state and cards, for the caller to play. One without hands only scores."""
    is_house, given = "definition" in transcript, transcript["rules"]
    state = _as_recorded(transcript["rounds"])() if is_house else mechanics.State()
    players = state.players = len(transcript["seats"])
    mechanics.set_up(
        state, Rules(**{k: v for k, v in given.items() if k in Rules._options or not is_house})
    )
    state.scores[:] = starting_scores(transcript)
    for index, record in enumerate(transcript["rounds"]):
        if "hands" not in record:
            state.scores[:] += record["scores"]
            continue
        state.layout[:] = [ICON_LETTERS.index(letter) for letter in record["layout"]]
        state._dealt[:players] = [_mask(hand) for hand in record["hands"]]
        state.round, state.extra = index, _mask(record["extra"])
        mechanics.clear_table(state, players)
        state.leader = record["leader"]
        mechanics.begin_turn(state, 0, players)
        yield state, (parse_card(name) for trick in record["tricks"] for name in trick["cards"])


def moves(transcript: Record) -> Iterator[tuple[mechanics.State, int, mechanics.State]]:
    """Each move of a game: the state before it, the card, and the state after it."""
    for state, cards in dealt(transcript):
        for card in cards:
            before = state.copy()
            step(state, card)
            yield before, card, state.copy()


def last_state(transcript: Record) -> mechanics.State | None:
    """None unless the game stops within a round."""
    for state, cards in dealt(transcript):
        for card in cards:
            step(state, card)
        if not state.over:
            return state
    return None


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


def trick_outcome(before: View, after: mechanics.State) -> tuple[int, str, str]:
    """From either side of a trick's last card: who is struck, why, and what they receive."""
    cards = after.history[before.trick * before.players :].tolist()
    seat = after.struck[before.trick]
    position = (seat - before.leader) % before.players
    if before.icon == OWN:
        received = f"{card_name(cards[position])} face up"
    elif pile := before.pile(before.icon):
        received = f"the {ICON_WORDS[before.icon]} ({' '.join(card_names(pile))})"
    else:
        received = f"nothing, as there are no {ICON_WORDS[before.icon]}"
    reason = f"{card_name(cards[position])} draws it, with the disc on {before.disc}"
    if type(after).strike_order is View.strike_order:
        reason = strike_reason(cards, position, before.disc)
    return seat, reason, f"{received}: {after._stakes[before.trick]:+d}"


def narrate(transcript: Record) -> str:
    names = [f"{seat} {label}" for seat, label in enumerate(transcript["seats"])]
    width, lines, played = max(map(len, names)), [], []
    flagged = remarks(transcript, "round", "trick", "seat")
    for before, card, after in moves(transcript):
        if before.trick == before.position == 0:
            record = transcript["rounds"][before.round]
            lines += ["", f"Round {before.round}: layout {record['layout']}"]
            for name, hand in zip(names, record["hands"], strict=True):
                lines.append(f"  {name:<{width}}  {' '.join([*hand, *'?' * (TRICKS - len(hand))])}")
            if record["extra"]:
                lines.append(f"  Undealt, on the piles: {' '.join(record['extra'])}")
        played.append(f"{before.seat}:{card_name(card)}")
        if after.position == 0:
            seat, _, received = trick_outcome(before, after)
            weather = f"disc {before.disc}, {ICON_WORDS[before.icon]}"
            lines.append(
                f"  Trick {before.trick}  {weather:<16}  {' '.join(played)}  "
                f"seat {seat} is struck and gets {received}"
            )
            for seat in range(before.players):
                if remark := flagged.get((before.round, before.trick, seat)):
                    lines.append(remark_line(remark, seat))
            played = []
        if after.over:
            lines.append(f"  Scores {after.round_scores.tolist()}, totals {after.scores.tolist()}")
    lines += [f"  On the table: {' '.join(played)}"] if played else []
    return "\n".join([*lines, *review_lines(transcript)])

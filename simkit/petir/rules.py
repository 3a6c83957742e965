"""The rules of Petir, as steps on a `State`. The engine, search and the step API all use these.

`players` is passed beside the state so that the engine can compile it in as a constant.
"""

from collections.abc import Mapping

from simkit.jit.primitives import select
from simkit.jit.rng import Rng, draw, shuffle
from simkit.petir.deck import COLOURS, card_name, colour, colour_mask
from simkit.petir.judgment import key_position, strike_key
from simkit.petir.options import ICON_LETTERS, PRESETS, Rules
from simkit.petir.state import CAT, OWN, TRICKS, State, View

PLAYER_COUNTS = (3, 4)


def new_state(rules: Rules, players: int) -> State:
    """A table set up for these rules, before the first deal."""
    state = State()
    state.players, state._start = players, rules.start
    state.rounds = players if rules.rounds == "players" else rules.rounds
    state.deck = (1 << 8 * (players + 1)) - 1  # three players leave out green
    for index, name in enumerate(COLOURS[: players + 1]):
        numbers = rules.dogs[name] if isinstance(rules.dogs, Mapping) else rules.dogs
        state.dogs |= sum(1 << 8 * index + number - 1 for number in numbers)
    points = rules.scoring if isinstance(rules.scoring, Mapping) else PRESETS[rules.scoring]
    state.face_up[:], state.face_down[:] = points["face_up"], points["face_down"]
    state.layout[:] = [ICON_LETTERS.index(letter) for letter in rules.layout]
    state._bag[:] = sorted(ICON_LETTERS.index(letter) for letter in rules.bag)
    state._shuffled = rules.side == "B"
    return state


def draw_weather(state: State, rng: Rng) -> None:
    """On side B, the discs come out of the bag in a new order for each round."""
    if state._shuffled:
        for position in range(8):
            state.layout[position] = state._bag[position]
        shuffle(state.layout, 8, rng)


def deal(state: State, rng: Rng, players: int) -> None:
    """Ten cards each. With three players, two are left over."""
    rest, size = state.deck, 8 * (players + 1)
    for seat in range(3):
        hand = draw(rest, size - TRICKS * seat, TRICKS, rng)
        state._dealt[seat] = hand
        rest ^= hand
    state._dealt[3] = rest if players == 4 else 0
    state.extra = 0 if players == 4 else rest


def begin_round(state: State, number: int, players: int) -> None:
    """Clear the table for dealt hands. Cards left over start on the piles."""
    state.round, state.leader, state._led = number, number % players, 0
    state.trick, state.disc, state._piles = 0, state._start, state.extra
    for seat in range(players):
        state.round_scores[seat] = state.played[seat] = state.voids[seat] = 0
        state.taken_up[seat] = state.taken_down[seat] = 0
    for index in range(4 * TRICKS):
        state._history[index] = 0
    for index in range(TRICKS):
        state._struck[index] = 0


def seat_after(seat: int, steps: int, players: int) -> int:
    """Play goes clockwise."""
    seat += steps
    return (seat if players == 4 else select(seat >= 3, seat - 3, seat)) & 3


def begin_turn(state: State, position: int, players: int) -> None:
    """Follow the led colour if you can; otherwise, and when leading, play any card."""
    seat = seat_after(state.leader, position, players)
    hand = state._dealt[seat] ^ state.played[seat]
    following = hand & state._led if position else 0
    state.seat, state.position, state.hand = seat, position, hand
    state.legal = select(following != 0, following, hand)


def lay(state: State, card: int, position: int, players: int) -> None:
    """Put a legal card on the table."""
    seat, bit = state.seat & 3, 1 << card
    state._history[(state.trick * players + position) & 63] = card
    state.played[seat] |= bit
    if position == 0:
        state._led = colour_mask(colour(card))
    else:
        state.voids[seat] |= select(bit & state._led == 0, state._led, 0)


def end_trick(state: State, players: int) -> None:
    """Lightning strikes, the struck player receives, and only then the trick joins the piles."""
    trick, disc, icon = state.trick & 15, state.disc, state.icon
    nearest, table = 1 << 14, 0
    for position in range(players):
        card = state._history[trick * players + position]
        nearest = min(nearest, strike_key(card, disc, position))
        table |= 1 << card
    seat, card = seat_after(state.leader, key_position(nearest), players), nearest & 63

    if icon == OWN:
        received, points = 1 << card, state.face_up[card & 7]
        state.taken_up[seat] |= received
    else:
        received = state._piles & (~state.dogs if icon == CAT else state.dogs)
        points = state.points(received)
        state.taken_down[seat] |= received
    state.round_scores[seat] += points
    state.scores[seat] += points
    state._piles = (state._piles | table) ^ received

    state.trick, state.disc, state.leader = trick + 1, (disc & 7) + 1, seat
    state._struck[trick] = seat


def advance(state: State, card: int) -> None:
    """Play a legal card and move on to the next decision. After the last, nothing is legal."""
    players, position = state.players, state.position
    lay(state, card, position, players)
    if position + 1 == players:
        end_trick(state, players)
        position = -1
    begin_turn(state, position + 1, players)


def objection(view: View, move: int) -> str:
    """Why a move is illegal."""
    if not 0 <= move < 40:
        return f"{move}, which is not a card"
    if not view.hand >> move & 1:
        return f"{card_name(move)}, which is not in the hand"
    led = COLOURS[colour(view._trick_card(0))]
    return f"{card_name(move)}, but {led} was led and the hand can follow it"

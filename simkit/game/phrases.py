"""A move in words, to follow the mover's name: "draws a card"."""

from simkit.game.base import Game
from simkit.game.errors import RuleError, UnseenError
from simkit.game.layout import Layout


def usual(layout: Layout, move: int) -> str:
    name = layout.moves[move]
    if layout.questions:
        asked, _, answer = name.partition(" ")
        question = layout.questions[asked]
        if question._says_:
            return str(question._says_.replace("{}", answer))
        return f'answers "{question.__doc__ or asked}" with {answer}'
    is_card = any(place.is_pile and name in place.names for place in layout.places.values())
    return f"plays {name}" if is_card else f'chooses "{name}"'


def phrased(layout: Layout, state: Game, move: int, viewer: int | None) -> str:
    """Before the move. Not in the author's words, if they need what the viewer cannot see."""
    if not layout.phrase:
        return usual(layout, move)
    try:
        said = layout.phrase(state.copy() if viewer is None else layout.seen(state, viewer), move)
    except UnseenError:
        said = None
    if not (said is None or isinstance(said, str)):
        raise RuleError("a phrase is {!r} in place of text or None", said)
    return said or usual(layout, move)

"""Ratuki's options: what the rulebook leaves open, and the limits of the simulation."""

from simkit.core import text
from simkit.core.options import GameRules, option
from simkit.errors import InputError

STYLES = ("digit", "word", "dice", "tally", "fingers")
MAX_OF_A_CARD = 20


def _counts(name: str, value: object) -> tuple[int, ...]:
    counts = text.integers(name, value, 0, MAX_OF_A_CARD, 5)
    if counts[0] == 0:
        raise InputError(f"{name} needs at least one 1, because only a 1 starts a stack.")
    if sum(counts) < 3:
        raise InputError(f"{name} must add up to at least 3 cards, to fill a hand.")
    return counts


def _styles(name: str, value: object) -> tuple[str, ...]:
    styles = [value] if isinstance(value, str) else value
    if not isinstance(styles, (list, tuple)) or not 0 < len(styles) <= MAX_OF_A_CARD:
        raise InputError(f"{name} must list 1 to {MAX_OF_A_CARD} of: {', '.join(STYLES)}.")
    words = [word for style in styles for word in str(style).strip("[]").split(",")]
    return tuple(text.choice("style", word, STYLES) for word in words)


class Rules(GameRules):
    """Ratuki's options, as in `ratuki.Rules(wild="capture", speed=True)`."""

    counts: tuple[int, ...] = option(
        (7, 7, 7, 6, 6),
        _counts,
        "How many cards of the numbers 1 to 5 each deck holds.",
        "the rulebook gives the total of 33, but not the split.",
    )
    wilds: int = option(
        2,
        lambda name, value: text.integer(name, value, 0, MAX_OF_A_CARD),
        "Ratuki cards in each deck.",
    )
    wild: str = option(
        "substitute",
        lambda name, value: text.choice(name, value, ("substitute", "capture")),
        'What a Ratuki card does: "substitute" stands for any number that fits; "capture" may '
        "also take any stack at once.",
        "the rulebook can be read both ways.",
    )
    discard: str = option(
        "stuck",
        lambda name, value: text.choice(name, value, ("stuck", "any")),
        'When a player may discard: "stuck", only if no card in hand fits the table as they '
        'saw it; or "any" time.',
    )
    recycle: str = option(
        "flip",
        lambda name, value: text.choice(name, value, ("flip", "shuffle")),
        'How the discard pile becomes the deck: "flip" draws the first discard first; or '
        '"shuffle".',
        "the rulebook does not say whether it is shuffled.",
    )
    count_hand: bool = option(False, text.boolean, "Whether cards left in hand cost a point too.")
    styles: tuple[str, ...] = option(
        STYLES,
        _styles,
        "How numbers are drawn. Each number's cards take these in turn; they differ in reading "
        "time.",
        "the rulebook says only that the drawings differ.",
    )
    target: int = option(
        100,
        lambda name, value: text.integer(name, value, 1, 100_000),
        "The total that ends the game.",
    )
    speed: bool = option(False, text.boolean, "Whether to play the speed game: a single round.")
    max_rounds: int = option(
        100,
        lambda name, value: text.integer(name, value, 1, 1000),
        "A limit of the simulation, not a rule: after this many rounds a game stops, flagged as "
        "unfinished.",
    )
    max_seconds: int = option(
        600,
        lambda name, value: text.integer(name, value, 1, 1800),
        "A limit of the simulation, not a rule: after this much simulated time in one round, the "
        "round is scored and the game stops, flagged as unfinished.",
    )

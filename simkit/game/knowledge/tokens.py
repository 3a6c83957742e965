"""A *token* goes with a single card, into local variables too, and has each viewer's symbol."""

from simkit.game.cards.card import KIND, KIND_BITS
from simkit.game.knowledge import pools
from simkit.game.knowledge.pools import NOWHERE
from simkit.game.ledger import (
    ANSWERS,
    BLOCKS,
    INFERRED,
    IS_BAG,
    IS_UNMIXED,
    SEAT,
    SEERS,
    TOKENS,
    Ledger,
)
from simkit.jit.primitives import times
from simkit.jit.struct import Ints

FACE, PLACE, ORIGIN, ANSWER, IS_HELD, ROLE, LINK, SYMBOLS = range(8)
"""Its kind; the block that it was last put in; its origin in this turn; the answer that it is, and
whether the rules still hold it as that."""

PLAIN, BORN, CHOSEN, LOOSE, LOOSE_CHOSEN = range(5)
"""A card that is `BORN` was put in a pile by name, and a `CHOSEN` one stands for a secret choice.
One that is loose has left without its token, and is the next of its kind to be put by name."""

LINKED = 1 << 30
"""As a symbol: to this viewer, the card is that of its `LINK`."""

SHOWN = -1
"""As the `LINK` of a card that is `BORN`: all have been shown it."""

ORIGIN_BITS = 17
"""An origin is a token of the turn's start, or a shuffle above these bits and a place below."""

SELDOM = "all_in", "add", "reveal", "mix", "stir", "single_out", "home"
"""Each is used in many places, and inlining them all would triple the time to compile."""


def of(ledger: Ledger, cell: int) -> int:
    """0 if it has none."""
    token = cell >> KIND_BITS
    is_valid = token < ledger.used[TOKENS] and ledger.table(TOKENS)[token, FACE] == cell & KIND
    return token if is_valid else 0


def cell_of(ledger: Ledger, token: int) -> int:
    return int(ledger.table(TOKENS)[token, FACE] | token << KIND_BITS)


def all_in(ledger: Ledger, block: int) -> list[int]:
    return [of(ledger, cell) for cell in ledger.cells_of(block)]


def add(ledger: Ledger, kind: int, role: int) -> int:
    """One that everybody knows."""
    tokens, token = ledger.table(TOKENS), ledger.add_row(TOKENS)
    tokens[token, FACE], tokens[token, ROLE], tokens[token, LINK] = kind, role, 0
    tokens[token, IS_HELD] = 0
    tokens[token, PLACE] = tokens[token, ORIGIN] = tokens[token, ANSWER] = NOWHERE
    for column in range(SYMBOLS, tokens.shape[1]):
        tokens[token, column] = ~kind
    return token


def holder(ledger: Ledger, token: int, viewer: int) -> int:
    tokens = ledger.table(TOKENS)
    while tokens[token, SYMBOLS + viewer] == LINKED:
        token = tokens[token, LINK]
    return token


def symbol(ledger: Ledger, token: int, viewer: int) -> int:
    held = ledger.table(TOKENS)[holder(ledger, token, viewer), SYMBOLS + viewer]
    return pools.resolved(ledger, held)


def sees(ledger: Ledger, block: int, viewer: int) -> bool:
    return bool(ledger.table(BLOCKS)[block, SEERS] >> viewer & 1)


def home(ledger: Ledger, token: int) -> int:
    """The block that it lies in, if any."""
    block = int(ledger.table(TOKENS)[token, PLACE])
    is_there = token and block != NOWHERE and token in all_in(ledger, block)
    return block if is_there else NOWHERE


def is_news(table: Ints, token: int, viewers: int) -> bool:
    """Whether `reveal` may have anything to do. This is far quicker."""
    unaware = 0
    for viewer in range(table.shape[1] - SYMBOLS):
        unaware |= (table[token, SYMBOLS + viewer] >= 0) << viewer
    return bool(unaware & viewers or table[token, ANSWER] != NOWHERE)


def reveal(ledger: Ledger, token: int, viewers: int) -> None:
    """To those in a mask."""
    tokens, blocks = ledger.table(TOKENS), ledger.table(BLOCKS)
    for viewer in range(ledger.viewers):
        if viewers >> viewer & 1:
            held, kind = holder(ledger, token, viewer), tokens[token, FACE]
            if (pool := symbol(ledger, held, viewer)) >= 0:
                pools.pin(ledger, viewer, tokens[held, ORIGIN], kind)
                pools.learn(ledger, pool, viewer, kind)
                tokens[held, SYMBOLS + viewer] = ~kind
                block = tokens[held, PLACE]
                if block != NOWHERE and not sees(ledger, block, viewer):
                    blocks[block, IS_UNMIXED] = blocks[block, IS_BAG]
    if viewers >> ledger.viewers - 1 & 1:
        ledger.shown = times(ledger.shown, 1_000_003, tokens[token, FACE] + 1)
    if tokens[token, ANSWER] != NOWHERE:
        ledger.table(ANSWERS)[tokens[token, ANSWER], INFERRED] |= viewers


def mix(ledger: Ledger, listed: list[int], viewers: int) -> None:
    """Those in a mask can no longer tell these apart."""
    tokens = ledger.table(TOKENS)
    for viewer in range(ledger.viewers):
        if viewers >> viewer & 1:
            held = [holder(ledger, token, viewer) for token in listed]
            entries = [(symbol(ledger, token, viewer), tokens[token, ORIGIN]) for token in held]
            pool = pools.mixed(ledger, entries)
            for token in held:
                tokens[token, SYMBOLS + viewer] = pool
    for token in listed:
        tokens[token, ORIGIN] = NOWHERE
        if not tokens[token, IS_HELD]:
            tokens[token, ANSWER] = NOWHERE


def stir(ledger: Ledger, block: int, spared: int) -> None:
    """Those who do not see a pile, and are not in the mask `spared`, lose track of its order."""
    blocks, listed = ledger.table(BLOCKS), all_in(ledger, block)
    blocks[block, IS_UNMIXED] = 0
    viewers = ~(blocks[block, SEERS] | spared) & (1 << ledger.viewers) - 1
    if len(listed) > 1 and viewers:
        mix(ledger, listed, viewers)


def tidy(ledger: Ledger, block: int) -> None:
    """A bag is mixed only when that matters, which is before a card of it is singled out."""
    if ledger.table(BLOCKS)[block, IS_UNMIXED]:
        stir(ledger, block, 0)


def single_out(ledger: Ledger, token: int) -> None:
    """The rules are about to use this card. The seat that picked it still knows it."""
    tokens = ledger.table(TOKENS)
    if tokens[token, PLACE] != NOWHERE:
        tidy(ledger, tokens[token, PLACE])
    if tokens[token, IS_HELD]:
        reveal(ledger, token, 1 << ledger.table(ANSWERS)[tokens[token, ANSWER], SEAT])

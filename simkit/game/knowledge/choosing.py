"""What viewers know of a card that another seat, or chance, picks from those that are offered."""

from simkit.game.cards.card import KIND
from simkit.game.knowledge import moving, pools, tokens
from simkit.game.knowledge.pools import NOWHERE
from simkit.game.knowledge.tokens import (
    ANSWER,
    CHOSEN,
    IS_HELD,
    LINK,
    LINKED,
    LOOSE_CHOSEN,
    ORIGIN,
    ROLE,
    SYMBOLS,
)
from simkit.game.ledger import ANSWERS, BLOCKS, EVERYONE, IS_BAG, SEAT, TOKENS, Ledger


def offer(ledger: Ledger, seat: int) -> None:
    """A seat sees what it is asked to choose from."""
    moving.look_round(ledger)
    for token in tokens.all_in(ledger, ledger.offered):
        if token:
            tokens.reveal(ledger, token, 1 << seat)
    moving.look_round(ledger)


def _blur(ledger: Ledger, offered: list[int], homes: list[int], chooser: int) -> None:
    """Whole piles are stirred, since how many of their cards are offered may be a secret too."""
    for index, block in enumerate(homes):
        if block != NOWHERE and block not in homes[:index]:
            if ledger.table(BLOCKS)[block, IS_BAG] and chooser:
                tokens.tidy(ledger, block)
            else:
                tokens.stir(ledger, block, chooser)
    held = [token for index, token in enumerate(offered) if token and homes[index] == NOWHERE]
    viewers = 0 if chooser else EVERYONE
    for viewer in range(ledger.viewers):
        for token in held:
            if tokens.symbol(ledger, token, viewer) != tokens.symbol(ledger, held[0], viewer):
                viewers |= 1 << viewer
    if len(held) > 1 and viewers & ~chooser:
        tokens.mix(ledger, held, viewers & ~chooser)


def _picked(ledger: Ledger, index: int, chooser: int) -> int:
    """`chooser` is a mask. If another viewer sees the options, a new token stands for it."""
    cells, offered = ledger.cells_of(ledger.offered), tokens.all_in(ledger, ledger.offered)
    homes = [tokens.home(ledger, token) for token in offered]
    _blur(ledger, offered, homes, chooser)
    table, stand_in = ledger.table(TOKENS), 0
    for viewer in range(ledger.viewers):
        seen = [
            (~(cells[place] & KIND), NOWHERE)
            for place, block in enumerate(homes)
            if not offered[place] or (block != NOWHERE and tokens.sees(ledger, block, viewer))
        ]
        if seen and not chooser >> viewer & 1:
            if not stand_in:
                stand_in = _stand_in(ledger, cells[index] & KIND, offered[index], chooser)
            table[stand_in, SYMBOLS + viewer] = pools.add(ledger, seen)
    return stand_in or offered[index] or tokens.add(ledger, cells[index] & KIND, CHOSEN)


def _stand_in(ledger: Ledger, kind: int, real: int, chooser: int) -> int:
    table, token = ledger.table(TOKENS), tokens.add(ledger, kind, CHOSEN)
    table[token, LINK] = real
    for viewer in range(ledger.viewers):
        if real and not chooser >> viewer & 1:
            table[token, SYMBOLS + viewer] = LINKED
    return token


def answered(ledger: Ledger, kind: int, row: int, is_loose: bool) -> int:
    """Gives the cell of the answer in this row. A loose one cannot carry its token."""
    kinds = [cell & KIND for cell in ledger.cells_of(ledger.offered)]
    token = _picked(ledger, kinds.index(kind), 1 << ledger.table(ANSWERS)[row, SEAT])
    ledger.table(TOKENS)[token, ANSWER], ledger.table(TOKENS)[token, IS_HELD] = row, 1
    return _handed_over(ledger, token, is_loose)


def by_chance(ledger: Ledger, index: int, is_loose: bool) -> int:
    """Gives its cell. It counts as the first card of a shuffle."""
    origin = moving.next_origin(ledger)
    table, token = ledger.table(TOKENS), _picked(ledger, index, 0)
    if table[token, ORIGIN] == NOWHERE:
        table[token, ORIGIN] = origin
    return _handed_over(ledger, token, is_loose)


def _handed_over(ledger: Ledger, token: int, is_loose: bool) -> int:
    if is_loose:
        ledger.table(TOKENS)[token, ROLE] = LOOSE_CHOSEN
    return tokens.cell_of(ledger, token)

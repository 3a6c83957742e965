"""Deals a viewer's unseen cards anew, from its symbols alone. Says what it sees and knows."""

from simkit.game.cards.card import KIND
from simkit.game.knowledge import pools, tokens
from simkit.game.knowledge.pools import NOWHERE, PINNED, VIEWER, WHERE
from simkit.game.knowledge.tokens import ORIGIN_BITS, SYMBOLS
from simkit.game.ledger import (
    BLOCKS,
    BOUND,
    ENTRIES,
    FIRST_KIND,
    IS_BAG,
    PINS,
    POOLS,
    REGIONS,
    SLOTS,
    TOKENS,
    Ledger,
)
from simkit.jit.primitives import shift_right, times
from simkit.jit.rng import Rng

IN_ORDER, BACKWARDS, ANYHOW, UNPINNED = range(4)
"""How a bag holds the cards that the viewer has since seen leave it. The last style leaves some
pins out, in case they cannot all hold."""

_SPREAD = 0x2545F4914F6CDD1D  # with few bits set, two lists of options often got one digest


def _apply_pins(ledger: Ledger, viewer: int, style: int, rng: Rng) -> list[int]:
    """Gives the tokens that were pinned, in turn. Only the viewer's pins in shuffles are left."""
    pins, table, pinned = ledger.table(PINS), ledger.table(TOKENS), [0] * 0
    rows = [row for row in range(ledger.used[PINS]) if pins[row, VIEWER] == viewer]
    own = [(pins[row, WHERE], pins[row, PINNED]) for row in rows]
    ledger.used[PINS] = 0
    for origin, kind in own:
        if style == UNPINNED and rng.below(3) == 0:
            continue
        if origin >> ORIGIN_BITS:
            pools.pin(ledger, viewer, origin, kind)
        elif origin not in pinned and (pool := tokens.symbol(ledger, origin, viewer)) >= 0:
            if pools.leads_to(ledger, pool, ~kind):
                pools.learn(ledger, pool, viewer, kind)
                table[origin, SYMBOLS + viewer] = ~kind
                pinned.append(origin)
    return pinned


def _kind(ledger: Ledger, token: int, block: int, viewer: int, rng: Rng) -> int:
    kind = pools.draw(ledger, tokens.symbol(ledger, token, viewer), rng)
    kind = ledger.table(SLOTS)[block, FIRST_KIND] if kind == NOWHERE else kind
    ledger.table(TOKENS)[token, SYMBOLS + viewer] = ~kind
    return kind


def invent(ledger: Ledger, viewer: int, seed: int, style: int) -> None:
    """In a state between turns. It ends the tracking, and leaves nothing of the real cards."""
    rng = Rng.seeded(seed)
    pinned = _apply_pins(ledger, viewer, style, rng)
    for block in range(ledger.offered):
        listed, cells = tokens.all_in(ledger, block), ledger.cells_of(block)
        is_bag = ledger.table(BLOCKS)[block, IS_BAG] and not tokens.sees(ledger, block, viewer)
        if is_bag:
            first = [token for token in pinned if token in listed]
            listed = first + [token for token in listed if token not in first]
        kinds = [_kind(ledger, token, block, viewer, rng) for token in listed]
        if is_bag and style == BACKWARDS:
            kinds.reverse()
        elif is_bag and style != IN_ORDER:
            rng.shuffle(kinds)
        for index in range(len(cells)):
            cells[index] = kinds[index]
    ledger.used[TOKENS], ledger.used[POOLS], ledger.used[ENTRIES] = 1, 0, 0
    ledger.is_tracked = False


def known(ledger: Ledger, block: int, viewer: int) -> list[int]:
    symbols = [tokens.symbol(ledger, token, viewer) for token in tokens.all_in(ledger, block)]
    return pools.surely(ledger, symbols)


def fits(ledger: Ledger, real: Ledger, viewer: int) -> bool:
    """Whether a state that looks like the real one also has the cards that the viewer knows of."""
    for slot in range(ledger.offered):
        block = real.table(BOUND)[slot, 0]
        if not tokens.sees(real, block, viewer):
            kinds = [cell & KIND for cell in ledger.cells_of(ledger.table(BOUND)[slot, 0])]
            for index, token in enumerate(tokens.all_in(real, block)):
                if (symbol := tokens.symbol(real, token, viewer)) < 0 and kinds[index] != ~symbol:
                    return False
            for kind in known(real, block, viewer):
                if kind not in kinds:
                    return False
                kinds.remove(kind)
    return True


def _with(digest: int, value: int) -> int:
    return times(digest ^ shift_right(digest, 29), _SPREAD, value + 1)


def sight(ledger: Ledger, viewer: int, with_options: bool) -> int:
    """A digest of all that the viewer sees, in 31 bits."""
    digest, regions = 1, ledger.table(REGIONS)
    for row in range(len(regions)):
        if regions[row, 2] >> viewer & 1:
            for place in range(regions[row, 0], regions[row, 0] + regions[row, 1]):
                digest = _with(digest, ledger.word_at(place))
    for slot in range(ledger.offered):
        cells = ledger.cells_of(block := ledger.table(BOUND)[slot, 0])
        digest = _with(digest, len(cells))
        if tokens.sees(ledger, block, viewer):
            for cell in cells:
                digest = _with(digest, cell & KIND)
    for place in range(ledger.legal, ledger.legal + ledger.legal_words * with_options):
        digest = _with(digest, ledger.word_at(place))
    return shift_right(_with(_with(digest, 0), 0), 33)

"""What viewers learn and lose as cards are put, taken, shown and shuffled."""

from simkit.game.cards.card import KIND
from simkit.game.knowledge import tokens
from simkit.game.knowledge.pools import NOWHERE, PINNED, WHERE
from simkit.game.knowledge.tokens import (
    BORN,
    CHOSEN,
    FACE,
    IS_HELD,
    LINK,
    LINKED,
    LOOSE,
    ORIGIN,
    ORIGIN_BITS,
    PLACE,
    PLAIN,
    ROLE,
    SHOWN,
    SYMBOLS,
)
from simkit.game.ledger import (
    BLOCKS,
    BOUND,
    EVERYONE,
    IS_BAG,
    IS_UNMIXED,
    PINS,
    SEERS,
    TOKENS,
    Ledger,
)

_MOST_SHUFFLES = (1 << 31 - ORIGIN_BITS) - 1  # in a turn, that origins can tell apart

SELDOM = "look_round", "_by_name"
"""Each is used in many places, and inlining them all would triple the time to compile."""


def _by_name(ledger: Ledger, kind: int) -> int:
    """The token for a card that comes without one."""
    table, found = ledger.table(TOKENS), 0
    for token in range(1, ledger.used[TOKENS]):
        if table[token, ROLE] >= LOOSE and table[token, FACE] == kind:
            found = token
            if table[token, ROLE] == LOOSE:
                break
    if not found:
        return tokens.add(ledger, kind, BORN)
    table[found, ROLE] = PLAIN if table[found, ROLE] == LOOSE else BORN
    return found


def _arrive(ledger: Ledger, token: int, block: int) -> None:
    blocks = ledger.table(BLOCKS)
    ledger.table(TOKENS)[token, PLACE], ledger.table(TOKENS)[token, IS_HELD] = block, 0
    tokens.reveal(ledger, token, blocks[block, SEERS])
    blocks[block, IS_UNMIXED] = blocks[block, IS_BAG]


def _apart(ledger: Ledger, token: int) -> int:
    """A card that all know may be put in several places, and each copy then goes its own way."""
    for viewer in range(ledger.viewers):
        if tokens.symbol(ledger, token, viewer) >= 0:
            return token
    return tokens.add(ledger, ledger.table(TOKENS)[token, FACE], PLAIN)


def put(ledger: Ledger, block: int, cell: int) -> int:
    """Gives the cell with its token."""
    token = tokens.of(ledger, cell) or _by_name(ledger, cell & KIND)
    tokens.single_out(ledger, token)
    if ledger.table(TOKENS)[token, PLACE] != NOWHERE:
        token = _apart(ledger, token)
    _arrive(ledger, token, block)
    return tokens.cell_of(ledger, token)


def rebound(ledger: Ledger, block: int) -> None:
    """The block has another name, and so other viewers."""
    for token in tokens.all_in(ledger, block):
        ledger.table(TOKENS)[token, ROLE] = PLAIN
        _arrive(ledger, token, block)


def _identify(ledger: Ledger, stand_in: int, token: int, informed: int) -> None:
    """It turns out to be this other card. Those in the mask know what the stand-in is."""
    table = ledger.table(TOKENS)
    tokens.reveal(ledger, token, informed)
    table[stand_in, LINK], table[stand_in, ROLE] = token, PLAIN
    for viewer in range(ledger.viewers):
        is_informed = informed >> viewer & 1
        table[stand_in, SYMBOLS + viewer] = ~table[token, FACE] if is_informed else LINKED


def let_go(ledger: Ledger, block: int, index: int, may_be_placed: bool) -> None:
    """A card leaves without its token. The rules may have put it elsewhere by name already."""
    tokens.tidy(ledger, block)
    table, token = ledger.table(TOKENS), tokens.of(ledger, ledger.cells_of(block)[index])
    for born in range(ledger.newest, ledger.used[TOKENS] if may_be_placed else 0):
        place = table[born, PLACE]
        is_alike = table[born, ROLE] == BORN and table[born, FACE] == table[token, FACE]
        if is_alike and born > token and place != block and place != NOWHERE:
            _identify(ledger, born, token, ledger.table(BLOCKS)[place, SEERS])
            return
    table[token, ROLE] = LOOSE


def remove(ledger: Ledger, block: int, index: int, named: int) -> None:
    """The card at the index is the first that equals the one that the rules name."""
    blocks, table, cells = ledger.table(BLOCKS), ledger.table(TOKENS), ledger.cells_of(block)
    if blocks[block, IS_BAG]:
        tokens.tidy(ledger, block)
    else:
        tokens.stir(ledger, block, 0)
    held = tokens.all_in(ledger, block)
    if not (given := tokens.of(ledger, named)):
        let_go(ledger, block, index, True)
        return
    tokens.single_out(ledger, given)
    tokens.reveal(ledger, given, blocks[block, SEERS])
    if given in held:
        cells[held.index(given)] = cells[index]
        return
    informed = 0
    for viewer in range(ledger.viewers):
        informed |= (tokens.symbol(ledger, given, viewer) < 0) << viewer
    table[held[index], PLACE] = NOWHERE
    if table[given, ROLE] == CHOSEN and given > held[index]:
        _identify(ledger, given, held[index], informed)
    else:
        tokens.reveal(ledger, held[index], informed)


def show(ledger: Ledger, block: int, viewers: int) -> None:
    """The offered cards, which the block holds."""
    tokens.tidy(ledger, block)
    table, left, shown = ledger.table(TOKENS), tokens.all_in(ledger, block), [0] * 0
    for cell in ledger.cells_of(ledger.offered):
        alike = [token for token in left if table[token, FACE] == cell & KIND]
        shown.append(given if (given := tokens.of(ledger, cell)) in alike else alike[0])
        left.remove(shown[-1])
    for token in shown:
        tokens.reveal(ledger, token, viewers)
        if table[token, ROLE] == BORN and viewers == EVERYONE:
            table[token, LINK] = SHOWN


def check_names(ledger: Ledger) -> None:
    """As a step ends. A card that is put into an unseen pile by name counts as known to all.

    If a secret pick has gone nowhere meanwhile, the name may have been worked out from it.
    """
    table, everyone, unaware = ledger.table(TOKENS), (1 << ledger.viewers) - 1, 0
    for token in range(1, ledger.used[TOKENS]):
        if table[token, ROLE] == BORN and table[token, LINK] != SHOWN:
            if (block := tokens.home(ledger, token)) != NOWHERE:
                unaware |= everyone & ~ledger.table(BLOCKS)[block, SEERS]
    ledger.named += unaware != 0
    for token in range(1, ledger.used[TOKENS] if unaware else 0):
        is_dropped = table[token, ROLE] == CHOSEN and table[token, PLACE] == NOWHERE
        for viewer in range(ledger.viewers if is_dropped or table[token, IS_HELD] else 0):
            if unaware >> viewer & 1 and tokens.symbol(ledger, token, viewer) >= 0:
                ledger.is_tracked, ledger.is_unsure = False, True


def look_round(ledger: Ledger) -> None:
    """Before a question, and after a turn."""
    blocks, bound, table = ledger.table(BLOCKS), ledger.table(BOUND), ledger.table(TOKENS)
    for slot in range(ledger.offered):
        if seers := blocks[bound[slot, 0], SEERS]:
            for cell in ledger.cells_of(bound[slot, 0]):
                if tokens.is_news(table, token := tokens.of(ledger, cell), seers):
                    tokens.reveal(ledger, token, seers)
    for slot in range(ledger.offered):
        tokens.tidy(ledger, bound[slot, 0])


def before_shuffle(ledger: Ledger, block: int) -> None:
    table, cells = ledger.table(TOKENS), ledger.cells_of(block)
    listed = [tokens.of(ledger, cell) or _by_name(ledger, cell & KIND) for cell in cells]
    for token in listed:
        tokens.single_out(ledger, token)
        table[token, IS_HELD] = 0
    is_met = [False] * ledger.used[TOKENS]
    for index, token in enumerate(listed):
        if is_met[token] or table[token, PLACE] not in (block, NOWHERE):
            listed[index] = _apart(ledger, token)
        is_met[token], cells[index] = True, tokens.cell_of(ledger, listed[index])
    tokens.mix(ledger, listed, EVERYONE)


def next_origin(ledger: Ledger) -> int:
    """Of the first place in a new shuffle."""
    ledger.shuffles, ledger.newest = min(ledger.shuffles + 1, _MOST_SHUFFLES), ledger.used[TOKENS]
    return ledger.shuffles << ORIGIN_BITS


def after_shuffle(ledger: Ledger, block: int, are_loose: bool) -> None:
    table, first = ledger.table(TOKENS), next_origin(ledger)
    listed = tokens.all_in(ledger, block)
    for index, token in enumerate(listed):
        table[token, ORIGIN], table[token, ROLE] = first + index, LOOSE if are_loose else PLAIN
    for token in listed:
        tokens.reveal(ledger, token, ledger.table(BLOCKS)[block, SEERS])


def arrange(ledger: Ledger, block: int) -> None:
    """In a sample, make a shuffle come out as far as the viewer has seen it."""
    pins, cells, first = ledger.table(PINS), ledger.cells_of(block), next_origin(ledger)
    is_fixed = [False] * len(cells)
    for row in range(ledger.used[PINS]):
        if 0 <= (place := pins[row, WHERE] - first) < len(cells) and not is_fixed[place]:
            for other in range(len(cells)):
                if cells[other] & KIND == pins[row, PINNED] and not is_fixed[other]:
                    cells[place], cells[other], is_fixed[place] = cells[other], cells[place], True
                    break


def announce(ledger: Ledger, token: int) -> None:
    if token < ledger.used[TOKENS]:
        tokens.single_out(ledger, token)
        tokens.reveal(ledger, token, EVERYONE)

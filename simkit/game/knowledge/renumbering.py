"""After each turn, drops the tokens and pools that no pile needs, and simplifies the rest."""

from simkit.game.cards.card import KIND
from simkit.game.knowledge import moving, pools, tokens
from simkit.game.knowledge.pools import NOWHERE
from simkit.game.knowledge.tokens import ORIGIN, PLACE, PLAIN, SYMBOLS
from simkit.game.ledger import ENTRIES, PINS, POOLS, TOKENS, Ledger

_UNSEEN = 1 << 40


def _kept(ledger: Ledger, symbol: int, new: list[int], sizes: list[int], sources: list[int]) -> int:
    """Its new symbol."""
    if symbol >= 0 and new[symbol] == _UNSEEN:
        _keep(ledger, symbol, new, sizes, sources)
    return symbol if symbol < 0 else new[symbol]


def _keep(ledger: Ledger, pool: int, new: list[int], sizes: list[int], sources: list[int]) -> None:
    """A pool whose entries are all alike is no more than they are."""
    own = pools.sources_of(ledger, pool)
    for index, symbol in enumerate(own):
        if symbol >= 0:
            if new[symbol] == _UNSEEN:
                _keep(ledger, symbol, new, sizes, sources)
            own[index] = new[symbol]
    if own and own.count(own[0]) == len(own):
        new[pool] = own[0]
    else:
        new[pool] = len(sizes)
        sizes.append(len(own))
        sources.extend(own)


def renumber(ledger: Ledger) -> None:
    """Each slot must be bound to the block of its own number."""
    moving.look_round(ledger)
    moving.check_names(ledger)
    new, sizes, sources = [_UNSEEN] * ledger.used[POOLS], [0] * 0, [0] * 0
    numbers, symbols, count = [0] * ledger.used[TOKENS], [0] * 0, 0
    order, table = [0] * 0, ledger.table(TOKENS)
    for block in range(ledger.offered):
        for cell in ledger.cells_of(block):
            if not numbers[token := tokens.of(ledger, cell)]:
                numbers[token] = count = count + 1
                for viewer in range(ledger.viewers):
                    if (held := table[token, SYMBOLS + viewer]) >= 0:
                        held = tokens.symbol(ledger, token, viewer)
                    symbols.append(_kept(ledger, held, new, sizes, sources))
            order.append(numbers[token])
    ledger.used[TOKENS], ledger.used[POOLS], ledger.used[ENTRIES], start = 1, 0, 0, 0
    ledger.used[PINS] = 0
    for size in sizes:
        pools.add(ledger, [(sources[start + index], NOWHERE) for index in range(size)])
        start += size
    _write_tokens(ledger, order, symbols)


def _write_tokens(ledger: Ledger, order: list[int], symbols: list[int]) -> None:
    table, done = ledger.table(TOKENS), 0
    for block in range(ledger.offered):
        cells = ledger.cells_of(block)
        for index in range(len(cells)):
            if (token := order[done]) == ledger.used[TOKENS]:
                tokens.add(ledger, cells[index] & KIND, PLAIN)
                table[token, PLACE], table[token, ORIGIN] = block, token
                for viewer in range(ledger.viewers):
                    table[token, SYMBOLS + viewer] = symbols[(token - 1) * ledger.viewers + viewer]
            cells[index], done = tokens.cell_of(ledger, token), done + 1

"""What one viewer knows of cards that it cannot tell apart.

To a viewer, a card is a *symbol*: a kind that it knows, written `~kind`, or the number of a *pool*.
A pool has an entry for each card that went into it, and its cards are those entries in an unknown
order. An entry is a symbol too. So if a known Crown is shuffled with two cards of an unseen deck,
the viewer knows that the Crown is one of these three, and nowhere else.

An entry also has its *origin* in this turn, so that a sample can put a card that is seen later back
where it must have come from.
"""

from simkit.game.ledger import ENTRIES, PINS, POOLS, Ledger
from simkit.jit.rng import Rng

FIRST, COUNT, INTO, MARK = POOL_COLUMNS = range(4)
"""Its entries, the pool that it has become part of, and a word for walks over the pools."""
SOURCE, FROM = ENTRY_COLUMNS = range(2)
VIEWER, WHERE, PINNED = PIN_COLUMNS = range(3)
"""A pin says that a viewer has learnt the kind at some origin."""
NOWHERE = -1

_DEEPEST = 5  # pools within pools, for `surely`

SELDOM = (
    "entries_of",
    "sources_of",
    "_write",
    "add",
    "shares",
    "_join",
    "mixed",
    "leads_to",
    "learn",
    "_row_of",
    "draw",
    "surely",
)
"""Each is used in many places, and inlining them all would triple the time to compile."""


def resolved(ledger: Ledger, symbol: int) -> int:
    while symbol >= 0 and (into := ledger.table(POOLS)[symbol, INTO]) != NOWHERE:
        symbol = into
    return symbol


def entries_of(ledger: Ledger, pool: int) -> list[tuple[int, int]]:
    entries, pools = ledger.table(ENTRIES), ledger.table(POOLS)
    rows = range(pools[pool, FIRST], pools[pool, FIRST] + pools[pool, COUNT])
    return [(resolved(ledger, entries[row, SOURCE]), entries[row, FROM]) for row in rows]


def sources_of(ledger: Ledger, pool: int) -> list[int]:
    entries, pools = ledger.table(ENTRIES), ledger.table(POOLS)
    rows = range(pools[pool, FIRST], pools[pool, FIRST] + pools[pool, COUNT])
    return [resolved(ledger, entries[row, SOURCE]) for row in rows]


def _write(ledger: Ledger, pool: int, listed: list[tuple[int, int]]) -> None:
    entries, pools = ledger.table(ENTRIES), ledger.table(POOLS)
    if pools[pool, FIRST] + pools[pool, COUNT] == ledger.used[ENTRIES]:
        ledger.used[ENTRIES] = pools[pool, FIRST]
    pools[pool, FIRST], pools[pool, COUNT] = ledger.used[ENTRIES], len(listed)
    for source, origin in listed:
        row = ledger.add_row(ENTRIES)
        entries[row, SOURCE], entries[row, FROM] = source, origin


def add(ledger: Ledger, listed: list[tuple[int, int]]) -> int:
    pools, pool = ledger.table(POOLS), ledger.add_row(POOLS)
    pools[pool, FIRST], pools[pool, COUNT] = ledger.used[ENTRIES], 0
    pools[pool, INTO], pools[pool, MARK] = NOWHERE, 0
    _write(ledger, pool, listed)
    return pool


def _parents(ledger: Ledger, pool: int) -> list[tuple[int, int]]:
    """The pools that it has cards of, and how many."""
    return shares(sources_of(ledger, pool))


def shares(symbols: list[int]) -> list[tuple[int, int]]:
    """Each pool among them, and how often it is."""
    found = [0] * 0
    for symbol in symbols:
        if symbol >= 0 and symbol not in found:
            found.append(symbol)
    return [(pool, symbols.count(pool)) for pool in found]


def _join(ledger: Ledger, pool: int, parent: int) -> None:
    """Make one pool of the two. That forgets nothing if the one has all the parent's cards."""
    own = entries_of(ledger, pool)
    origins = [origin for source, origin in own if source == parent]
    listed = entries_of(ledger, parent)
    for index in range(min(len(origins), len(listed))):
        if listed[index][1] == NOWHERE:
            listed[index] = listed[index][0], origins[index]
    ledger.table(POOLS)[parent, INTO] = pool
    _write(ledger, pool, listed + [entry for entry in own if entry[0] != parent])


def mixed(ledger: Ledger, listed: list[tuple[int, int]]) -> int:
    """A new pool, which takes in each one that it has all the cards of."""
    pool, is_done = add(ledger, listed), False
    while not is_done:
        is_done = True
        for parent, count in _parents(ledger, pool):
            if count >= ledger.table(POOLS)[parent, COUNT]:
                _join(ledger, pool, parent)
                is_done = False
    return pool


def leads_to(ledger: Ledger, pool: int, symbol: int) -> bool:
    """Whether a card of the pool may be of this kind, or from this other pool."""
    pools, entries, todo = ledger.table(POOLS), ledger.table(ENTRIES), [pool]
    ledger.stamp += 1
    while todo:
        next_one = todo.pop()
        for row in range(pools[next_one, FIRST], pools[next_one, FIRST] + pools[next_one, COUNT]):
            if (source := resolved(ledger, entries[row, SOURCE])) == symbol:
                return True
            if source >= 0 and pools[source, MARK] != ledger.stamp:
                pools[source, MARK] = ledger.stamp
                todo.append(source)
    return False


def _row_of(ledger: Ledger, pool: int, symbol: int) -> int:
    pools, entries = ledger.table(POOLS), ledger.table(ENTRIES)
    for row in range(pools[pool, FIRST], pools[pool, FIRST] + pools[pool, COUNT]):
        if resolved(ledger, entries[row, SOURCE]) == symbol:
            return row
    return NOWHERE


def _supplier(ledger: Ledger, pool: int, kind: int) -> int:
    """The entry that a card of this kind is taken to be.

    A known one will do, since cards of a kind are alike. Where it may have come from several pools,
    the smallest is joined to this one, until there is no doubt. That can only widen what may be.
    """
    while (row := _row_of(ledger, pool, ~kind)) == NOWHERE:
        able = [parent for parent, _ in _parents(ledger, pool) if leads_to(ledger, parent, ~kind)]
        if len(able) < 2:
            return _row_of(ledger, pool, able[0]) if able else NOWHERE
        smallest, least = NOWHERE, 1 << 40
        for parent in able:
            is_upstream = False
            for other in able:
                is_upstream |= leads_to(ledger, other, parent)
            if not is_upstream and ledger.table(POOLS)[parent, COUNT] < least:
                smallest, least = parent, ledger.table(POOLS)[parent, COUNT]
        _join(ledger, pool, smallest)
    return row


def _take_out(ledger: Ledger, pool: int, row: int) -> int:
    """Gives the entry's symbol."""
    pools, entries = ledger.table(POOLS), ledger.table(ENTRIES)
    source = resolved(ledger, entries[row, SOURCE])
    pools[pool, COUNT] -= 1
    for later in range(row, pools[pool, FIRST] + pools[pool, COUNT]):
        entries[later, SOURCE] = entries[later + 1, SOURCE]
        entries[later, FROM] = entries[later + 1, FROM]
    return source


def pin(ledger: Ledger, viewer: int, origin: int, kind: int) -> None:
    if origin != NOWHERE:
        pins, row = ledger.table(PINS), ledger.add_row(PINS)
        pins[row, VIEWER], pins[row, WHERE], pins[row, PINNED] = viewer, origin, kind


def learn(ledger: Ledger, pool: int, viewer: int, kind: int) -> None:
    """One of the pool's cards is of this kind, and leaves it."""
    while pool >= 0 and (row := _supplier(ledger, pool, kind)) != NOWHERE:
        pin(ledger, viewer, ledger.table(ENTRIES)[row, FROM], kind)
        pool = _take_out(ledger, pool, row)


def draw(ledger: Ledger, symbol: int, rng: Rng) -> int:
    """The kind of a card, which leaves its pools. `NOWHERE` if they are used up."""
    pools = ledger.table(POOLS)
    while symbol >= 0:
        if not pools[symbol, COUNT]:
            return NOWHERE
        symbol = _take_out(ledger, symbol, pools[symbol, FIRST] + rng.below(pools[symbol, COUNT]))
    return ~symbol


def _surely_among(ledger: Ledger, pool: int, count: int, depth: int) -> list[int]:
    """The kinds that any so many cards of a pool must have."""
    symbols = sources_of(ledger, pool)
    inside = [~symbol for symbol in symbols if symbol < 0]
    for parent, share in shares(symbols):
        if depth < _DEEPEST:
            inside.extend(_surely_among(ledger, parent, share, depth + 1))
    others, found = max(len(symbols) - count, 0), [0] * 0
    if len(inside) > others:
        copies = [0] * (max(inside) + 1)
        for kind in inside:
            copies[kind] += 1
            if copies[kind] > others:
                found.append(kind)
    return found


def surely(ledger: Ledger, symbols: list[int]) -> list[int]:
    """The kinds that must be among some cards, in rising order."""
    found = [~symbol for symbol in symbols if symbol < 0]
    for pool, count in shares(symbols):
        found.extend(_surely_among(ledger, pool, count, 0))
    found.sort()
    return found

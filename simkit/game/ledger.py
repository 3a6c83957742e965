"""Where the parts of a card game's state lie, and how much of each is in use.

    | head: fields, scores, ... | rules' numbers, the `Ledger`, ... | segments |

A segment is a table of 32-bit numbers with much room to spare, so only its used rows are copied.
"""

from simkit.jit.primitives import address, at, rows_at
from simkit.jit.struct import Ints, Struct, word, words

BLOCKS, CELLS, TOKENS, POOLS, ENTRIES, ANSWERS, PINS, SNAPSHOT = range(8)
SAVED, SEGMENTS = ANSWERS, SNAPSHOT + 1
"""So many segments are in a snapshot of a turn's start, and so many are there."""
SLOTS, BOUND, REGIONS = range(SEGMENTS, SEGMENTS + 3)
"""Tables of fixed size."""
TABLES = REGIONS + 1

SEERS, IS_BAG, CAPACITY, SLOT, START, LENGTH, ROOM, IS_UNMIXED = BLOCK_COLUMNS = range(8)
"""A *block* is a list of cards, among the cells. A *slot* is a pile's name, with its seat if it has
one, and is bound to a block. It has the first four columns, but with its first kind in the last.

A *bag* is a pile that its owner sees, so that others cannot follow the order of its cards.
"""
FIRST_KIND, SLOT_COLUMNS = SLOT, 4

QUESTION, SEAT, MOVE, CHOICES, HEARD, INFERRED, SEED, SIGHT = ANSWER_COLUMNS = range(8)
"""Of the answers in this turn. `HEARD` and `INFERRED` are masks of viewers, the latter of those who
have since seen the card. `SEED`, if any, restarts chance. `SIGHT` digests what the seat saw."""

MAX_ANSWERS = 2000
"""In a turn, after which a game is cut."""

EVERYONE = (1 << 9) - 1
"""As a mask of viewers. After the last seat comes a spectator, who sees only what is public."""


class _Word(Struct):
    value: int = word()


class Ledger(Struct):
    """It lies in the state, and lets code that knows no game find its way about."""

    request: Ints = words(3)
    """The arguments of a call of `knowledge`."""
    is_tracked: bool = word(bool)
    """Whether what each seat knows is being followed."""
    is_guided: bool = word(bool)
    """Whether a sample's turn is being played again, up to the question at which it was taken."""
    viewers: int = word()
    shuffles: int = word()
    """So far in this turn."""
    newest: int = word()
    """The first token that was made in this turn, and since any shuffle."""
    shown: int = word()
    """A digest of the cards that the spectator has been shown in this game."""
    named: int = word()
    """The steps so far that left a card in an unseen pile by name, and did not show it."""
    is_unsure: bool = word(bool)
    """Whether following has ended because such a card may give a secret choice away."""
    stamp: int = word()
    used: Ints = words(SEGMENTS)
    starts: Ints = words(TABLES)
    rooms: Ints = words(TABLES)
    columns: Ints = words(TABLES)
    offset: int = word()
    """Its own place in the state."""
    legal: int = word()
    legal_words: int = word()

    def table(self, which: int) -> Ints:
        start = address(self) + 8 * (self.starts[which] - self.offset)
        return rows_at(start, self.rooms[which], self.columns[which])

    def word_at(self, place: int) -> int:
        """Of the state."""
        return at(_Word, address(self) + 8 * (place - self.offset)).value

    def add_row(self, segment: int) -> int:
        if (row := self.used[segment]) == self.rooms[segment]:
            raise MemoryError
        self.used[segment] = row + 1
        return int(row)

    @property
    def offered(self) -> int:
        """The block after the slots' own, in which cards are handed to `knowledge`."""
        return int(self.rooms[SLOTS] - 1)

    def cells_of(self, block: int) -> Ints:
        blocks = self.table(BLOCKS)
        return self.table(CELLS)[blocks[block, START] :, 0][: blocks[block, LENGTH]]

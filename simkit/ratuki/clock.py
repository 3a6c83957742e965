"""When things happen, in whole milliseconds and in integers alone.

Each seat has one event due: a look at the table, or the landing of the card that it decided on at
its last look. The lowest key goes first:

    | time in ms | 1 for a look | lot (32 bits) | seat (3 bits) |

So at equal times cards land in the order of a seeded lot, and a look sees all of them.
"""

from numba import njit

from simkit.jit.backend import cached
from simkit.jit.primitives import select
from simkit.jit.struct import Ints
from simkit.ratuki.reflexes import CHOICE, REACH, REACTION, READ, SLIP, SPREAD

_LOOK, _TIME = 1 << 35, 36


@cached
@njit
def next_event(due: Ints, players: int) -> tuple[int, int, bool]:
    """Its seat, its time, and whether it is a look."""
    key = due[0]
    for seat in range(1, players):
        key = min(key, due[seat])
    return key & 7, key >> _TIME, key & _LOOK != 0


@cached
@njit
def look_at(ms: int, seat: int) -> int:
    return ms << _TIME | _LOOK | seat


@cached
@njit
def decision_time(traits: Ints, plays: int, bits: int) -> int:
    """From a look to a decision among so many plays, given a random word.

    The product of two uniform numbers has the long right tail of real reaction times. On this
    scale its mean is 2**30 and its standard deviation is 2**32 * sqrt(7) / 12.
    """
    product = (bits & 0xFFFF) * (bits >> 16 & 0xFFFF)
    deviation = traits[SPREAD] * (product - (1 << 30)) * 4644  # 4644 = 2**10 * 12 / sqrt(7)
    reaction = max(1, traits[REACTION] + ((deviation + (1 << 41)) >> 42))
    return int(reaction + traits[CHOICE] * max(0, plays - 1))


@cached
@njit
def landing_after(
    ms: int, seat: int, traits: Ints, style: int, top_style: int, covers_a_card: bool, lot: int
) -> int:
    """The player reads its card and any that it covers, reaches, and may slip and try again."""
    ms += traits[READ + (style & 7)] + traits[REACH]
    ms += select(covers_a_card, traits[READ + (top_style & 7)], 0)
    ms += select(lot >> 32 & 0xFFFFFFFF < traits[SLIP], traits[REACTION] + traits[REACH], 0)
    return ms << _TIME | (lot & 0xFFFFFFFF) << 3 | seat

"""The one way in. A game writes a request's arguments into its ledger, and names it by number."""

from typing import Any

import numpy as np

from simkit.game.cards.card import KIND_BITS
from simkit.game.knowledge import choosing, inventing, moving, renumbering, tokens
from simkit.game.ledger import Ledger
from simkit.jit.late_entry import LateEntry
from simkit.jit.primitives import address, at, rows_at

PUT, REBOUND, LET_GO, REMOVE, TIDY, STIR, SHOW, BEFORE_SHUFFLE, AFTER_SHUFFLE = range(9)
ARRANGE, ANNOUNCE, OFFER, RENUMBER, INVENT = range(9, 14)
ISSUE, ANSWERED, BY_CHANCE, FITS, SIGHT, KNOWN = range(14, 20)

SELDOM = ("send",)
LOST = -1
"""The answer once there are more cards than can be followed. Tracking has then ended."""

_BITS = 5


def _move(ledger: Ledger, request: int, a: int, b: int, c: int) -> None:
    if request == REBOUND:
        moving.rebound(ledger, a)
    elif request == LET_GO:
        moving.let_go(ledger, a, b, c != 0)
    elif request == REMOVE:
        moving.remove(ledger, a, b, c)
    elif request == TIDY:
        tokens.tidy(ledger, a)
    elif request == STIR:
        tokens.stir(ledger, a, 0)
    elif request == SHOW:
        moving.show(ledger, a, b)
    elif request == BEFORE_SHUFFLE:
        moving.before_shuffle(ledger, a)
    elif request == AFTER_SHUFFLE:
        moving.after_shuffle(ledger, a, b != 0)
    elif request == ARRANGE:
        moving.arrange(ledger, a)
    elif request == ANNOUNCE:
        moving.announce(ledger, a >> KIND_BITS)
    elif request == OFFER:
        choosing.offer(ledger, a)
    elif request == RENUMBER:
        renumbering.renumber(ledger)
    else:
        inventing.invent(ledger, a, b, c)


def _answer(ledger: Ledger, request: int, a: int, b: int, c: int) -> int:
    if request == PUT:
        return moving.put(ledger, a, b)
    if request == ANSWERED:
        return choosing.answered(ledger, a, b, c != 0)
    if request == BY_CHANCE:
        return choosing.by_chance(ledger, a, b != 0)
    if request == ISSUE:
        return tokens.cell_of(ledger, tokens.add(ledger, a, tokens.PLAIN))
    if request == SIGHT:
        return inventing.sight(ledger, a, b != 0)
    if request == FITS:
        return int(inventing.fits(ledger, at(Ledger, a), b))
    _move(ledger, request, a, b, c)
    return 0


def _list_known(ledger: Ledger, location: int) -> int:
    block, viewer = rows_at(location, 1, 2)[0]
    kinds = inventing.known(ledger, block, viewer)
    found = rows_at(location, len(kinds), 1)
    for index, kind in enumerate(kinds):
        found[index, 0] = kind
    return len(kinds)


def follow_cards(location: int, request: int) -> int:
    ledger = at(Ledger, location)
    if request & (1 << _BITS) - 1 == KNOWN:
        return _list_known(ledger, request >> _BITS)
    try:
        return _answer(ledger, request, ledger.request[0], ledger.request[1], ledger.request[2])
    except MemoryError:
        ledger.is_tracked = False
        return LOST


ENTRY = LateEntry(follow_cards, "what seats know of the cards")


def ledger_at(state: Any) -> int:
    return address(state) + 8 * state._ledger_


def send(state: Any, request: int, a: int = 0, b: int = 0, c: int = 0) -> int:
    given = state._request_
    given[0], given[1], given[2] = a, b, c
    return ENTRY(ledger_at(state), request)


def known(state: Any, room: np.ndarray) -> int:
    """This changes no state. `room` has a block and a viewer, and gets so many kinds instead."""
    return ENTRY(ledger_at(state), address(room) << _BITS | KNOWN)

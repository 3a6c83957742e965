"""Copies of a card game's state, which take only the words that are in use."""

import numpy as np

from simkit.game.card_state.state import CardState
from simkit.game.ledger import SAVED, SEGMENTS, SNAPSHOT, TOKENS
from simkit.jit.primitives import copy_words
from simkit.jit.struct import Ints

UNCHECKED = True
SELDOM = "save", "restore", "copy"
HOST_WORDS = 4
"""The last of the fixed words. They hold addresses, which no copy may keep."""


def _words(state: CardState, segment: int) -> int:
    return (state._used_[segment] * int(state._segments_[segment, 1]) + 1) >> 1


def copy(target: CardState, source: CardState) -> None:
    copy_words(target, 0, source, 0, source._fixed_words_ - HOST_WORDS)
    for place in range(source._fixed_words_ - HOST_WORDS, source._fixed_words_):
        target._words_[place] = 0
    for segment in range(SEGMENTS):
        start = int(source._segments_[segment, 0])
        copy_words(target, start, source, start, _words(source, segment))


def packed(state: CardState) -> Ints:
    """In plain Python: the words that are in use."""
    starts = state._segments_[:, 0].tolist()
    used = (state._raw[start:][: _words(state, n)] for n, start in enumerate(starts))
    return np.concatenate([state._raw[: state._fixed_words_ - HOST_WORDS], *used])


def unpack(state: CardState, words: Ints) -> None:
    done = state._fixed_words_ - HOST_WORDS
    state._raw[:done] = words[:done]
    state._raw[done : state._fixed_words_] = 0
    for segment in range(SEGMENTS):
        start, count = int(state._segments_[segment, 0]), _words(state, segment)
        state._raw[start : start + count] = words[done : done + count]
        done += count


def save(state: CardState) -> None:
    """Take the snapshot. If that has no room for what the seats know, tracking ends."""
    size = state._head_words_ + SAVED
    for segment in range(SAVED):
        size += _words(state, segment)
    if size > state._segments_[SNAPSHOT, 2]:
        state._is_tracked_ = False
        for segment in range(TOKENS, SAVED):
            state._used_[segment] = 0
    first = int(state._segments_[SNAPSHOT, 0])
    copy_words(state, first, state, 0, state._head_words_)
    place = first + state._head_words_
    for segment in range(SAVED):
        state._words_[place], count = state._used_[segment], _words(state, segment)
        copy_words(state, place + 1, state, int(state._segments_[segment, 0]), count)
        place += 1 + count
    state._used_[SNAPSHOT] = place - first


def restore(state: CardState) -> None:
    place = int(state._segments_[SNAPSHOT, 0])
    copy_words(state, 0, state, place, state._head_words_)
    place += state._head_words_
    for segment in range(SAVED):
        state._used_[segment] = state._words_[place]
        count = _words(state, segment)
        copy_words(state, int(state._segments_[segment, 0]), state, place + 1, count)
        place += 1 + count

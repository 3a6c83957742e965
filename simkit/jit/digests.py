"""A 64-bit digest of words, the same in both modes."""

from simkit.jit.primitives import multiply_high, times, wrap

_TWIST, _SPREAD = wrap(0xE7037ED1A0B428DB), 0x2545F4914F6CDD1D


def mixed(digest: int, word: int) -> int:
    """The digest after one more word."""
    both = times(word, _SPREAD, digest) ^ _SPREAD
    return multiply_high(both, _TWIST) ^ times(both, _TWIST, 0)

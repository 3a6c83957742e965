"""What simkit keeps in the state of a game with cards or questions. See `card_layout`."""

from collections.abc import Mapping
from typing import Any, ClassVar

from simkit.game.base import Game
from simkit.jit.struct import Ints


class CardState(Game):
    # See `ledger`.
    _ledger_: ClassVar[int]
    _head_words_: ClassVar[int]
    """What a turn can change, before the segments."""
    _fixed_words_: ClassVar[int]
    """All before the segments."""
    _segments_: ClassVar[Ints]
    """By segment: its first word, its columns and its most rows."""
    _used_: Ints
    _request_: Ints
    _is_tracked_: bool
    _is_guided_: bool
    _shuffles_: int
    _newest_: int
    _is_unsure_: bool

    # See `blocks`.
    _blocks_: Ints
    _cells_: Ints
    _slot_table_: Ints
    _bound_: Ints
    _extra_: Ints
    """By the first slot of a per-seat pile, how many more parts it has than there are players."""
    _is_rebound_: bool
    _offered_: ClassVar[int]
    _slot_names_: ClassVar[tuple[str, ...]]
    _stored_: ClassVar[tuple[Any, ...]]
    """The `Choices` that piles hold."""
    _tables_: ClassVar[Mapping[type, int]]
    """By class of card, where its numbers are."""
    _card_types_: ClassVar[tuple[tuple[type, int], ...]]
    _reals_: Any
    """The head again, as floats."""
    _is_view_: ClassVar[bool]
    _is_sample_: bool
    _glimpses_: Ints
    """In a sample: by seat, a digest of the cards that it has been shown."""

    # See `chance`.
    _chance_: ClassVar[Any]
    _luck_at_: ClassVar[int]
    _luck_: int
    _draws_: int
    _chances_: int
    """Calls of it so far, which a turn that is run again adds to."""
    _secret_index_: int
    _secret_among_: int
    _salts_: Ints

    # See `turns`.
    _answers_: Ints
    _cursor_: int
    _question_: int
    _asked_: int
    _choices_: int
    _turn_seat_: int
    _turn_count_: int
    _is_imagined_: bool
    _witnesses_: int
    _host_: int
    _host_seats_: int
    _host_step_: int
    _host_limit_: int

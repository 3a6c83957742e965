"""What simkit itself keeps in the state of every game. `layout` gives these names their words."""

from collections.abc import Callable
from typing import Any, ClassVar

from simkit.core.seat import BaseView
from simkit.jit.struct import Ints


class BaseState(BaseView):
    round: int
    scores: Ints
    _round_: int
    _over_: bool
    _viewer_: int
    _legal_: Ints
    _legal_words_: ClassVar[int]
    _move_count_: ClassVar[int]
    _words_: Ints
    """The whole state."""

    _metrics_: ClassVar[tuple[Callable[..., object], ...]] = ()
    _features_: ClassVar[tuple[Callable[..., object], ...]]
    _move_features_: ClassVar[tuple[Callable[..., object], ...]]
    _hands_: ClassVar[Ints]
    _has_secrets_: ClassVar[bool] = True
    _has_roles_: ClassVar[bool] = False
    _declared_outcome_: ClassVar[Callable[..., object]]
    _declared_role_: ClassVar[Callable[..., object]]

    _state_: ClassVar[Any] = None
    _sampled_: ClassVar[Any] = None
    _view_: ClassVar[Any]
    """The three classes that `layout` makes."""
    _kept_: ClassVar[Any] = None
    """A struct that the state starts with, to be copied into the trace after each round."""
    _has_own_loop_: ClassVar[bool] = False
    """Whether `_play_round_` is a quicker way to play a round than the engine's."""

    # See `card_games`.
    _is_stalled_: bool = False
    """Whether its turns have reached a limit."""

    # See `pile_assignment`.
    _assigns_piles_: ClassVar[bool] = False
    _is_moved_: bool = False
    _moved_at_: int
    _homes_: ClassVar[Ints]
    _slots_: Ints
    _surplus_: Ints

    # See `sampling`.
    _cannot_sample_: ClassVar[str] = ""
    _has_secret_piles_: ClassVar[bool] = False
    _is_followed_: bool = False
    _regions_: ClassVar[Ints]
    _groups_: Ints
    _group_count_: int
    _group_of_: Ints
    _stock_: Ints

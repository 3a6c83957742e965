"""Who sees a field or a pile."""

from typing import Any

ALL, OWNER, OTHERS, PARTNERS, NOBODY = SEEN_BY = "all", "owner", "others", "team", "nobody"


def is_seen(seen_by: str, owner: int, viewer: int, state: Any) -> bool:
    """A viewer who is no player sees only what all do."""
    if seen_by == ALL or seen_by == NOBODY or not 0 <= viewer < state.players:
        return seen_by == ALL
    if seen_by == PARTNERS:
        return bool(owner < state.players and state._sides_[owner] == state._sides_[viewer])
    return (owner == viewer) == (seen_by == OWNER)


def sees(seen_by: str, owner: int, view: Any) -> bool:
    return is_seen(seen_by, owner, view._viewer_, view)

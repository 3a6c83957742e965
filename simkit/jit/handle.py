"""Small objects that compiled code keeps in registers."""

from typing import ClassVar


class Handle:
    """Like a named tuple, but no tuple. Its methods, operators and properties compile.

    Compiled, it is made from its `_fields`, in order, and has no other attributes of its own.
    """

    __slots__ = ()
    _fields: ClassVar[tuple[str, ...]] = ()

    @property
    def _key_(self) -> object:
        """What it hashes as."""
        raise TypeError("this cannot be hashed")

"""The lists that stand for piles. They watch what goes in, and all else is `list`'s own."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Self


class Unfit(BaseException):
    """Lists cannot stand in here, or the rules are at fault. The state's own piles know which."""


class _Watched(list[Any]):
    __slots__ = ()

    def __reduce_ex__(self, protocol: Any) -> Any:
        return list, (list(self),)


class Pile(_Watched):
    __slots__ = ("capacity",)
    capacity: int
    exact: ClassVar[type | None]
    """The class of the items that need no `convert`."""
    convert: ClassVar[Callable[[Any], Any]]
    """Gives an item as the pile would give it back."""

    def append(self, item: Any) -> None:
        if len(self) >= self.capacity:
            raise Unfit
        list.append(self, item if type(item) is self.exact else type(self).convert(item))

    def extend(self, more: Iterable[Any]) -> None:
        list.extend(self, more if type(more) is type(self) else map(type(self).convert, more))
        if len(self) > self.capacity:
            raise Unfit

    def insert(self, index: Any, item: Any) -> None:
        self[index:index] = [item]

    def __setitem__(self, index: Any, item: Any) -> None:
        if type(index) is slice:
            list.__setitem__(self, index, list(map(type(self).convert, item)))
            self.extend(())
        else:
            converted = item if type(item) is self.exact else type(self).convert(item)
            list.__setitem__(self, index, converted)

    def __iadd__(self, more: Iterable[Any]) -> Self:  # type: ignore[misc]
        self.extend(more)
        return self


def pile_type(exact: type | None, convert: Callable[[Any], Any], base: type[Pile] = Pile) -> Any:
    return type("Pile", (base,), {"__slots__": (), "exact": exact, "convert": convert})


class SeatPiles(_Watched):
    """One pile for each seat."""

    __slots__ = ("adopt",)
    adopt: Callable[[list[Any]], list[Pile]]


def _adopting(method: Callable[..., Any]) -> Callable[..., Any]:
    def change(piles: SeatPiles, *given: Any, **named: Any) -> Any:
        result = method(piles, *given, **named)
        list.__setitem__(piles, slice(None), piles.adopt(piles))
        return result

    return change


for _name in """append extend insert pop remove clear sort reverse __setitem__ __delitem__ __iadd__
    __imul__""".split():
    setattr(SeatPiles, _name, _adopting(getattr(list, _name)))

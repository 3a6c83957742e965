"""Operations that Python has syntax for but no function, and those that `library` is built on.

They exist only in compiled code, where `lowering` says what each does.
"""

from typing import Any


class SpecialForm:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __call__(self, *arguments: Any) -> Any:
        raise NotImplementedError(f"{self.__name__} exists only in compiled code")


class LeftToPython(Exception):
    """Raised where only Python itself knows what happens. No `except` catches it."""


UNSET: Any = SpecialForm("a variable that is not set")
END: Any = SpecialForm("the end of an iterator")

copy = SpecialForm("assignment")
require = SpecialForm("reading a variable")
pack = SpecialForm("a tuple")
unpack = SpecialForm("unpacking")
splice = SpecialForm("`*`")
keywords = SpecialForm("keyword arguments")
spread = SpecialForm("a call with `*`")
closure = SpecialForm("a nested function")
matches = SpecialForm("`except`")
match_class = SpecialForm("a class pattern")
replace = SpecialForm("_replace")

new_list = SpecialForm("a list")
append = SpecialForm("append")
append_span = SpecialForm("append")
"""`append_span(row, start, count)`, for a range whose step is 1."""
keep = SpecialForm("append")
append_if = SpecialForm("append")
"""`keep` appends at once, unless the item is an int or a card. That is left to `append_if`,
which gives the list."""
new_filtered = SpecialForm("a list")
"""For those items of a `cursor` that `append_if` will be given."""
shrink = SpecialForm("removing from a list")
freeze = SpecialForm("tuple")

codes = SpecialForm("text")
"""The numbers of a string's characters, as an array. `spell` is the way back."""
spell = SpecialForm("text")

text_by_python = SpecialForm("formatting")
unless_logged = SpecialForm("formatting")
"""`unless_logged(reader, function, ...)` calls the function, unless the reader is a logger's."""
is_field = SpecialForm("whether an array is a struct's")
as_word, as_float = SpecialForm("a float's bits"), SpecialForm("a float's bits")

cursor = SpecialForm("a loop")
take = SpecialForm("the next item")
"""`take(variable)` advances the `cursor` in that variable, and gives an item or `END`."""
share = SpecialForm("an iterator")

identity = SpecialForm("an object's address")
same = SpecialForm("`is`")
fixed = SpecialForm("whether a tuple has a known length")
holds_ints = SpecialForm("whether a list holds only ints")
is_whole = SpecialForm("whether a value is sure to be an int, a bool or a tuple of those")
holds_whole = SpecialForm("whether a list's items are all alike, and `is_whole`")
defines = SpecialForm("whether an instance has a special method")
attempt = SpecialForm("a call that plain Python makes if it does not compile")
memo = SpecialForm("a cache")
new_array = SpecialForm("an array")
leaves = SpecialForm("the numbers in a nested list")
"""For `np.array`: the dtype of the whole numbers alone, that of all numbers, and the depth."""
round_down = SpecialForm("math.floor")
round_even = SpecialForm("round")
multiply_add = SpecialForm("a product and sum with one rounding")
loose_add = SpecialForm("an addition in any order")
inexact = SpecialForm("a float whose last bits may differ from NumPy's")
noise = SpecialForm("a random number for the audit")

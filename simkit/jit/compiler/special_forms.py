"""Operations that Python has syntax for but no function, and those that `library` is built on.

They exist only in compiled code, where `lowering` says what each does.
"""

from typing import Any


class Form:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __call__(self, *arguments: Any) -> Any:
        raise NotImplementedError(f"{self.__name__} exists only in compiled code")


class Unsure(Exception):
    """Raised where only Python itself knows what happens. No `except` catches it."""


UNSET: Any = Form("a variable that is not set")
END: Any = Form("the end of an iterator")

copy = Form("assignment")
require = Form("reading a variable")
pack = Form("a tuple")
unpack = Form("unpacking")
splice = Form("`*`")
keywords = Form("keyword arguments")
spread = Form("a call with `*`")
closure = Form("a nested function")
matches = Form("`except`")
match_class = Form("a class pattern")
replace = Form("_replace")

new_list = Form("a list")
append = Form("append")
keep = Form("append")
append_if = Form("append")
"""`keep` appends at once, unless the item is sure to be an int. That is left to `append_if`."""
shrink = Form("removing from a list")
freeze = Form("tuple")

codes = Form("text")
"""The numbers of a string's characters, as an array. `spell` is the way back."""
spell = Form("text")

cursor = Form("a loop")
take = Form("the next item")
"""`take(variable)` advances the `cursor` in that variable, and gives an item or `END`."""
share = Form("an iterator")

identity = Form("an object's address")
same = Form("`is`")
fixed = Form("whether a tuple has a known length")
defines = Form("whether an instance has a special method")
attempt = Form("a call that plain Python makes if it does not compile")
memo = Form("a cache")
new_array = Form("an array")
leaves = Form("the numbers in a nested list")
"""For `np.array`: the dtype of the whole numbers alone, that of all numbers, and the depth."""
round_down = Form("math.floor")
round_even = Form("round")
multiply_add = Form("a product and sum with one rounding")
loose_add = Form("an addition in any order")
inexact = Form("a float whose last bits may differ from NumPy's")
noise = Form("a random number for the audit")

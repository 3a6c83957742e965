"""The timing model: how long a player takes. All of it is assumed, none of it measured."""

from typing import Any, Self

from simkit.core import text
from simkit.core.options import Options, option

# Where each value lies in a seat's traits. The five reading times follow READ, as in STYLES.
REACTION, SPREAD, CHOICE, REACH, DRAW, SLIP, READ = range(7)

_PRESETS = {
    "novice": (420, 130, 130, 420, 400, 0.08, 160, 260, 220, 300, 320),
    "casual": (320, 80, 90, 340, 280, 0.04, 90, 150, 130, 180, 200),
    "expert": (240, 45, 50, 280, 180, 0.01, 50, 80, 70, 90, 100),
}


def _time(index: int, meaning: str, least: int = 0) -> Any:
    return option(
        _PRESETS["casual"][index],
        lambda name, value: text.integer(f"reflexes.{name}", value, least, 60_000),
        meaning,
    )


class Reflexes(Options):
    """A player's speed, as in `Reflexes("expert", reach_ms=250)`.

    The preset is "novice", "casual" or "expert"; keywords change single values.
    """

    _noun = "reflex"

    reaction_ms: int = _time(REACTION, "The mean time from a look to a decision.", least=1)
    spread_ms: int = _time(SPREAD, "The standard deviation of the reaction time.")
    choice_ms: int = _time(CHOICE, "Extra time for each possible play after the first.")
    reach_ms: int = _time(REACH, "Time to move a card, and again to take back a miss.")
    draw_ms: int = _time(DRAW, "Time to draw a card.")
    slip: float = option(
        _PRESETS["casual"][SLIP],
        lambda name, value: text.number(f"reflexes.{name}", value, 0, 1),
        "The chance to fumble a card, which costs one more reaction and reach.",
    )
    read_digit_ms: int = _time(READ, "Time to read a digit.")
    read_word_ms: int = _time(READ + 1, "Time to read a word.")
    read_dice_ms: int = _time(READ + 2, "Time to read dice.")
    read_tally_ms: int = _time(READ + 3, "Time to read tally marks.")
    read_fingers_ms: int = _time(READ + 4, "Time to read fingers.")

    def __init__(self, preset: str = "casual", **values: object) -> None:
        base = _PRESETS[text.choice("reflexes preset", preset, _PRESETS)]
        changes = text.by_key("reflexes", values)
        super().__init__(**dict(zip(self._options, base, strict=True)) | changes)

    @classmethod
    def _from(cls, value: object) -> Self:
        return cls(value) if isinstance(value, str) else super()._from(value)

    def _changes(self) -> dict[str, Any]:
        """The shortest way to write these reflexes: the nearest preset, then what differs."""

        def against(preset: str) -> dict[str, Any]:
            pairs = zip(vars(self).items(), _PRESETS[preset], strict=True)
            differences = {name: value for (name, value), base in pairs if value != base}
            return differences if preset == "casual" else {"preset": preset} | differences

        return min(map(against, ("casual", "novice", "expert")), key=len)

    def _words(self) -> list[int]:
        words = super()._words()
        words[SLIP] = round(self.slip * 2**32)
        return words

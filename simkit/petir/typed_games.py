"""A game as someone typed it: checked, and completed into a transcript like simkit's own."""

import contextlib
import difflib
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from simkit.core import text
from simkit.core.text import Record
from simkit.errors import InputError, unknown
from simkit.jit.rng import Rng
from simkit.petir import mechanics, transcript
from simkit.petir.deck import COLOURS, TRICKS, card_name, card_names, colour, count, parse_card
from simkit.petir.look_ahead import step
from simkit.petir.options import PRESETS, Rules

Record = Record

_GAME = "format game rules seed game_id seats scores unfinished rounds head_starts".split()
_GAME += ["head_starts_seen"]
_ADDED = "review advice spotlight note".split()
_ROUND = "layout hands extra leader tricks scores note".split()
_MATTER = {"rules", "scores", "layout", "hands", "extra", "leader", "tricks", "struck"}
"""Optional keys that change the game, or its checks, if a slip leaves them out."""
_MOST_ROUNDS = 1000


@contextlib.contextmanager
def _within(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        is_placed = re.match(r"(trick|seat) \d", str(error))
        raise InputError(f"{place}{', ' if is_placed else ': '}{error}") from None


def _table(name: str, given: object, known: Sequence[str]) -> Record:
    """What is null counts as left out."""
    if not isinstance(given, Mapping):
        raise InputError(f'{name} must be written as {{"key": value}}, not {text.brief(given)}.')
    found = {k: v for k, v in text.by_key(name, given).items() if v is not None}
    for key in found.keys() - set(known):
        if difflib.get_close_matches(key, _MATTER.intersection(known) - found.keys(), cutoff=0.75):
            raise unknown("key", key, known)
        warnings.warn(f"{unknown('key', key, known)} It is ignored.", stacklevel=2)
    return found


def _listed(name: str, given: object, low: int, high: int) -> list[Any]:
    if not (isinstance(given, list) and low <= len(given) <= high):
        size = low if low == high else f"{low} to {high:,}"
        raise InputError(f"`{name}` must be a list of {size} items, not {text.brief(given)}.")
    return given


def _cards(given: object) -> list[int]:
    """From a list of names, or one text."""
    if isinstance(given, str):
        given = re.findall(r"[^\W\d]+[\s-]*\d+|[^\s,;]+", given)
    return [parse_card(str(name)) for name in _listed("cards", given, 0, 40)]


class _Game:
    def __init__(self, given: Record) -> None:
        self.seats = [str(name) for name in _listed("seats", given.get("seats"), 3, 4)]
        self.players = len(self.seats)
        if not isinstance(options := given.get("rules", {}), Mapping):
            raise InputError('`rules` must be written as in {"side": "B"}.')
        self.rules = Rules._from(options)
        self.deck = (1 << 8 * (self.players + 1)) - 1

    def seat(self, name: str, given: object) -> int:
        """By its number, or by a name that only it has."""
        named = [
            n for n, own in enumerate(self.seats) if text.key_name(own) == text.key_name(given)
        ]
        if isinstance(given, str) and len(named) == 1:
            return named[0]
        return text.integer(
            f"`{name}`, unless it is one player's name,", given, 0, self.players - 1
        )

    def who(self, seat: int) -> str:
        return f"seat {seat} ({self.seats[seat]})"

    def by_seat(self, name: str, given: object) -> list[Any]:
        """From a list, or from a table whose keys are seats."""
        if isinstance(given, Mapping):
            found = {self.seat(name, key): item for key, item in given.items()}
            given = [found.get(seat) for seat in range(self.players)]
        return _listed(name, given, self.players, self.players)

    def scores(self, given: object, name: str = "scores") -> list[int]:
        listed = self.by_seat(name, given)
        return [text.integer(f"Each of the `{name}`", score, -(2**31), 2**31) for score in listed]

    def _possible(self, scores: list[int]) -> list[int]:
        """Penalties are often written down without their minus sign."""
        scoring = self.rules.scoring
        table = scoring if isinstance(scoring, Mapping) else PRESETS[scoring]
        points = [*table["face_up"], *table["face_down"]]
        if max(points) <= 0 < max(scores) or min(scores) < 0 <= min(points):
            raise InputError(f"its `scores` are {scores}, but this scoring gives the other sign.")
        return scores

    def round(self, number: int, given: Record, is_last: bool) -> Record:
        if "scores" in given and not given.keys() & {"hands", "tricks"}:
            return {"scores": self._possible(self.scores(given["scores"]))}
        if "layout" not in given and self.rules.side == "B":
            raise InputError('on side B, give the discs\' `layout`, such as "OCODOCOD".')
        layout = Rules(layout=given.get("layout", self.rules.layout)).layout
        leader = self.seat("leader", given.get("leader", number % self.players))
        found: Record = given | {"layout": layout, "leader": leader}
        tricks = _listed("tricks", given.get("tricks", []), 0, TRICKS)
        found["tricks"] = [self._trick(n, t, n == len(tricks) - 1) for n, t in enumerate(tricks)]
        played = [card for trick in found["tricks"] for card in trick["cards"]]
        if len(played) < TRICKS * self.players and not is_last:
            raise InputError(f"it has {len(played)} cards, but only the last round may stop early.")
        return found | self._deal(found, self._hands(given))

    def _trick(self, number: int, given: object, is_last: bool) -> Record:
        with _within(f"trick {number}"):
            is_bare = isinstance(given, (list, str))
            found = _table("A trick", {"cards": given} if is_bare else given, ("cards", "struck"))
            cards = _cards(found.get("cards"))
            if len(cards) > self.players or (len(cards) < self.players and not is_last):
                names = " ".join(map(card_name, cards))
                raise InputError(f"it has {len(cards)} cards ({names}) for {self.players} players.")
        return found | {"cards": [card_name(card) for card in cards]}

    def _hands(self, given: Record) -> list[int]:
        """By seat and then for the undealt cards, those that are named."""
        masks, owners = [], dict[int, str]()
        parts = *self.by_seat("hands", given.get("hands", {})), given.get("extra")
        for seat, typed in enumerate(parts):
            whose = "`extra`" if seat == self.players else f"the hand of {self.who(seat)}"
            with _within(whose):
                cards = [] if typed is None else _cards(typed)
            for card in cards:
                self._require_in_deck(card)
                if card in owners:
                    again = "twice" if owners[card] == whose else f"and in {owners[card]}"
                    raise InputError(f"{card_name(card)} is in {whose} {again}.")
                owners[card] = whose
            most = TRICKS if seat < self.players else count(self.deck) - TRICKS * self.players
            if len(cards) > most:
                raise InputError(f"{whose} has {len(cards)} cards, and there is room for {most}.")
            masks.append(sum(1 << card for card in cards))
        return masks

    def _require_in_deck(self, card: int) -> None:
        if not self.deck >> card & 1:
            raise InputError(f"{card_name(card)} is green, which three players leave out.")

    def _deal(self, played: Record, masks: list[int]) -> Record:
        """A card that is in no given hand goes to whoever plays it."""
        *hands, extra = masks
        cards = [parse_card(name) for trick in played["tricks"] for name in trick["cards"]]
        if self.players == 3 and count(extra) < 2:
            extra |= self.deck & ~sum({1 << card for card in cards}) & ~sum(hands)
            if count(extra) != 2:
                raise InputError("give the two undealt cards as `extra`.")
        for _ in range(2):  # first to find who held what, and then to see that all could follow
            state = self._dealt(played, hands, extra)
            for card in cards:
                with _within(f"trick {state.trick}, {self.who(state.seat)}"):
                    self._play(state, card)
            hands = state._dealt[: self.players].tolist()
        partly = [seat for seat, hand in enumerate(hands) if count(hand) < TRICKS]
        if len(partly) == 1:
            hands[partly[0]] |= self.deck & ~sum(hands) & ~extra
            return self._deal(played, [*hands, extra])
        if not (state.over or state.seat in partly):
            self._require_possible(state)
        for number, trick in enumerate(played["tricks"][: state.trick]):
            with _within(f"trick {number}"):
                self._note_struck(state, number, trick)
        scores = state.round_scores.tolist()
        if self.scores(played.get("scores", scores)) != scores:
            raise InputError(f"its `scores` are {played['scores']}, but its tricks give {scores}.")
        return {"hands": [*map(card_names, hands)], "extra": card_names(extra), "scores": scores}

    def _dealt(self, played: Record, hands: list[int], extra: int) -> mechanics.State:
        named = {"hands": [*map(card_names, hands)], "extra": card_names(extra)}
        alone = {"seats": self.seats, "rules": self.rules.to_dict(), "rounds": [played | named]}
        return next(transcript.dealt(alone))[0]

    def _play(self, state: mechanics.State, card: int) -> None:
        self._require_in_deck(card)
        name, bit, seat = card_name(card), 1 << card, state.seat
        if card in (history := state.history.tolist()):
            raise InputError(
                f"{name} was already played in trick {history.index(card) // self.players}."
            )
        if bit & state.extra:
            raise InputError(f"{name} is one of the undealt cards.")
        for other in range(self.players):
            if other != seat and state._dealt[other] & bit:
                raise InputError(
                    f"{name} is in the hand of {self.who(other)}. Check that, and the order of "
                    f"the cards: {self.who(state.leader)} leads this trick."
                )
        if count(state._dealt[seat] | bit) > TRICKS:
            raise InputError(f"{name} is not in its hand: {' '.join(card_names(state.hand))}.")
        state._dealt[seat] |= bit
        mechanics.begin_turn(state, state.position, self.players)
        if not state.legal & bit:
            led, held = COLOURS[colour(state._trick_card(0))], " ".join(card_names(state.legal))
            raise InputError(f"{name} is played, but {led} was led, and it holds {held}.")
        step(state, card)

    def _require_possible(self, state: mechanics.State) -> None:
        try:
            state.sample(Rng.seeded(0))
        except ValueError:
            raise InputError(
                "the cards that are left cannot be in the hands that have shown to lack their "
                "colours. Check each card that does not follow the led colour."
            ) from None

    def _note_struck(self, state: mechanics.State, number: int, trick: Record) -> None:
        struck = int(state.struck[number])
        if self.seat("struck", trick.get("struck", struck)) != struck:
            cards = [parse_card(name) for name in trick["cards"]]
            place = (struck - state._leaders[number]) % self.players
            why = transcript.strike_reason(cards, place, int(state._discs[number]))
            raise InputError(f"`struck` is {trick['struck']}, but it is {self.who(struck)}: {why}.")
        trick["struck"] = struck


def completed(record: Record) -> Record:
    """Raises `InputError`, with the round, trick, seat and card."""
    given = _table("A transcript", record, [*_GAME, *_ADDED])
    game, rounds = _Game(given), list[Record]()
    for key in ("review", "advice"):
        if isinstance(given.get(key), str):
            raise InputError(f"`{key}` is written by simkit. Put your own words under `note`.")
    typed = _listed("rounds", given.get("rounds"), 1, _MOST_ROUNDS)
    for number, each in enumerate(typed):
        with _within(f"round {number}"):
            each = _table("A round", each, _ROUND)
            rounds.append(game.round(number, each, number == len(typed) - 1))
    starts = game.scores(given.get("head_starts", [0] * game.players), "head_starts")
    parts = [each["scores"] for each in rounds] + [starts]
    totals = [sum(column) for column in zip(*parts, strict=True)]
    if game.scores(given.get("scores", totals)) != totals:
        raise InputError(f"its `scores` are {given['scores']}, but its rounds add up to {totals}.")
    options = game.rules
    planned = game.players if options.rounds == "players" else options.rounds
    options = options.replace(rounds=len(rounds)) if len(rounds) > planned else options
    cards = sum(len(trick["cards"]) for trick in rounds[-1].get("tricks", ()))
    is_midway = "hands" in rounds[-1] and cards < TRICKS * game.players
    is_short = text.boolean("`unfinished`", given.get("unfinished", len(rounds) < planned))
    whole = {"seats": game.seats, "rules": options.to_dict(), "scores": totals, "rounds": rounds}
    return given | whole | {"unfinished": is_midway or is_short}

"""Samples against exact enumeration, on every way that a small game can go."""

import collections
import functools
import itertools
import random

import pytest

import simkit
from simkit.engine.loop import GameProgress, open_round
from simkit.lookup import catalogue

NAMES, DECK = "ABCD", "AABCD"
PILES = "deck", "hand0", "hand1", "table", "down"
SEEN = {"hand0": {0}, "hand1": {1}, "table": {0, 1}, "deck": set(), "down": set()}
ACTIONS = "draw up down take shuffle swap peek show steal bury".split()
SCRIPT = []


class Small(simkit.Game):
    """Follows the script, a turn for each of its parts. Then seat 0 is asked for nothing much."""

    seats = 2
    cards = simkit.cards([{"name": name, "count": DECK.count(name)} for name in NAMES])
    deck = simkit.pile(of=cards, seen_by="nobody")
    hand = simkit.pile(of=cards, per_seat=True, seen_by="owner")
    table = simkit.pile(of=cards)
    down = simkit.pile(of=cards, seen_by="nobody")
    turn = simkit.field()
    which = simkit.question(cards)
    stop = simkit.question(bool)

    def begin_round(self, rng):
        self.deck = self.cards.all()
        rng.shuffle(self.deck)

    def take_turn(self, rng):
        for action, seat in SCRIPT[self.turn]:
            self.do(action, seat, rng)
        self.turn += 1
        if self.turn == len(SCRIPT):
            self.stop.ask(0)
            self.end_round()

    def do(self, action, seat, rng):
        hand = self.hand[seat]
        if action == "draw" and self.deck:
            hand.append(self.deck.pop())
        elif action in ("up", "down", "bury") and hand:
            hand.remove(card := self.which.ask(seat, hand))
            {"up": self.table, "down": self.down, "bury": self.deck}[action].append(card)
        elif action == "take" and self.table:
            hand.append(self.table.pop())
        elif action == "shuffle":
            self.deck.extend(self.table)
            self.table.clear()
            rng.shuffle(self.deck)
        elif action == "swap":
            self.hand = self.hand[::-1]
        elif action == "peek":
            self.deck.show(self.deck[-1:], to=seat)
        elif action == "show":
            hand.show()
        elif action == "steal" and hand:
            hand.remove(card := rng.choice(hand))
            self.hand[1 - seat].append(card)


def outcomes(piles, action, seat):
    """The naive twin: each way it can go, as its chance, the piles, and what else seat 0 sees."""
    mine, theirs = f"hand{seat}", f"hand{1 - seat}"
    hand, deck, table = piles[mine], piles["deck"], piles["table"]
    if action == "draw" and deck:
        yield 1, piles | {mine: hand + deck[-1], "deck": deck[:-1]}, ""
    elif action in ("up", "down", "bury", "steal") and hand:
        picks = hand if action == "steal" else sorted(set(hand))
        to = {"up": "table", "down": "down", "bury": "deck", "steal": theirs}[action]
        for card in picks:
            yield (
                1 / len(picks),
                piles | {mine: hand.replace(card, "", 1), to: piles[to] + card},
                "",
            )
    elif action == "take" and table:
        yield 1, piles | {mine: hand + table[-1], "table": table[:-1]}, ""
    elif action == "shuffle":
        orders = set(itertools.permutations(deck + table))
        for order in orders:
            yield 1 / len(orders), piles | {"deck": "".join(order), "table": ""}, ""
    elif action == "swap":
        yield 1, piles | {mine: piles[theirs], theirs: hand}, ""
    else:
        peeked = deck[-1:] if (action, seat) == ("peek", 0) else ""
        yield 1, piles, "".join(sorted(hand)) if action == "show" else peeked


def position(piles):
    """The order of a hand is nobody's business."""
    return tuple("".join(sorted(piles[n])) if "hand" in n else piles[n] for n in PILES)


def enumerated(script):
    """By all that seat 0 sees on the way, the chances of the final positions."""
    start = dict.fromkeys(PILES, "") | {"deck": DECK}
    worlds = {((), tuple(start.items())): 1.0}
    for action, seat in [("shuffle", 0), *itertools.chain(*script)]:
        after = collections.defaultdict(float)
        for (history, piles), weight in worlds.items():
            for chance, new, extra in outcomes(dict(piles), action, seat):
                seen = new["hand0"], new["table"], extra
                after[(*history, seen), tuple(new.items())] += weight * chance
        worlds = after
    found = collections.defaultdict(collections.Counter)
    for (history, piles), weight in worlds.items():
        found[history[1:]][position(dict(piles))] += weight
    return found


def piles_of(state):
    held = state.deck, *state.hand, state.table, state.down
    return {name: "".join(map(str, pile)) for name, pile in zip(PILES, held, strict=True)}


@functools.cache
def game():
    return catalogue.turn_based(Small)


def played(script, seed, monkeypatch):
    """A real game with random answers: what seat 0 saw, and its view at the end."""
    SCRIPT[:], histories = script, {}

    def watched(self, action, seat, rng, do=Small.do):
        do(self, action, seat, rng)
        piles = piles_of(self)
        peeked = piles["deck"][-1:] if (action, seat) == ("peek", 0) else ""
        extra = "".join(sorted(piles[f"hand{seat}"])) if action == "show" else peeked
        histories[self.turn].append((piles["hand0"], piles["table"], extra))

    def take_turn(self, rng, take=Small.take_turn):
        histories[self.turn] = []
        take(self, rng)

    game().layout.follow(state := game().blank_state(game().rules(None), 2))
    progress, rng = GameProgress(), simkit.Rng.seeded(seed)
    progress.seed, progress.per_deal = seed, 1
    with monkeypatch.context() as patch:
        patch.setattr(Small, "do", watched)
        patch.setattr(Small, "take_turn", take_turn)
        open_round(state, progress, 2)
        state._advance_()
        while "stop" not in game().layout.moves[(legal := state.legal_moves())[0]]:
            state._make_(rng.choice(legal), rng)
    return tuple(itertools.chain(*histories.values())), game().view_of(state)


def sampled(view, seeds):
    return [position(piles_of(view.sample(simkit.Rng.seeded(seed)))) for seed in seeds]


def parsed(written, in_one_turn):
    steps = [(word[:-1], int(word[-1])) for word in written.split()]
    return [steps] if in_one_turn else [*([step] for step in steps), []]


@pytest.mark.parametrize("in_one_turn", [False, True])
@pytest.mark.parametrize(
    "written",
    [
        "draw0 draw1 draw1",
        "draw0 up0 draw1 take1",  # a card taken face up
        "draw0 up0 draw1 take1 down1",  # is then in the hand or face down, but not in the deck
        "draw0 draw0 swap0 down1",  # a hand that was passed on
        "draw0 up0 draw1 shuffle0",  # a card that went into the deck is not in the other hand
        "draw0 up0 shuffle0 draw1",
        "peek0 draw1 draw1",
        "peek1 draw1",  # what another was shown
        "draw1 draw1 show1 bury1",
        "draw0 draw0 draw1 steal0 down1",
    ],
)
def test_samples_are_as_likely_as_exact_enumeration_says(written, in_one_turn, monkeypatch):
    script = parsed(written, in_one_turn)
    history, view = played(script, 1, monkeypatch)
    exact, found = enumerated(script)[history], collections.Counter(sampled(view, range(500)))
    assert found.keys() == exact.keys()
    for piles, weight in exact.items():
        chance = weight / exact.total()
        # How a seat picks is unknown. The twin picks among kinds, and a sample may among cards.
        slack = 4 * (chance / 500) ** 0.5 + 0.25 * chance * any(
            w in written for w in ("down", "bury")
        )
        assert found[piles] / 500 == pytest.approx(chance, abs=slack)


def random_script(seed):
    rng = random.Random(seed)
    words = rng.choices(ACTIONS, [5, 3, 1, 2, 1, 1, 1, 1, 1, 1], k=rng.randint(3, 8))
    script = [[]]
    for word in ["draw", "draw", *words]:
        script[-1].append((word, rng.randrange(2)))
        script += [[]] * 0 if rng.random() < 0.6 else [[]]
    return script


@pytest.mark.parametrize("seed", range(12))
def test_samples_tell_nothing_unseen_and_keep_what_is_sure(seed, monkeypatch):
    script = random_script(seed)
    exact, by_history = enumerated(script), {}
    for deal in range(25):
        history, view = played(script, deal, monkeypatch)
        samples = sampled(view, range(3))
        assert by_history.setdefault(history, samples) == samples
        hidden = view.deck, view.hand[1], view.down
        for pile, index in zip(hidden, (0, 2, 4), strict=True):
            known = collections.Counter(map(str, pile.known()))
            assert all(known <= collections.Counter(p[index]) for p in [*exact[history], *samples])
        if deal < 2:
            likely = {p for p, w in exact[history].items() if w > exact[history].total() / 13}
            assert set(sampled(view, range(400 if likely else 0))) >= likely

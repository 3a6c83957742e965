"""Games with cards and questions: what they mean, in both modes."""

import copy
import warnings
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from card_games import Guessing, Spender, Throw, Village
from helpers import match

import simkit
from simkit.core.seat import MOVES
from simkit.lookup import catalogue

pytestmark = pytest.mark.filterwarnings("ignore:.*answers at random")


def moves_of(played, games=6):
    tables = np.arange(games)[:, None] * np.arange(played.players) % len(played.entrants)
    results = played.play(1, 0, tables, 1, MOVES, 20_000)
    assert not results.given_up
    return played.game.transcribe(results.trace, played.players), results.scores.tolist()


def test_a_game_goes_alike_compiled_in_plain_python_tracked_and_at_a_table():
    fast = match([Spender, "random"], Village, 3)
    assert not (fast.plain_rules or any(entrant.plain for entrant in fast.entrants))
    rounds, scores = moves_of(fast)
    assert moves_of(match([Spender, "random"], Village, 3, compiled=False)) == (rounds, scores)
    assert moves_of(replace(fast, is_judged=True)) == (rounds, scores)
    assert {move["name"].split()[0] for each in rounds for move in each["moves"]} == {
        *("play", "drop", "buy", "object")
    }
    for deal, played in enumerate(rounds):
        table = simkit.Table(Village, 3, seed=1, deal=deal)
        for move in played["moves"]:
            assert table.seat == table.view().seat == move["seat"] and len(table.legal) > 1
            table.play(move["name"])
        assert table.over and table.scores == scores[deal]


def test_a_cards_numbers_are_rules_that_compile_nothing_anew(caplog):
    usual = moves_of(match([Spender], Village, 2))[1]
    with caplog.at_level("INFO", "simkit"):
        doubled = moves_of(match([Spender], Village, 2, **{"field.POINTS": 6}))[1]
    assert doubled == (2 * np.array(usual)).tolist() and np.any(usual)
    assert "Compiling" not in caplog.text
    table = simkit.Table(Village, rules={"Gem": {"weight": 2.5}})
    assert table.view().cards["Gem"].weight == 2.5 and Village.cards["Gem"].weight == 0.5
    with pytest.raises(simkit.InputError, match="Gem.cost"):
        simkit.Table(Village, rules={"Gem.cots": 1})


@pytest.mark.parametrize("compiled", [True, False])
def test_a_card_that_is_kept_as_a_constant_has_the_numbers_in_force(compiled):
    field = Village.cards["Field"]

    class Constant(Spender):
        def buy(self, view, options, rng):
            return field if field in options and field.points == 7 else options[0]

    played = match([Constant], Village, 2, compiled, **{"Field.points": 7})
    assert np.sum(moves_of(played, 1)[1]) > 0 and played.entrants[0].plain != compiled


@pytest.mark.parametrize("compiled", [True, False])
def test_a_wrong_answer_names_the_strategy_the_question_and_the_options(compiled):
    class Dreamer(Village.Strategy):
        def buy(self, view, options, rng):
            return "Castle"

    said = "'Dreamer' in game 0 answered 'Castle' to 'buy', but the options are Coin, .*None"
    with pytest.warns(UserWarning, match="Dreamer answers at random .* 'play', 'drop', 'object'"):
        with pytest.raises(simkit.StrategyError, match=said):
            simkit.run_tournament([Dreamer], game=Village, games=2, compiled=compiled)


class Everything(Guessing):
    notes = simkit.field(3)
    colour = simkit.field(of=("red", "green"))
    thrown = simkit.pile(of=Throw)
    whom = simkit.question(simkit.SEATS, optional=True)

    def take_turn(self, rng):
        assert self.pick.ask(0, []) is None and self.pick.ask(1, ["B", "B"]) == "B"
        assert self.whom.ask(0, []) is None and self.colour is None
        self.notes[0] = self.hide.ask(1, {2, 0})
        self.thrown.extend(self.throw.ask_all([list(Throw), [Throw.SHEARS, Throw.ROCK]]))
        self.colour = "green"
        self.end_round()
        self.notes[1] = 5 if self.whom.ask(1) is None else 0
        self.scores[self.seat] += self.notes[0] + self.notes[1]


def test_who_is_asked_what_and_who_hears_it():
    def offered():
        return table.seat, [table.view().moves[move] for move in table.legal]

    table = simkit.Table(Everything, seed=1)
    assert offered() == (1, ["hide 0", "hide 2"])
    assert table.view().pick.answer == "B" and table.view(0).pick.answer is None
    table.play("2")
    assert (table.view().hide.answer, table.view(1).hide.answer) == (None, 2)
    table.play("throw paper")
    assert offered() == (1, ["throw ROCK", "throw SHEARS"]) and table.view().throw.answer is None
    table.play("rock")
    assert offered() == (1, ["whom seat 0", "whom seat 1", "whom nothing"])
    view = table.view(0)
    assert view.throw.answer is Throw.ROCK and view.thrown == [Throw.PAPER, Throw.ROCK]
    assert view.colour == "green"
    table.play("nothing")
    assert table.over and table.scores == [7, 0]


class Passing(Guessing):
    """Does to its piles what it does to a list of lists, with questions in between."""

    seats = 3
    hands = simkit.pile(of=Guessing.cards, per_seat=True)

    def take_turn(self, rng):
        lists = [self.cards.all() * copies for copies in (334, 3, 4)]
        self.hands = [list(each) for each in lists]
        ours, theirs = self.hands[0], lists[0]
        self.hands, lists = self.hands[1:] + self.hands[:1], lists[1:] + lists[:1]
        card = self.pick.ask(1, ours)
        self.hands.append(self.hands.pop(0))
        lists.append(lists.pop(0))
        ours.remove(card), theirs.remove(card)
        ours.insert(3, card), theirs.insert(3, card)
        del ours[5:900], theirs[5:900]
        ours[1], theirs[1] = ours.pop(), theirs.pop()
        ours.sort(key=lambda each: -each.value), theirs.sort(key=lambda each: -each.value)
        self.hands[0], lists[0] = [card], [card]
        self.pick.ask(2)
        self.scores[0] += (self.hands == lists) + (ours.count("A") == theirs.count("A"))
        self.end_round()

    @simkit.team
    def side(self, seat):
        return seat


@pytest.mark.parametrize("compiled", [True, False])
def test_piles_are_a_list_of_lists_across_questions(compiled):
    played = match(["random"], Passing, 3, compiled)
    assert moves_of(played, 2)[1] == [[2, 0, 0]] * 2 and played.plain_rules != compiled


class Indexing(Passing):
    def take_turn(self, rng):
        self.hands = [self.cards.all()[:size] for size in (1, 2, 3)]
        for seat in range(-5, 5):
            try:
                size = len(self.hands[seat])
            except IndexError:
                size = 9
            self.scores[int(seat >= 0)] = 10 * self.scores[int(seat >= 0)] + size
        self.pick.ask(0)
        self.end_round()


@pytest.mark.parametrize("compiled", [True, False])
def test_seats_piles_count_from_either_end_and_no_further(compiled):
    played = match(["random"], Indexing, 3, compiled)
    assert moves_of(played, 1)[1] == [[99123, 12399, 0]] and played.plain_rules != compiled


@pytest.mark.parametrize(
    "body, words",
    [
        (lambda self: self.guess.ask(2), "seat 2 is asked, but there are 2 players"),
        (lambda self: self.guess.ask(0, [1, 3]), "'guess' is offered 3, but takes whole numbers"),
        (lambda self: self.deck.append(3), "'deck' holds cards of its table, but is given 3"),
        (lambda self: self.deck.remove("D"), "the pile 'deck' does not hold 'D'"),
        (lambda self: self.deck[0].colour, "the columns of its table are name, value, count"),
        (lambda self: self.deck.extend(self.cards.all() * 400), "'deck' is full"),
    ],
)
def test_a_fault_in_the_rules_is_named(body, words):
    class Faulty(Guessing):
        def secret(self, rng):
            return body(self)

    with pytest.raises(simkit.GameError, match=words):
        simkit.run_tournament(["random"], game=Faulty, games=2, compiled=False)


def test_a_turn_that_never_stops_asking_is_cut():
    class Endless(Guessing):
        def secret(self, rng):
            while True:
                self.hide.ask(0)

    played = match(["random"], Endless, 2, compiled=False)
    assert played.play(1, 0, np.zeros((1, 2), int)).is_cut.all()


def test_a_list_that_is_shuffled_after_it_became_a_pile_is_refused():
    class Seen(Guessing):
        def begin_round(self, rng):
            cards = self.cards.all()
            self.deck = cards
            rng.shuffle(cards)

    class InAHelper(Guessing):
        def begin_round(self, rng):
            self.stack(cards := self.cards.all() * 3)
            rng.shuffle(cards)

        def stack(self, cards):
            self.deck = cards

    for game in Seen, InAHelper:
        with pytest.raises(simkit.InputError, match="would not do what it says"):
            simkit.Table(game)


PRICES = {"Coin": 2, "Gem": 5}
EVERYDAY = {
    "a dict by name": lambda s, hand: sum(PRICES.get(card, 1) for card in hand),
    "a Counter": lambda s, hand: 10 * Counter(hand)["Coin"] + len(Counter(c.name for c in hand)),
    "the commonest": lambda s, hand: Counter(hand).most_common(1)[0][0].cost,
    "a set": lambda s, hand: len(set(hand)) + sum(card.cost for card in sorted(set(hand))),
    "a dict by card": lambda s, hand: sum({card: card.cost for card in hand}.values()),
    "order": lambda s, hand: max(hand).cost + sorted(hand, key=lambda c: c.name)[-1].coins,
    "names": lambda s, hand: sum(c.name.startswith("C") + (c in ("Echo", "Gem")) for c in hand),
    "a name as a key": lambda s, hand: s.supply[hand[0].name] + s.cards[hand[-1].name].count,
    "a pair": lambda s, hand: sum(a == b for a, b in combinations(hand, 2)),
    "a text column": lambda s, hand: len({card.effect for card in hand}),
    "a row": lambda s, hand: max(s.supply) + s.supply[s.cards[1]] + s.cards.index(hand[0]),
}


@pytest.mark.long
def test_everyday_python_on_cards_compiles_and_means_the_same():
    ways = tuple(EVERYDAY.values())

    class Counting(Spender):
        def buy(self, view, options, rng):
            return options[sum(way(view, view.hand[view.seat]) for way in ways) % len(options)]

        def play(self, view, options, rng):
            return None

    fast, slow = (match([Counting], Village, 2, compiled) for compiled in (True, False))
    assert not fast.entrants[0].plain and moves_of(fast, 2) == moves_of(slow, 2)


class Odd(simkit.Game):
    seats = 1
    cards = simkit.cards([{"name": "Nothing", "cost": 1}, {"name": "=1+1", "cost": 2}])
    hand = simkit.pile(of=cards, per_seat=True)
    put = simkit.question(cards, optional=True)

    def take_turn(self, rng):
        self.hand[0] = self.cards.all()
        copy.copy(self.hand[0]).pop(), copy.deepcopy(self.hand)[0].pop()
        self.put.ask(0)
        self.scores[0] = sum(card.cost for card in self.hand[0] * 2)
        self.end_round()


def test_odd_names_are_told_apart_and_copies_of_a_pile_are_lists():
    rules = catalogue.get(Odd).rules(None)._with_settings(["=1+1.cost=5"])
    table = simkit.Table(Odd, rules=rules)
    assert table.view().moves == ("put Nothing", "put =1+1", "put nothing at all")
    table.play("put nothing at all")
    assert list(table.scores) == [12]


def test_numbers_of_a_replaced_table_are_refused():
    class Longer(Odd):
        cards = simkit.cards([{"name": name, "cost": 3} for name in ("Nothing", "=1+1", "More")])

        def begin_round(self, rng):
            self.scores[0] = Odd.cards["Nothing"].cost

    with pytest.raises(simkit.InputError, match="the parent game's table"):
        simkit.Table(Longer)


@pytest.mark.long
def test_is_between_cards_is_refused_and_a_compiled_copy_is_no_alias():
    class Same(Odd):
        def take_turn(self, rng):
            kept = self.put.ask(0)
            self.scores[0] = sum(card is not kept for card in self.cards)
            self.end_round()

    with pytest.raises(simkit.InputError, match="`is` never holds between cards"):
        simkit.run_tournament(["random"], game=Same, games=2)
    with warnings.catch_warnings(action="ignore"):
        assert set(simkit.run_tournament(["random"], game=Odd, games=8).games.score) == {6}


class Raffle(simkit.Game):
    seats = 2
    prizes = simkit.pile(of=("cup", "hat", "pen"))
    take = simkit.question(("cup", "hat", "pen"))

    def take_turn(self, rng):
        self.prizes = rng.sample(["cup", "hat", "pen"], 2)
        match self.prizes:
            case [first, _]:
                self.scores[0] = 1 + (self.take.ask(0, self.prizes) == first)
        self.end_round()


@pytest.mark.parametrize("compiled", [True, False])
def test_a_pattern_fits_a_pile_and_rng_sample_is_no_look_ahead(compiled):
    run = simkit.run_tournament(["random"], game=Raffle, games=40, seed=1, compiled=compiled)
    assert set(run.games.query("seat == 0").score) == {1, 2}
    assert not catalogue.get(Raffle).looks_ahead

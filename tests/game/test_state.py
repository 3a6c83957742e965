"""Piles behave as lists, views hide what they must, and look-ahead cannot cheat."""

import collections
import copy
import pickle
import random

import numpy as np
import pytest
import scipy.stats
from example_games import Auction, TicTacToe
from helpers import match, transcript

import simkit
from simkit.core.seat import MOVES
from simkit.engine.plain_table import PlainTable
from simkit.envs import table as tables
from simkit.lookup import catalogue


def stir(items, rng):
    """Does one of the things that lists do, and returns a number that depends on the outcome."""
    kind, value, index = rng.below(16), rng.below(5), rng.below(9) - 4
    if len(items) > 20:
        items.clear()
    elif kind == 0 or len(items) < 5:
        items.extend([value, index, 7])
    elif kind == 1:
        items.insert(3 * index, value)
    elif kind == 2:
        return items.pop(index) + 10 * items.pop()
    elif kind == 3 and value in items:
        items.remove(value)
    elif kind == 4 and value in items:
        return items.index(value) + 100 * items.count(value)
    elif kind == 5:
        items.sort(key=lambda item: item % 3, reverse=index > 0)
    elif kind == 6:
        rng.shuffle(items)
    elif kind == 7:
        items[index] = rng.choice(items)
    elif kind == 8:
        del items[index:value]
    elif kind == 9:
        items[:2] = items[index::2]
    elif kind == 10:
        items.extend(items)
    elif kind == 11:
        items.reverse()
    elif kind == 12:
        return sum(place * item for place, item in enumerate(reversed(items)))
    elif kind == 13:
        return len([1] + items + [2]) + (items == items[:]) + max(items) + len(set(items))
    items.append(value)
    return items[len(items) // 2]


class Stirred(simkit.Game):
    seats, moves = 2, 1
    items = simkit.pile(60, per_seat=True)

    def legal_moves(self):
        return [0, 0]

    def play(self, move, rng):
        seed = rng.below(1 << 30)
        twin, ours, theirs = [], simkit.Rng.seeded(seed), simkit.Rng.seeded(seed)
        for _ in range(100):
            same = stir(self.items[1], ours) == stir(twin, theirs) and list(self.items[1]) == twin
            self.scores[0 if same else 1] += 1
        self.end_round()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("compiled", [True, False])
def test_a_pile_does_what_a_list_does(compiled):
    played = match(["random"], Stirred, 2, compiled).play(1, 0, np.zeros((30, 2), int))
    assert played.scores.tolist() == [[100, 0]] * 30 and not played.given_up


class Peeker(Auction.Strategy):
    what: int = 0

    def choose(self, view, rng):
        other, found = (view.seat + 1) % view.players, 0
        if self.what == 1:
            found = view.hands[other][0]
        elif self.what == 2:
            found = sum(view.cards)
        elif self.what == 3:
            found = view.dice[other]
        elif self.what == 4:
            found = 3 in view.prizes
        elif self.what == 5:
            found = max(view.bids)
        elif self.what == 6:
            view.hands[view.seat].pop()
        found += len(view.hands[other]) + len(view.cards) + view.dice[view.seat]
        return view.hands[view.seat][found % len(view.hands[view.seat])]


@pytest.mark.parametrize("compiled", [True, False])
def test_reading_what_is_unseen_is_an_error_that_names_the_field(compiled):
    simkit.run_tournament([Peeker()], games=30, compiled=compiled)
    for what, words in enumerate(
        ["'hands'", "'cards'", "'dice'", "'prizes'", "'bids'", "read-only"], 1
    ):
        with pytest.raises(simkit.StrategyError, match=words):
            simkit.run_tournament([Peeker(what=what)], games=3, compiled=compiled)


def test_a_view_cannot_be_changed_and_holds_nothing_unseen():
    a, b = simkit.Table(Auction, seed=1), simkit.Table(Auction, seed=1)
    b._state.hands[1][:], b._state.cards[:3] = b._state.cards[:3], b._state.hands[1][:]
    b._state.prizes.reverse()
    b._state.dice[2] += 1
    assert (a.view()._raw == b.view()._raw).all() and (a.view(1)._raw != b.view(1)._raw).any()
    for change in "view.prize = 1", "view.scores[0] = 1", "view.play(0, None)", "view.seat = 1":
        with pytest.raises((AttributeError, TypeError, ValueError)):
            exec(change, {"view": a.view()})


def contents(state):
    return [[*map(list, state.hands)], list(state.cards), list(state.prizes), state.dice.tolist()]


class Witness(Auction.Strategy):
    """Its move and what it draws depend on every number in a sample."""

    def choose(self, view, rng):
        state, total = view.sample(rng), 0
        for items in (*state.hands[:2], state.cards, state.prizes):
            total += sum(place * item for place, item in enumerate(items, 1))
        return view.legal_moves()[(total + sum(state.dice)) % len(view.legal_moves())]


@pytest.mark.long
def test_a_sample_does_not_depend_on_where_the_unseen_cards_really_are():
    """Not in compiled code either, where a view lies over the real state."""

    class Mirrored(Auction):
        def begin_round(self, rng):
            super().begin_round(rng)
            self.cards.reverse()

    def moves(game, compiled):
        played = match([Witness], game, 3, compiled)
        firsts = (transcript(played, 1, number)["rounds"][0]["moves"] for number in range(9))
        return [tuple(made["move"] for made in first) for first in firsts]

    usual = moves(Auction, True)
    assert usual == moves(Mirrored, True) == moves(Mirrored, False) and len(set(usual)) > 1


def test_a_sample_keeps_what_is_seen_and_deals_each_deck_evenly():
    table, rng = simkit.Table(Auction, seed=2), simkit.Rng.seeded(0)
    table.play(bid := table.legal[0])  # which seat 1 does not see
    view, (hands, cards, prizes, dice) = table.view(), contents(table._state)
    unseen, firsts = collections.Counter([bid, *hands[0], *hands[2], *cards]), collections.Counter()
    for _ in range(1500):
        new_hands, new_cards, new_prizes, new_dice = contents(view.sample(rng))
        assert (new_hands[1], new_dice[1]) == (hands[1], dice[1]) and min(new_dice) >= 1
        assert [*map(len, new_hands)] == [2, 3, 3] and sorted(new_prizes) == sorted(prizes)
        assert collections.Counter(new_hands[0] + new_hands[2] + new_cards) < unseen
        firsts[new_hands[2][0]] += 1
    expected = [1500 * unseen[card] / unseen.total() for card in range(4)]
    assert scipy.stats.chisquare([firsts[card] for card in range(4)], expected).pvalue > 0.001


def test_a_sampled_state_steps_to_the_end_of_the_round_and_no_further():
    rng = simkit.Rng.seeded(0)
    state = simkit.Table(Auction, seed=1).view().sample(rng)
    start, steps = state.copy(), 0
    while not state.over:
        state.step(state.legal_moves()[-1], rng)
        steps += 1
    assert (steps, state.round, state.legal_moves(), len(start.hands[0])) == (9, 0, [], 3)
    for stuck, move in (state, 0), (start, 4):
        with pytest.raises(ValueError, match="step needs one of"):
            stuck.step(move, rng)


def test_without_resample_unseen_fields_rule_out_look_ahead():
    class Secret(TicTacToe):
        wish = simkit.field(seen_by="nobody")

    result = simkit.run_tournament(game=Secret, games=2)
    assert list(result.standings.strategy) == ["random"]
    for attempt in (
        lambda: result.replay(0).review(),
        lambda: simkit.compare("search", "random", game=Secret),
    ):
        with pytest.raises(simkit.InputError, match="resample.*'wish'"):
            attempt()


@pytest.mark.parametrize("game", ["pig", "oh_hell", "liars_dice", "crazy_eights", Auction])
def test_the_engine_plays_the_same_games_compiled_plain_and_at_a_table(game):
    players = simkit.Table(game).players
    fast, slow = (match(["random"], game, players, compiled) for compiled in (True, False))
    tables = np.zeros((4 * players, players), int)
    together = fast.play(5, 0, tables, players, MOVES, 1000)
    assert not together.given_up
    for deal in range(4):
        record, table = transcript(slow, 5, deal * players), simkit.Table(game, seed=5, deal=deal)
        rows = together.trace[together.trace[:, 0] == deal * players]
        for played in fast.game.transcribe(rows, players):
            for made in played["moves"]:
                table.play(made["name"])
        assert table.over and table.rounds == fast.game.transcribe(rows, players)
        assert table.scores == record["scores"] == together.scores[deal * players].tolist()


@pytest.mark.parametrize("game", ["petir", "liars_dice", Auction])
def test_a_table_plays_alike_before_and_after_it_compiles(game, monkeypatch):
    def played(kind, deal):
        table, rng, seen = kind(game, seed=2, deal=deal), random.Random(deal), []
        while not table.over:
            seen.append((table.seat, table.legal, table.view()._raw.tolist()))
            table.play(rng.choice(table.legal))
        return table, (seen, table.rounds, table.scores, table.unfinished)

    monkeypatch.setattr(tables, "PATIENCE", 5)
    tables.compiler_of.cache_clear()

    def plain_table(game, *given, **named):
        return PlainTable(catalogue.get(game), *given, **named, looks_ahead=True)

    for deal in range(2):
        table, found = played(simkit.Table, deal)
        assert table._compiled and found == played(plain_table, deal)[1]


def test_a_compiled_table_leaves_an_error_to_plain_python(monkeypatch):
    class Brittle(simkit.Game):
        """Random play hardly ever finds the fault."""

        seats, moves = 2, 1000
        turns = simkit.field()

        def legal_moves(self):
            return range(1000)

        def play(self, move, rng):
            self.scores[0] += move
            self.turns += 1 + 0 // (self.scores[0] - 3 * 999)
            if self.turns == 3:
                self.end_round()

    monkeypatch.setattr(tables, "PATIENCE", 0)
    table = simkit.Table(Brittle, seed=1)
    assert table._compiled
    table.play(999), table.play(999)
    with pytest.raises(simkit.GameError, match=r"(?s)ZeroDivisionError.*scores \[1998, 0\]"):
        table.play(999)
    assert table.over and table.unfinished and table.rounds == []


BONUS = 1


class Counting(simkit.Game):
    seats, moves = 2, 1
    turns = simkit.field()

    def legal_moves(self):
        return [0]

    def play(self, move, rng):
        self.scores[0] += BONUS
        self.turns += 1
        if self.turns == 10:
            self.end_round()


def test_tables_share_machine_code_only_for_the_globals_that_they_began_with(monkeypatch):
    def finished(table):
        while not table.over:
            table.play(0)
        return table

    monkeypatch.setattr(tables, "PATIENCE", 5)
    across, waiting = simkit.Table(Counting), simkit.Table(Counting)
    with monkeypatch.context() as edit:
        edit.setitem(globals(), "BONUS", 5)
        assert finished(across).scores == [50, 0]
    later = finished(simkit.Table(Counting))
    assert later.scores == finished(waiting).scores == [10, 0]
    assert later._compiled and waiting._compiled


def test_variants_get_the_same_deals_whatever_was_played_before():
    def hands_by_round(rules, choose):
        table, found = simkit.Table("oh_hell", rules={"rounds": 3} | rules, seed=4), {}
        while not table.over:
            found.setdefault(table.view().round, list(table.view(2).hands[2]))
            table.play(choose(table.legal))
        return found

    first = hands_by_round({}, min)
    assert first == hands_by_round({"bonus": 3}, max) and first[0] != first[1]


def test_a_copy_of_a_table_plays_on_by_itself():
    table, rng = simkit.Table("pig", seed=3), random.Random(0)
    twins = [copy.deepcopy(table), pickle.loads(pickle.dumps(table))]
    moves = []
    while not table.over:
        moves.append(rng.choice(table.legal))
        table.play(moves[-1])
    for twin in twins:
        assert twin.scores == [0, 0]
        for move in moves:
            twin.play(move)
        assert twin.scores == table.scores

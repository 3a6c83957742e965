"""A sample depends only on what its seat has seen, or there is no look-ahead."""

import collections
import inspect
import itertools

import pytest
from helpers import cli, write

import simkit
from simkit.core import bundled
from simkit.engine.probing import secret_piles
from simkit.game import sampling
from simkit.games.oh_hell import BID, OhHell, suit
from simkit.lookup import catalogue


class Guess(simkit.Game):
    """Seat 0 moves, and seat 1 wins by naming what is then in seat 0's hand."""

    seats, moves = 2, 4
    hands = simkit.pile(4, per_seat=True, seen_by="owner")

    def legal_moves(self):
        return range(4)

    def play(self, move, rng):
        if self.seat == 0:
            self.hide(move, rng)
        else:
            self.scores[int(move == self.hands[0][0])] += 1
            self.end_round()
        self.seat = 1

    def hide(self, move, rng):
        self.hands[0].append(move)


class Cup(Guess):
    def hide(self, move, rng):
        self.hands[0].append(rng.below(4))


class Undealt(Guess):
    def begin_round(self, rng):
        cards = [0, 1, 2, 3]
        rng.shuffle(cards)
        self.hands[0], self.hands[1] = cards[:1], cards[1:2]

    def hide(self, move, rng):
        pass


class Burnt(Guess):
    stock = simkit.pile(4, seen_by="nobody")

    def begin_round(self, rng):
        self.stock = [0, 1, 2, 3]
        rng.shuffle(self.stock)
        self.hands[1].append(self.stock.pop())

    def hide(self, move, rng):
        del self.stock[-2:]
        self.hands[0].append(self.stock.pop())


class Pockets(Guess):
    """Seat 0's deck is 0 and 1, and seat 1's is 2 and 3."""

    decks = simkit.pile(2, per_seat=True, seen_by="nobody")

    def begin_round(self, rng):
        for seat in range(2):
            self.decks[seat] = [2 * seat, 2 * seat + 1]
            rng.shuffle(self.decks[seat])

    def hide(self, move, rng):
        self.hands[0].append(self.decks[0].pop())


@pytest.mark.parametrize(
    "game, possible",
    [
        (Guess, lambda own: {0, 1, 2, 3}),
        (Cup, lambda own: {0, 1, 2, 3}),
        (Undealt, lambda own: {0, 1, 2, 3} - {*own}),
        (Burnt, lambda own: {0, 1, 2, 3} - {*own}),
        (Pockets, lambda own: {0, 1}),
    ],
)
@pytest.mark.long
def test_each_card_that_may_be_hidden_is_imagined_equally_often(game, possible):
    by_look = collections.defaultdict(set)
    for seed in range(12):
        table, rng = simkit.Table(game, seed=seed), simkit.Rng.seeded(1)
        table.play(seed % 4)
        view = table.view()
        cards = tuple(view.sample(rng).hands[0][0] for _ in range(300))
        by_look[tuple(view.hands[1])].add(cards)
        counts = collections.Counter(cards)
        assert counts.keys() == possible(view.hands[1])
        assert min(counts.values()) > 0.7 * 300 / len(counts)
    assert {len(samples) for samples in by_look.values()} == {1}


@pytest.mark.parametrize("game, chance", [(Guess, 1 / 4), (Burnt, 1 / 3), (Pockets, 1 / 2)])
@pytest.mark.long
def test_search_guesses_as_well_as_it_honestly_can(game, chance):
    result = simkit.run_tournament(["search:samples=20", "random"], game=game, games=6000, seed=1)
    guesses = result.games.query("seat == 1 and strategy != 'random'")
    assert guesses.win.mean() == pytest.approx(chance, abs=0.03)


def test_cards_that_were_shown_and_dropped_are_not_imagined_again():
    class Dropped(Undealt):
        last = simkit.field()

        def begin_round(self, rng):
            cards = list(range(6))
            rng.shuffle(cards)
            self.hands[0], self.hands[1] = cards[:2], cards[2:3]

        def hide(self, move, rng):
            self.last = self.hands[0].pop()

    table, rng = simkit.Table(Dropped, seed=1), simkit.Rng.seeded(1)
    table.play(0)
    view = table.view()
    imagined = {view.sample(rng).hands[0][0] for _ in range(100)}
    assert imagined == {*range(6)} - {view.last, *view.hands[1]}


LEAKY = f"""
import simkit
SECRET = [0]

{inspect.getsource(Guess)}

class Leaky(Guess):
    def hide(self, move, rng):
        SECRET[0] = move
        self.hands[0].append(move)

    def resample(self, rng):
        if self.hands[0]:
            self.hands[0][0] = SECRET[0]
"""


@pytest.mark.filterwarnings("ignore:.*cannot be compiled")
@pytest.mark.long
def test_a_leak_fails_the_check_and_rules_out_only_what_looks_ahead():
    game = write("leaky.py", LEAKY) + "::Leaky"
    assert "give away 'hands'" in " ".join(cli("check", game, status=1).output.split())
    said = cli("tournament", "--game", game, "-s", "search", status=2).stderr
    assert "give away 'hands'" in said and "resample" in said
    result = simkit.run_tournament(game=game, games=20)
    assert result.standings.strategy.tolist() == ["random"]
    with pytest.raises(simkit.InputError, match="give away"):
        result.replay(0).review()


@pytest.mark.long
def test_a_deck_too_large_to_follow_is_refused_and_the_remedy_works():
    class Huge(Undealt):
        def begin_round(self, rng):
            cards = list(range(260))
            rng.shuffle(cards)
            self.hands[0], self.hands[1] = cards[:1], cards[1:2]
            self.keep(cards[2:])

        def keep(self, rest):
            pass

    class Kept(Huge):
        rest = simkit.pile(260, seen_by="nobody")

        def keep(self, rest):
            self.rest = rest

    with pytest.raises(simkit.InputError, match='seen_by="nobody"'):
        simkit.run_tournament(["search"], game=Huge, games=2)
    with pytest.warns(UserWarning, match="The searcher is left out"):
        assert set(simkit.run_tournament(game=Huge, games=2).standings.strategy) == {"random"}
    with pytest.warns(UserWarning, match="The searcher is left out"):
        assert set(simkit.balance(game=Huge, games=122).metrics.skill) == {"random", "trained"}
    view, rng = simkit.Table(Kept, seed=1).view(), simkit.Rng.seeded(1)
    assert len({view.sample(rng).hands[1][0] for _ in range(50)}) > 40


BUNDLED = [name for name in bundled.game_names() if name != "ratuki"]


@pytest.mark.parametrize("name", BUNDLED)
@pytest.mark.long
def test_no_bundled_game_leaks(name):
    game = catalogue.get(name)
    for players in {min(game.player_counts), game.default_players}:
        assert game.leak(game.rules_type(), players) == ""


@pytest.mark.parametrize("name", ["oh_hell", "crazy_eights"])
def test_random_games_find_the_decks_that_bundled_games_are_taken_to_have(name):
    game = catalogue.get(name)
    blank = game.blank_state(game.rules_type(), game.default_players)
    (found,), (taken,) = (
        game.conclusions.hold(secret_piles.groups_of, blank, None),
        sampling.by_deck(game.layout.regions),
    )
    assert found["kind"] == taken["kind"] and {*found["regions"]} <= {*taken["regions"]}


def test_oh_hell_imagines_no_card_of_a_suit_that_a_seat_did_not_follow():
    rng, tested = simkit.Rng.seeded(1), 0
    for seed in range(12):
        table, voids = simkit.Table(OhHell, seed=seed, rules={"rounds": 2}), set()
        while not table.over:
            view, move = table.view(), rng.choice(table.legal)
            voids = voids if view.played or view.trick else set()
            state = view.sample(rng)
            assert not any(suit(card) == led for s, led in voids for card in state.hands[s])
            cards = itertools.chain(*state.hands, state.stock, state.played, state.trick)
            assert sorted([*cards, state.turned]) == [*range(52)]
            if move < BID and view.trick and suit(move) != suit(view.trick[0]):
                voids.add((view.seat, suit(view.trick[0])))
            tested += bool(voids)
            table.play(move)
    assert tested > 300


class Patient(Undealt):
    """Seat 0 may swap its card for any, but only after it has played this run of moves."""

    run = (0,) * 12
    streak = simkit.field()

    def play(self, move, rng):
        if self.seat == 1:
            super().play(move, rng)
        elif self.streak == len(self.run):
            self.hands[0][0], self.seat = 3 - move, 1
        else:
            self.seat, self.streak = int(move != self.run[self.streak]), self.streak + 1

    def begin_round(self, rng):
        self.hands[0].append(0)


class Coded(Patient):
    run = (0, 1, 2, 3) * 3


class Insider(Patient.Strategy):
    def choose(self, view, rng):
        is_early = view.seat == 0 and view.streak < len(view.run)
        return view.run[view.streak] if is_early else rng.below(4)


@pytest.mark.long
def test_a_secret_that_random_play_seldom_reaches_is_kept_or_look_ahead_is_refused():
    field = [Insider, "search:samples=20"]
    games = simkit.run_tournament(field, game=Patient, games=2000, seed=1).games
    assert games.query("seat == 1").win.mean() == pytest.approx(1 / 4, abs=0.04)
    with pytest.raises(simkit.InputError, match="games of Insider .* give away 'hands'"):
        simkit.run_tournament(field, game=Coded, games=2)


class Purse(Guess):
    coins = simkit.field()

    def begin_round(self, rng):
        self.coins = rng.below(4)

    def legal_moves(self):
        return range(4 if self.seat else self.coins + 1)


class Mended(Purse):
    def resample(self, rng):
        if self.seat == 1:
            self.hands[0][0] = rng.below(self.coins + 1)


class Stacked(Guess):
    """The 3 is never among the first two."""

    def hide(self, move, rng):
        top, rest = [0, 1, 2], [3]
        rng.shuffle(top)
        self.hands[0] = top + rest


class Loaded(Guess):
    """A public coin says which way the hidden die leans."""

    coin = simkit.field()

    def hide(self, move, rng):
        self.coin = rng.below(2)
        self.hands[0].append(self.coin if rng.below(4) else 1 - self.coin)


class Forgetful(Guess):
    coin = simkit.field(seen_by="nobody")

    def begin_round(self, rng):
        self.coin = rng.below(2)

    def resample(self, rng):
        pass


@pytest.mark.parametrize(
    "game, words",
    [
        (Loaded, "depend on 'coin'"),
        (Purse, "'hands'"),
        (Stacked, "'hands'"),
        (Forgetful, "'coin'"),
        (Mended, ""),
    ],
)
@pytest.mark.long
def test_samples_that_no_game_could_be_in_are_refused(game, words):
    played = catalogue.get(game)
    why = played.cannot_sample(played.rules_type(), 2)
    assert (words in why and "resample" in why) if words else not why

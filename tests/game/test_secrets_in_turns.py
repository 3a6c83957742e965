"""What a seat has not seen reaches no sample: not through a pile, an answer or a local variable."""

import pytest
from card_games import Guessing, Throw
from planted import Bazaar

import simkit


class HeldCard(Guessing):
    def secret(self, rng):
        return self.deck.pop()


class HeldNumber(Guessing):
    def secret(self, rng):
        return self.deck[0].value


class Rolled(Guessing):
    dice = simkit.field(6)

    def secret(self, rng):
        self.dice = [rng.below(6) for _ in range(6)]  # which all see, and luck would never hit
        return rng.below(3)


class Whispered(Guessing):
    def secret(self, rng):
        return self.hide.ask(0)


class Picked(Guessing):
    def secret(self, rng):
        return self.pick.ask(0)


class KeptThrow(Guessing):
    """Across two turns."""

    fist = simkit.field(of=Throw, per_seat=True, seen_by="owner")
    throw = simkit.question(Throw, secret=True)

    def take_turn(self, rng):
        if self.fist[0] is None:
            self.fist[0] = self.throw.ask(0)
        else:
            super().take_turn(rng)

    def secret(self, rng):
        return self.fist[0]


class KeptCard(Guessing):
    chosen = simkit.field(of=Guessing.cards, seen_by="nobody")

    def begin_round(self, rng):
        self.chosen = self.cards[rng.below(3)]

    def secret(self, rng):
        return self.chosen


def views(game, count):
    """Of seat 1 as it must guess, each with the right guess."""
    for seed in range(count):
        table, rng = simkit.Table(game, seed=seed), simkit.Rng.seeded(seed)
        while table.seat == 0:
            table.play(rng.choice(table.legal))
        yield table.view()


def right_guess(view, seed):
    sample, rng = view.sample(simkit.Rng.seeded(seed)), simkit.Rng.seeded(0)
    for move in view.legal_moves():
        (state := sample.copy()).step(move, rng)
        if state.scores[1]:
            return move
    raise AssertionError("no guess wins")


@pytest.mark.parametrize(
    "game", [HeldCard, HeldNumber, Rolled, Whispered, Picked, KeptThrow, KeptCard]
)
def test_the_secret_is_invented_whatever_it_really_is(game):
    found = [[right_guess(view, seed) for seed in range(15)] for view in views(game, 4)]
    assert all(len(set(guesses)) == 3 for guesses in found)
    if game is not Rolled:  # whose views differ
        assert all(guesses == found[0] for guesses in found)


def test_an_answer_to_all_is_unheard_until_all_have_given_theirs():
    class AtOnce(Guessing):
        def take_turn(self, rng):
            first, second = self.throw.ask_all()
            self.scores[int(first is second)] += 1
            self.end_round()

    found = [[right_guess(view, seed) for seed in range(15)] for view in views(AtOnce, 4)]
    assert len(set(found[0])) == 3 and all(guesses == found[0] for guesses in found)


def test_a_seat_that_was_shown_the_card_knows_it():
    class Peeked(Guessing):
        def secret(self, rng):
            self.deck.show([self.deck[0]], to=1)
            return self.deck[0].value

    for view in views(Peeked, 3):
        card = view.sample(simkit.Rng.seeded(0)).deck[0]
        assert {right_guess(view, seed) for seed in range(8)} == {card.value}


def test_what_cannot_be_followed_rules_out_look_ahead_and_nothing_else():
    class ByIndex(Guessing):
        def begin_round(self, rng):
            cards = list(self.cards)
            self.deck = [cards.pop(rng.below(len(cards))) for _ in range(3)]

        def secret(self, rng):
            return self.deck[0]

    with pytest.raises(simkit.InputError, match="give away 'deck'.* rng.shuffle"):
        simkit.run_tournament(["search"], game=ByIndex, games=2, compiled=False)
    assert len(simkit.run_tournament(["random"], game=ByIndex, games=2, compiled=False).games) == 4


def test_others_and_teams_see_what_they_should():
    class Partners(Guessing):
        seats = 4
        brow = simkit.pile(of=Guessing.cards, per_seat=True, seen_by="others")
        plan = simkit.field(of=Guessing.cards, per_seat=True, seen_by="team")
        sign = simkit.field(per_seat=True, seen_by="team")

        @simkit.team
        def side(self, seat):
            return seat % 2

        def secret(self, rng):
            for seat in range(4):
                self.brow[seat].append(rng.choice(self.cards))
                self.plan[seat], self.sign[seat] = rng.choice(self.cards), seat
            return 0

        def resample(self, rng):
            pass

    view = simkit.Table(Partners, seed=1).view()
    sample = view.sample(simkit.Rng.seeded(1))
    assert [sample.brow[s] == view.brow[s] for s in (0, 2, 3)] == [True] * 3
    assert view.sign[3] == 3 and sample.plan[3] == view.plan[3] and view.brow[1].known() == []
    for unseen in lambda: view.brow[1][0], lambda: view.plan[0], lambda: view.sign[2]:
        with pytest.raises(simkit.SimkitError, match="a view cannot read"):
            unseen()


@pytest.mark.long
def test_search_wins_a_guess_as_often_as_chance_allows():
    result = simkit.run_tournament(["search:samples=9"], game=HeldNumber, games=3000, seed=1)
    assert result.games.query("seat == 1").win.mean() == pytest.approx(1 / 3, abs=0.03)


def test_a_late_leak_is_found():
    class Late(Guessing):
        turns = simkit.field()

        def take_turn(self, rng):
            self.turns += 1
            if self.turns == 60:
                self.deck = ["ABC"[rng.below(3)]]
            self.guess.ask(1)
            if self.turns == 80:
                self.end_round()

    with pytest.raises(simkit.InputError, match="give away 'deck'"):
        simkit.run_tournament(["search:samples=1"], game=Late, games=2, compiled=False)


@pytest.mark.parametrize("is_shown", [False, True])
def test_a_secret_upgrade_that_random_games_miss_ends_look_ahead(is_shown):
    class Upgrade(Guessing):
        vault = simkit.pile(of=Guessing.cards, seen_by="nobody")
        gate = simkit.question(range(5000))

        def take_turn(self, rng):
            if self.seat == 0 and self.gate.ask(0) == 77:
                self.vault.append(self.cards[self.pick.ask(0).value - 1])
                self.vault.show(None if is_shown else [])
            if self.seat == 1:
                super().take_turn(rng)
            self.seat = 1

        def secret(self, rng):
            return 0

    table = simkit.Table(Upgrade, seed=1)
    table.play("gate 77"), table.play("pick B")
    if is_shown:
        assert table.view().vault.known() == ["A"]
        return
    for peek in table.view().vault.known, lambda: table.view().sample(simkit.Rng.seeded(1)):
        with pytest.raises(simkit.SimkitError, match="by name after a secret pick"):
            peek()


def test_a_sample_has_the_options_of_the_view_where_an_unseen_roll_decides_them():
    class Checker(Bazaar.Strategy):
        def choose(self, view, rng):
            moves = view.legal_moves()
            assert all(view.sample(rng).legal_moves() == moves for _ in range(5))
            return rng.choice(moves)

    simkit.run_tournament([Checker], game=Bazaar, games=1000, seed=1, progress=False)

"""House rules are short subclasses, which the engine, views, search and replays all follow."""

import naive_petir as naive
import numpy as np
import pytest
from helpers import match, transcript

import simkit
from simkit import petir


class TwoSteps(petir.Game):
    def disc_at(self, trick):
        return super().disc_at(2 * trick)


class HigherStruck(petir.Game):
    def strike_order(self, card, position):
        number = petir.number(card)
        return 2 * abs(number - self.disc) + (number < self.disc)


class LeftLeads(petir.Game):
    def next_leader(self, struck):
        return (struck + 1) % self.players


class AnyColour(petir.Game):
    def legal_moves(self):
        return petir.cards(self.hand)


class Moon(petir.Game):
    def round_score(self, seat):
        takers = [each for each in range(self.players) if self.taken_down[each]]
        if len(takers) != 1:
            return super().round_score(seat)
        pile = self.points(self.taken_down[takers[0]])
        return super().round_score(seat) + (-pile if seat == takers[0] else pile)


class ToTarget(petir.Game):
    limit: int = simkit.rule(60, 10, 500)

    def finished(self):
        return min(self.scores) <= -self.limit


class Squared(petir.Game):
    def stake(self, card):
        return -(super().stake(card) ** 2)


HOUSES = TwoSteps, HigherStruck, LeftLeads, AnyColour, Moon, ToTarget, Squared


def follow_round(house, record, rules, leader):
    """As the rulebook and the house rule tell it. Returns how often the house rule told."""
    hands, players = [list(hand) for hand in record["hands"]], len(record["hands"])
    piles = {
        kind: [c for c in record["extra"] if naive.animal(c, rules["dogs"]) == kind]
        for kind in "CD"
    }
    disc, scores, down, told = rules["start"], [0] * players, [0] * players, 0
    for trick in record["tricks"]:
        cards = list(trick["cards"])
        for position, card in enumerate(cards):
            hand = hands[(leader + position) % players]
            revokes = card[0] != cards[0][0] and any(held[0] == cards[0][0] for held in hand)
            assert house is AnyColour or not revokes
            hand.remove(card)
            told += revokes
        numbers = list(map(naive.number, cards))
        position = usual = naive.struck(numbers, disc)
        if house is HigherStruck:
            position = naive.struck([9 - number for number in numbers], 9 - disc)
        seat, icon = (leader + position) % players, record["layout"][disc - 1]
        assert trick["struck"] == seat
        taken = [cards.pop(position)] if icon == "O" else piles[icon]
        gain = sum(naive.points(card, icon == "O", "penalty") for card in taken)
        scores[seat] += -gain * gain if house is Squared else gain
        down[seat] += gain * (icon != "O")
        piles[icon] = []
        for card in cards:
            piles[naive.animal(card, rules["dogs"])].append(card)
        disc, leader = (disc + (house is TwoSteps)) % 8 + 1, (seat + (house is LeftLeads)) % players
        told += position != usual or house in (TwoSteps, LeftLeads, ToTarget, Squared)
    if house is Moon and np.count_nonzero(down) == 1:
        scores = [
            score - own if own else score + sum(down)
            for score, own in zip(scores, down, strict=True)
        ]
        told += 1
    assert record["scores"] == scores
    return told


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("house", HOUSES)
@pytest.mark.long
def test_a_house_rule_is_played_replayed_and_searched(house):
    told = 0
    for players in 3, 4:
        played = match(["random"], house, players)
        for number in range(40):
            game = transcript(played, 1, number)
            for index, record in enumerate(game["rounds"]):
                told += follow_round(house, record, game["rules"], index % players)
            totals = np.cumsum([record["scores"] for record in game["rounds"]], axis=0)
            assert totals[-1].tolist() == game["scores"]
            if house is ToTarget:
                assert [total.min() <= -60 for total in totals] == [False] * (len(totals) - 1) + [
                    True
                ]
            else:
                assert len(totals) == players
        assert f"totals {game['scores']}" in str(game)
    assert told
    result = simkit.run_tournament(
        ["search:samples=10", *["random"] * 3], game=house, lineup=True, games=40, seed=1
    )
    assert result.standings.set_index("strategy").ci_low["search:samples=10"] > 0.4


@pytest.mark.parametrize("house", HOUSES)
def test_look_ahead_follows_the_house_rule(house):
    """With the true hands, a sample's steps lead where the table's own moves do."""
    table, rng = simkit.Table(house, seed=2, rules={"layout": "OOOOCOOO"}), simkit.Rng.seeded(0)
    state = petir.sample(table.view(), rng)
    state._dealt[:] = table._state._dealt
    while not table.rounds:
        view = table.view()
        assert (state.seat, state.legal, state.disc, state.target) == (
            view.seat,
            view.legal,
            view.disc,
            view.target,
        )
        table.play(card := rng.choice(view.legal_moves()))
        petir.step(state, card)
    assert state.over and state.scores.tolist() == table.rounds[0]["scores"]


@pytest.mark.long
def test_search_plays_the_changed_game_and_not_the_usual_one():
    class Reversed(petir.Game):
        def round_score(self, seat):
            return -super().round_score(seat)

    for searcher in "search:samples=20", "sampler:samples=20":
        assert simkit.compare(searcher, "random", "random", game=Reversed, seed=1).verdict == "a"
    assert simkit.compare("duck", "random", "random", game=Reversed, seed=1).verdict == "b"


def test_voids_claim_nothing_where_colour_need_not_be_followed():
    table = simkit.Table(AnyColour, seed=1)
    for _ in range(39):
        table.play(table.legal[-1])
        assert not table.view().voids.any() and table.view().legal == table.view().hand


def test_a_subclass_that_changes_nothing_plays_the_same_games():
    class Same(petir.Game):
        pass

    usual, same = (
        simkit.run_tournament(
            ["planner", "random"], game=game, games=400, seed=1, rules={"side": "B"}
        )
        for game in ("petir", Same)
    )
    assert usual.games.score.equals(same.games.score)


@pytest.mark.long
def test_a_house_rule_is_checked_compared_reviewed_and_stored(without_ladders):
    assert simkit.check(ToTarget).ok
    study = simkit.balance(
        game=["petir", TwoSteps], strategies=["random"], players=4, games=2000, seed=1
    )
    assert set(study.metrics.variant) == {"Petir", "Two Steps"}
    game = simkit.run_tournament(["random"], game=Moon, games=4, seed=1).replay(0)
    assert game.review(50).mistake.any()
    assert str(simkit.load(game.save("game.json"))) == str(game)


def test_a_house_rule_that_breaks_the_bounds_is_told():
    class Nine(petir.Game):
        def disc_at(self, trick):
            return 5 + trick

    with pytest.raises(simkit.GameError, match=r"disc_at\(4\) gives 9"):
        simkit.run_tournament(["random"], game=Nine, games=4)


def test_a_stake_reads_the_struck_players_hand_as_its_view_did():
    class Long(petir.Game):
        def stake(self, card):
            return -petir.count(self.hand & petir.colour_mask(petir.colour(card)))

    table, said = simkit.Table(Long, seed=1), []
    while not table.rounds:
        said.append(table.view().stake(table.legal[0]))
        table.play(table.legal[0])
    for index, trick in enumerate(table.rounds[0]["tricks"]):
        assert trick["points"] == said[4 * index + (trick["struck"] - trick["leader"]) % 4]


def test_a_stake_may_be_a_numpy_number():
    class FromTable(petir.Game):
        def stake(self, card):
            return np.array(super().stake(card))[()]

    tables = np.tile(np.arange(4) % 2, (3, 1))
    house, usual = (
        match(["counter", "planner"], game, compiled=False).play(1, 0, tables).scores
        for game in (FromTable, "petir")
    )
    assert house.tolist() == usual.tolist()


def test_a_house_rule_is_played_out_by_its_own_steps():
    class Clockwise(petir.Game):
        def next_leader(self, struck):
            return (self.leader + 1) % self.players

    view, rng = simkit.Table(Clockwise, seed=1).view(), simkit.Rng.seeded(1)
    assert simkit.play_randomly(state := view.sample(rng), rng) and state.leader == 10 % 4
    with pytest.raises(Exception, match="take a state first"):
        simkit.play_randomly(view, rng)

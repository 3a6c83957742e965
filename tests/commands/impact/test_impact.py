"""`simkit impact`, on games whose truths are known."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import NASTY_LABELS, ROOT, cli
from planted import COLUMNS, FAIR, PLANTED, Bazaar, Shopper, bazaar, equal

import simkit
from simkit.commands.impact import dealt, games, prices
from simkit.lookup import catalogue, entries
from simkit.runs.pool import Pool

PLANTED_FILE = ROOT / "tests/planted.py"


def run(strategy=Shopper, **given):
    return simkit.impact(strategy, **{"seed": 1, "progress": False} | given)


def verdicts(result):
    return dict(zip(result.options.option, result.options.verdict, strict=True))


class Doors(simkit.Game):
    """Seat 0 opens a door, and wins with that door's chance. The first hands are one card each."""

    seats = 2
    moves = ("gold", "silver", "tin", "lead")
    hand = simkit.pile(1, per_seat=True, seen_by="owner", names=("two", "ten", "ace"))

    def begin_round(self, rng):
        deck = [0, 1, 2]
        rng.shuffle(deck)
        for seat in range(2):
            self.hand[seat].append(deck[seat])

    def legal_moves(self):
        return [0, 1, 2]

    def play(self, move, rng):
        chance = (0.8, 0.4, 0.2)[move] + 0.1 * (self.hand[0][0] - self.hand[1][0])
        self.scores[0 if rng.random() < chance else 1] = 1
        self.end_round()


class First(Doors.Strategy):
    def choose(self, view, rng):
        return view.legal_moves()[0]


def test_the_figures_are_those_that_can_be_worked_out():
    result = run(First, games=20_000)
    gold, *others = result.options.itertuples()
    assert (gold.question, gold.option, gold.offered, gold.taken) == ("move", "gold", 0.5, 1)
    assert gold.ci_low < (0.8 - 0.4) / 2 < gold.ci_high and gold.verdict == "must have"
    assert [(row.option, row.ban_cost, row.verdict) for row in others] == [
        ("silver", 0, "never taken"),
        ("tin", 0, "never taken"),
    ]
    assert list(result.dealt.card) == ["ace", "ten", "two"]
    for row, gain in zip(result.dealt.itertuples(), (0.225, 0, -0.225), strict=True):
        assert row.ci_low < gain < row.ci_high < row.ci_low + 0.04


def test_a_strategy_that_ignores_or_fails_under_its_ban_is_named():
    class Blind(Doors.Strategy):
        def choose(self, view, rng):
            return 0

    class Brittle(Doors.Strategy):
        def choose(self, view, rng):
            return view.legal_moves()[2]

    results = [run(Blind, games=4000, compiled=compiled) for compiled in (True, False)]
    gold = results[0].options.iloc[0]
    assert gold.ci_low < (0.8 - 0.3) / 2 < gold.ci_high and "even when barred" in str(results[0])
    pd.testing.assert_frame_equal(results[0].options, results[1].options)
    broken = run(Brittle, games=200, out="run")
    assert broken.options.ban_cost.isna().all() and "IndexError" in str(broken)


def test_planted_cards_are_found_and_a_leaders_trophy_is_ordinary():
    wanted = dict.fromkeys([row[0] for row in FAIR], "ordinary") | {"Trophy": "ordinary"}
    wanted |= {"Bargain": "must have", "Ruin": "never taken", "Lure": "trap"}
    assert sum(verdicts(run(seed=seed, games=8000)) == wanted for seed in range(20)) >= 19


@pytest.mark.long
def test_equal_cards_are_not_flagged_and_their_intervals_hold_together():
    found = [run(equal(30)[1], seed=seed, games=1200).options for seed in range(20)]
    assert sum(((o.ci_low < 0) & (o.ci_high > 0)).all() and len(o) == 30 for o in found) >= 19


def test_games_that_are_not_played_again_would_have_come_out_the_same(monkeypatch):
    quick = run(games=600).options
    monkeypatch.setattr(games, "_could_differ", lambda _, offered, __: np.ones(offered.shape, bool))
    pd.testing.assert_frame_equal(run(games=600, workers=1).options, quick)


@pytest.mark.parametrize(
    "game, entry", [("petir", "random"), ("petir", "learned"), ("pig", "steady")]
)
def test_only_the_barred_seat_goes_without_and_only_by_choice(game, entry):
    played, pool, numbers = catalogue.get(game), Pool(1), np.arange(3, 400, 3)
    ready = pool.prepare(played, entries.resolve(played, entry))
    match = pool.match(played, played.rules(None), 4, ready).watched(is_tallied=True)
    if entry != "learned":
        match, tables = match.watched(1, True, numbers), np.zeros((len(numbers), 4), np.int64)
    tally = (
        games._play_without(match, 1, numbers, 1)
        if entry == "learned"
        else match.play(1, 0, tables)
    ).tally
    taken = tally[:, :, played.move_count + 1]
    assert not taken[np.arange(len(numbers)), numbers % 4].any() and taken.sum() > 30


def test_the_intervals_of_dealt_cards_hold_together_where_seats_differ():
    rng, held = np.random.default_rng(0), 0
    for _ in range(200):
        hands = rng.random((600, 2, 8)) < np.array([0.2, 0.6])[:, None]
        wins = rng.random(600) < 0.7 + 0.1 * (hands[:, 0, 0] * 1.0 - hands[:, 1, 0])
        results = np.column_stack([wins, ~wins]).astype(float)
        totals = sum(dealt.sums(hands[n : n + 20], results[n : n + 20]) for n in range(0, 600, 20))
        found = dealt.table(list("abcdefgh"), totals, 1200)
        truth = 0.1 * (found.card == "a")
        held += ((found.ci_low < truth) & (truth < found.ci_high)).all()
    assert 182 <= held < 200


def test_new_prices_are_proved_and_only_their_cells_change():
    rows = "".join(
        f'"{name}";{cost}; {points};{upkeep}\r\n' for name, cost, points, upkeep in FAIR + PLANTED
    )
    Path("stall.csv").write_bytes(
        before := f"\ufeffMy; cards\r\n\r\nName;Cost;points;upkeep\r\n{rows}".encode()
    )
    game, shopper = bazaar(Path("stall.csv").absolute())
    result = run(shopper, adjust="Cost", out="run")
    assert result.changes == {"Bargain.cost": 5, "Ruin.cost": 3}
    after = before.replace(b'Bargain";2', b'Bargain";5').replace(b'Ruin";6', b'Ruin";3')
    assert result.cards.read_bytes() == after and Path("stall.csv").read_bytes() == before
    again = verdicts(run(shopper, rules=result.changes, seed=2))
    assert again["Bargain"] == again["Ruin"] == "ordinary"
    assert run(shopper, adjust="cost", keep="ruin").changes == {"Bargain.cost": 5}
    unmended = run(shopper, adjust="upkeep", games=8000)
    assert unmended.changes["Bargain.upkeep"] > 0 and "to mend Ruin." in str(unmended)


@pytest.mark.parametrize("first", [1, 4, 5, 8, 37, 99])
def test_the_nearest_number_is_found_in_few_tries(first):
    tried, card = set(), prices.Card("must have", 0, [range(1, 100), range(-1, -4, -1)])

    def judge(value):
        tried.add(value)
        return "must have" if value < first else "ordinary" if value < first + 2 else "never taken"

    assert prices.nearest(card, judge, set()) == first and len(tried) < 24


def test_a_change_that_fails_its_proof_is_tried_further_or_dropped():
    def prove(changes, attempt):
        rows = [(move, move == 0 and value > 1) for move, value in changes.items()]
        return [
            pd.Series({"move": m, "verdict": "ordinary" if ok else "unclear"}) for m, ok in rows
        ]

    cards = dict.fromkeys((0, 1), prices.Card("must have", 0, [range(1, 9)]))
    changes, proof = prices.mend(cards, lambda c, m: "ordinary" if m in c else "must have", prove)
    assert changes == {0: 2} and len(proof) == 1


def test_an_interrupted_run_resumes_to_the_same_and_loads(monkeypatch):
    whole, calls = run(adjust="cost", games=8000), []

    def interrupt(self, *given):
        calls.append(given)
        if len(calls) % 40 == 0:
            raise KeyboardInterrupt

    monkeypatch.setattr("simkit.report.progress.Progress.advance", interrupt)
    with pytest.raises(simkit.Interrupted):
        run(adjust="cost", games=8000, out="run")
    with pytest.raises(simkit.NotEnoughData, match="--resume"):
        simkit.load("run")
    with pytest.raises(simkit.InputError, match="margin was 0.1"):
        run(game=Bazaar, out="run", resume=True, margin="20%")
    while not Path("run/report.html").exists():
        try:
            run(game=Bazaar, out="run", resume=True)
        except simkit.Interrupted:
            continue
    assert len(calls) > 80
    for table in "options", "prices", "proof":
        pd.testing.assert_frame_equal(getattr(simkit.load("run"), table), getattr(whole, table))


def test_the_new_table_is_the_one_that_was_tested(monkeypatch):
    def interrupt(self, *given):
        raise KeyboardInterrupt

    file = Path("stall.csv").absolute()
    pd.DataFrame(FAIR + PLANTED, columns=COLUMNS).to_csv(file, index=False)
    with monkeypatch.context() as patch, pytest.raises(simkit.Interrupted):
        patch.setattr("simkit.report.progress.Progress.advance", interrupt)
        run(bazaar(file)[1], adjust="cost", games=4000, rules={"Ruin.cost": 9}, out="run")
    file.write_text(file.read_text().replace("Tower,6", "Tower,1"))
    game, shopper = bazaar(file)
    result = run(shopper, game=game, out="run", resume=True)
    assert "Tower,6" in result.cards.read_text() and "not tested: Ruin." in str(result)


def test_cards_of_two_tables_that_only_one_seat_gets():
    class Duel(simkit.Game):
        seats = 4
        units = simkit.cards([{"name": "Orc", "power": 5}, {"name": "Elf", "power": 4}])
        spells = simkit.cards([{"name": "Bolt", "power": 9}])
        moves = ("Orc", "Elf", "Bolt")

        def legal_moves(self):
            return [0, 1, 2]

        def power(self, move):
            return self.units[move].power if move < 2 else self.spells[0].power

        def play(self, move, rng):
            self.scores[0 if rng.below(10) < self.power(move) else 1] = 1
            self.end_round()

    class Best(Duel.Strategy):
        def choose(self, view, rng):
            return max(view.legal_moves(), key=view.power)

    result = run(Best, margin=0.2, adjust="power", keep="Elf", out="run")
    assert "Too strong where it is on offer: Bolt." in str(result)
    result = run(Best, margin=0.06, adjust="power", keep="Elf", out="both")
    assert result.changes == {"Bolt.power": 7} and "Bolt,7" in result.cards.read_text()


def test_a_score_is_judged_against_the_same_deal():
    class Alone(Doors):
        seats = 1

        def begin_round(self, rng):
            pass

        def play(self, move, rng):
            self.scores[0] = 3 - move + rng.below(100)
            self.end_round()

    assert "scores less on 100 without gold" in str(run(First, game=Alone, games=400))


def test_the_command_gives_json_and_refuses_what_it_cannot_do():
    flags = "impact", "--game", f"{PLANTED_FILE}::Bazaar", "-s", f"{PLANTED_FILE}::Shopper"
    found = json.loads(cli(*flags, "--games", 400, "--json", "--out", "run").stdout)
    assert found["options"][0]["option"] == pd.read_csv("run/options.csv").option[0] == "Bargain"
    for more, said in [
        (["--adjust", "cots"], "cost"),
        (["--adjust", "name"], "holds no numbers"),
        (["--question", "sell"], "buy"),
        (["--keep", "Hut"], "Add --adjust"),
        (["--margin", "10"], "10%"),
        (["-s", "random"], "one strategy"),
    ]:
        assert said in cli(*flags, *more, status=2).stderr
    assert "no turns" in cli("impact", "--game", "ratuki", status=2).stderr
    assert "cards of a table" in cli("impact", "--game", "pig", "--adjust", "a", status=2).stderr


def test_a_game_without_a_choice_is_refused():
    class Corridor(Doors):
        def legal_moves(self):
            return [0]

    with pytest.raises(simkit.InputError, match="nothing can be barred"):
        run(None, game=Corridor, out="run")
    assert not Path("run/manifest.json").exists()


@pytest.mark.long
def test_names_stay_text_and_many_cards_fit_a_phone(visit):
    rows = [(name, 2, 6, 0) for name in NASTY_LABELS] + [(f"c{n}", n % 7, 2, 0) for n in range(193)]
    result = run(bazaar(rows)[1], games=200, out="run")
    page = visit("run/report.html", 360, "dark")
    assert (
        page.evaluate("document.documentElement.scrollWidth") <= 360 and len(result.options) > 150
    )
    assert all(name in page.text_content("body") for name in NASTY_LABELS)
    assert "'=1+1" in set(pd.read_csv("run/options.csv").option)


@pytest.mark.long
def test_by_default_a_player_is_trained_and_a_search_checks_it():
    result = run(None, game=Doors, games=2000, out="run")
    gold = result.options.iloc[0]
    assert (gold.option, gold.verdict, gold.second_verdict) == ("gold", "must have", "must have")
    assert (
        f"mcts guided by {result.player}" in str(result) and Path("run/player/weights.npz").exists()
    )


@pytest.mark.long
def test_a_search_plans_around_its_ban():
    class Fork(simkit.Game):
        """Left wins by the ladder and else loses. Right is a draw."""

        seats = 2
        moves = ("left", "right", "ladder", "pit")
        is_left = simkit.field()

        def legal_moves(self):
            return [2, 3] if self.is_left else [0, 1]

        def play(self, move, rng):
            self.is_left, self.scores[0] = move == 0, (0, 0, 1, -1)[move]
            if move:
                self.end_round()

    found = run("mcts:iterations=20", game=Fork, games=200).options.set_index("option")
    assert found.ban_cost["ladder"] == found.ban_cost["left"] == 0.25

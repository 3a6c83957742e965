import random

import naive_ratuki as naive
import numpy as np
import pytest
from helpers import cli, match, strategy_file, transcript

import simkit
from simkit import ratuki
from simkit.core.seat import MOVES
from simkit.ratuki.clock import decision_time

LADDER = ["random", "greedy", "shedder", "sniper", "blocker", "planner"]
STEADY = "reflexes.spread_ms=0,reflexes.slip=0"


def run(strategies, **options):
    return simkit.run_tournament(strategies, game="ratuki", seed=1, **options)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
def test_the_referee_accepts_games_under_random_options(players):
    rng, ends = random.Random(players), set()
    for _ in range(25):
        reflexes = ["reflexes=novice", "reflexes=expert", STEADY]
        seats = [f"{name}:{rng.choice(reflexes)}" for name in rng.choices(LADDER, k=players)]
        played = match(seats, "ratuki", players, **naive.random_rules(rng))
        for number in range(20):
            record = transcript(played, rng.getrandbits(40), number)
            naive.follow_game(record)
            ends |= {r["end"] for r in record["rounds"]}
    assert ends == {"out", "stuck", "timeout"}


def test_figures_count_what_the_transcript_shows():
    result = run(["greedy", "random"], games=8)
    for number, rows in result.games.groupby("game_id"):
        record = result.replay(number)
        naive.follow_game(record)
        events = [event for r in record["rounds"] for event in r["events"]]
        for row in rows.itertuples():
            own = [e for e in events if e["seat"] == row.seat]
            assert row.misses == sum(e["action"] == "miss" for e in own)
            assert row.captures == sum(e["action"] == "play" and e["value"] == 5 for e in own)
            assert len(own) <= row.decisions <= len(own) + row.rounds
            assert (row.rounds, row.duration_ms) == (
                len(record["rounds"]),
                sum(r["ms"] for r in record["rounds"]),
            )
            assert (
                row.rounds_stuck
                == sum(r["end"] == "stuck" for r in record["rounds"])
                == row.rounds - row.rounds_out
            )


@pytest.mark.parametrize("players", [2, 5])
@pytest.mark.parametrize("entry", ["greedy", f"greedy:{STEADY}"])
def test_identical_players_win_equally_from_every_seat(players, entry):
    seats = run(
        [entry], players=players, games=30_000, rules={"speed": True, "styles": ["digit"]}
    ).seats
    assert np.abs(seats.win_rate - 1 / players).max() < 0.01


@pytest.mark.parametrize("faster", ["greedy:reflexes=expert", "greedy:reflexes.reaction_ms=290"])
def test_the_faster_player_wins_more(faster):
    standings = run(["greedy", faster], games=2000).standings
    assert list(standings.strategy) == [faster, "greedy"] and list(standings.tier) == [1, 2]


@pytest.mark.parametrize("opponent", ["random", "greedy"])
def test_planner_wins_at_equal_reflexes(opponent):
    best = run(["planner", *[opponent] * 3], lineup=True, games=2000).standings.iloc[0]
    assert best.strategy == "planner" and best.ci_low > 0.3


def test_reaction_times_have_the_stated_mean_and_spread():
    traits = np.array(ratuki.Reflexes(reaction_ms=400, spread_ms=90)._words())
    times = [
        decision_time(traits, 1, bits) for bits in map(random.Random(0).getrandbits, [63] * 20_000)
    ]
    assert (np.mean(times), np.std(times)) == pytest.approx((400, 90), abs=2)


def test_each_reflex_takes_the_time_that_it_says():
    times = {"reaction_ms": 1, "spread_ms": 0, "choice_ms": 0, "reach_ms": 10, "draw_ms": 100}
    entry = (
        "random:"
        + ",".join(f"reflexes.{k}={v}" for k, v in times.items())
        + ",reflexes.read_dice_ms=1000"
    )
    for slip, extra in ((0, 0), (1, 11)):
        played = match([f"{entry},reflexes.slip={slip}"], "ratuki", 2, styles=["dice"], wilds=0)
        events = [e for e in transcript(played)["rounds"][0]["events"] if e["seat"] == 0]
        assert {e["ms"] - e["seen_ms"] - extra for e in events} == {1011, 2011}
        for event, following in zip(events, events[1:], strict=False):
            pause = 10 if event["action"] == "miss" else 0 if event["drawn"] is None else 100
            assert following["seen_ms"] == event["ms"] + pause


@pytest.mark.parametrize(
    "body, rules",
    [
        ("return ratuki.WAIT", []),
        ("return ratuki.moves(view.discards)[0]", ["--set", "discard=any"]),
    ],
)
def test_idle_tables_stop_at_the_time_limit_and_are_flagged(body, rules):
    file = strategy_file(body, game="ratuki")
    output = cli(
        "tournament", "--game", "ratuki", "-s", file, "--games", 8, "--out", "run", *rules
    ).output
    assert "8 of 8 games are unfinished" in output
    games = simkit.load("run").games
    assert (
        games.unfinished.all()
        and (games.duration_ms == 600_000).all()
        and (games.rounds_timeout == 1).all()
    )


def test_games_without_a_score_stop_at_the_round_limit():
    result = run(["random"], games=4, rules={"counts": [5, 5, 5, 5, 0], "wilds": 0})
    assert result.games.unfinished.all() and (result.games.rounds == 100).all()
    assert result.standings.unfinished.tolist() == [16]


@pytest.mark.parametrize(
    "body, complaint",
    [
        ("return ratuki.discard(view.hand[0])", "a card in the hand fits"),
        ("return ratuki.play(view.hand[0], 0, view.hand[0] or 3)", "does not fit the table"),
        ("return ratuki.play(0, 0)", "a wild's value"),
        ("return 60", "not a move"),
    ],
)
def test_faults_are_explained(body, complaint):
    file = strategy_file(body, game="ratuki")
    message = cli("tournament", "--game", "ratuki", "-s", file, status=1).stderr
    assert complaint in message and "stacks:" in message and "simkit replay" in message


def test_a_policy_cannot_choose_its_reflexes():
    with pytest.raises(simkit.InputError, match="cannot define 'reflexes'"):
        type("Cheat", (ratuki.Strategy,), {"reflexes": ratuki.Reflexes("expert")})

    class Sly(ratuki.Strategy):
        def __init__(self):
            self.reflexes = ratuki.Reflexes("expert")

    assert Sly().reflexes == ratuki.Reflexes()
    assert Sly(reflexes="novice").reflexes.reaction_ms == 420
    with pytest.raises(simkit.InputError, match="Unknown numeric parameter"):
        simkit.tune("planner", game="ratuki", parameters=["reflexes.reaction_ms"])


def test_a_view_shows_the_own_hand_and_no_deck_order():
    views = []

    class Spy(ratuki.Strategy):
        def choose(self, view, rng):
            views.append(view)
            return ratuki.random_move(view.plays | view.discards, rng)

    played = match([Spy], "ratuki", compiled=False, speed=True)
    decks = transcript(played)["rounds"][0]["decks"]
    assert [view.hand.tolist() for view in views[:4]] == [deck[:3] for deck in decks]
    for view in views:
        owned = [sum(view.unplayed(seat, card) for card in range(6)) for seat in range(4)]
        assert owned == (view.hand_sizes + view.deck_sizes + view.discard_sizes).tolist()
        assert sum(owned) + view.won.sum() + view.heights.sum() == 4 * 35
    first = views[0]
    views.clear()
    played.play(99, 0, np.zeros((1, 4), int), 1, MOVES, 9999)
    views[0]._raw[ratuki.View.hand.offset :][:3] = first.hand
    differing = [
        name
        for name in ratuki.View._fields
        if not np.array_equal(getattr(first, name), getattr(views[0], name))
    ]
    assert set(differing) <= {"legal", "plays"}

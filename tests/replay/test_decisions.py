"""`Result.decisions`, against the same games played move by move at a table."""

import warnings

import numpy as np
import pandas as pd
import pytest
from helpers import strategy_file

import simkit
from simkit import petir
from simkit.games.oh_hell import OhHell
from simkit.replay import decisions


class Clash(simkit.Game):
    """Its fields are named like columns, and one is secret."""

    seats = (3,)
    moves = 3
    pace: float = simkit.rule(0.5, 0, 1)
    move = simkit.field()
    secret = simkit.field(seen_by="nobody")
    own = simkit.field(per_seat=True, seen_by="owner")

    def legal_moves(self):
        return range(1 + self.move)

    def play(self, move, rng):
        self.own[self.seat] = self.secret = rng.below(100)
        self.scores[self.seat] += move
        self.move, self.seat = rng.below(3), (self.seat + 1) % self.players
        if max(self.scores) > 5:
            self.end_round()


class TwoSteps(petir.Game):
    def disc_at(self, trick):
        return super().disc_at(2 * trick)


class First(simkit.BatchStrategy):
    def choose_many(self, observations, masks):
        return masks.argmax(axis=1)


@pytest.mark.parametrize(
    "game, field, players, compiled",
    [
        ("petir", ["duck", "random"], 3, True),
        ("petir", [First, "random"], 4, True),
        (TwoSteps, ["random"], 4, False),
        (OhHell, ["bidder", "random"], 4, True),
        (Clash, ["random"], 3, True),
        (Clash, ["random"], 3, False),
    ],
)
@pytest.mark.long
def test_each_row_is_what_the_mover_saw(game, field, players, compiled):
    game = "oh_hell" if game is OhHell else game
    setup = {"game": game, "players": players, "compiled": compiled}
    result = simkit.run_tournament(field, games=12, seed=3, **setup)
    frame = result.decisions(games=7, compiled=compiled)
    assert frame.game_id.is_monotonic_increasing and set(frame.game_id) == set(range(7))
    ours = ["game_id", "round", "seat", "strategy", "move", "choices", "step"]
    assert list(frame)[-2:] == ["move_name", "legal_moves"]
    assert list(frame)[:7] == ours and not any("secret" in name for name in frame)
    seated = result.games.set_index(["game_id", "seat"])
    for number, rows in frame.groupby("game_id"):
        table = simkit.Table(game, players, seed=3, deal=number // players)
        for row in rows.to_dict("records"):
            view, moves = table.view(), table._game.layout.moves
            assert row.pop("move_name") == moves[row["move"]]
            assert row.pop("legal_moves") == tuple(moves[move] for move in view.legal_moves())
            names = {
                name: getattr(view, name)
                for name in dir(view)
                if name in str(list(row)[7:] + ["round"])
            }
            for column in {*row} - {*ours} | {"round", "seat"}:
                assert row[column] == eval(column, names | {"view": view}), column
            assert row["choices"] == len(table.legal)
            assert row["strategy"] == seated.strategy[number, row["seat"]]
            table.play(row["move"])
        assert table.over and table.scores == seated.score[number].tolist()


def test_pieces_add_up_and_observations_are_the_environments(monkeypatch):
    result = simkit.run_tournament(["greedy", "random"], games=400, seed=1, out="run")
    whole = simkit.load("run").decisions()
    assert len(whole) == 400 * 160 and {"icon", "position", "trick", "disc"} <= set(whole)
    monkeypatch.setattr(decisions, "_PIECE_BYTES", 1 << 20)
    pieces = list(result.iter_decisions(workers=3))
    assert len(pieces) > 5
    pd.testing.assert_frame_equal(pd.concat(pieces, ignore_index=True), whole)
    seen, table = result.decisions(1, observations=True), petir.Table(seed=1)
    for row in seen.to_dict("records"):
        assert (row["observation"] == petir.observation(table.view())).all()
        assert np.flatnonzero(row["mask"]).tolist() == table.legal
        table.play(row["move"])


def test_code_must_be_given_again_and_play_as_it_did():
    strategy_file("return petir.cards(view.legal)[0]")
    simkit.run_tournament(["bot.py", "random"], games=40, seed=1, out="run")
    with pytest.raises(simkit.InputError, match="Name it again"):
        simkit.load("run").decisions()
    assert set(simkit.load("run").decisions(strategies="bot.py").strategy) == {"Bot", "random"}
    strategy_file("return petir.cards(view.legal)[-1]")
    with pytest.raises(simkit.InputError, match="has changed"):
        simkit.load("run").decisions(strategies="bot.py")


def test_unrepeatable_games_and_a_game_without_turns_are_refused():
    strategy_file("return random.choice(petir.cards(view.legal))", top="import random")
    with warnings.catch_warnings(action="ignore"):
        result = simkit.run_tournament(["bot.py"], games=8, seed=1)
        with pytest.raises(simkit.RunError, match="replays with the scores"):
            result.decisions()
    race = simkit.run_tournament(["random"], game="ratuki", games=40)
    for ask in race.decisions, lambda: race.explain("random"):
        with pytest.raises(simkit.InputError, match="has no turns"):
            ask()

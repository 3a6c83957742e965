"""Who plays: the strongest that can be afforded, a stronger one, and either under other rules."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from simkit.commands.impact.journal import Job, Journal
from simkit.commands.train import quick
from simkit.core.entrant import Entrant
from simkit.core.match import Match
from simkit.core.options import GameRules
from simkit.learning import network, player, trained
from simkit.runs import versus_field
from simkit.runs.run import Run
from simkit.runs.store import write_file

TRAINED, FURTHER, FOLDER = "trained", "trained for longer", "player"

_DUEL, _DUEL_DEALS = 600, 10**10  # blocks of games, and the first of them


def _edge(match: Match, seed: int, blocks: int) -> list[float]:
    """A worker's job: by how much entrant 0 does better than entrant 1, with its interval."""
    _, lead, edge = versus_field.intervals_of(
        versus_field.measure(match, seed, _DUEL_DEALS, blocks)
    )
    return list(edge if match.sides.has_winners else lead)


class Players:
    def __init__(self, run: Run[Any], journal: Journal, decisions: int) -> None:
        self._run, self._journal, self._decisions = run, journal, decisions
        self._game, self._pool, self._setup = run.game, run.pool, run.setup
        self._rules, self._count = run.game.rules(run.setup["rules"]), run.setup["players"]

    @functools.cached_property
    def main(self) -> Entrant:
        """By default a player that is trained here, unless a ready one clearly beats it."""
        best, *others = self._run.match.entrants
        for other in others:
            best = other if self._duel(other, best)[0] > 0 else best
        if self._setup["is_named"] or not self._decisions:
            return best
        new = self._network(TRAINED, self._stored)
        return best if self._duel(new, best)[2] < 0 else new

    def match(self, entrant: Entrant, rules: GameRules | None = None) -> Match:
        return self._pool.match(self._game, rules or self._rules, self._count, [entrant])

    def adapted(self, rules: GameRules, share: float) -> Match:
        """A network knows no prices, so it first practises under these rules."""
        if (own := self._own) is None or rules == self._rules:
            return self.match(self.main, rules)
        practised = replace(own, weights=self._train(own, rules, share * self._decisions))
        return self.match(self._network(self.main.label, practised), rules)

    def further_trained(self) -> Entrant | None:
        """None if it turns out weaker than the main player."""
        self._run.bar.say("Training the player for longer, to check the surprising verdicts.")
        weights = self._train(self._stored, self._rules, self._decisions, is_shown=True)
        found = self._network(FURTHER, replace(self._stored, weights=weights))
        return found if self._duel(found, self.main)[0] > 0 else None

    @property
    def is_main_trained_here(self) -> bool:
        return self.main.label == TRAINED and not self._setup["is_named"]

    @property
    def _own(self) -> trained.TrainedPlayer | None:
        """The main player's network, if it has one that can be trained here."""
        named = vars(self.main.strategy).get("_trained")
        found = self._stored if self.is_main_trained_here else named
        return found if self._decisions else None

    def _duel(self, one: Entrant, other: Entrant) -> Sequence[float]:
        def make() -> Any:
            match = self._pool.match(self._game, self._rules, self._count, [one, other])
            return partial(_edge, match, self._setup["seed"], blocks)

        blocks = max(30, min(_DUEL, self._setup["games"] or _DUEL))
        job = Job(f"{one.label} against {other.label}", blocks * self._run.sides.count, make)
        return list(self._journal.results([job])[0])

    @functools.cached_property
    def _stored(self) -> trained.TrainedPlayer:
        """It is kept in the run's folder, where any command can enter it."""
        folder = self._run.store.path / FOLDER
        if not (folder / trained.PLAYER).exists():
            self._run.bar.say("Training a player. To name one instead, use -s.")
            settings = [{"rules": self._setup["rules"], "players": self._count}]
            inputs = self._game.describe_features([(self._rules, self._count)])
            features = self._game.features(inputs)
            blank = network.untrained(features, self._setup["seed"], network.NARROW)
            weights = network.over(blank, network.shapes(features, network.NARROW))
            new = trained.TrainedPlayer("", trained.about(self._game, inputs, settings), weights)
            weights = self._train(new, self._rules, self._decisions, is_new=True, is_shown=True)
            for name, data in trained.files(new.about, weights):
                write_file(folder / name, data)
        return trained.TrainedPlayer.read(folder, str(folder))

    def prepared(self, entrant: Entrant) -> Entrant:
        return self._pool.prepare(self._game, [entrant], self._rules, self._count)[0]

    def _network(self, label: str, own: trained.TrainedPlayer) -> Entrant:
        features = self._game.features(own.about["inputs"])
        made = player.entrant(self._game.learners[0], features, own.weights)
        return self.prepared(replace(made, label=label))

    def _train(
        self,
        start: trained.TrainedPlayer,
        rules: GameRules,
        decisions: float,
        is_new: bool = False,
        is_shown: bool = False,
    ) -> network.Network:
        features, bar = self._game.features(start.about["inputs"]), self._run.bar
        strangers = player.STRANGERS * (self._run.sides.count > 2)
        learner = player.entrant(self._game.learners[1], features, start.weights, strangers)
        match, found = self.match(self.prepared(learner), rules), start.weights
        seed = int(np.random.SeedSequence([self._setup["seed"], is_new]).generate_state(1)[0])
        if is_shown:
            bar.start(0, bar.done, work=decisions)
        given = match, seed, int(decisions), start.weights, is_new
        for step in quick.train(*given, self._pool.map, self._pool.workers):
            found = step.weights
            bar.advance(step.games, step.decisions if is_shown else None)
        return found

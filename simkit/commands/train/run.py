"""A player that teaches itself, by self-play or against fixed opponents."""

import itertools
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from typing import Any, Unpack

import numpy as np

from simkit.commands.train import checkpoint, practice
from simkit.commands.train.result import Training
from simkit.core import text
from simkit.core.adapter import GameAdapter
from simkit.core.entrant import Entrant
from simkit.core.features import Features
from simkit.core.match import Match
from simkit.core.options import GameRules, RulesLike
from simkit.core.sides import BY_WIN
from simkit.errors import InputError, RunError
from simkit.jit.blocks import aligned
from simkit.learning import experience, network, player, ppo, trained
from simkit.learning.gradient import gradient
from simkit.lookup import entries
from simkit.lookup.catalogue import Choice
from simkit.runs import manifests, variants
from simkit.runs.code_changes import Replayed
from simkit.runs.run import Execution, NewResultsFolder, Run
from simkit.runs.store import PathName
from simkit.runs.versus_field import BlockResults, intervals_of

DEFAULT_MINUTES = 2.0
_FIRST_GAMES = 40  # games, which show the size of scores and the length of a game
_TESTS, _LAST_TEST = 12, 40_000  # points on the curve; games for the last, at most
_SMALL_TEST = 150  # games; a larger one gets at most a tenth of those since the last
_SAVE_EVERY = 3.0  # seconds
_SHORT = 10  # minutes


def train(
    game: Choice = None,
    *,
    against: entries.Entries | None = None,
    games: int | float | str | None = None,
    minutes: float | None = None,
    objective: str | None = None,
    vary: Mapping[str, Any] | None = None,
    players: int | None = None,
    seed: int | None = None,
    rules: RulesLike = None,
    out: PathName | NewResultsFolder | None = None,
    resume: bool = False,
    progress: bool = True,
    **execution: Unpack[Execution],
) -> Training:
    """Train a player for `games`, or for `minutes` (by default 2). Enter it as `result.entry`.

    It plays copies of itself, or else sits alone among opponents drawn from `against`. `objective`
    is "win" or "score": its lead over its opponents, or with none its own. `vary` gives values for
    rule options or "players", as for `balance`, and it learns all combinations.

    >>> print(train("pig", games=100_000, seed=1))
    """
    if games is not None and minutes is not None:
        raise InputError("Give the training's length as --games or as --minutes, not both.")
    own: dict[str, Any] = {
        "players": players,
        "games": None if games is None else text.count("games", games, manifests.MAX_GAMES),
        "minutes": None if minutes is None else text.number("minutes", minutes, 0.01, 10**6),
        "objective": objective,
        "vary": [variants.typed(key, values) for key, values in vary.items()] if vary else None,
    }
    if resume:
        run = _TrainingRun.reopen(out, [game], against, seed=seed, rules=rules, **own)
        return run.execute(progress, execution)
    played = entries.choose_game(game, against)
    base, own["players"] = played.rules(rules), played.players(players)
    start = [variants.VariantBase("", played, base)]
    listed = variants.grid(start, vary) if vary else [variants.changed(played, base, "", {})]
    opponents = entries.resolve(played, against)
    settings = [{"rules": v["rules"], "players": v["players"] or own["players"]} for v in listed]
    sides = [played.sides(played.rules(s["rules"]), s["players"]) for s in settings]
    for each in sides:
        entries.refuse_opponents(played, each, opponents, "--against")
    own |= {
        "minutes": own["minutes"] or (None if games else DEFAULT_MINUTES),
        "objective": min(each.objective(objective) for each in sides),  # "score" if any needs it
        "settings": settings,
        "sides": sides[0],
        "self_play": not opponents,
    }
    own["width"] = _width_for(own["minutes"])
    entrants = entries.distinct(opponents or _yardstick(played))
    return _TrainingRun.begin(out, played, base, seed, entrants, **own).execute(progress, execution)


def _width_for(minutes: float | None) -> int:
    """A wide network learns more from each game, and a narrow one plays more in a short time."""
    return network.NARROW if minutes and minutes <= _SHORT else network.WIDTH


def _yardstick(game: GameAdapter) -> list[Entrant]:
    """Its best strategy that does not search."""
    return [e for e in entries.resolve(game, game.study().skills) if not e.is_slow][-1:]


class _TrainingRun(Run[Training]):
    kind, folder = "train", checkpoint.FOLDER

    def result(self) -> Training:
        return Training(self.store)

    @cached_property
    def _settings(self) -> list[tuple[GameRules, int]]:
        return [(self.game.rules(s["rules"]), s["players"]) for s in self.setup["settings"]]

    @cached_property
    def _features(self) -> Features:
        if "player" not in self.setup:
            described = self.game.describe_features(self._settings)
            self.setup["player"] = trained.about(self.game, described, self.setup["settings"])
        features = self.game.features(self.setup["player"]["inputs"])
        self.setup["shapes"] = network.shapes(features, self._width)
        return features

    @property
    def _width(self) -> int:
        return int(self.setup.get("width", network.WIDTH))

    @property
    def _shapes(self) -> list[tuple[int, int]]:
        return network.shapes(self._features, self._width)

    @cached_property
    def _matches(self) -> list[Match]:
        """To practise under each setting, and last, to be tested under the first."""
        blank = network.over(network.untrained(self._features, 0, self._width), self._shapes)
        is_crowded = all(self.game.sides(*setting).count > 2 for setting in self._settings)
        strangers = player.STRANGERS * (self.setup["self_play"] and is_crowded)
        learners = [player.entrant(c, self._features, blank, strangers) for c in self.game.learners]
        learned, recorder, *others = self.pool.prepare(
            self.game, [*learners, *self.entrants], *self._settings[0]
        )
        self.keep_modes(others)
        seated = [recorder] if self.setup["self_play"] else [recorder, *others]
        practice = [self.pool.match(self.game, *setting, seated) for setting in self._settings]
        return [*practice, self.pool.match(self.game, *self._settings[0], [learned, *others])]

    def _weights(self, now: checkpoint.Checkpoint) -> network.Network:
        return network.over(now.optimizer.weights, self._shapes)

    def _begin(self) -> checkpoint.Checkpoint:
        weights = network.untrained(self._features, self.setup["seed"], self._width)
        optimizer = ppo.Optimizer(weights, weights.copy(), 0 * weights, 0 * weights)
        count = len(self._settings)
        now = checkpoint.Checkpoint(optimizer, weights, [1.0] * count, steps_a_game=100.0)
        warm_up = self._practise(now, _FIRST_GAMES * count)
        is_for_wins = self.setup["objective"] == BY_WIN
        now.scales = [
            experience.typical_lead([p.results for p in each], is_for_wins) for each in warm_up
        ]
        now.steps_a_game = (
            sum(len(p.tape.steps) for each in warm_up for p in each) / _FIRST_GAMES / count
        )
        now.has_late_points = ppo.has_late_points(
            experience.Joiner()([p.tape for each in warm_up for p in each])
        )
        if not now.steps_a_game:
            raise InputError(f"No player of {self.game.title} had a choice, so none can learn.")
        return now

    def _size(self, now: checkpoint.Checkpoint) -> int:
        """Of the next batch. A short training gets small ones, so that it has some hundreds."""
        count, wanted = len(self._settings), self.setup["games"] or manifests.MAX_GAMES
        full = now.recipe.batch / now.steps_a_game
        size = min(full, max(wanted / 200, now.recipe.step / now.steps_a_game))
        return int(min(max(1, round(size / count)) * count, wanted - now.games))

    def _practise(self, now: checkpoint.Checkpoint, size: int) -> list[list[practice.Practice]]:
        """By setting. How it is cut into jobs changes nothing."""
        count, jobs = len(self._settings), []
        weights = network.over(now.playing, self._shapes)
        for index, share in enumerate(practice.pieces(range(now.games, now.games + size), count)):
            given = self._matches[index], self.setup["seed"], weights, now.scales[index]
            play = partial(practice.practise, *given, now.recipe.fade)
            jobs.append([
                partial(play, int(len(g) * now.steps_a_game), g)
                for g in practice.pieces(share, -(-self.pool.workers // count))
            ])  # fmt: skip
        done = self.pool.map(itertools.chain(*jobs))
        return [list(itertools.islice(done, len(each))) for each in jobs]

    def replay(self, doubted: Sequence[int]) -> Iterator[Replayed]:
        """A checkpoint has a digest of the batch that its weights played."""
        if self.store.parts and not (now := checkpoint.Checkpoint.read(self.store)).is_final:
            yield self._size(now), _digest(self._practise(now, self._size(now))) == now.digest

    def _done(self, now: checkpoint.Checkpoint) -> float:
        games, minutes = self.setup["games"], self.setup["minutes"]
        return float(now.games / games if games else min(now.seconds / 60 / minutes, 1))

    def play(self) -> None:
        now = checkpoint.Checkpoint.read(self.store) if self.store.parts else self._begin()
        if now.is_final:
            return
        self._warm_up(now)
        with ThreadPoolExecutor(self.pool.workers + 1) as threads:
            self._learn(now, threads)
        self._test(now, max(now.games // 10, 400))
        now.is_final = True
        self._save(now)

    def _warm_up(self, now: checkpoint.Checkpoint) -> None:
        """Compile the rest before the clock starts."""
        tape = experience.blank(0, 1, 0)
        scratch = network.over(now.optimizer.weights.copy(), self._shapes)
        gradient(self._weights(now), tape, np.arange(0), np.zeros(0), 0.0, scratch)
        practice.test(self._matches[-1], 0, self._weights(now), range(1))
        self._practise(now, 1)

    def _learn(self, now: checkpoint.Checkpoint, threads: ThreadPoolExecutor) -> None:
        began, saved = time.monotonic() - now.seconds, 0.0
        self.bar.start(self.setup["games"] or 0, now.games, work=1 - self._done(now))
        batch = self._practise(now, size := self._size(now))
        while (done := self._done(now)) < 1:
            self._test_if_due(now, done)
            if time.monotonic() >= saved + _SAVE_EVERY:
                now.digest, saved = _digest(batch), time.monotonic()
                self._save(now)
            tapes = [played.tape for each in batch for played in each]
            rng = np.random.default_rng([self.setup["seed"], now.games])
            pace = ppo.settings_at(done, self.setup["objective"], now.recipe)
            steps, now.playing = sum(len(t.steps) for t in tapes), aligned(now.optimizer.weights)
            now.steps_a_game = (now.steps_a_game + steps / size) / 2 or 1.0
            now.games += (played := size)
            update = partial(now.optimizer.update, self._shapes, tapes, pace, rng)
            learning = threads.submit(update, threads.map if self.pool.workers > 1 else map)
            if self.pool.workers == 1:  # so nothing may overlap
                learning.result()
            batch = self._practise(now, size := self._size(now))
            learning.result()
            if not np.isfinite(now.optimizer.weights).all():
                raise RunError("The weights overflowed. Give the game's large fields `values=`.")
            now.seconds = time.monotonic() - began
            self.bar.advance(played, self._done(now) - done)

    def _test_if_due(self, now: checkpoint.Checkpoint, done: float) -> None:
        is_tested = now.history and now.history[-1][0] == now.games  # just before a resume
        if done >= len(now.history) / _TESTS and not is_tested:
            usual = round(4 * now.recipe.batch / now.steps_a_game)
            affordable = max(now.games // (10 * len(now.history) + 1), _SMALL_TEST)
            self._test(now, max(40, min(usual, affordable)))

    def _test(self, now: checkpoint.Checkpoint, games: int) -> None:
        """Each test has deals of its own."""
        match = self._matches[-1]
        first = practice.TESTED + 10**6 * len(now.history)
        blocks = range(first, first - (-min(games, _LAST_TEST) // match.sides.count))
        given = match, self.setup["seed"], self._weights(now)
        jobs = (partial(practice.test, *given, b) for b in practice.pieces(blocks, 8))
        found = BlockResults(*map(np.concatenate, zip(*self.pool.map(jobs), strict=True)))
        rate, lead, edge = intervals_of(found)
        tested = len(blocks) * match.sides.count
        more = [found.fair_share.mean(), *edge[1:], found.score.mean()]
        cut = int(found.unfinished.sum())
        now.history.append([now.games, *rate, *lead, tested, cut, *map(float, more)])

    def _save(self, now: checkpoint.Checkpoint) -> None:
        """Only the newest is kept."""
        file, data = f"{self.folder}/part-{now.games:012d}-{int(now.is_final)}.npz", now.encode()
        if file not in (part["file"] for part in self.store.parts):
            self.store.replace_parts(self.folder, file, data, games=now.games)


def _digest(batch: list[list[practice.Practice]]) -> int:
    return zlib.crc32(
        b"".join(practice.results.scores.tobytes() for each in batch for practice in each)
    )

"""One learner's side at many tables, as a Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike

from simkit.core import text
from simkit.engine.loop import GameProgress
from simkit.envs.vector import VectorEnv
from simkit.errors import InputError
from simkit.jit.struct import Ints

_MODES = {mode.value.lower(): mode for mode in AutoresetMode}


class SeededTables(VectorEnv):
    """Each table has a seed of its own. Its line-up is by side, and moves on with each deal."""

    def _begin(self) -> None:
        self.seeds, self.deals = self.seed + self._all, np.zeros_like(self._all)

    def _next_deals(self, tables: Ints) -> tuple[Ints, Ints, Ints]:
        seeds, deals, count = self.seeds[tables], self.deals[tables], len(self._lineup)
        self.deals[tables] += 1
        places = (np.arange(count) - (seeds % count + deals)[:, None]) % count
        return seeds, deals, self._batch.match.sides.by_seat(self._lineup[places])

    def _points(self) -> Ints:
        """A team's total is its best member's."""
        sides = self._batch.match.sides
        return sides.by_seat(sides.best(self._batch.scores)).copy()


class GymEnv(gymnasium.vector.VectorEnv):
    def __init__(self, tables: SeededTables, autoreset_mode: AutoresetMode | str) -> None:
        written = (
            str(getattr(autoreset_mode, "value", autoreset_mode)).replace("_", "").replace("-", "")
        )
        self.autoreset_mode = _MODES[text.choice("autoreset_mode", written, _MODES)]
        self.metadata = {"autoreset_mode": self.autoreset_mode}
        self._tables, batch, spaces = tables, tables._batch, gymnasium.spaces
        self.num_envs, largest = len(tables.seats), batch.observer.largest
        self.single_observation_space = spaces.Box(-largest, largest, (batch.observer.size,))
        self.single_action_space = spaces.Discrete(batch.game.move_count)
        batched = gymnasium.vector.utils.batch_space
        self.observation_space = batched(self.single_observation_space, self.num_envs)
        self.action_space = batched(self.single_action_space, self.num_envs)
        self._has_ended = np.zeros(self.num_envs, bool)
        """Episodes whose end has been reported, and that are still to be reset."""

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """A table with a seed starts that seed's deals from the first; the others go on.

        One number stands for `[seed, seed + 1, ...]`. `options["reset_mask"]` picks the tables.
        """
        tables, picked = self._tables, self._picked(options or {})
        seeds = self._seeds(seed)
        for table in np.flatnonzero(picked).tolist() if seed is not None else ():
            if (own := seeds[table]) is not None:
                tables.seeds[table], tables.deals[table] = own, 0
        if isinstance(seed, (int, np.integer)):
            super().reset(seed=int(seed))
        tables._deal(np.flatnonzero(picked))
        tables._observe()
        self._has_ended[picked] = False
        return tables.observations, self._info()

    def _picked(self, options: dict[str, Any]) -> np.ndarray:
        mask = np.asarray(options.get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.dtype != bool or mask.shape != (self.num_envs,):
            raise InputError(f"reset_mask needs {self.num_envs} bools, one for each table.")
        return mask

    def _seeds(self, seed: Any) -> Sequence[int | None]:
        if seed is None:
            return []
        if np.ndim(seed) == 0:
            first = text.integer("seed", seed, 0, 2**63 - 1 - self.num_envs)
            return range(first, first + self.num_envs)
        if len(seed) != self.num_envs:
            raise InputError(f"Give one seed, or {self.num_envs}: one for each table.")
        return [None if each is None else text.integer("seed", each, 0) for each in seed]

    def step(
        self, actions: ArrayLike
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        tables, seats, waiting = self._tables, self._tables.seats, self._has_ended
        if self.autoreset_mode == AutoresetMode.DISABLED and waiting.any():
            raise InputError(
                f"The game at table {waiting.argmax()} is over. Reset it first, with "
                'reset(options={"reset_mask": terminated | truncated}).'
            )
        rewards, done = tables._play(actions)
        done, cut, last = done & ~waiting, tables.unfinished & ~waiting, {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP:
            last = self._last_looks(done, seats) if done.any() else {}
            tables._deal(np.flatnonzero(done))
        else:
            tables._deal(np.flatnonzero(waiting))
            self._has_ended = done.copy()
        tables._observe()
        own = np.where(waiting, 0, rewards[tables._all, seats])
        return tables.observations, own, done & ~cut, cut, self._info() | last

    def _last_looks(self, done: np.ndarray, seats: Ints) -> dict[str, Any]:
        batch, ended = self._tables._batch, np.flatnonzero(done)
        rows, final = batch.rows[ended], np.full(self.num_envs, None)
        rows[:, GameProgress._size] = seats[ended]  # the learner looks, whoever moved last
        seen, _ = batch.observer.many(rows, GameProgress._size, np.arange(len(ended)))
        for table, numbers in zip(ended, seen, strict=True):
            final[table] = numbers
        return {"final_obs": final, "_final_obs": done, "final_info": {}, "_final_info": done}

    def _info(self) -> dict[str, Any]:
        masks = self._tables.masks.view(np.int8)
        return {"action_mask": masks, "_action_mask": np.ones(self.num_envs, bool)}

"""One learner's seat at many tables, as a Gymnasium vector environment."""

from typing import Any

import gymnasium
import numpy as np

from simkit.core import text
from simkit.turns.stepping import Progress
from simkit.turns.vector import VectorEnv


class GymEnv(gymnasium.vector.VectorEnv):
    metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.SAME_STEP}  # noqa: RUF012

    def __init__(self, tables: VectorEnv) -> None:
        self._tables, hall, spaces = tables, tables._hall, gymnasium.spaces
        self.num_envs, largest = len(tables.seats), hall.observer.largest
        self.single_observation_space = spaces.Box(-largest, largest, (hall.observer.size,))
        self.single_action_space = spaces.Discrete(hall.game.move_count)
        batched = gymnasium.vector.utils.batch_space
        self.observation_space = batched(self.single_observation_space, self.num_envs)
        self.action_space = batched(self.single_action_space, self.num_envs)

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        """A seed starts that seed's deals from the first; without one, the next deals follow."""
        tables = self._tables
        if seed is None:
            tables._paid[:] = 0
            tables._deal(tables._all)
        else:
            tables._restart(text.whole("seed", seed, 0))
        return tables.observations, self._info()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        tables, seats = self._tables, self._tables._hall.movers.copy()
        rewards, done = tables._play(actions)
        ended, last = np.flatnonzero(done), {}
        if len(ended):
            rows, final = tables._hall.rows[ended], np.full(self.num_envs, None)
            rows[:, Progress._size] = seats[ended]  # the learner looks, whoever moved last
            seen, _ = tables._hall.observer.many(rows, Progress._size, np.arange(len(ended)))
            for table, numbers in zip(ended, seen, strict=True):
                final[table] = numbers
            last = {"final_obs": final, "_final_obs": done, "final_info": {}, "_final_info": done}
        tables._deal(ended)
        own, cut = rewards[tables._all, seats], tables.unfinished
        return tables.observations, own, done & ~cut, cut, self._info() | last

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self._tables.masks, "_action_mask": np.ones(self.num_envs, bool)}

"""Petir as a PettingZoo AEC environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from pettingzoo import AECEnv

from simkit.core import text
from simkit.core.entrant import Entrant
from simkit.core.wins import WIN, share, winners
from simkit.errors import InputError
from simkit.petir.bots import Bots
from simkit.petir.encoding import SIZE, observation
from simkit.petir.options import MAX_POINTS, MAX_ROUNDS
from simkit.petir.table import Table

_LARGEST = 40.0 * MAX_POINTS * MAX_ROUNDS


class PetirEnv(AECEnv):
    metadata = {"name": "petir_v1", "render_modes": ["ansi", "human"], "is_parallelizable": False}

    def __init__(
        self, table: Table, opponents: Mapping[int, Entrant], reward: str, render_mode: str | None
    ) -> None:
        super().__init__()
        self._table, self._next_deal = table, 0
        self._opponents = [opponents.get(seat) for seat in range(table.players)]
        self._reward = text.choice("reward", reward, ("win", "score"))
        self.render_mode = render_mode and text.choice(
            "render_mode", render_mode, ("ansi", "human")
        )
        self._seats = {f"player_{s}": s for s in range(table.players) if s not in opponents}
        if not self._seats:
            raise InputError("Leave at least one seat without an opponent, for the learner.")
        self.possible_agents = list(self._seats)
        self.observation_spaces = {agent: _observation_space() for agent in self._seats}
        self.action_spaces = {agent: gymnasium.spaces.Discrete(40) for agent in self._seats}

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed starts that seed's deals from the first; without one, the next deal follows."""
        old, deal = self._table, self._next_deal if seed is None else 0
        self._table = Table(old.players, old.rules, old.seed if seed is None else seed, deal)
        self._bots, self._next_deal = Bots(self._table, self._opponents), deal + 1
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}
        self._let_bots_play()

    def _let_bots_play(self) -> None:
        while not self._table.over and self._bots.move() is not None:
            continue
        self.agent_selection = self.agents[0] if self._table.over else f"player_{self._table.seat}"

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        view = self._table.view(self._seats[agent])
        mask = (view.legal >> np.arange(40) & 1).astype(np.int8)
        return {"observation": observation(view), "action_mask": mask}

    def step(self, action: Any) -> None:
        """An illegal action raises and changes nothing; it is never scored as a loss."""
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        table, mover, before = self._table, self.agent_selection, self._table.scores
        table.play(np.asarray(action).item())
        self._let_bots_play()
        gains = np.subtract(table.scores, before)
        if self._reward == "win":
            top = winners(table.scores, table.players) if table.over else 0
            gains = np.array([share(top, seat) / WIN for seat in range(table.players)])
        self.rewards = {agent: float(gains[seat]) for agent, seat in self._seats.items()}
        self.terminations = dict.fromkeys(self.agents, table.over)
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        shown = (
            f"final scores: {self._table.scores}" if self._table.over else repr(self._table.view())
        )
        if self.render_mode == "ansi":
            return shown
        print(shown, end="\n\n")
        return None

    def close(self) -> None:
        """There is nothing to release."""


def _observation_space() -> Any:
    numbers = gymnasium.spaces.Box(-_LARGEST, _LARGEST, (SIZE,), np.float32)
    mask = gymnasium.spaces.Box(0, 1, (40,), np.int8)
    return gymnasium.spaces.Dict({"observation": numbers, "action_mask": mask})

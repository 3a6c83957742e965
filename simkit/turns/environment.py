"""Any turn-based game as a PettingZoo AEC environment."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from pettingzoo import AECEnv

from simkit.core import text
from simkit.core.entrant import Entrant
from simkit.core.wins import WIN, share, winners
from simkit.errors import InputError
from simkit.turns import encoding
from simkit.turns.bots import Bots
from simkit.turns.table import Table


class Environment(AECEnv):
    def __init__(
        self, table: Table, opponents: Mapping[int, Entrant], reward: str, render_mode: str | None
    ) -> None:
        super().__init__()
        self._table, self._next_deal, game = table, 0, table._game
        self._observer: encoding.Observer = game.encoder(table)
        name, modes = f"{game.name}_v{encoding.VERSION}", ["ansi", "human"]
        self.metadata = {"name": name, "render_modes": modes, "is_parallelizable": False}
        self._opponents = [opponents.get(seat) for seat in range(table.players)]
        self._reward = text.choice("reward", reward, ("win", "score"))
        self.render_mode = render_mode and text.choice(
            "render_mode", render_mode, ("ansi", "human")
        )
        self._seats = {f"player_{s}": s for s in range(table.players) if s not in opponents}
        if not self._seats:
            raise InputError("Leave at least one seat without an opponent, for the learner.")
        self.possible_agents = list(self._seats)
        self.observation_spaces = {agent: self._observation_space() for agent in self._seats}
        self.action_spaces = {
            agent: gymnasium.spaces.Discrete(game.move_count) for agent in self._seats
        }

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed starts that seed's deals from the first; without one, the next deal follows."""
        old, deal = self._table, self._next_deal if seed is None else 0
        self._table = Table(
            old._game, old.players, old.rules, old.seed if seed is None else seed, deal
        )
        self._bots, self._next_deal = Bots(self._table, self._opponents), deal + 1
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}
        self._let_bots_play()
        self.terminations = dict.fromkeys(self.agents, self._table.over)  # before any agent's move

    def _let_bots_play(self) -> None:
        while not self._table.over and (move := self._bots.choose()) is not None:
            self._table.play(move)
        self.agent_selection = self.agents[0] if self._table.over else f"player_{self._table.seat}"

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        view = self._table.view(self._seats[agent])
        mask = np.zeros(self._table._game.move_count, np.int8)
        mask[view.legal_moves()] = 1
        return {"observation": self._observer(view), "action_mask": mask}

    def step(self, action: Any) -> None:
        """An illegal action raises and changes nothing; it is never scored as a loss."""
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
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
        self.terminations = dict.fromkeys(self.agents, table.over and not table.unfinished)
        self.truncations = dict.fromkeys(self.agents, table.unfinished)
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        shown = (
            f"final scores: {self._table.scores}"
            if self._table.over
            else self._table._seen_by(self._table.seat)
        )
        if self.render_mode == "ansi":
            return shown
        print(shown, end="\n\n")
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _observation_space(self) -> Any:
        largest, size = self._observer.largest, self._observer.size
        numbers = gymnasium.spaces.Box(-largest, largest, (size,), np.float32)
        mask = gymnasium.spaces.Box(0, 1, (self._table._game.move_count,), np.int8)
        return gymnasium.spaces.Dict({"observation": numbers, "action_mask": mask})

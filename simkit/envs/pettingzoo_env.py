"""Any turn-based game as a PettingZoo AEC environment."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike
from pettingzoo import AECEnv

from simkit.core import text
from simkit.core.match import Match
from simkit.core.seat import Status
from simkit.core.sides import BY_SCORE
from simkit.engine.table_batch import TableBatch
from simkit.jit.struct import Ints
from simkit.learning import encoding

_TABLE = np.zeros(1, np.int64)


class PettingZooEnv(AECEnv):
    def __init__(
        self, match: Match, lineup: Ints, seed: int, reward: str | None, render_mode: str | None
    ) -> None:
        super().__init__()
        self._batch, self._lineup = TableBatch(match, 1, match.players), lineup
        self._seed, self._next_deal, modes = seed, 0, ["ansi", "human"]
        name = f"{match.game.name}_v{encoding.VERSION}"
        self.metadata = {"name": name, "render_modes": modes, "is_parallelizable": False}
        self._reward = match.sides.objective(reward, "reward")
        self.render_mode = render_mode and text.choice("render_mode", render_mode, modes)
        self._seats = {f"player_{s}": int(s) for s in np.flatnonzero(lineup == self._batch.free)}
        self.possible_agents = list(self._seats)
        self.observation_spaces = {agent: self._observation_space() for agent in self._seats}
        self.action_spaces = {
            agent: gymnasium.spaces.Discrete(match.game.move_count) for agent in self._seats
        }

    def observation_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> gymnasium.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """A seed starts that seed's deals from the first; without one, the next deal follows."""
        if seed is not None:
            self._seed, self._next_deal = text.integer("seed", seed, 0), 0
        first, self._next_deal = self._next_deal * len(self._lineup), self._next_deal + 1
        self._batch.deal(_TABLE, self._seed, first, _TABLE, self._lineup)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}
        self._paid = [0] * len(self._lineup)
        self._take_stock()
        self._is_unplayed = self._status != Status.GOING
        """Whether opponents ended the game. It then gets one step that only pays its rewards."""
        if self._is_unplayed:
            self.terminations = dict.fromkeys(self.agents, False)
            self.truncations = dict.fromkeys(self.agents, False)

    def _take_stock(self) -> None:
        self._legal = b""  # the mover's mask, once it has been observed
        self._status, self._seat = self._batch.column("status").item(), self._batch.movers.item()
        self.terminations = dict.fromkeys(self.agents, self._status == Status.FINISHED)
        self.truncations = dict.fromkeys(self.agents, self._status == Status.CUT)
        self.agent_selection = (
            f"player_{self._seat}" if self._status == Status.GOING else self.agents[0]
        )

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        batch, seat = self._batch, self._seats[agent]
        if seat == self._seat and self._status == Status.GOING:
            numbers, masks = batch.observe_all()
            self._legal = masks[0].tobytes()
        else:
            numbers, masks = batch.observer.one(batch.game.view_of(batch.state(0), seat))
            masks[0, 0] = self._is_unplayed and agent == self.agent_selection
        return {"observation": numbers[0], "action_mask": masks[0].view(np.int8)}

    def step(self, action: ArrayLike) -> None:
        """An illegal action raises and changes nothing; it is never scored as a loss."""
        if self._status != Status.GOING and not self._is_unplayed:
            self._was_dead_step(action)
            return
        batch, mover = self._batch, self.agent_selection
        batch.require_sound()
        if not self._is_unplayed:
            move = np.asarray(action).item()
            is_known = type(move) is int and 0 <= move < len(self._legal) and self._legal[move]
            batch.play(_TABLE, move if is_known else batch.game.legal_move(batch.state(0), move))
        self._is_unplayed = False
        self._take_stock()
        scores, gains = batch.scores[0].tolist(), [0.0] * len(self._paid)
        if self._reward == BY_SCORE:
            gains = [float(now - paid) for now, paid in zip(scores, self._paid, strict=True)]
        elif self._status != Status.GOING:
            gains = batch.results(_TABLE).seats_wins[0].tolist()
        self.rewards, self._paid = {name: gains[s] for name, s in self._seats.items()}, scores
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        batch = self._batch
        shown = f"final scores: {batch.scores[0].tolist()}"
        if self._status == Status.GOING:
            shown = batch.game.text(batch.state(0), self._seat)
        if self.render_mode == "ansi":
            return shown
        print(shown, end="\n\n")
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _observation_space(self) -> gymnasium.Space[Any]:
        largest, size = self._batch.observer.largest, self._batch.observer.size
        numbers = gymnasium.spaces.Box(-largest, largest, (size,), np.float32)
        mask = gymnasium.spaces.Box(0, 1, (self._batch.game.move_count,), np.int8)
        return gymnasium.spaces.Dict({"observation": numbers, "action_mask": mask})

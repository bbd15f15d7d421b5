"""Gymnasium's FrozenLake, in which the agent sees only its row: reckon run frozenlake.py

An environment keeps its own state and generator. A model sets both before each step, so that
the step depends on its arguments alone.
"""

from random import Random
from typing import Any

import gymnasium


class Model:
    discount = 0.99

    def __init__(self) -> None:
        self.env: Any = gymnasium.make("FrozenLake-v1", is_slippery=True).unwrapped
        self.actions = range(4)  # left, down, right, up

    def initial(self, rng: Random) -> int:
        self.env.np_random = rng  # FrozenLake asks it only for random()
        return int(self.env.reset()[0])

    def step(self, cell: int, action: int, rng: Random) -> tuple[int, int, float, bool]:
        self.env.s = cell
        self.env.np_random = rng
        cell, reward, terminated, _, _ = self.env.step(action)
        return cell, cell // self.env.ncol, reward, terminated

    def at_goal(self, cell: int) -> bool:
        return bool(self.env.desc.flat[cell] == b"G")

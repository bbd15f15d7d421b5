"""Light Dark one state at a time, to compare with the vectorised example."""

import math
from random import Random


class Model:
    discount = 0.95
    actions = (-10, -1, 0, 1, 10)

    def initial(self, rng: Random) -> int:
        return rng.randint(-30, 30)

    def step(self, state: int, move: int, rng: Random) -> tuple[int, float, float, bool]:
        if move == 0:
            return state, 0.0, 100 if state == 0 else -100, True
        state = max(-60, min(state + move, 60))
        return state, rng.gauss(state, abs(state - 10) + 0.0001), -1, False

    def log_likelihood(self, _: int, state: int, reading: float) -> float:
        sigma = abs(state - 10) + 0.0001
        z = (reading - state) / sigma
        return -z * z / 2 - math.log(sigma * math.sqrt(2 * math.pi))

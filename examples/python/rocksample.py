"""RockSample(7,8), from Smith and Simmons (2004): reckon run rocksample.py"""

import math
from random import Random

SIZE = 7
ROCKS = [(2, 0), (0, 1), (3, 1), (6, 3), (2, 4), (3, 4), (5, 5), (1, 6)]
MOVES = {"north": (0, 1), "south": (0, -1), "east": (1, 0), "west": (-1, 0)}
HALF_EFFICIENCY = 20  # the distance at which a check is right three times in four

State = tuple[int, int, int]  # x, y, and a bit for each good rock


class Model:
    discount = 0.95
    actions = (*MOVES, "sample", *range(len(ROCKS)))  # a number checks that rock

    def initial(self, rng: Random) -> State:
        return 0, 3, rng.getrandbits(len(ROCKS))

    def step(self, state: State, action: "str | int", rng: Random) -> tuple[State, str, float, bool]:
        x, y, good = state
        if isinstance(action, int):
            is_right = rng.random() < (1 + 2 ** (-math.dist((x, y), ROCKS[action]) / HALF_EFFICIENCY)) / 2
            return state, "good" if bool(good >> action & 1) == is_right else "bad", 0, False
        if action == "sample":
            if (x, y) not in ROCKS:
                return state, "none", -100, False
            bit = 1 << ROCKS.index((x, y))
            return (x, y, good & ~bit), "none", 10 if good & bit else -10, False
        x, y = x + MOVES[action][0], y + MOVES[action][1]
        if 0 <= x < SIZE and 0 <= y < SIZE:
            return (x, y, good), "none", 0, False
        return state, "none", 10 if x == SIZE else -100, x == SIZE

    def features(self, state: State) -> list[int]:
        x, y, good = state
        return [x, y, *(good >> rock & 1 for rock in range(len(ROCKS)))]

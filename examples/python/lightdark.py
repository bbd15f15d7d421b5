"""Light Dark, from Sunberg and Kochenderfer (2018), vectorised: reckon run lightdark.py"""

import numpy as np


def deviation(states: np.ndarray) -> np.ndarray:
    return np.abs(states - 10) + 0.0001


class Model:
    discount = 0.95
    actions = (-10, -1, 0, 1, 10)

    def initial_batch(self, n: int, rng: np.random.Generator) -> np.ndarray:
        return rng.integers(-30, 31, n)

    def step_batch(self, states: np.ndarray, move: int, rng: np.random.Generator) -> tuple[object, ...]:
        if move == 0:
            return states, 0.0, np.where(states == 0, 100, -100), True
        states = np.clip(states + move, -60, 60)
        return states, states + deviation(states) * rng.standard_normal(len(states)), -1, False

    def log_likelihood_batch(self, _: int, states: np.ndarray, reading: float) -> np.ndarray:
        sigma = deviation(states)
        z = (reading - states) / sigma
        return np.asarray(-z * z / 2 - np.log(sigma * np.sqrt(2 * np.pi)))

"""Lists the probabilities of a model that gives them."""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

from reckon_calls import describe
from reckon_survey import require
from reckon_values import Mistake, name, text

MOST_STATES = 1 << 20
MOST_OBSERVATIONS = 1 << 20

# The comparison with step: rows, draws of each, and the standard errors that a sound model may be off by.
COMPARED_ROWS, DRAWS, SIGMAS = 40, 500, 6


class Listing:
    """The states or observations that have been met, in order."""

    def __init__(self, what: str, most: int) -> None:
        self.what = what
        self.most = most
        self.numbers: dict[Any, int] = {}
        self.values: list[Any] = []

    def row(self, probabilities: Any, call: str) -> list[tuple[int, float]]:
        if not isinstance(probabilities, Mapping) or not all(isinstance(p, Real) for p in probabilities.values()):
            raise Mistake(f"{call} must return a dict of {self.what} and their probabilities, not {repr(probabilities)[:200]}")
        total = sum(probabilities.values())
        if not abs(total - 1) <= 1e-3 or min(probabilities.values()) < 0:
            raise Mistake(f"{call} must give probabilities that sum to 1, but they sum to {total:g}: {repr(probabilities)[:200]}")
        return [(self.number(value), float(p)) for value, p in probabilities.items() if p > 0]

    def number(self, value: Any) -> int:
        if value not in self.numbers:
            if len(self.values) == self.most:
                raise Mistake(f"it reaches over {self.most} {self.what}; without transition_probabilities it need not")
            self.numbers[value] = len(self.values)
            self.values.append(value)
        return self.numbers[value]


def tabulate(model: Any, methods: list[str], actions: list[Any], progress: Callable[[], None]) -> dict[str, Any]:
    """Returns the rows of every state that can be reached, as lists of a number and a probability."""
    for method in ("start_probabilities", "observation_probabilities", "reward"):
        require(methods, method)
    for method in {"legal", "sense", "at_goal", "sample_action"} & set(methods):
        raise Mistake(f"a table has no {method}: remove either that method or transition_probabilities")
    states, observations = Listing("states", MOST_STATES), Listing("observations", MOST_OBSERVATIONS)
    start = states.row(model.start_probabilities(), "start_probabilities()")
    transitions: list[Any] = []
    readings: dict[tuple[int, int], Any] = {}
    for state in states.values:  # which grows as they are found
        progress()
        if "terminal" in methods and model.terminal(state):
            transitions.append(None)
            continue
        transitions.append([])
        for a, action in enumerate(actions):
            row = states.row(model.transition_probabilities(state, action), f"transition_probabilities({state!r}, {action!r})")
            transitions[-1].append([(n, p, reward(model, state, action, states.values[n])) for n, p in row])
            for n, _ in row:
                after = states.values[n]
                if (a, n) not in readings and not ("terminal" in methods and model.terminal(after)):
                    call = f"observation_probabilities({action!r}, {after!r})"
                    readings[a, n] = observations.row(model.observation_probabilities(action, after), call)
    if "step" in methods:
        compare_with_step(model, actions, [s for s, rows in zip(states.values, transitions) if rows])
    return {
        "states": [name(state) for state in states.values],
        "actions": [text(action) for action in actions],
        "observations": [text(o) for o in observations.values] or ["null"],
        "start": start,
        "transitions": transitions,
        "readings": [{"action": a, "next": n, "row": row} for (a, n), row in readings.items()],
    }


def reward(model: Any, state: Any, action: Any, after: Any) -> float:
    value = model.reward(state, action, after)
    if not isinstance(value, Real) or not math.isfinite(value):
        raise Mistake(f"reward({state!r}, {action!r}, {after!r}) must be a finite number, not {value!r}")
    return float(value)


def compare_with_step(model: Any, actions: list[Any], states: list[Any]) -> None:
    """Refuses a model whose two descriptions differ, since only its probabilities are used."""
    rng = random.Random(0)
    for index in rng.sample(range(len(states) * len(actions)), min(COMPARED_ROWS, len(states) * len(actions))):
        state, action = states[index // len(actions)], actions[index % len(actions)]
        expected: dict[Any, float] = {}
        mean_reward = 0.0
        for after, p in model.transition_probabilities(state, action).items():
            ends = hasattr(model, "terminal") and model.terminal(after)
            mean_reward += p * model.reward(state, action, after)
            for o, q in [(None, 1)] if ends or p == 0 else model.observation_probabilities(action, after).items():
                outcome = "the end" if ends else (after, o)
                expected[outcome] = expected.get(outcome, 0) + p * q
        steps = [model.step(state, action, rng) for _ in range(DRAWS)]
        counts = Counter("the end" if done else (after, o) for after, o, _, done in steps)
        call = f"step({describe(state)}, {action!r}, rng)"
        for outcome in [*expected, *counts]:
            p = expected.get(outcome, 0)
            if abs(counts[outcome] - DRAWS * p) > SIGMAS * math.sqrt(DRAWS * p * max(0, 1 - p)) + SIGMAS * (p > 0):
                share = counts[outcome] / DRAWS
                raise Mistake(f"{call} gives {outcome!r} with probability {share:.3f}, but the probabilities say {p:.3f}")
        rewards = [step[2] for step in steps]
        sizes = [abs(model.reward(state, action, after)) for after in model.transition_probabilities(state, action)]
        spread = max(rewards) - min(rewards) + (max(sizes) if len(set(sizes)) > 1 else 0)
        if abs(sum(rewards) / DRAWS - mean_reward) > SIGMAS * spread / math.sqrt(DRAWS) + 1e-9 * max(sizes):
            raise Mistake(f"{call} pays {sum(rewards) / DRAWS:g} on average, but reward says {mean_reward:g}")

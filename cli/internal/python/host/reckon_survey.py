"""Takes a few seeded walks in a new model, to find its mistakes at once and to learn its shapes."""

from __future__ import annotations

import importlib
import inspect
import math
import pickle
import random
import sys
from collections.abc import Callable
from numbers import Real
from typing import Any

from reckon_calls import STEP, column, describe, step_batch
from reckon_values import Mistake, is_numpy, numbers, plain, text

WALKS, WALK_LENGTH = 8, 8
MOST_ACTIONS = 100_000
MOST_FEATURES = 512

# What a step costs is counted, since a measured time would make results differ from run to run.
NANOSECONDS_TO_EXCHANGE = 300
NANOSECONDS_AN_EVENT = 40  # a line or a call
NANOSECONDS_VECTORISED = 80

# The parameters of each method, after self.
SIGNATURES = {
    "initial": "rng",
    "step": "s, a, rng",
    "move": "s, a, rng",
    "sample_action": "rng",
    "likelihood": "a, next, o",
    "log_likelihood": "a, next, o",
    "legal": "s, a",
    "upper_bound": "s",
    "value": "s",
    "rollout": "s, rng",
    "coarsen": "o",
    "usual": "o",
    "sense": "s, rng",
    "sense_likelihood": "s, o",
    "jitter": "s, rng",
    "scatter": "rng",
    "at_goal": "s",
    "features": "s",
    "draw": "canvas, s",
    "initial_batch": "n, rng",
    "step_batch": "states, a, rng",
    "likelihood_batch": "a, states, o",
    "log_likelihood_batch": "a, states, o",
    "start_probabilities": "",
    "transition_probabilities": "s, a",
    "observation_probabilities": "a, next",
    "reward": "s, a, next",
    "terminal": "s",
}
# These names are common enough to be a model's own helpers, unless it gives its probabilities.
TABLE_ONLY = {"reward", "terminal"}


def methods(model: Any) -> list[str]:
    """Returns the names of those that the model has, once their parameters are checked."""
    is_table = hasattr(model, "transition_probabilities")
    found = [name for name in SIGNATURES if callable(getattr(model, name, None)) and (is_table or name not in TABLE_ONLY)]
    for name in found:
        parameters = SIGNATURES[name].split(", ") if SIGNATURES[name] else []
        try:
            inspect.signature(getattr(model, name)).bind(*parameters)
        except TypeError:
            wanted = ", ".join(["self", *parameters])
            raise Mistake(f"Model.{name} must be {name}({wanted}); if it is a helper of your own, rename it") from None
        except ValueError:  # compiled code may not tell its parameters
            continue
    return found


def require(found: list[str], *alternatives: str) -> None:
    if not set(found) & set(alternatives):
        wanted = ", ".join(filter(None, ["self", SIGNATURES[alternatives[0]]]))
        raise Mistake(f"Model needs the method {alternatives[0]}({wanted})")


def attribute(model: Any, name: str) -> Any:
    """Returns an attribute, which may also be written as a method, or None."""
    value = getattr(model, name, None)
    return value() if inspect.ismethod(value) else value


def discount(model: Any) -> float:
    value = attribute(model, "discount")
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise Mistake(f"Model needs a discount from 0 to 1, as in discount = 0.95, but has {value!r}")
    return float(value)


def actions(model: Any) -> list[Any]:
    """Returns the listed actions, of which there are none if they are sampled."""
    listed = attribute(model, "actions")
    if listed is None and hasattr(model, "sample_action"):
        return []
    if isinstance(listed, str) or not hasattr(listed, "__len__") or not 0 < len(listed) <= MOST_ACTIONS:
        example = 'actions = ["left", "right"]'
        raise Mistake(f"Model needs from 1 to {MOST_ACTIONS} actions, as in {example}, or sample_action(self, rng)")
    found = sorted(listed, key=text) if isinstance(listed, (set, frozenset)) else list(listed)
    if len(set(map(text, found))) < len(found):
        raise Mistake("two of Model.actions are alike")
    return found


def count_events(work: Callable[[], Any]) -> int:
    """Returns the lines and calls that some work runs."""
    events = 0

    def count(*_: Any) -> Any:
        nonlocal events
        events += 1
        return count

    sys.settrace(count)
    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(None)
        sys.settrace(None)
    return events


class Survey:
    """The states, actions and observations that the walks met."""

    def __init__(self, model: Any, listed: list[Any]) -> None:
        self.model = model
        self.listed = listed
        self.states: list[Any] = []
        self.actions = list(listed)
        self.observations: list[Any] = []
        self.steps: list[tuple[Any, Any]] = []
        for walk in range(WALKS):
            self.walk(random.Random(walk))

    def initial(self, seed: int) -> Any:
        if hasattr(self.model, "initial"):
            return self.model.initial(random.Random(seed))
        rng = importlib.import_module("numpy").random.default_rng(seed)
        return column(self.model.initial_batch(1, rng), 1, "initial_batch")[0]

    def step(self, state: Any, action: Any, seed: int) -> Any:
        if hasattr(self.model, "step"):
            return self.model.step(state, action, random.Random(seed))
        numpy = importlib.import_module("numpy")
        arrays = step_batch(self.model, numpy.array([state]), action, numpy.random.default_rng(seed))
        return tuple(part[0] if part.ndim > 1 else part.tolist()[0] for part in arrays)

    def choose(self, state: Any, rng: random.Random) -> Any:
        if not self.listed:
            self.actions.append(self.model.sample_action(rng))
            return self.actions[-1]
        legal = [a for a in self.listed if self.model.legal(state, a)] if hasattr(self.model, "legal") else self.listed
        if not legal:
            raise Mistake(f"no action is legal in the state {describe(state)}, which is not terminal")
        return rng.choice(legal)

    def walk(self, rng: random.Random) -> None:
        seed = rng.getrandbits(32)
        state = self.initial(seed)
        if text(state) != text(self.initial(seed)):
            raise Mistake("initial gave two states for one seed: take all randomness from rng")
        if hasattr(self.model, "sense"):
            self.observations.append(self.model.sense(state, rng))
        for _ in range(WALK_LENGTH):
            self.states.append(state)
            action = self.choose(state, rng)
            self.steps.append((state, action))
            state, observation, _, done = self.checked_step(state, action, rng.getrandbits(32))
            if done:
                return
            self.observations.append(observation)

    def checked_step(self, state: Any, action: Any, seed: int) -> Any:
        before = text(state)
        call = f"step({describe(state)[:200]}, {action!r}, rng)"
        result = self.step(state, action, seed)
        if not isinstance(result, (tuple, list)) or len(result) != 4:
            raise Mistake(f"{STEP}, but {call} gave {repr(result)[:200]}")
        _, _, reward, done = (part.tolist() if is_numpy(part) else part for part in result)
        swapped = isinstance(reward, bool) and not isinstance(done, bool)
        if swapped or not isinstance(reward, Real) or done not in (True, False):
            raise Mistake(f"{STEP}, but {call} gave the reward {reward!r}, and {done!r} for done")
        if text(state) != before:
            raise Mistake(f"{call} changed its state in place: copy it first, and return the copy")
        if text(result) != text(self.step(state, action, seed)):
            raise Mistake(f"{call} gave two results for one seed: take all randomness from rng, and keep no state in the model")
        return result

    def step_cost(self) -> int:
        """Returns the nanoseconds of a step, to a power of two."""
        stated = attribute(self.model, "step_cost")
        if stated is not None:
            return max(1, round(1e9 * float(stated)))
        if hasattr(self.model, "step_batch"):
            return NANOSECONDS_VECTORISED
        rng = random.Random(0)
        events = count_events(lambda: [self.model.step(state, action, rng) for state, action in self.steps])
        return 1 << round(math.log2(NANOSECONDS_TO_EXCHANGE + NANOSECONDS_AN_EVENT * events / len(self.steps)))

    def feature_count(self) -> int:
        described = map(getattr(self.model, "features", lambda state: state), self.states)
        count = max(len(numbers(plain(x))) for x in described)
        return count if hasattr(self.model, "step_batch") else min(max(count, 1), MOST_FEATURES)

    def state_bytes(self) -> int:
        """Returns about how much memory a state takes."""
        if hasattr(self.model, "step_batch"):
            return 16 * len(numbers(plain(self.states[0])))
        try:
            return 64 + 4 * len(pickle.dumps(self.states[-1]))
        except Exception:  # a state need not pickle, and may fail to in any way
            return 64 + 4 * len(text(self.states[-1]))

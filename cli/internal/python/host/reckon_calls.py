"""Calls a model's methods for many states at once.

All but the call itself is left to compiled code, since a line of Python costs as much as a simple model's step.
"""

from __future__ import annotations

import importlib
import random
import struct
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

from reckon_canvas import Canvas
from reckon_states import ArrayStore, ListStore
from reckon_values import Mistake, encode, flat_numbers, numbers, packed, plain, text

STEP = "step must return next, observation, reward, done"
MOVE = "move must return next, reward, done"


class Request(NamedTuple):
    """The arguments of any call. Each call uses those that it needs."""

    seed: int
    first: int  # the slot at which to store new states
    count_of_states: int
    slots: memoryview
    actions: list[Any]
    counts: memoryview  # of the states for each action, which come in that order
    observations: list[Any]

    def groups(self) -> Iterator[tuple[Any, memoryview]]:
        """Yields each action, with the slots of its states."""
        start = 0
        for action, count in zip(self.actions, self.counts):
            yield action, self.slots[start : start + count]
            start += count


def floats(values: Sequence[Any], what: str) -> bytes:
    try:
        return packed("d", values)
    except struct.error:
        wrong = next(value for value in values if not hasattr(value, "__float__") or getattr(value, "shape", None))
        raise Mistake(f"{what} must be a number, not {wrong!r}") from None


class Calls:
    """Each public method answers the request of its name, with the parts of a reply."""

    def __init__(self, model: Any) -> None:
        self.model = model
        self.store: ListStore | ArrayStore = ListStore()
        self.feature_count = 0
        self.results: list[Any] = []  # of the call under way, which shows its progress
        self.random = random.Random()

    def _rng(self, request: Request) -> random.Random:
        # Seeding takes as long as ten simple steps, so a whole batch shares one stream.
        self.random.seed(request.seed)
        return self.random

    def _collect(self, results: Iterable[Any]) -> list[Any]:
        self.results = []
        self.results.extend(results)
        return self.results

    def _map(self, method: str, request: Request, *arguments: Any) -> list[Any]:
        """Calls a method with each state, and then some arguments."""
        states = self.store.each(request.slots)
        return self._collect(map(getattr(self.model, method), states, *map(repeat, arguments)))

    def _flat_steps(self, method: str, width: int, rule: str, request: Request) -> list[Any]:
        """Returns what a method returns for each state, end to end."""
        step, rng = getattr(self.model, method), self._rng(request)
        flat = self._collect([])
        try:
            for action, slots in request.groups():
                for state in self.store.each(slots):
                    flat += step(state, action, rng)
        except TypeError as error:
            if "not iterable" in str(error) and not in_model(error):
                raise Mistake(f"{rule}, but gave a single value: {error}") from None
            raise
        if len(flat) != width * len(request.slots):
            raise Mistake(f"{rule}, but gave more or fewer than {width} values")
        return flat

    def initial(self, request: Request) -> list[Any]:
        self.store.put(request.first, self._collect(map(self.model.initial, repeat(self._rng(request), request.count_of_states))))
        return []

    def scatter(self, request: Request) -> list[Any]:
        self.store.put(request.first, [self.model.scatter(self._rng(request))])
        return []

    def jitter(self, request: Request) -> list[Any]:
        self.store.put(request.first, self._map("jitter", request, self._rng(request)))
        return []

    def _outcome(self, request: Request, states: list[Any], rewards: list[Any], ends: list[Any]) -> list[Any]:
        done = packed("?", ends)
        if isinstance(self.store, ArrayStore) and 1 in done:  # a terminal state may be None, which no array holds
            before = self.store.each(request.slots)
            states = [old if new is None else new for old, new in zip(before, states)]
        self.store.put(request.first, states)
        return [floats(rewards, "a reward"), done]

    def step(self, request: Request) -> list[Any]:
        flat = self._flat_steps("step", 4, STEP, request)
        rewards, done = self._outcome(request, flat[0::4], flat[2::4], flat[3::4])
        observations = flat[1::4]
        if 1 in done and 0 in done:  # the last observation is never used, and is often of another type
            usual = observations[done.index(0)]
            observations = [usual if ended else o for o, ended in zip(observations, done)]
        return [rewards, done, *encode(observations)]

    def move(self, request: Request) -> list[Any]:
        if hasattr(self.model, "move"):
            flat = self._flat_steps("move", 3, MOVE, request)
            return self._outcome(request, flat[0::3], flat[1::3], flat[2::3])
        flat = self._flat_steps("step", 4, STEP, request)
        return self._outcome(request, flat[0::4], flat[2::4], flat[3::4])

    def likelihood(self, request: Request) -> list[Any]:
        """Gives a row for each observation, in log space if the model has log_likelihood."""
        method = "log_likelihood" if hasattr(self.model, "log_likelihood") else "likelihood"
        weigh, action, states = getattr(self.model, method), request.actions[0], self.store.each(request.slots)
        weights = self._collect([])
        for o in request.observations:
            weights += map(weigh, repeat(action), states, repeat(o))
        return [floats(weights, method)]

    def sense(self, request: Request) -> list[Any]:
        return encode(self._map("sense", request, self._rng(request)))

    def sense_likelihood(self, request: Request) -> list[Any]:
        return [floats(self._map("sense_likelihood", request, request.observations[0]), "sense_likelihood")]

    def sample_action(self, request: Request) -> list[Any]:
        return encode([self.model.sample_action(self._rng(request))])

    def rollout(self, request: Request) -> list[Any]:
        return encode(self._map("rollout", request, self._rng(request)))

    def coarsen(self, request: Request) -> list[Any]:
        return encode([self.model.coarsen(request.observations[0])])

    def usual(self, request: Request) -> list[Any]:
        return [floats([self.model.usual(request.observations[0])], "usual")]

    def legal(self, request: Request) -> list[Any]:
        return [array("d", map(bool, self._map("legal", request, request.actions[0])))]

    def at_goal(self, request: Request) -> list[Any]:
        return [array("d", map(bool, self._map("at_goal", request)))]

    def upper_bound(self, request: Request) -> list[Any]:
        return [floats(self._map("upper_bound", request), "upper_bound")]

    def value(self, request: Request) -> list[Any]:
        return [floats(self._map("value", request), "value")]

    def key(self, request: Request) -> list[Any]:
        return [self.store.keys(request.slots)]

    def features(self, request: Request) -> list[Any]:
        """Gives feature_count numbers for each state."""
        if hasattr(self.model, "features"):
            described: Sequence[Any] = self._map("features", request)
        elif isinstance(self.store, ArrayStore):
            return [self.store.batch(request.slots).astype("d").tobytes()]
        else:
            described = self.store.each(request.slots)
        flat = flat_numbers(described, self.feature_count)
        if flat is not None:
            return [flat]
        padding = [0.0] * self.feature_count
        return [array("d", chain.from_iterable((numbers(plain(x)) + padding)[: len(padding)] for x in described))]

    def describe(self, request: Request) -> list[Any]:
        return [describe(state).encode(errors="replace") for state in self.store.each(request.slots)]

    def draw(self, request: Request) -> list[Any]:
        canvas = Canvas()
        self.model.draw(canvas, self.store.each(request.slots)[0])
        return [text(canvas.shapes).encode(errors="replace")]

    # The vectorised methods take and give NumPy arrays, whose first axis is the batch.

    def _generator(self, request: Request) -> Any:
        return importlib.import_module("numpy").random.default_rng(request.seed)

    def initial_batch(self, request: Request) -> list[Any]:
        count = request.count_of_states
        self.store.put(request.first, column(self.model.initial_batch(count, self._generator(request)), count, "initial_batch"))
        return []

    def _step_arrays(self, request: Request) -> list[Any]:
        """Returns the four arrays of step_batch, which takes one action at a time."""
        assert isinstance(self.store, ArrayStore)
        store, rng = self.store, self._generator(request)
        groups = self._collect(step_batch(self.model, store.batch(slots), action, rng) for action, slots in request.groups())
        return [store.numpy.concatenate(arrays) for arrays in zip(*groups)]

    def step_batch(self, request: Request) -> list[Any]:
        states, observations, rewards, done = self._step_arrays(request)
        self.store.put(request.first, states)
        return [rewards.tobytes(), done.tobytes(), *encode(observations)]

    def move_batch(self, request: Request) -> list[Any]:
        states, _, rewards, done = self._step_arrays(request)
        self.store.put(request.first, states)
        return [rewards.tobytes(), done.tobytes()]

    def likelihood_batch(self, request: Request) -> list[Any]:
        assert isinstance(self.store, ArrayStore)
        method = "log_likelihood_batch" if hasattr(self.model, "log_likelihood_batch") else "likelihood_batch"
        weigh, action, states = getattr(self.model, method), request.actions[0], self.store.batch(request.slots)
        rows = self._collect(column(weigh(action, states, o), len(states), method, "d") for o in request.observations)
        return [b"".join(row.tobytes() for row in rows)]


def column(result: Any, count: int, what: str, dtype: str | None = None) -> Any:
    """Returns an array with an entry for each of count states. A single number stands for all of them."""
    numpy = importlib.import_module("numpy")
    try:
        result = numpy.asarray(result, dtype)
    except (TypeError, ValueError) as error:
        raise Mistake(f"{what} must be an array of numbers: {error}") from None
    if result.ndim == 0:
        return numpy.full(count, result)
    if len(result) != count or (dtype and result.ndim > 1):
        raise Mistake(f"{what} must have an entry for each of {count} states, but has the shape {result.shape}")
    return result


def step_batch(model: Any, states: Any, action: Any, rng: Any) -> list[Any]:
    result = model.step_batch(states, action, rng)
    if not isinstance(result, (tuple, list)) or len(result) != 4:
        raise Mistake("step_batch must return four arrays: next, observations, rewards, done")
    names = [("next", None), ("observations", None), ("rewards", "d"), ("done", "?")]
    return [column(part, len(states), f"step_batch's {name}", dtype) for part, (name, dtype) in zip(result, names)]


def describe(state: object) -> str:
    """Returns a state as people read it, and by its fields if its class does not say how."""
    shown = state if isinstance(state, str) else repr(state)
    return f"{type(state).__name__}{plain(state)}" if " at 0x" in shown else shown


def in_model(error: BaseException) -> bool:
    """Reports whether an error was raised in code other than reckon's own."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename.startswith("<reckon"):
        trace = trace.tb_next
    return trace is not None

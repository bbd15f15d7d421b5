"""Holds a model's states, in numbered slots that reckon gives out and takes back."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Sequence
from typing import Any

from reckon_values import Mistake, gather, keys


class ListStore:
    """Holds states of any kind."""

    def __init__(self) -> None:
        self.slots: list[Any] = []

    def put(self, first: int, states: Sequence[Any]) -> None:
        self.slots += [None] * (first + len(states) - len(self.slots))
        self.slots[first : first + len(states)] = states

    def free(self, first: int, count: int) -> None:
        self.slots[first : first + count] = [None] * count

    def each(self, slots: memoryview) -> Sequence[Any]:
        return gather(self.slots, slots.tolist())

    def keys(self, slots: memoryview) -> bytes:
        return keys(self.each(slots))


class ArrayStore:
    """Holds the states of a vectorised model, as the rows of one NumPy array."""

    def __init__(self, example: Any) -> None:
        self.numpy = importlib.import_module("numpy")
        first = self.numpy.asarray([example])
        if first.dtype.kind not in "biuf":
            raise Mistake(f"with step_batch a state must be a number or an array of numbers, not {example!r}")
        self.rows = first
        self.sequence: Callable[[Any], Any] | None = type(example) if type(example) in (tuple, list) else None

    def put(self, first: int, states: Any) -> None:
        states = self.numpy.asarray(states)
        if states.shape[1:] != self.rows.shape[1:] or states.dtype.kind not in "biuf":
            raise Mistake(f"every state must be numbers of the shape {self.rows.shape[1:]}, but one is {states[0]!r}")
        if not self.numpy.can_cast(states.dtype, self.rows.dtype):
            self.rows = self.rows.astype(self.numpy.result_type(states.dtype, self.rows.dtype))
        end = first + len(states)
        if end > len(self.rows):
            self.rows = self.numpy.resize(self.rows, (2 * end, *self.rows.shape[1:]))
        self.rows[first:end] = states

    def free(self, first: int, count: int) -> None:
        """A row holds no object, so it is only overwritten."""

    def batch(self, slots: memoryview) -> Any:
        return self.rows.take(self.numpy.asarray(slots), axis=0)

    def each(self, slots: memoryview) -> Sequence[Any]:
        """Returns states as the methods for one state take them."""
        rows = self.batch(slots)
        if self.sequence:
            return list(map(self.sequence, rows.tolist()))
        return list(rows.tolist() if rows.ndim == 1 else rows)

    def keys(self, slots: memoryview) -> bytes:
        rows = self.batch(slots).reshape(len(slots), -1)
        if rows.dtype.kind == "f":
            rows = (rows.astype("d") + 0.0).view("Q")  # adding 0.0 makes -0.0 the same as 0.0
        word = self.numpy.uint64
        mixed = self.numpy.zeros(len(slots), word)
        for column in rows.astype(word).T:  # two rounds of SplitMix64's finaliser for each
            mixed = (mixed ^ column) + word(0x9E3779B97F4A7C15)
            mixed = (mixed ^ mixed >> word(30)) * word(0xBF58476D1CE4E5B9)
            mixed = (mixed ^ mixed >> word(27)) * word(0x94D049BB133111EB)
            mixed ^= mixed >> word(31)
        return bytes(mixed.data)

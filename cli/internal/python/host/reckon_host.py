"""Serves one model to reckon, over standard input and output. It needs only Python's standard library.

A message is a count of parts, the length of each, and then the parts. The first part of a request names a call,
and that of a reply is its status.
"""

from __future__ import annotations

import faulthandler
import gc
import json
import os
import signal
import struct
import sys
import threading
import time
import traceback
from typing import Any

import reckon_survey as survey
from reckon_calls import Calls, Request, in_model
from reckon_load import Loader
from reckon_states import ArrayStore
from reckon_table import tabulate
from reckon_values import Mistake, decode, encode, parse

GREETING = b"\nreckon host\n"
OK, ALIVE, REFUSED, MISTAKE, RAISED = (bytes([status]) for status in range(5))
HEADER = struct.Struct("=4Q")  # the seed, the first slot, and the counts of states and of actions


class Pipe:
    """The way to reckon. The model's own input is empty, and what it prints goes to standard error."""

    def __init__(self) -> None:
        self.reader = os.fdopen(os.dup(0), "rb", 1 << 16)
        self.writer = os.fdopen(os.dup(1), "wb", 1 << 16)
        self.lock = threading.Lock()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        self.writer.write(GREETING)
        self.writer.flush()

    def receive(self) -> list[memoryview]:
        """Returns nothing once reckon has gone."""
        count = int.from_bytes(self.reader.read(4), sys.byteorder)
        lengths = memoryview(self.reader.read(4 * count)).cast("I")
        data = memoryview(self.reader.read(sum(lengths)))
        parts, start = [], 0
        for length in lengths:
            parts.append(data[start : start + length])
            start += length
        return parts

    def send(self, parts: list[Any]) -> None:
        lengths = struct.pack(f"={len(parts) + 1}I", len(parts), *[memoryview(part).nbytes for part in parts])
        with self.lock:
            self.writer.write(b"".join([lengths, *parts]))
            self.writer.flush()


class Host:
    def __init__(self, path: str) -> None:
        self.path = path
        self.calls = Calls(None)
        self.survey: survey.Survey | None = None
        self.ticks = 0

    def tick(self) -> None:
        self.ticks += 1

    def load(self) -> list[Any]:
        loader = Loader(self.path)
        model = loader.model()
        methods, actions = survey.methods(model), survey.actions(model)
        facts: dict[str, Any] = {"discount": survey.discount(model), "methods": methods, "actions": len(actions)}
        if "transition_probabilities" in methods:
            facts["table"] = tabulate(model, methods, actions, self.tick)
        else:
            facts.update(self.load_simulator(model, methods, actions))
        facts["files"] = loader.files()
        facts["versions"] = [sys.version, getattr(sys.modules.get("numpy"), "__version__", "")]
        # States seldom form cycles, and looking for those in all the stored ones is slow.
        gc.freeze()
        gc.set_threshold(100_000)
        return [json.dumps(facts).encode(), *(encode(actions) if actions else [])]

    def load_simulator(self, model: Any, methods: list[str], actions: list[Any]) -> dict[str, int]:
        survey.require(methods, "initial", "initial_batch")
        survey.require(methods, "step", "step_batch")
        if "sense" in methods:
            survey.require(methods, "sense_likelihood")
        if any(method.endswith("_batch") for method in methods):
            survey.require(methods, "step_batch")
        found = self.survey = survey.Survey(model, actions)
        self.calls = Calls(model)
        self.calls.feature_count = found.feature_count()
        if "step_batch" in methods:
            self.calls.store = ArrayStore(found.states[0])
            self.calls.store.put(0, found.states)  # which settles the type of the numbers
        return {
            "episodeSteps": int(survey.attribute(model, "episode_steps") or 0),
            "features": self.calls.feature_count,
            "stepCost": found.step_cost(),
            "stateBytes": found.state_bytes(),
        }

    def parse(self, call: str, source: str) -> list[Any]:
        """Turns the JSON of the line protocol into an action or an observation."""
        assert self.survey
        try:
            if call == "parse_action":
                return [OK, *encode([parse(source, self.survey.actions, closed=bool(self.survey.listed))])]
            return [OK, *encode([parse(source, self.survey.observations, closed=False)])]
        except (ValueError, OverflowError, RecursionError) as error:
            return [REFUSED, str(error).encode(errors="replace")]

    def answer(self, parts: list[memoryview]) -> list[Any]:
        call = str(parts[0], "ascii")
        if call == "load":
            return [OK, *self.load()]
        if call.startswith("parse_"):
            return self.parse(call, str(parts[1], errors="replace"))
        header, freed, slots, counts = parts[1], parts[2].cast("i"), parts[3].cast("i"), parts[4].cast("i")
        for i in range(0, len(freed), 2):
            self.calls.store.free(freed[i], freed[i + 1])
        seed, first, count, actions = HEADER.unpack(header)
        values = list(map(decode, parts[5:]))
        return [OK, *getattr(self.calls, call)(Request(seed, first, count, slots, values[:actions], counts, values[actions:]))]

    def watch(self, pipe: Pipe) -> None:
        """Tells reckon that a long batch is getting on, and ends this process when reckon has ended."""
        parent, seen = os.getppid(), (0, 0)
        while os.getppid() == parent:
            time.sleep(0.5)
            now = (self.ticks, len(self.calls.results))
            if now != seen:
                pipe.send([ALIVE])
            seen = now
        os._exit(1)


def report(error: BaseException) -> list[bytes]:
    if isinstance(error, Mistake):
        return [MISTAKE, str(error).encode(errors="replace")]
    trace = traceback.TracebackException.from_exception(error)
    if in_model(error) or isinstance(error, SyntaxError):
        trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith("<reckon")]
    return [RAISED, ("".join(trace.format()) + advice(error)).encode(errors="replace")]


def advice(error: BaseException) -> str:
    """Returns the remedy for an exception that comes of a wrong guess about reckon."""
    if isinstance(error, AttributeError) and str(error).startswith("'Random' object"):
        return "rng is a random.Random; only the _batch methods get a NumPy Generator"
    if isinstance(error, ModuleNotFoundError):
        return f"reckon ran {sys.executable}; name another Python with --python"
    return ""


def exit_with_reckon(process: int) -> None:
    """Waits for a process on Windows, where an orphan keeps its parent's number."""
    if sys.platform == "win32":
        import _winapi

        _winapi.WaitForSingleObject(_winapi.OpenProcess(_winapi.SYNCHRONIZE, False, process), _winapi.INFINITE)
        os._exit(1)


def leave_signals_to_reckon() -> None:
    """Outlives a signal to the whole process group, since reckon needs the model in order to stop cleanly."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        # A handler, unlike SIG_IGN, does not pass to a program that the model starts.
        signal.signal(signal.SIGHUP, lambda *_: None)
        signal.signal(signal.SIGTERM, lambda *_: None)
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))


def main(path: str, reckon: int) -> None:
    leave_signals_to_reckon()
    faulthandler.enable()  # which shows where a model crashed, or hung until reckon aborted it
    pipe, host = Pipe(), Host(path)
    threading.Thread(target=host.watch, args=[pipe], daemon=True).start()
    threading.Thread(target=exit_with_reckon, args=[reckon], daemon=True).start()
    while parts := pipe.receive():
        try:
            reply = host.answer(parts)
        except BaseException as error:  # sys.exit in a model is reported too
            reply = report(error)
        pipe.send(reply)
    sys.stderr.flush()
    os._exit(0)  # and not wait for threads of the model's

"""Runs the component, under a memory cap and a time limit."""

import functools
import os
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import wasmtime
from wasmtime.component import Component, Linker, Record, Variant

from ._errors import InvalidInputError, StoreError, TakebackError, TrapError
from ._facts import with_facts
from ._store import Store
from ._values import lift, lower, record
from .wit import checkouts
from .wit.types import Problem, Project

DEFAULT_MEMORY_MIB = 1024
DEFAULT_TIME_LIMIT = 120

TICK = 0.1
"""The precision of the time limit, in seconds."""

LOCK = threading.RLock()
"""Held during every call, because wasmtime's conversion of values is not safe to use from two threads at once."""


@dataclass(frozen=True)
class Runtime:
    """The machine tier's folder, and the limits that each instance runs under."""

    state_home: Path
    memory_mib: int = DEFAULT_MEMORY_MIB
    time_limit: float = DEFAULT_TIME_LIMIT

    def find_project(self, folder: Path) -> Project:
        """The project that `folder`, an absolute path, is in."""
        # The user's limits are for the user's calls. Very small ones must not make `open` fail.
        with Instance(Runtime(self.state_home), Store(self.state_home, folder)) as guest:
            project = with_facts(lambda facts: checkouts.find_project(guest, str(folder), facts)).project
        assert project, "a reply without questions has a project"
        return project

    @contextmanager
    def instance(self, project: Project) -> Iterator["Instance"]:
        """A new instance, whose store refuses the files that a sparse checkout leaves out at present."""
        with self.unguarded_instance(project) as guest:
            reply = with_facts(lambda facts: checkouts.find_refusals(guest, project, facts))
            guest.files.refusals.update({refusal.name: refusal.reason for refusal in reply.refusals})
            yield guest

    def unguarded_instance(self, project: Project) -> "Instance":
        """A new instance that does not look for a sparse checkout. It must create no file in the repository tier."""
        return Instance(self, Store(self.state_home, Path(project.root)))


class Instance:
    """One instance of the component, as a context manager. It cannot be used again after a `TrapError`.

    Each operation makes its own instance, so that a trap fails only that operation and its memory is freed afterwards.
    """

    def __init__(self, runtime: Runtime, files: Store) -> None:
        self.files = files
        with LOCK:
            engine, component = compiled()
            keep_time(engine, os.getpid())
            self._ticks = int(runtime.time_limit / TICK) + 1
            self._store = wasmtime.Store(engine)
            self._store.set_limits(memory_size=runtime.memory_mib << 20)
            with link(engine, files) as linker:
                self._instance = self._run(lambda: linker.instantiate(self._store, component))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._store.close()

    def call(self, interface: str, name: str, signature: Callable[..., object], *arguments: object) -> Any:
        """Calls an export. `signature` is the generated function for it, whose annotations give the types."""
        _, *parameters, (_, result) = signature.__annotations__.items()
        values = [lower(value, hint, key) for value, (key, hint) in zip(arguments, parameters, strict=True)]
        with LOCK:
            exports, store = self._instance, self._store
            index = exports.get_export_index(store, name, exports.get_export_index(store, interface))
            function = index and exports.get_func(store, index)
            assert function, "the bindings were generated from this component"
            value = self._run(lambda: function(store, *values))
        match value:
            case Variant("invalid-input", problem):
                raise InvalidInputError(lift(problem, Problem))
            case Variant("store-failed", problem):
                raise StoreError(lift(problem, Problem))
            case Variant("other", problem):
                raise TakebackError(lift(problem, Problem))
            case _:
                return lift(value, result)

    def _run(self, action: Callable[[], Any]) -> Any:
        self._store.set_epoch_deadline(self._ticks)
        try:
            return action()
        except wasmtime.WasmtimeError as error:
            raise TrapError(describe_trap(str(error))) from error


def describe_trap(report: str) -> Problem:
    cause = report.strip().splitlines()[-1].strip()
    if cause.endswith("interrupt"):
        return Problem(code="time-limit", message="the component was stopped at its time limit")
    # The component aborts when it is refused memory, which looks like any other crash.
    advice = "raise memory_mib if the input is large; otherwise please report this as a bug in takeback"
    return Problem(code="trap", message=f"the component crashed or ran out of memory: {cause}", help=advice)


@functools.cache
def compiled() -> tuple[wasmtime.Engine, Component]:
    config = wasmtime.Config()
    config.epoch_interruption = True
    with suppress(wasmtime.WasmtimeError):
        config.cache = True  # Compiling takes seconds. Without a cache folder, each process compiles anew.
    engine = wasmtime.Engine(config)
    return engine, Component(engine, resources.files("takeback.wit").joinpath("takeback.wasm").read_bytes())


@functools.cache
def keep_time(engine: wasmtime.Engine, process: int) -> None:
    """Starts the thread that counts time limits. `process` is in the cache's key, so that a fork starts its own."""

    def tick() -> None:
        while True:
            time.sleep(TICK)
            engine.increment_epoch()

    threading.Thread(target=tick, name=f"takeback-clock-{process}", daemon=True).start()


def link(engine: wasmtime.Engine, files: Store) -> Linker:
    imports: dict[str, dict[str, Callable[..., object]]] = {
        "takeback:core/store@0.1.0": {
            "label": lambda _, tier, name: files.label(tier, name),
            "read": fallible(files.read, is_tagged=True),
            "append": fallible(files.append),
            "create": fallible(files.create),
            "rename": fallible(files.rename),
            "remove": fallible(files.remove),
            "entries": fallible(files.entries),
        },
        "wasi:clocks/wall-clock@0.2.0": {"now": lambda _: now()},
        "wasi:random/random@0.2.0": {"get-random-u64": lambda _: secrets.randbits(64)},
    }
    linker = Linker(engine)
    with linker.root() as root:
        for interface, functions in imports.items():
            with root.add_instance(interface) as instance:
                for name, function in functions.items():
                    instance.add_func(name, function)
    return linker


def fallible(action: Callable[..., object], *, is_tagged: bool = False) -> Callable[..., object]:
    """Wraps a method of the store, so that an `OSError` becomes the import's error result.

    wasmtime tells success from error by the value's Python type. Set `is_tagged` when both can be a string: it then
    needs a `Variant` that names the case.
    """

    def call(_: wasmtime.StoreContext, *arguments: object) -> object:
        try:
            result = Variant("ok", action(*arguments))
        except OSError as error:
            result = Variant("err", error.strerror or str(error))
        return result if is_tagged else result.payload

    return call


def now() -> Record:
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    return record(seconds=seconds, nanoseconds=nanoseconds)

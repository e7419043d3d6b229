"""Asks the component's guards about each step of one session."""

import json
import logging
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from typing import Literal, cast

from wasmtime.component import ResourceAny, Variant

from ._component import Instance, Runtime
from ._errors import StoreError
from ._facts import with_facts
from ._files import look_at, task_files
from .wit import checkouts, guards
from .wit.types import Project

logger = logging.getLogger("takeback")

Action = Literal["pass", "warn", "refuse"]


@dataclass(frozen=True)
class ToolCall:
    """A call to a tool, named as one of the supported clients names it: `ToolCall("Bash", {"command": "make"})`."""

    name: str
    input: Mapping[str, object]
    _: KW_ONLY
    id: str | None = None
    """What links a call to its result. Without it, the name and the input do."""
    folder: str | None = None
    """The folder that the agent is in. The default is the project's root."""


@dataclass(frozen=True)
class Decision:
    action: Action
    """With `warn`, run the call. With `refuse`, do not run it, or send the stopping agent back to work."""
    message: str | None
    """What to tell the agent, unless the action is `pass`."""


class Guard:
    """The guards of one session, which its subagents share. Tell it each prompt and result, and ask it before a call.

    If the rules cannot be read, all guards are off, with a warning of the logger `takeback`. Threads may share it.
    """

    def __init__(self, runtime: Runtime, project: Project, session: str, *, is_beginning: bool) -> None:
        self._runtime, self._project, self._session = runtime, project, session
        self._is_beginning = is_beginning
        self._reports_prompts = False
        self._saved = b""
        self._lock = threading.Lock()

    def report_prompt(self, text: str) -> None:
        """Use this with each prompt of the person. If the first step is none, the person may have allowed anything."""
        self._reports_prompts = True
        with self._step() as (guest, guard):
            guards.session_guard_report_prompt(guest, guard, text)

    def check_call(self, call: ToolCall) -> Decision:
        """Use this before a tool runs."""
        request = to_wit_call(call)
        with self._step() as (guest, guard):
            paths = guards.session_guard_files_to_check(guest, guard, request)
            files = [file for path in paths if (file := look_at(path))]
            return to_decision(guards.session_guard_check_call(guest, guard, request, files))

    def report_result(self, call: ToolCall, *, succeeded: bool | None = None, output: str | None = None) -> None:
        """Use this after a tool has run, also when it failed."""
        request, result = to_wit_call(call), guards.ToolResult(succeeded=succeeded, output=output)
        with self._step() as (guest, guard):
            guards.session_guard_report_result(guest, guard, request, result)

    def check_stop(self, last_message: str | None = None) -> Decision:
        """Use this when the main agent would end its turn."""
        with self._step() as (guest, guard):
            return to_decision(guards.session_guard_check_stop(guest, guard, last_message))

    @contextmanager
    def _step(self) -> Iterator[tuple[Instance, ResourceAny]]:
        with self._lock, self._runtime.unguarded_instance(self._project) as guest:
            saved, is_beginning = self._saved, self._is_beginning
            # A step that fails has missed an event. The guards then start anew, as in a resumed session.
            self._saved, self._is_beginning = b"", False
            guard = guards.session_guard_restore(guest, saved)
            if guard is None:
                guard = guards.new_session_guard(guest, self._session, self._project.root)
            self._load(guest, guard, is_beginning=is_beginning)
            yield guest, guard
            self._saved = guards.session_guard_save(guest, guard)

    def _load(self, guest: Instance, guard: ResourceAny, *, is_beginning: bool) -> None:
        """Gives `guard` the project's guards, worktrees and tasks as they are now."""
        project = self._project
        try:
            if guards.session_guard_load_guards(guest, guard, project, is_beginning, self._reports_prompts) == 0:
                return
        except StoreError as error:
            logger.warning("all guards are off: %s", error)
            return
        worktrees = with_facts(lambda facts: checkouts.find_worktrees(guest, project, facts)).roots
        guards.session_guard_add_worktrees(guest, guard, worktrees)
        if guards.session_guard_needs_task_files(guest, guard):
            guards.session_guard_set_task_files(guest, guard, task_files(guest, project))


def to_wit_call(call: ToolCall) -> guards.ToolCall:
    if not isinstance(call.input, Mapping):
        raise TypeError(f"input must be a mapping, not {type(call.input).__name__}")
    text = json.dumps(dict(call.input), ensure_ascii=False)
    return guards.ToolCall(name=call.name, input=text, id=call.id, folder=call.folder)


def to_decision(decision: Variant) -> Decision:
    return Decision(cast(Action, decision.tag), decision.payload)

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ._component import Instance, Runtime
from ._errors import InvalidInputError
from ._git import find_project, head_commit
from ._judge import Log, judge
from ._session import Session
from ._store import default_state_home, resolved
from .wit import findings, judging, ledger, reporting, scan, sessions, vet
from .wit.types import Problem, Project

NO_PATTERNS = findings.Patterns()


@dataclass(frozen=True)
class Scanned:
    copies: Sequence[scan.Occurrence]
    problems: Sequence[Problem]
    """What could not be read of the ledger."""


class Takeback:
    """One project. It holds nothing open, each call reads the files afresh, and threads may share it."""

    def __init__(self, runtime: Runtime, project: Project) -> None:
        self._runtime = runtime
        self.project = project

    def withdraw(
        self,
        claim: str,
        *,
        because: str,
        instead: str | None = None,
        id: str | None = None,
        superseded_by: str | None = None,
        derived: Sequence[str] = (),
        reached: Sequence[str] = (),
        phrasings: Sequence[str] = (),
        scope: ledger.Scope = "project",
    ) -> ledger.Receipt:
        """Takes back a claim of your own. When only one tier could be written, the receipt's `warnings` say so."""
        draft = ledger.Draft(
            claim=claim,
            because=because,
            instead=instead,
            id=id,
            superseded_by=superseded_by,
            derived=derived,
            reached=reached,
            phrasings=phrasings,
            scope=scope,
            commit=head_commit(self.project),
        )
        with self._instance() as guest:
            return ledger.withdraw(guest, self.project, draft)

    def reinstate(self, id: str, *, because: str, claim: str | None = None) -> Sequence[ledger.Receipt]:
        """Takes back every withdrawal of the claim that `id`, or a unique prefix of it, names.

        `claim` chooses when two claims share the id.
        """
        with self._instance() as guest:
            return ledger.reinstate(guest, self.project, id, claim, because)

    def list(self, *, all: bool = False) -> ledger.Listing:
        """The withdrawals in force, newest first; with `all`, every row."""
        with self._instance() as guest:
            return ledger.list(guest, self.project, all)

    def session(
        self, id: str, *, surface: str = "python", subagent: str | None = None, parent: str | None = None
    ) -> Session:
        """The agent whose session has this `id`. `surface` is your harness's name, as `takeback status` shows it.

        A subagent gives `subagent` when it shares its parent's session id, and otherwise that id as `parent`.
        """
        agent = sessions.Agent(session=id, subagent=subagent)
        return Session(
            self._runtime, sessions.Caller(agent=agent, surface=surface, parent=parent, project=self.project)
        )

    def scan(self, text: str) -> Scanned:
        """Where `text` repeats a withdrawn claim. Columns count UTF-16 code units, as editors do."""
        with self._instance() as guest:
            scanner = scan.new_scanner(guest, self.project, [])
            return Scanned(scan.scanner_find(guest, scanner, text), scan.scanner_problems(guest, scanner))

    def note(
        self, signal: str, *, source_id: str | None = None, location: str | None = None, producer: str | None = None
    ) -> findings.Noted:
        """Notes something that a retro found, on this machine only."""
        observation = findings.Observation(signal=signal, source_id=source_id, location=location, producer=producer)
        with self._instance() as guest:
            return findings.note(guest, self.project, observation)

    def apply(
        self,
        signal: str,
        *,
        patterns: findings.Patterns = NO_PATTERNS,
        text: str | None = None,
        at: datetime | None = None,
        source_id: str | None = None,
        location: str | None = None,
        producer: str | None = None,
    ) -> findings.Noted:
        """Records an applied change, whose wording is `text`.

        `signal` names the situation that it targets and the action it should prevent. `at` defaults to now.
        """
        observation = findings.Observation(signal=signal, source_id=source_id, location=location, producer=producer)
        application = findings.Application(observation=observation, text=text, at=_spelled(at), patterns=patterns)
        with self._instance() as guest:
            return findings.apply(guest, self.project, application)

    def amend(
        self,
        id: str,
        *,
        patterns: findings.Patterns = NO_PATTERNS,
        text: str | None = None,
        location: str | None = None,
        at: datetime | None = None,
        ended: bool = False,
    ) -> findings.Noted:
        """Alters an applied change. A list of patterns with items replaces the change's, and `["none"]` empties it."""
        amendment = findings.Amendment(patterns=patterns, text=text, location=location, at=_spelled(at), ended=ended)
        with self._instance() as guest:
            return findings.amend(guest, self.project, id, amendment)

    def changes(self) -> findings.ChangeList:
        """The applied changes, oldest first, ended ones included."""
        with self._instance() as guest:
            return findings.changes(guest, self.project)

    def judge(self, *sources: str | os.PathLike[str] | Log) -> judging.Hearing:
        """Judges every applied change in every session, and keeps the verdicts.

        A source is the path of a client's transcript, or a harness's own log. Give all the files of a session, its
        subagents' too, in one call.
        """
        return judge(self._runtime, self.project, sources)

    def report(self) -> reporting.Overview:
        """What the verdicts that are kept on this machine add up to."""
        with self._instance() as guest:
            return reporting.report(guest, self.project)

    def vet(self, text: str, *, scope: vet.Scope = "proposal") -> Sequence[Problem]:
        """The faults in the wording of one proposed instruction, or of a whole instruction file."""
        with self._instance() as guest:
            return vet.vet(guest, text, scope)

    def _instance(self) -> Instance:
        return self._runtime.instance(self.project)


def _spelled(moment: datetime | None) -> str | None:
    return moment.astimezone().isoformat() if moment else None


def open(
    folder: str | os.PathLike[str] = ".",
    *,
    state_home: str | os.PathLike[str] | None = None,
    memory_mib: int = 1024,
    time_limit: float = 120,
) -> Takeback:
    """Opens the project that `folder` is in. Outside git, the folder is the project.

    `state_home` is the machine tier's folder, by default `$LISA_STATE_HOME` or else `~/.lisa`. `memory_mib` caps each
    instance of the component, and `time_limit` each call into it, in seconds.
    """
    if not Path(folder).is_dir():
        name = os.fspath(folder)
        raise InvalidInputError(Problem(code="no-folder", message=f"there is no folder {name}", file=name))
    runtime = Runtime(Path(state_home or default_state_home()).absolute(), memory_mib, time_limit)
    return Takeback(runtime, find_project(resolved(Path(folder))))

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ._component import DEFAULT_MEMORY_MIB, DEFAULT_TIME_LIMIT, Instance, Runtime
from ._errors import InvalidInputError
from ._git import head_commit, user_name
from ._guard import Guard
from ._judge import Log, judge
from ._rules import ChangeList, Hearing, Overview, Patterns, flagged, to_change, to_overview
from ._session import Session
from ._store import default_state_home
from ._values import listed
from .wit import findings, ledger, registry, scan, sessions, verdicts, vet
from .wit.types import Problem, Project

NO_PATTERNS = Patterns()


@dataclass(frozen=True)
class Scanned:
    copies: Sequence[scan.Occurrence]
    problems: Sequence[Problem]
    """Any problems in reading the ledger."""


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
        local: bool = False,
        match: str | Sequence[str] = (),
    ) -> ledger.Receipt:
        """Takes back a claim of your own. When only one tier could be written, the receipt's `warnings` say so.

        `local` and `match` are the command line's flags. `local` keeps the row on this machine, out of the work tree
        and of any remote. `match` gives other phrasings of the claim, which are added to `phrasings`.
        """
        matches = [match] if isinstance(match, str) else match
        draft = ledger.Draft(
            claim=claim,
            because=because,
            instead=instead,
            id=id,
            superseded_by=superseded_by,
            derived=derived,
            reached=reached,
            phrasings=[*listed("phrasings", phrasings), *listed("match", matches)],
            scope=_scope(scope, local),
            commit=head_commit(self.project),
        )
        with self._instance() as guest:
            return ledger.withdraw_as(guest, self.project, user_name(self.project), draft)

    def reinstate(self, id: str, *, because: str, claim: str | None = None) -> Sequence[ledger.Receipt]:
        """Takes back every withdrawal of the claim that `id`, or a unique prefix of it, names.

        When two claims share the id, `claim` is the text of the one that is meant.
        """
        with self._instance() as guest:
            return ledger.reinstate_as(guest, self.project, user_name(self.project), id, claim, because)

    def list(self, *, all: bool = False) -> ledger.Listing:
        """The withdrawals in force, newest first; with `all`, every row."""
        with self._instance() as guest:
            return ledger.list(guest, self.project, all)

    def session(
        self, id: str, *, surface: str = "python", subagent: str | None = None, parent: str | None = None
    ) -> Session:
        """The agent whose session has this `id`. `surface` is your harness's name, as `takeback status` shows it.

        For a subagent that shares its parent's session id, give the subagent's id as `subagent`. For one that has a
        session id of its own, give its parent's as `parent`.
        """
        agent = sessions.Agent(session=id, subagent=subagent)
        return Session(
            self._runtime, sessions.Caller(agent=agent, surface=surface, parent=parent, project=self.project)
        )

    def guard(self, id: str, *, resumed: bool = False) -> Guard:
        """The guards of the session with this `id`. Keep them while it lasts. Set `resumed` if it has a past."""
        return Guard(self._runtime, self.project, id, is_beginning=not resumed)

    def scan(self, text: str) -> Scanned:
        """Where `text` repeats a withdrawn claim. Columns count UTF-16 code units, as editors do."""
        with self._instance() as guest:
            scanner = scan.new_scanner(guest, self.project, [])
            return Scanned(scan.scanner_find(guest, scanner, text), scan.scanner_problems(guest, scanner))

    def note(
        self, signal: str, *, source_id: str | None = None, location: str | None = None, producer: str | None = None
    ) -> findings.Noted:
        """Records a note about something that went wrong in a session. The note stays on this machine."""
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
        """Records a rule, whose wording is `text`.

        `signal` names the situation that it is for, and the action that it should prevent. `at` defaults to now.
        """
        observation = findings.Observation(signal=signal, source_id=source_id, location=location, producer=producer)
        rule = registry.NewRule(observation=observation, text=text, at=_spelled(at), patterns=flagged(patterns))
        with self._instance() as guest:
            return registry.record_rule(guest, self.project, rule)

    def amend(
        self,
        id: str,
        *,
        patterns: findings.Patterns = NO_PATTERNS,
        text: str | None = None,
        location: str | None = None,
        at: datetime | None = None,
        guard: registry.GuardMode | None = None,
        ended: bool = False,
    ) -> findings.Noted:
        """Alters the rule that `id`, or a unique prefix of it, names.

        Each list of patterns that has items replaces the rule's list of that name. `["none"]` empties the rule's list.
        `guard` says what the rule's guard does with a call that breaks it.
        """
        amendment = registry.RuleAmendment(
            patterns=flagged(patterns), text=text, location=location, at=_spelled(at), guard=guard, ended=ended
        )
        with self._instance() as guest:
            return registry.amend_rule(guest, self.project, id, amendment)

    def changes(self) -> ChangeList:
        """The rules, oldest first, including those that have ended."""
        with self._instance() as guest:
            found = registry.list_rules(guest, self.project)
        return ChangeList(changes=[to_change(rule) for rule in found.rules], problems=found.problems)

    def judge(self, *sources: str | os.PathLike[str] | Log) -> Hearing:
        """Judges every rule in every session, and keeps the verdicts.

        A source is the path of a client's transcript, or a harness's own log. Give all the files of a session, its
        subagents' too, in one call.
        """
        return judge(self._runtime, self.project, sources)

    def report(self) -> Overview:
        """Sums up, for each rule, the verdicts that are kept on this machine. `rank` orders the rules."""
        with self._instance() as guest:
            found = registry.list_rules(guest, self.project)
            report = verdicts.judge_report_rules(guest, verdicts.new_judge(guest, self.project, found.rules))
        return to_overview(report, found.problems)

    def vet(self, text: str, *, scope: vet.Scope = "proposal") -> Sequence[Problem]:
        """The faults in the wording of one proposed instruction, or of a whole instruction file."""
        with self._runtime.unguarded_instance(self.project) as guest:
            return vet.vet(guest, text, scope)

    def _instance(self) -> AbstractContextManager[Instance]:
        return self._runtime.instance(self.project)


def _scope(scope: ledger.Scope, local: bool) -> ledger.Scope:
    """The scope of a withdrawal. With `local`, the row reaches the same sessions here, but stays on this machine."""
    if not isinstance(local, bool):
        raise TypeError(f"local must be a bool, not {type(local).__name__}")
    if local and scope == "project":
        return "local"
    if local and scope == "everywhere":
        return "local-everywhere"
    return scope


def _spelled(moment: datetime | None) -> str | None:
    return moment.astimezone().isoformat() if moment else None


def open(
    folder: str | os.PathLike[str] = ".",
    *,
    state_home: str | os.PathLike[str] | None = None,
    memory_mib: int = DEFAULT_MEMORY_MIB,
    time_limit: float = DEFAULT_TIME_LIMIT,
) -> Takeback:
    """Opens the project that `folder` is in. Outside git, the folder is the project.

    `state_home` is the machine tier's folder, by default `$LISA_STATE_HOME` or else `~/.lisa`. `memory_mib` caps each
    instance of the component, and `time_limit` each call into it, in seconds.
    """
    if not Path(folder).is_dir():
        name = os.fspath(folder)
        raise InvalidInputError(Problem(code="no-folder", message=f"there is no folder {name}", file=name))
    runtime = Runtime(Path(state_home or default_state_home()).absolute(), memory_mib, time_limit)
    return Takeback(runtime, runtime.find_project(Path(folder).absolute()))

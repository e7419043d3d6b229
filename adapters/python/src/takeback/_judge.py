"""Feeds transcripts and logs to the component's judge."""

import dataclasses
import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from wasmtime.component import ResourceAny

from ._component import Instance, Runtime
from ._errors import TakebackError, problem_of
from ._facts import with_facts
from ._files import task_files
from ._rules import Hearing, to_judgment
from ._values import EPOCH, MILLISECOND
from .wit import checkouts, judging, registry, verdicts
from .wit.types import Project

CHUNK = 1 << 20


@dataclasses.dataclass(frozen=True)
class Log:
    """A session, from a harness that has a log format of its own."""

    session: str
    entries: Sequence[judging.LogEntry]
    """The session's events, in the order they happened."""
    _: dataclasses.KW_ONLY
    name: str | None = None
    """The file name that evidence gives for this log. The default is `session`."""
    folder: str | None = None
    """The folder that the session began in. The default is the project's root."""
    ended: bool = False
    """Whether the session is over for good, so that `then` patterns can be decided."""


def judge(runtime: Runtime, project: Project, sources: Iterable[str | os.PathLike[str] | Log]) -> Hearing:
    with runtime.instance(project) as guest:
        found = registry.list_rules(guest, project)
        worktrees = with_facts(lambda facts: checkouts.find_worktrees(guest, project, facts)).roots
        tasks = task_files(guest, project)

        def open_judge(instance: Instance) -> ResourceAny:
            opened = verdicts.new_judge(instance, project, found.rules)
            verdicts.judge_add_worktrees(instance, opened, worktrees)
            verdicts.judge_set_task_files(instance, opened, tasks)
            return opened

        def add_file(name: str) -> None:
            origin = origin_of(name)
            if verdicts.judge_recall(guest, main, [origin])[0]:
                return
            # A trap on this transcript must not lose the other digests, so it is read in another instance.
            with runtime.unguarded_instance(project) as reader:
                verdicts.judge_add_digest(guest, main, digest_file(reader, open_judge(reader), origin))

        main, problems = open_judge(guest), [*found.problems]
        for source in sources:
            if isinstance(source, Log):
                add_log(guest, main, source)
                continue
            try:
                add_file(os.fspath(source))
            except (TakebackError, OSError) as error:
                problems.append(dataclasses.replace(problem_of(error), file=os.fspath(source)))
        result = verdicts.judge_judge_sessions(guest, main)
    return Hearing(judgments=[to_judgment(each) for each in result.judgments], problems=[*problems, *result.problems])


def add_log(guest: Instance, to: ResourceAny, source: Log) -> None:
    log = judging.Log(session=source.session, folder=source.folder, ended=source.ended, entries=source.entries)
    verdicts.judge_add_digest(guest, to, verdicts.judge_digest_log(guest, to, source.name or source.session, log))


def origin_of(name: str) -> judging.Origin:
    path = Path(name)
    status = path.stat()
    modified, created = status.st_mtime_ns // 10**6, getattr(status, "st_birthtime", None)
    return judging.Origin(
        name=name,
        session=str(path.resolve()),
        version=f"{status.st_size} {modified}",
        created=datetime.fromtimestamp(created, UTC) if created else None,
        modified=EPOCH + modified * MILLISECOND,
    )


def digest_file(guest: Instance, opened: ResourceAny, origin: judging.Origin) -> judging.Digest:
    scan = verdicts.judge_open_scan(guest, opened, origin, [])
    with Path(origin.name).open(encoding="utf-8", errors="replace", newline="") as file:
        while chunk := file.read(CHUNK):
            judging.scan_push(guest, scan, chunk)
    return judging.scan_finish(guest, scan)

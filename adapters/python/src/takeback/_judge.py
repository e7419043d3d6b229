"""Feeds transcripts and logs to the component's judge."""

import dataclasses
import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from ._component import Instance, Runtime
from ._errors import TakebackError, problem_of
from ._facts import with_facts
from ._values import EPOCH, MILLISECOND
from .wit import checkouts, findings, judging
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


def judge(runtime: Runtime, project: Project, sources: Iterable[str | os.PathLike[str] | Log]) -> judging.Hearing:
    with runtime.instance(project) as guest:
        listed = findings.changes(guest, project)
        changes = [change for change in listed.changes if not change.ended]
        worktrees = with_facts(lambda facts: checkouts.find_worktrees(guest, project, facts)).roots
        request = judging.Docket(project=project, worktrees=worktrees, changes=changes)
        digests, problems = [], [*listed.problems]
        for source in sources:
            if isinstance(source, Log):
                log = judging.Log(
                    session=source.session, folder=source.folder, ended=source.ended, entries=source.entries
                )
                digests.append(judging.digest_log(guest, request, source.name or source.session, log))
                continue
            try:
                with runtime.unguarded_instance(project) as reader:
                    digests.append(digest_file(reader, request, os.fspath(source)))
            except (TakebackError, OSError) as error:
                problems.append(dataclasses.replace(problem_of(error), file=os.fspath(source)))
        result = judging.judge(guest, request, digests)
    return dataclasses.replace(result, problems=[*problems, *result.problems])


def digest_file(guest: Instance, request: judging.Docket, name: str) -> judging.Digest:
    path = Path(name)
    status = path.stat()
    modified, created = status.st_mtime_ns // 10**6, getattr(status, "st_birthtime", None)
    origin = judging.Origin(
        name=name,
        session=str(path.resolve()),
        version=f"{status.st_size} {modified}",
        created=datetime.fromtimestamp(created, UTC) if created else None,
        modified=EPOCH + modified * MILLISECOND,
    )
    [recalled] = judging.recall(guest, request, [origin])
    if recalled:
        return recalled

    scan = judging.scan_open(guest, request, origin, [])
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        while chunk := file.read(CHUNK):
            judging.scan_push(guest, scan, chunk)
    return judging.scan_finish(guest, scan)

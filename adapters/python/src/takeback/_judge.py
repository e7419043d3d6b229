"""Takes transcripts and logs through the component's judge."""

import dataclasses
import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from ._component import Instance, Runtime
from ._errors import TakebackError, problem_of
from ._git import worktrees
from ._values import EPOCH, MILLISECOND
from .wit import findings, judging
from .wit.types import Project

CHUNK = 1 << 20


@dataclasses.dataclass(frozen=True)
class Log:
    """A session, from a harness that has a log format of its own."""

    session: str
    entries: Sequence[judging.LogEntry]
    """In the order they happened."""
    _: dataclasses.KW_ONLY
    name: str | None = None
    """What evidence cites as its file. The default is `session`."""
    folder: str | None = None
    """The folder it began in. The default is the project's root."""
    ended: bool = False
    """Whether it is over for good, so that `then` patterns can be decided."""


def judge(runtime: Runtime, project: Project, sources: Iterable[str | os.PathLike[str] | Log]) -> judging.Hearing:
    with runtime.instance(project) as guest:
        listed = findings.changes(guest, project)
        changes = [change for change in listed.changes if not change.ended]
        docket = judging.Docket(project=project, worktrees=worktrees(project), changes=changes)
        digests, problems = [], [*listed.problems]
        for source in sources:
            if isinstance(source, Log):
                log = judging.Log(
                    session=source.session, folder=source.folder, ended=source.ended, entries=source.entries
                )
                digests.append(judging.digest_log(guest, docket, source.name or source.session, log))
                continue
            try:
                with runtime.instance(project) as reader:
                    digests.append(digest_file(reader, docket, os.fspath(source)))
            except (TakebackError, OSError) as error:
                problems.append(dataclasses.replace(problem_of(error), file=os.fspath(source)))
        hearing = judging.judge(guest, docket, digests)
    return dataclasses.replace(hearing, problems=[*problems, *hearing.problems])


def digest_file(guest: Instance, docket: judging.Docket, name: str) -> judging.Digest:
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
    [recalled] = judging.recall(guest, docket, [origin])
    if recalled:
        return recalled

    scan = judging.scan_open(guest, docket, origin, [])
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        while chunk := file.read(CHUNK):
            judging.scan_push(guest, scan, chunk)
    return judging.scan_finish(guest, scan)

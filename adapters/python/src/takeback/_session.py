import dataclasses
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from wasmtime.component import Variant

from ._component import Instance, Runtime
from ._errors import StoreError
from ._git import has_own_outbox
from ._values import well_formed
from .wit import ledger, sessions
from .wit.types import Project

logger = logging.getLogger("takeback")


class Session:
    """One agent's context.

    Each method gives a context manager whose value is the notice for the agent, or None. The notice counts as sent
    once the block ends; if the block raises, the next `announce` offers it again. A ledger that cannot be read is a
    warning of the logger `takeback`.
    """

    def __init__(self, runtime: Runtime, caller: sessions.Caller) -> None:
        self._runtime, self._caller = runtime, caller

    def start(self) -> AbstractContextManager[str | None]:
        """Use this when the context is new."""
        return self._visit(Variant("fresh"))

    def resume(self, transcript_head: str = "") -> AbstractContextManager[str | None]:
        """Use this for a context that is older than this process.

        A fork is dated by the earliest `timestamp` in its transcript's first lines. If they have none yet, use this
        again once they do: the greeting waits, for 50 calls.
        """
        return self._visit(Variant("continued", well_formed(transcript_head)))

    def compacted(self) -> AbstractContextManager[str | None]:
        """Use this once the context has been summarised, which drops earlier notices."""
        return self._visit(Variant("compacted"))

    def announce(self) -> AbstractContextManager[str | None]:
        """Use this after every tool result, failed ones too."""
        return self._visit(None)

    @contextmanager
    def _visit(self, beginning: Variant | None) -> Iterator[str | None]:
        caller = self._recalled()
        with self._runtime.instance(caller.project) as guest:
            carry_outbox(guest, caller.project)
            news = sessions.start(guest, caller, beginning) if beginning else sessions.announce(guest, caller)
            with suppress(OSError):
                guest.files.touch("machine", news.mark)  # A live agent is told from a dead one by its mark's age.
            for problem in news.problems:
                # Damaged lines are for `list` to report, and not for every tool result.
                logger.log(logging.DEBUG if problem.line else logging.WARNING, "%s: %s", problem.file, problem.message)
            if news.notice is None:
                yield None
                return
            try:
                yield news.notice.text
            except BaseException:
                sessions.release(guest, caller.agent, news.notice.ticket)
                raise
            sessions.acknowledge(guest, caller.agent, news.notice.ticket)

    def _recalled(self) -> sessions.Caller:
        """A session stays with the project that it began in."""
        with self._runtime.instance(self._caller.project) as guest:
            mark = sessions.recall(guest, self._caller.agent, self._caller.parent)
        return dataclasses.replace(self._caller, project=mark.project) if mark else self._caller


def carry_outbox(guest: Instance, project: Project) -> None:
    """An outbox that cannot be carried must not hold back the news."""
    try:
        if has_own_outbox(project):
            ledger.carry_outbox(guest, project)
    except (OSError, StoreError) as error:
        logger.warning("cannot carry the outbox: %s", error)

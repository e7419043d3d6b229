import dataclasses
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from wasmtime.component import Variant

from ._component import Instance, Runtime
from ._errors import StoreError
from ._facts import with_facts
from ._values import well_formed
from .wit import checkouts, sessions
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
        """Use this for a resumed session or a fork.

        `transcript_head` is the first lines of its transcript. Their earliest `timestamp` tells when a fork began, and
        so which withdrawals it has missed. If they hold no timestamp yet, use this again once they do. After 50 calls
        without one, the fork is taken to have begun at the first call.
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
        place = self._locate(reread_remotes=beginning is not None and beginning.tag == "continued")
        caller = dataclasses.replace(self._caller, project=place.project)
        with self._runtime.unguarded_instance(place.checkout) as guest:
            carry_outbox(guest, place.checkout)
            news = sessions.start(guest, caller, beginning) if beginning else sessions.announce(guest, caller)
            with suppress(OSError):
                # The mark's modification time is how `takeback status` knows that the agent is still running.
                guest.files.touch("machine", news.mark)
            for problem in news.problems:
                # A damaged line would be warned of again after every tool result, so leave that to `list`.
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

    def _locate(self, *, reread_remotes: bool) -> checkouts.SessionPlace:
        """Where the agent reads its withdrawals: in the project that it began in, which need not be the open one."""
        project = self._caller.project
        with self._runtime.unguarded_instance(project) as guest:
            mark = sessions.recall(guest, self._caller.agent, self._caller.parent)
            if mark is None:
                return checkouts.SessionPlace(project=project, checkout=project)
            reply = with_facts(lambda facts: checkouts.locate_session(guest, mark, project.root, reread_remotes, facts))
        assert reply.place, "a reply without questions has a place"
        return reply.place


def carry_outbox(guest: Instance, project: Project) -> None:
    """Moves the rows in the outbox to the machine tier. A failure is only logged, so that it holds back no notice."""
    try:
        with_facts(lambda facts: checkouts.carry_own_outbox(guest, project, facts))
    except StoreError as error:
        logger.warning("cannot carry the outbox: %s", error)

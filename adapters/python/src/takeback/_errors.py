from .wit.types import Problem


class TakebackError(Exception):
    """Why a call failed."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem
        """The cause, the next step and the file concerned."""
        self.code = problem.code
        """A stable name in kebab case, such as `time-limit`."""

    def __str__(self) -> str:
        return "; ".join(filter(None, [self.problem.message, self.problem.help]))


class InvalidInputError(TakebackError, ValueError):
    """The input has to change. Nothing was written."""


class StoreError(TakebackError):
    """A file could not be read or written. The message says what was kept."""


class TrapError(TakebackError):
    """The component met a limit, or crashed. The next call gets a new instance."""


def problem_of(error: TakebackError | OSError) -> Problem:
    return error.problem if isinstance(error, TakebackError) else Problem(code="io", message=str(error))

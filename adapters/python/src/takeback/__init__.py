"""takeback's ledger and judge, in this process. Every decision is made by the same component as in the command line.

    t = takeback.open(".")
    t.withdraw("The cache is safe to delete", because="deleting it lost the index")

Results are frozen dataclasses. They are, or extend, those of `takeback.wit`, which has a module for each WIT interface.
"""

from ._errors import InvalidInputError, StoreError, TakebackError, TrapError
from ._guard import Decision, Guard, ToolCall
from ._judge import Log
from ._rules import Change, ChangeList, ChangeReport, Hearing, Judgment, Overview, Patterns
from ._session import Session
from ._takeback import Scanned, Takeback, open
from .wit.judging import LogEntry
from .wit.types import Problem

__all__ = [
    "Change",
    "ChangeList",
    "ChangeReport",
    "Decision",
    "Guard",
    "Hearing",
    "InvalidInputError",
    "Judgment",
    "Log",
    "LogEntry",
    "Overview",
    "Patterns",
    "Problem",
    "Scanned",
    "Session",
    "StoreError",
    "Takeback",
    "TakebackError",
    "ToolCall",
    "TrapError",
    "open",
]

"""Answers the component's questions about git and the file system. `wit/checkouts.wit` defines each probe."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol, TypeVar

from ._git import git
from .wit.checkouts import Fact, Question

SMALL_FILE_BYTES = 64 << 10


class HasQuestions(Protocol):
    @property
    def questions(self) -> Sequence[Question]: ...


Reply = TypeVar("Reply", bound=HasQuestions)


def with_facts(call: Callable[[Sequence[Fact]], Reply]) -> Reply:
    """Calls a function of `checkouts` with more and more facts, and returns its first reply that has no questions."""
    facts: list[Fact] = []
    while (reply := call(facts)).questions:
        for question in reply.questions:
            try:
                succeeded, text = answer(question)
            except (OSError, ValueError):  # A path with a NUL in it is a ValueError.
                succeeded, text = False, ""
            facts.append(Fact(question=question, succeeded=succeeded, text=text))
    return reply


def answer(question: Question) -> tuple[bool, str]:
    path = Path(question.path)
    match question.probe:
        case "git":
            return git(question.path, *question.arguments)
        case "real-path":
            return True, os.path.realpath(path, strict=True)
        case "small-file":
            if not path.is_file() or path.stat().st_size > SMALL_FILE_BYTES:
                return False, ""
            return True, path.read_bytes().decode(errors="replace")
        case "is-folder":
            return path.is_dir(), ""
        case "is-link":
            return path.is_symlink(), ""

"""Runs the user's own git."""

import os
import subprocess

from .wit.types import Project

LOCATION_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"}
"""Git sets these while it runs one of its hooks. They would point our commands at that hook's repository."""


def git(folder: str, *arguments: str) -> tuple[bool, str]:
    """Whether the command succeeded, and what it printed. A missing git is a failure that printed nothing."""
    kept = {name: value for name, value in os.environ.items() if name not in LOCATION_VARIABLES}
    command, environment = ["git", "-C", folder, *arguments], kept | {"GIT_OPTIONAL_LOCKS": "0"}
    try:
        ran = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except OSError:
        return False, ""
    return ran.returncode == 0, ran.stdout.decode(errors="replace")


def head_commit(project: Project) -> str | None:
    """The commit that is checked out, if there is one."""
    succeeded, text = git(project.root, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")
    return text.strip() if succeeded else None


def user_name(project: Project) -> str | None:
    """Git's `user.name`, if it is set."""
    succeeded, text = git(project.root, "config", "user.name")
    return text.strip() if succeeded else None

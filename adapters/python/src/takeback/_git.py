"""Asking the user's own git what the command line asks it."""

import os
import re
import subprocess
from pathlib import Path

from ._store import REPOSITORY_FOLDER, resolved
from .wit.types import Project

LOCATION_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"}
"""A git hook sets these for its own repository, and they would override the folder that we name."""


def git(folder: Path | str, *arguments: str) -> list[str] | None:
    """The lines that the command printed; None when it failed or there is no git."""
    kept = {name: value for name, value in os.environ.items() if name not in LOCATION_VARIABLES}
    command, environment = ["git", "-C", os.fspath(folder), *arguments], kept | {"GIT_OPTIONAL_LOCKS": "0"}
    try:
        ran = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return re.findall(r"[^\r\n\0]+", os.fsdecode(ran.stdout))


def find_project(folder: Path) -> Project:
    """The project that `folder` is in."""
    match git(folder, "rev-parse", "--show-toplevel", "--git-common-dir"):
        case [root, git_dir]:
            remotes = re.findall(r"\t(.*) \(fetch\)", "\n".join(git(folder, "remote", "--verbose") or []))
            return Project(root=root, git_dir=str(resolved(folder / git_dir)), remotes=remotes)
        case _:
            # Git may be missing, or refuse a repository that another user owns. The ledger is still at the root.
            return Project(root=str(next(filter(is_root, [folder, *folder.parents]), folder)))


def is_root(folder: Path) -> bool:
    return os.path.exists(folder / ".git/HEAD") or os.path.isfile(folder / ".git")


def head_commit(project: Project) -> str | None:
    return next(iter(git(project.root, "rev-parse", "--verify", "--quiet", "HEAD^{commit}") or []), None)


def worktrees(project: Project) -> list[str]:
    """The roots of the project's worktrees, this one first."""
    listed = git(project.root, "worktree", "list", "--porcelain") or []
    roots = (line.removeprefix("worktree ") for line in listed if line.startswith("worktree "))
    return list(dict.fromkeys([project.root, *roots]))


def has_own_outbox(project: Project) -> bool:
    """Whether a sandboxed writer left rows in the outbox. One that git tracks came from somebody else."""
    root, outbox = Path(project.root), f"{REPOSITORY_FOLDER}/outbox"
    if any((root / name).is_symlink() or not (root / name).is_dir() for name in (REPOSITORY_FOLDER, outbox)):
        return False
    if all(path.name == ".gitignore" for path in (root / outbox).iterdir()):
        return False
    tracked = git(root, "ls-files", "-z", "--", f":(icase){REPOSITORY_FOLDER}")
    if tracked is None:
        return not (root / ".git").exists()
    return not any(name == REPOSITORY_FOLDER or name.startswith(outbox) for name in map(str.lower, tracked))

"""Asking the user's own git what the command line asks it."""

import os
import re
import subprocess
from pathlib import Path

from ._store import REPOSITORY_FOLDER, resolved
from .wit.types import Project

LOCATION_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"}
"""A git hook sets these for its own repository, and they would override the folder that we name."""


def git(folder: Path | str, *arguments: str, check: bool = True) -> list[str] | None:
    """The lines that the command printed; None when there is no git or, with `check`, when it failed."""
    kept = {name: value for name, value in os.environ.items() if name not in LOCATION_VARIABLES}
    command, environment = ["git", "-C", os.fspath(folder), *arguments], kept | {"GIT_OPTIONAL_LOCKS": "0"}
    try:
        ran = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=check)
    except (OSError, subprocess.CalledProcessError):
        return None
    return re.findall(r"[^\r\n\0]+", os.fsdecode(ran.stdout))


def find_project(folder: Path) -> Project:
    """The project that `folder` is in."""
    # Where there is no work tree, as beside a bare repository, git gives the first answer and then fails.
    answers = iter(git(folder, "rev-parse", "--git-common-dir", "--show-toplevel", check=False) or [])
    named, top = next(answers, None), next(answers, None)
    root = resolved(Path(top) if top else root_above(folder))
    git_dir = folder / named if named else common_dir(root)
    if git_dir is None:
        return Project(root=str(root))
    remotes = re.findall(r"\t(.*) \(fetch\)", "\n".join(git(folder, "remote", "--verbose") or []))
    return Project(root=str(root), git_dir=str(resolved(git_dir)), remotes=remotes)


def root_above(folder: Path) -> Path:
    """Git may be missing, or refuse a repository that another user owns. The ledger is still at the root."""
    return next(filter(is_root, [folder, *folder.parents]), folder)


def is_root(folder: Path) -> bool:
    return os.path.exists(folder / ".git/HEAD") or os.path.isfile(folder / ".git")


def common_dir(root: Path) -> Path | None:
    """The git directory that all worktrees share, by the files that git itself follows."""
    own = follow(root / ".git", "gitdir:") or root / ".git"
    common = follow(own / "commondir", "") or own
    return common if os.path.exists(common / "HEAD") else None


def follow(file: Path, prefix: str) -> Path | None:
    try:
        text = os.fsdecode(file.read_bytes())
    except OSError:
        return None
    return file.parent / text.removeprefix(prefix).strip() if text.startswith(prefix) else None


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

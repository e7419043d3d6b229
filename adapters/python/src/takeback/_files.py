"""Reads the project's files that the component asks for."""

import stat
from pathlib import Path

from ._component import Instance
from ._git import git
from ._values import EPOCH
from .wit import history
from .wit.types import Project

SIZE_LIMIT = 4 << 20


def task_files(guest: Instance, project: Project) -> list[history.FileVersion]:
    """The files that define the project's tasks, as they are now. Outside git, only those in the root are found."""
    globs = history.task_file_globs(guest)
    options = ["-z", "--cached", "--others", "--exclude-standard", "--"]
    succeeded, text = git(project.root, "ls-files", *options, *(f":(glob){glob}" for glob in globs))
    files = []
    for path in text.split("\0") if succeeded else [glob.removeprefix("**/") for glob in globs]:
        found = look_at(str(Path(project.root, path)))
        if found and found.text is not None:
            files.append(history.FileVersion(path=path, time=EPOCH, text=found.text))
    return files


def look_at(path: str) -> history.FileVersion | None:
    """A file as it is now, without a text if it does not exist. None if it is not a plain file of a usual size."""
    try:
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode) or status.st_size > SIZE_LIMIT:
            return None
        return history.FileVersion(path=path, time=EPOCH, text=Path(path).read_bytes().decode(errors="replace"))
    except FileNotFoundError:
        return history.FileVersion(path=path, time=EPOCH)
    except (OSError, ValueError):
        return None

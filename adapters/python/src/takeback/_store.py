"""The `store` import, over the same two folders as the command line's."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import FileIO
from pathlib import Path, PurePath

from wasmtime.component import Record

from ._values import record, well_formed
from .wit.store import Durability, Tier

REPOSITORY_FOLDER = ".lisa"
"""The repository tier's folder in a project."""

FILE_LIMIT_MIB = 256
MISSING = (FileNotFoundError, NotADirectoryError)


def default_state_home() -> Path:
    """The machine tier's folder, according to the environment."""
    return Path(os.environ.get("LISA_STATE_HOME") or Path.home() / ".lisa")


@dataclass(frozen=True)
class Store:
    """Each method fails with an `OSError`."""

    state_home: Path
    project_root: Path

    def label(self, tier: Tier, name: str) -> str:
        folder = self.state_home if tier == "machine" else self.project_root / REPOSITORY_FOLDER
        return well_formed(str(folder / name))

    def read(self, tier: Tier, name: str) -> str | bytes | None:
        with suppress(*MISSING), plain_file(self._target(tier, name), "r") as file:
            if os.fstat(file.fileno()).st_size > FILE_LIMIT_MIB << 20:
                raise OSError(f"it is larger than the limit of {FILE_LIMIT_MIB} MiB")
            data = file.readall()
            with suppress(UnicodeDecodeError):
                return data.decode()
            return data
        return None

    def append(self, tier: Tier, name: str, text: str, durability: Durability) -> None:
        self._prepare(tier, name)
        with plain_file(self._target(tier, name), "a") as file:
            write_once(file, text)
            if durability == "power":
                os.fsync(file)

    def create(self, tier: Tier, name: str, text: str) -> bool:
        place = self._prepare(tier, name)
        with suppress(FileExistsError), plain_file(place, "x") as file:
            write_once(file, text)
            return True
        return False

    def rename(self, tier: Tier, source: str, target: str) -> bool:
        with suppress(*MISSING):
            self._place(tier, source).replace(self._prepare(tier, target))
            return True
        return False

    def remove(self, tier: Tier, name: str) -> None:
        with suppress(*MISSING):
            self._place(tier, name).unlink()

    def entries(self, tier: Tier, folder: str) -> list[Record]:
        found = []
        with suppress(*MISSING):
            for path in self._target(tier, folder).iterdir():
                with suppress(*MISSING):
                    status = path.lstat()
                    if stat.S_ISREG(status.st_mode) and path.name == well_formed(path.name):
                        found.append(record(name=path.name, size=status.st_size, modified=status.st_mtime_ns // 10**6))
        return found

    def touch(self, tier: Tier, name: str) -> None:
        """Makes a file's modification time the present."""
        os.utime(self._target(tier, name))

    def _target(self, tier: Tier, name: str) -> Path:
        """What `name` leads to. `.lisa` may itself be a link, but only to a folder of the project."""
        if tier == "machine":
            return inside(resolved(self.state_home), name)
        return inside(inside(resolved(self.project_root), REPOSITORY_FOLDER), name)

    def _place(self, tier: Tier, name: str) -> Path:
        """Where `name` itself is, even if it is a link."""
        path = checked(name)
        return self._target(tier, str(path.parent)) / path.name

    def _prepare(self, tier: Tier, name: str) -> Path:
        """The place of `name`, with every folder on the way to it."""
        place = self._place(tier, name)
        if tier == "machine":
            self.state_home.mkdir(0o700, parents=True, exist_ok=True)  # It holds excerpts of transcripts.
        else:
            self.project_root.stat()  # A project that is gone is not brought back.
        place.parent.mkdir(parents=True, exist_ok=True)
        return place


def resolved(path: Path) -> Path:
    """Unlike `Path.resolve`, this leaves a loop of links for `open` to refuse."""
    return Path(os.path.realpath(path))


def checked(name: str) -> PurePath:
    path = PurePath(name)
    if path.anchor or ".." in path.parts:
        raise OSError("the name leads out of takeback's folder")
    return path


def inside(folder: Path, name: str) -> Path:
    target = resolved(folder / checked(name))
    if not target.is_relative_to(folder):
        raise OSError("a symbolic link leads out of takeback's folder")
    return target


@contextmanager
def plain_file(path: Path, mode: str) -> Iterator[FileIO]:
    """An unbuffered file, which is not a link that has just appeared, or a named pipe that would block for good."""
    extra = os.O_APPEND | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with FileIO(path, mode, opener=lambda name, flags: os.open(name, flags | extra, 0o666)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise OSError("it is not a plain file")
        yield file


def write_once(file: FileIO, text: str) -> None:
    """A buffered file would send the rest of a short write later, after another process's row."""
    data = text.encode()
    if file.write(data) != len(data):
        raise OSError("only a part was written; the disk may be full")

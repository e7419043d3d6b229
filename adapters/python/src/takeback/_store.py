"""The `store` import, over the same two folders as the command line's."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from io import FileIO
from pathlib import Path, PurePath

from wasmtime.component import Record

from ._values import record, well_formed
from .wit.store import Durability, Tier

REPOSITORY_FOLDER = ".lisa"
"""The repository tier's folder in a project."""

FILE_LIMIT_MIB = 256
LINK_LIMIT = 40
LINK_LEADS_OUT = "a symbolic link leads out of takeback's folder"
MISSING = (FileNotFoundError, NotADirectoryError)


def default_state_home() -> Path:
    """The machine tier's folder, according to the environment."""
    return Path(os.environ.get("LISA_STATE_HOME") or Path.home() / ".lisa")


@dataclass(frozen=True)
class Store:
    """`wit/store.wit` says what each method guarantees. Each reports a failure as an `OSError`."""

    state_home: Path
    project_root: Path
    refusals: dict[str, str] = field(default_factory=dict)
    """The files of the repository tier that must be neither read nor written, each with the reason."""

    def label(self, tier: Tier, name: str) -> str:
        return well_formed(str(self._folder(tier) / name))

    def read(self, tier: Tier, name: str) -> str | bytes | None:
        """A file that is not valid UTF-8 crosses as bytes, since the component reads ledgers that mix encodings."""
        self._check_refusals(tier, name)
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
        self._check_refusals(tier, folder)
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

    def _folder(self, tier: Tier) -> Path:
        return self.state_home if tier == "machine" else self.project_root / REPOSITORY_FOLDER

    def _check_refusals(self, tier: Tier, name: str) -> None:
        if tier == "repository" and name in self.refusals:
            raise OSError(self.refusals[name])

    def _target(self, tier: Tier, name: str) -> Path:
        """The path that `name` leads to, after any links. `.lisa` may be a link, but only within the project."""
        if tier == "machine":
            return follow_inside(self.state_home, name)
        return follow_inside(follow_inside(self.project_root, REPOSITORY_FOLDER), name)

    def _place(self, tier: Tier, name: str) -> Path:
        """The path of `name` itself. If its last part is a link, that link is not followed."""
        path = checked(name)
        return self._target(tier, str(path.parent)) / path.name

    def _prepare(self, tier: Tier, name: str) -> Path:
        """Creates the folders that `name` is in, and returns its place."""
        self._check_refusals(tier, name)
        place = self._place(tier, name)
        if tier == "machine":
            # Only its owner may read the machine tier, since it holds excerpts of transcripts.
            self.state_home.mkdir(0o700, parents=True, exist_ok=True)
        else:
            # Fail if the project was deleted, rather than create its folder again.
            self.project_root.stat()
        # This path still has its links, so a link to a missing folder fails here, as it does on the command line.
        (self._folder(tier) / name).parent.mkdir(parents=True, exist_ok=True)
        return place


def checked(name: str) -> PurePath:
    path = PurePath(name)
    if path.anchor or ".." in path.parts:
        raise OSError("the name leads out of takeback's folder")
    return path


def follow_inside(folder: Path, name: str) -> Path:
    """Follows `name` from `folder` one part at a time, and returns a path with no link below `folder`.

    Like the command line, it refuses a link that is absolute or that leaves `folder`, even one that would come back in.
    """
    path, pending, links = folder, list(checked(name).parts), 0
    while pending:
        part = pending.pop(0)
        if part == "..":
            if path == folder:
                raise OSError(LINK_LEADS_OUT)
            path = path.parent
        elif is_link(path / part):
            target = (path / part).readlink()
            links += 1
            if target.anchor:
                raise OSError(LINK_LEADS_OUT)
            if links > LINK_LIMIT:
                raise OSError("there are too many levels of symbolic links")
            pending = [*target.parts, *pending]
        else:
            path /= part
    return path


def is_link(path: Path) -> bool:
    """Unlike `Path.is_symlink`, this counts a junction on Windows, which can lead out of a folder just as well."""
    with suppress(OSError, ValueError):
        path.readlink()
        return True
    return False


@contextmanager
def plain_file(path: Path, mode: str) -> Iterator[FileIO]:
    """Opens `path` unbuffered. It refuses a link that has only just appeared, and a named pipe, which would block."""
    extra = os.O_APPEND | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)
    with FileIO(path, mode, opener=lambda name, flags: os.open(name, flags | extra, 0o666)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise OSError("it is not a plain file")
        yield file


def write_once(file: FileIO, text: str) -> None:
    """Writes `text` in one system call. Retrying a short write could split a row around another process's row."""
    data = text.encode()
    if file.write(data) != len(data):
        raise OSError("only a part was written; the disk may be full")

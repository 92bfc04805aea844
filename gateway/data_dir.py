"""The data folder: its layout, and the lock that gives it to one process at a time."""

import json
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from graph.model.errors import IncompatibleFormat, ThroughlineError, Unavailable

CLOCK_SLACK_SECONDS = 60  # A process's start time is derived from the boot time, which moves with the clock.
RESERVE_BYTES = 16 * 2**20  # Disk space kept free for open transactions and Neo4j's checkpoints.


@dataclass(frozen=True, slots=True)
class Owner:
    """A gateway is `serving`, and has a `url` and a `token` while it takes commands. Other owners soon finish."""

    pid: int
    serving: bool
    url: str | None = None
    token: str | None = None
    public_url: str | None = None  # Where people reach it, which is not always where it takes commands.


class FolderBusy(Unavailable):
    """`owner` is None if the process has taken the lock but not yet written owner.json."""

    def __init__(self, path: Path, owner: Owner | None) -> None:
        who = f"process {owner.pid}" if owner else "another process"
        where = f", which serves {owner.public_url}" if owner and owner.public_url else ""
        super().__init__(f"The data folder {path} is in use by {who}{where}")
        self.owner = owner


def is_disk_full(folder: Path) -> bool:
    """Whether it is out of bytes or inodes. A file system that reports no size is never full."""
    try:
        usage = shutil.disk_usage(folder)
        if sys.platform != "win32" and (counts := os.statvfs(folder)).f_files and not counts.f_favail:
            return True
    except OSError:
        return False
    return usage.free < RESERVE_BYTES and usage.total > 0


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Writes a file that only this user can ever read, and puts it in the place of `path` once it is complete."""
    draft = path.with_name(f".throughline-{secrets.token_hex(4)}.partial")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        error.filename = str(path)  # A failed write names no file by itself.
        raise
    finally:
        draft.unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._owner_file = path / "owner.json"
        self._format_file = path / "format"

    def part(self, name: str) -> Path:
        """A folder inside this one, closed to other users."""
        self._create()
        part = self.path / name
        part.mkdir(mode=0o700, exist_ok=True)
        if part.stat().st_mode & 0o077:  # A copy or an unpacked archive may have lost its modes.
            with suppress(OSError):  # Some file systems have none, and a volume may be another user's.
                part.chmod(0o700)
        return part

    def log(self, name: str) -> Path:
        return self.part("logs") / f"{name}.log"

    def secret(self, name: str) -> str:
        """A secret that is generated once and kept."""
        path = self.part("secrets") / name
        if not path.exists():
            write_private(path, secrets.token_hex(24))
        return path.read_text(encoding="utf-8").strip()

    @contextmanager
    def own(self, *, serving: bool = False) -> Iterator[None]:
        """Hold the folder, or raise FolderBusy. The system frees the lock when the process ends, however it ends."""
        self._create()
        lock = FileLock(self.path / "owner.lock", mode=0o600, thread_local=False)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise FolderBusy(self.path, self.owner()) from None
        try:
            self.check_space()
            self.announce(Owner(os.getpid(), serving))
            yield
        finally:
            self._owner_file.unlink(missing_ok=True)
            lock.release()

    def check_space(self) -> None:
        if is_disk_full(self.path):
            raise Unavailable(
                f"There is no space left on the disk of {self.path}. Free some; the data was not changed."
            )

    def living_owner(self) -> Owner | None:
        """The owner if it still runs, found without taking the lock. A killed owner's process id may be reused."""
        import psutil

        with suppress(OSError, TypeError, psutil.Error):
            if owner := self.owner():
                process = psutil.Process(owner.pid)
                recorded = self._owner_file.stat().st_mtime + CLOCK_SLACK_SECONDS
                if process.status() != psutil.STATUS_ZOMBIE and process.create_time() <= recorded:
                    return owner
        return None

    def announce(self, owner: Owner) -> None:
        write_private(self._owner_file, json.dumps(asdict(owner)))

    def check_format(self, newest: int) -> int:
        """The folder's format, or 0. A newer one is refused before any engine opens it, which rewrites its files."""
        if not self._format_file.exists():
            return 0
        text = self._format_file.read_bytes().strip()
        if not text.isdigit():
            raise IncompatibleFormat(f"{self._format_file} should hold a format number. Is this a data folder?")
        if int(text) > newest:
            raise IncompatibleFormat(
                f"The data in {self.path} has format {int(text)}, and this release reads up to format {newest}. "
                "Upgrade Throughline, or use another --data-dir. The data was not changed."
            )
        return int(text)

    def record_format(self, version: int) -> None:
        write_private(self._format_file, f"{version}\n")

    def _create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not any(self.path.iterdir()):  # Keeps data and secrets out of a repository that the folder lies in.
                (self.path / ".gitignore").write_text("*\n")
        except OSError as error:
            reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
            raise ThroughlineError(f"Cannot use {self.path} as the data folder: {reason}") from error

    def owner(self) -> Owner | None:
        try:
            record = json.loads(self._owner_file.read_text(encoding="utf-8"))
            return Owner(record["pid"], record["serving"], record["url"], record["token"], record["public_url"])
        except (FileNotFoundError, ValueError, KeyError):
            return None

"""The per-user cache of downloads, shared by every data folder and safe for several first starts at once."""

import asyncio
import shutil
import traceback
from collections.abc import Awaitable, Callable
from pathlib import Path

from filelock import AsyncFileLock, Timeout

from gateway.events import Emit, Event
from graph.model.errors import Unavailable

COMPLETE = ".complete"


def is_cached(folder: Path) -> bool:
    return (folder / COMPLETE).exists()


async def cached(folder: Path, what: str, fill: Callable[[Path], Awaitable[None]], emit: Emit, hint: str) -> Path:
    """Have `fill(scratch)` make `folder`, unless that is done already.

    A folder counts only once it is marked complete. `scratch` survives an interruption, so the next try resumes.
    """
    if is_cached(folder):
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = AsyncFileLock(f"{folder}.lock")
    try:
        await lock.acquire(blocking=False)
    except Timeout:
        emit(Event("note", f"Waiting for another process that is downloading {what}."))
        await lock.acquire()
    try:
        if not is_cached(folder):
            await _fill(folder, what, fill, hint)
    finally:
        await lock.release()
    return folder


async def _fill(folder: Path, what: str, fill: Callable[[Path], Awaitable[None]], hint: str) -> None:
    scratch, log = Path(f"{folder}.partial"), Path(f"{folder}.log")
    try:
        await asyncio.to_thread(_start_afresh, folder, scratch)
        await fill(scratch)
        (folder / COMPLETE).touch()
    except Exception as error:  # The downloaders share no family of errors.
        await asyncio.to_thread(log.write_text, traceback.format_exc(), encoding="utf-8")
        raise Unavailable(f"Could not download {what}: {error}\n{hint}\nThe log is {log}") from error
    await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)


def _start_afresh(folder: Path, scratch: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(exist_ok=True)
    scratch.mkdir(exist_ok=True)

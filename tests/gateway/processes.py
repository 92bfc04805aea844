"""Helpers for tests that start processes. Deadlines only end a test that would otherwise hang."""

import asyncio
import time
from contextlib import suppress

import psutil

PATIENCE_SECONDS = 180


async def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        await asyncio.sleep(0.1)
    return value


def is_running(process):
    """A zombie keeps its sockets until its last thread has ended."""
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    return False


def listening(process):
    return {(link.laddr.ip, link.laddr.port) for link in process.net_connections() if link.status == psutil.CONN_LISTEN}

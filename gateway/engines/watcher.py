"""Runs an engine for as long as the gateway holds this process's standard input open.

    python -P watcher.py LOCK PROGRAM [ARGUMENT...]

The system closes the pipe however the gateway ends, so no engine outlives it. LOCK is held until the engine has gone,
which makes the next start wait for one that is still stopping.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading

from filelock import FileLock

GRACE_SECONDS = 30  # Neo4j writes a checkpoint as it stops. Killing it loses nothing, but slows its next start.
PR_SET_PDEATHSIG = 1


def _end_with_parent() -> None:
    """Linux can also end the engine when the gateway and this watcher are killed together."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _stop_when_input_closes(engine: subprocess.Popen[bytes]) -> None:
    while os.read(0, 1):
        pass
    engine.terminate()
    threading.Event().wait(GRACE_SECONDS)
    engine.kill()


def main(lock: str, command: list[str]) -> int:
    with FileLock(lock):
        prepare = _end_with_parent if sys.platform == "linux" else None
        try:
            engine = subprocess.Popen(command, stdin=subprocess.DEVNULL, preexec_fn=prepare)
        except OSError as error:
            print(f"Cannot run {command[0]}: {error.strerror}", file=sys.stderr)
            return 127
        signal.signal(signal.SIGTERM, lambda *_: engine.terminate())
        threading.Thread(target=_stop_when_input_closes, args=[engine], daemon=True).start()
        status = engine.wait()
    return status if status >= 0 else 128 - status  # A signal is reported as shells report it.


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))

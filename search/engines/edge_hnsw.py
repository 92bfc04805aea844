"""Builds the HNSW index of a Qdrant Edge shard while the shard goes on serving.

Edge would block every request for the minutes that this takes. So another process indexes a copy, which then catches up
on the writes that came meanwhile, and takes the shard's place. This module is also that process.
"""

import multiprocessing
import os
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import qdrant_edge as edge

MOST_MISSED_BYTES = 32 * 2**20  # Of writes. With more, it starts again once they have ended.
COPIES = 3  # The free space needed, in sizes of the shard.
# No extra links for filters: a search that its filter narrows much scans instead.
_HNSW = edge.HnswIndexConfig(m=16, ef_construct=100, full_scan_threshold=10, max_indexing_threads=1, payload_m=0)


def _copy_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.indexing")


def _replaced(path: Path) -> Path:
    return path.with_name(f"{path.name}.replaced")


def recover(path: Path) -> None:
    """Clears what a kill left of a build."""
    if _replaced(path).exists() and not path.exists():
        _replaced(path).rename(path)
    for leftover in (_copy_of(path), _replaced(path)):
        shutil.rmtree(leftover, ignore_errors=True)


class Build:
    def __init__(self, path: Path, vector: str, dimensions: int) -> None:
        """The shard must be flushed, and take no write until this returns. Raises OSError if there is no room."""
        self._path, self.copy = path, _copy_of(path)
        self.missed: list[bytes] = []  # The requests that have stored points in the shard since.
        size = sum(one.stat().st_size for one in path.rglob("*"))
        if shutil.disk_usage(path).free < COPIES * size:
            raise OSError(f"it needs {COPIES * size // 10**6} MB of free space")
        shutil.copytree(path, self.copy)
        command = [sys.executable, "-P", __file__, str(self.copy), vector, str(dimensions)]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE)

    @property
    def status(self) -> int | None:
        """None while it runs, and 0 once the copy is indexed."""
        return self._process.poll()

    @property
    def is_far_behind(self) -> bool:
        return sum(map(len, self.missed)) > MOST_MISSED_BYTES

    def install(self) -> None:
        """Both shards must be closed."""
        self._path.rename(_replaced(self._path))
        self.copy.rename(self._path)

    def end(self) -> None:
        self._process.communicate()  # It stops when its input ends, as it also does if this process is killed.
        recover(self._path)


def _index(path: str, vector: str, dimensions: str) -> None:
    os.nice(19)
    with suppress(OSError):  # Where memory runs out, Linux should end this process and no other.
        Path("/proc/self/oom_score_adj").write_text("1000")
    optimizers = edge.EdgeOptimizersConfig(indexing_threshold=1, default_segment_number=1)
    vectors = {vector: edge.EdgeVectorParams(int(dimensions), edge.Distance.Cosine)}
    shard = edge.EdgeShard.load(path, edge.EdgeConfig(vectors=vectors, hnsw_config=_HNSW, optimizers=optimizers))
    shard.optimize()
    shard.flush()
    shard.close()


def main(*arguments: str) -> None:
    """Edge holds the GIL while it indexes, so it takes a further process to notice that the input has ended."""
    indexing = multiprocessing.get_context("spawn").Process(target=_index, args=arguments)
    indexing.start()

    def stop_at_the_end_of_input() -> None:
        os.read(0, 1)
        indexing.kill()

    threading.Thread(target=stop_at_the_end_of_input, daemon=True).start()
    indexing.join()
    sys.exit(indexing.exitcode)


if __name__ == "__main__":
    main(*sys.argv[1:])

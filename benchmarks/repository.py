"""Imports a generated repository, and measures the times and memory that docs/performance.md gives.

python -m benchmarks.repository [--commits N]
"""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.generate_repository import generate
from benchmarks.harness import hardware, running


def report(name: str, value: float, unit: str, target: float | None = None) -> None:
    verdict = "" if target is None else f"  target {target:g} {unit}: {'met' if value <= target else 'MISSED'}"
    print(f"{name:<36}{value:8.2f} {unit:<2}{verdict}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=10_000)
    commits = parser.parse_args().commits
    print(f"{commits:,} commits; {hardware()}")
    with tempfile.TemporaryDirectory() as scratch:
        repository, data_dir = Path(scratch) / "repository", Path(scratch) / "data"
        generate(repository, commits, 1)
        with running(data_dir) as gateway:
            started = time.perf_counter()
            report("Graph and keyword search ready", gateway.command("import", repository, "--no-wait")[0], "s", 90)
            gateway.wait_until_indexed()
            report("Embedding finished", time.perf_counter() - started, "s")
            seconds, counts = gateway.command("import", repository)
            if "0 added, 0 changed" not in counts:
                raise RuntimeError(f"the repeat changed something: {counts}")
            report("Repeat import", seconds, "s", 10)
            print(gateway.query("{ status { documents entities relationships } }"))
            report("Peak memory, all processes", gateway.peak_bytes / 1e9, "GB", 2.5)
        with running(data_dir) as gateway:
            report("Warm start, to the first answer", gateway.start_seconds, "s", 20)


if __name__ == "__main__":
    main()

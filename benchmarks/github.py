"""Imports a dump of a GitHub repository, and measures how soon it can be walked and searched.

python -m benchmarks.github FOLDER
"""

import argparse
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.harness import Gateway, hardware, running
from benchmarks.repository import report

_WORDS = {"keyword", "sparse"}  # The indexes that keyword search needs.
_FIRST = '{ entities(type: "pull_request", first: 1) { nodes { id name relationships { totalCount } } } }'
_SEARCH = "query($words: String!) { search(query: $words, mode: KNOWLEDGE) { hits { entity { id } } } }"


def check_ready(gateway: Gateway) -> None:
    behind = {one["index"] for one in gateway.query("{ status { backlog { index } } }")["backlog"]} & _WORDS
    (pull,) = gateway.query(_FIRST)["nodes"]
    found = [hit["entity"]["id"] for hit in gateway.query(_SEARCH, words=pull["name"].replace('"', " "))["hits"]]
    if behind or not pull["relationships"]["totalCount"] or pull["id"] not in found:
        raise RuntimeError(f"{pull['name']!r} cannot yet be walked from and found; indexes behind: {sorted(behind)}")


def processor_seconds() -> float:
    """Of the gateway and its engines so far."""
    return sum(sum(one.cpu_times()[:2]) for one in psutil.Process().children(recursive=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds issues.jsonl.gz and pulls.jsonl.gz")
    files = sorted(parser.parse_args().folder.glob("*.jsonl*"))
    print(hardware())
    with tempfile.TemporaryDirectory() as scratch, running(Path(scratch)) as gateway:
        started, spent = time.perf_counter(), processor_seconds()
        print(gateway.command("import", *files, "--no-wait")[1], end="")
        report("Graph and keyword search ready", time.perf_counter() - started, "s", 90)
        report("Processor time until then", processor_seconds() - spent, "s")
        check_ready(gateway)
        seconds, counts = gateway.command("import", *files, "--no-wait")
        if counts.count(" 0 added, 0 changed") != len(files):
            raise RuntimeError(f"the repeat changed something: {counts}")
        report("Repeat import, while embedding", seconds, "s")
        print(gateway.query("{ status { documents entities relationships } }"))
        report("Peak memory, all processes", gateway.peak_bytes / 1e9, "GB", 2.5)


if __name__ == "__main__":
    main()

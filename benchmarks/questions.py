"""Scores how questions are read, in a small made-up company.

python -m benchmarks.questions FILE [--misses] [--data-dir FOLDER]

Each line of the file has five tab-separated columns: the kind (or `none`), the exact names of X and Y, the date as it
stands in the question, and the question. The names are those of COMPANY, or a topic for `experts`.
"""

import argparse
import re
import statistics
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.harness import Gateway, hardware, running
from search.questions.kinds import KINDS

COMPANY = {
    "service": ["billing", "checkout", "ledger", "notifications", "auth-gateway", "search-indexer", "payments-api"],
    "component": ["lib/money", "web/storefront", "tools/release"],
    "file": ["src/pay.py"],
    "package": ["lodash", "log4j-core", "requests"],
    "person": ["Ada Lovelace", "Noor Haddad", "Tomas Brandt"],
    "team": ["platform-team", "payments-team"],
    "ticket": ["ENG-42", "ENG-107"],
    "goal": ["Halve churn"],
    "project": ["Apollo"],
}
ASK = (
    "query($q: String!) { search(query: $q, mode: GRAPH) { directAnswer { reading } timings { stage milliseconds } } }"
)
DATED = re.compile(r"\b(?:on|from|since|to) \d+ \w+ \d{4}")


def load(gateway: Gateway) -> None:
    entities = [{"type": type_, "name": name} for type_, names in COMPANY.items() for name in names]
    gateway.query("mutation($i: [EntityInput!]!) { upsertEntities(input: $i) { entities { id } } }", i=entities)
    gateway.wait_until_indexed()


def is_right(reading: str, kind: str, x: str, y: str, date: str) -> bool:
    """A question about a moment that has not passed, such as "this year", is rightly read with no date."""
    plain = re.sub(r' \(taken for "[^"]*"\)|"', "", reading).lower()
    title = re.sub(r"\b[XY]\b", lambda slot: {"X": x, "Y": y}[slot[0]], KINDS[kind].title).lower()
    is_now = not KINDS[kind].is_about_period and re.search("this|since|today|(?:last|past) (?:\\d+|few)", date)
    is_dated = bool(DATED.search(plain)) == bool(date) or bool(is_now)
    return plain.startswith(title) and y.lower() in plain and is_dated


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--data-dir", type=Path)
    options = parser.parse_args()
    counts, spent = Counter[str](), []
    settings = {"THROUGHLINE_RATE_PER_MINUTE": "0", "THROUGHLINE_WORKSPACE": "questions"}
    with tempfile.TemporaryDirectory() as scratch, running(options.data_dir or Path(scratch), settings) as gateway:
        load(gateway)
        for line in options.file.read_text().splitlines():
            kind, x, y, date, question = line.split("\t")
            found = gateway.query(ASK, q=question)
            spent += [one["milliseconds"] for one in found["timings"] if one["stage"] == "question"]
            reading = found["directAnswer"] and found["directAnswer"]["reading"]
            right = reading is None if kind == "none" else reading and is_right(reading, kind, x, y, date)
            counts[outcome := "right" if right else "wrong" if reading else "declined"] += 1
            if options.misses and not right:
                print(f"{outcome}: {question} ({kind}) -> {reading}")
    print(hardware(), *(f"{name} {count} ({count / counts.total():.1%})" for name, count in counts.items()), sep="; ")
    print(f"Classifying: median {statistics.median(spent):.1f} ms, p95 {statistics.quantiles(spent, n=20)[-1]:.1f} ms")


if __name__ == "__main__":
    main()

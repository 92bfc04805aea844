"""Prints the beliefs that the rules draft from real sources, or a seeded sample of them for labelling.

python -m benchmarks.beliefs PATH... [--sample N --seed S]

Each PATH is a source that `throughline import` reads, such as a handbook's folder. No engine is needed. A belief is
right if that organisation holds it, its type fits, and it can be read alone.
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from graph.beliefs.rules import BeliefRules
from graph.model.drafts import Batch, EntityDraft
from ingest.connector import Context
from ingest.enrich.beliefs import belief_annotator
from ingest.sources.opening import open_source


class Drafted(NamedTuple):
    page: str
    type: str
    topic: str
    text: str


def drafted(path: Path, work_dir: Path) -> Iterator[Drafted]:
    annotate = belief_annotator(BeliefRules())
    for item in open_source(str(path), Context(work_dir)).items:
        for draft in item.documents if isinstance(item, Batch) else ():
            for claim in annotate(draft).claims:
                if isinstance(claim.start, EntityDraft) and claim.start.key.type == "belief":
                    belief = claim.start.properties
                    yield Drafted(draft.key.source_id, belief["belief_type"], belief["topic"] or "", belief["text"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument("--sample", type=int, metavar="N", help="print only this many, drawn at random")
    parser.add_argument("--seed", type=int, default=1, metavar="S")
    arguments = parser.parse_args()
    if arguments.sample is not None and arguments.sample < 1:
        parser.error("--sample must be 1 or more")
    beliefs: list[Drafted] = []
    for path in arguments.paths:
        with tempfile.TemporaryDirectory() as work_dir:
            found = sorted(set(drafted(path, Path(work_dir))))
        print(f"{path.name}: {len(found)} drafted", dict(Counter(one.type for one in found)))
        beliefs += found
    if arguments.sample:
        beliefs = sorted(random.Random(arguments.seed).sample(beliefs, min(arguments.sample, len(beliefs))))
    for number, belief in enumerate(beliefs, 1):
        print(number, *belief, sep="\t")


if __name__ == "__main__":
    main()

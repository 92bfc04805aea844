"""Names the ownership files and manifests that an import does not read, so that no answer is missing in silence."""

import posixpath
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from ingest.connector import Problem
from ingest.sources.code.layout import is_first_party, is_foreign
from ingest.sources.code.manifests import is_manifest, is_unsupported_manifest

NAMES_SHOWN = 5


def passed_over(paths: Iterable[str], read: Container[str]) -> Iterator[Problem]:
    by_reason = defaultdict(list)
    for path in paths:
        if path not in read and (reason := _reason(path)):
            by_reason[reason].append(path)
    for reason, found in by_reason.items():
        more = f" and {len(found) - NAMES_SHOWN:,} more" if len(found) > NAMES_SHOWN else ""
        yield Problem(f"not read, {reason}: {', '.join(found[:NAMES_SHOWN])}{more}")


def _reason(path: str) -> str | None:
    name = posixpath.basename(path)
    if name.upper() == "CODEOWNERS" and (is_first_party(path) or path.count("/") == 1):
        return "as only one file named CODEOWNERS counts, at the root or in .github, .gitlab or docs"
    if is_manifest(path) or name in ("OWNERS", "OWNERS_ALIASES"):
        if is_first_party(path):
            return "as only the OWNERS_ALIASES at the root counts"
        return "as vendored or hidden" if is_foreign(path) else "as test data that no other module requires"
    return (
        "as this kind of manifest is not supported" if is_unsupported_manifest(path) and is_first_party(path) else None
    )

"""Finds the items, tickets and pages that an item's text links to. Pure."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from graph.model import aliases
from graph.model.drafts import Alias, Claim, Placeholder
from ingest.enrich.references import item_claims
from ingest.sources.crosslinks import Target, link_claim, targets
from ingest.sources.github.thread import Section

MAX_TICKETS = 50

_DUPLICATE = re.compile(r"^[ \t]*duplicate of:? +(?=\S)", re.IGNORECASE | re.MULTILINE)
_BRANCH_KEY = re.compile(r"(?<![a-z0-9])[a-z][a-z0-9]{0,9}-[1-9][0-9]{0,6}(?![a-z0-9]|\.\d)", re.IGNORECASE)


def references(
    section: Section, repository: str, *, may_resolve: bool = False, may_duplicate: bool = False
) -> Iterator[Claim]:
    """A claim for each issue or pull request that the section mentions. `Duplicate of #12` must start a line."""
    marks = {match.end() for match in _DUPLICATE.finditer(section.words)} if may_duplicate else set()
    for claim in item_claims(section.words, repository, may_resolve=may_resolve):
        assert claim.span
        start, end = claim.span
        if start in marks:
            start = section.words.rfind("\n", 0, start) + 1
            claim = replace(claim, type="DUPLICATES", detector="duplicate-of")
        yield replace(claim, span=(section.start + start, section.start + end))


def implemented(title: Section, description: Section, branch: Section) -> list[Claim]:
    """Tickets by key or link, and Notion's pages by link. A branch spells a key in either case."""
    found = [
        (target, (section.start + start, section.start + end))
        for section in (title, description)
        for target, (start, end) in targets(section.words)
        if target.type in ("ticket", "page")
    ]
    for match in _BRANCH_KEY.finditer(branch.words):
        target = Target(Alias(aliases.TICKET, match[0].upper()), "ticket")
        found.append((target, (branch.start + match.start(), branch.start + match.end())))
    return strongest(link_claim(target, span, "IMPLEMENTS") for target, span in found)[:MAX_TICKETS]


def strongest(claims: Iterable[Claim]) -> list[Claim]:
    """One claim for each target, preferring any other type to REFERENCES. REFERENCES claims come last."""
    kept: dict[Alias, Claim] = {}
    for claim in sorted(claims, key=lambda one: one.type == "REFERENCES"):
        assert isinstance(claim.end, Placeholder)
        kept.setdefault(claim.end.alias, claim)
    return list(kept.values())

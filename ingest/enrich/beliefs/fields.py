"""What front matter, or a page's properties, says: the kind of the document, or a belief itself."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from graph.beliefs.wording import BeliefType
from graph.model.drafts import DocumentDraft
from ingest.enrich.beliefs.cues import Cue, read_cue
from ingest.enrich.beliefs.finding import DECLARED, PLAIN, STRONG, WEAK, Finding
from ingest.enrich.beliefs.phrases import is_statement

MAX_ENTRIES = 50  # Of one field.

_KIND_FIELDS = frozenset({"type", "kind", "category", "doc type", "doctype", "document type", "belief type"})
_SINGULAR: dict[str, BeliefType] = {
    **dict.fromkeys(("value", "core value", "principle", "tenet"), "principle"),
    **dict.fromkeys(("goal", "objective", "okr"), "goal"),
    **dict.fromkeys(("theme", "strategic theme"), "theme"),
}
_FEWEST_WORDS: dict[BeliefType, int] = {"mission": 2, "vision": 3, "principle": 1, "policy": 5, "goal": 3, "theme": 1}
_POLICY_FOLDER = re.compile(r"[:/](?:[^:/]{0,40}[ _-])?policies/(?!(?:.*/)?(?:readme|_?index)\.)", re.IGNORECASE)


def _name(field: object) -> str:
    return re.sub(r"[-_ ]+", " ", str(field)[:100].lower()).strip()


def _strings(value: Any) -> list[str]:
    """A field may hold one text, a list of them, or objects with a name, as Notion's selects are."""
    entries = value[:MAX_ENTRIES] if isinstance(value, list | tuple) else [value]
    named = (one.get("name", one.get("title")) if isinstance(one, Mapping) else one for one in entries)
    return [one.strip() for one in named if isinstance(one, str)]


def declared_cue(draft: DocumentDraft) -> Cue | None:
    """The kind that a document is given from outside its text: by a field, a label or its folder."""
    for field in sorted(draft.metadata, key=str):
        if _name(field) in _KIND_FIELDS:
            for kind in map(_name, _strings(draft.metadata[field])):
                if kind in _SINGULAR:
                    return Cue((_SINGULAR[kind],), DECLARED)
                if (cue := read_cue(kind)) and not cue.name:
                    return Cue(cue.types, DECLARED, plural=cue.types != ("policy",))
    if any(label.lower() in ("policy", "policies") for label in draft.labels):
        return Cue(("policy",), PLAIN)
    return Cue(("policy",), WEAK) if _POLICY_FOLDER.search(draft.key.source_id[-1000:]) else None


def from_fields(metadata: Mapping[str, Any], text: str, title: str) -> Iterator[Finding]:
    for field in sorted(metadata, key=str):
        name = _name(field)
        cue = read_cue(name)
        if not cue or cue.name or len(cue.types) > 1:
            continue
        type_ = cue.types[0]
        # A site has `themes`, a lesson `objectives`, and a server a `cache_policy`.
        is_vague = type_ in ("theme", "goal") and cue.confidence < STRONG and name != "goals"
        if is_vague or (type_ == "policy" and name != "policy"):
            continue
        for said in _strings(metadata[field]):
            is_prose = said[:1].isupper() or " " in said or cue.confidence >= STRONG
            if is_prose and is_statement(said, _FEWEST_WORDS[type_]):
                at = text.find(said)
                span = (at, at + len(said)) if at >= 0 else None
                yield Finding(type_, span, DECLARED, "belief-front-matter", title if type_ == "policy" else None, said)

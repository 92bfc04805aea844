"""Turns a model's reply into the claims that the text supports. Pure."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import cast, get_args

from graph.beliefs.rules import BeliefRules
from graph.beliefs.wording import BeliefType, belief_draft, gist
from graph.model.drafts import Claim, End, EntityDraft, Existing
from graph.model.records import BeliefRecord, DocumentRecord
from graph.write.evidence import ACCEPT_FROM, band_of
from ingest.enrich.extraction.name_resolver import AmbiguousName, NameResolver, ResolvedName
from ingest.enrich.extraction.passage import Passage, spelling
from ingest.enrich.extraction.prompt import THIS_DOCUMENT, Prompt
from ingest.enrich.extraction.reply import Extracted, ExtractedBelief, ExtractedEntity, ExtractedRelationship, Reply

SHORTEST_BELIEF = 2  # Words that carry it.


class _Dropped(Exception):
    """A claim is dropped. The message is the reason under which the report counts it."""


@dataclass(slots=True)
class Grounding:
    """Checks the claims of one chunk. `beliefs` are the stored beliefs that every reader may see."""

    prompt: Prompt
    detector: str
    document: DocumentRecord
    passage: Passage
    names: NameResolver
    rules: BeliefRules
    beliefs: Sequence[BeliefRecord] = ()
    dropped: Counter[str] = field(default_factory=Counter)
    _listed: dict[str, tuple[ResolvedName, float]] = field(default_factory=dict)  # By spelling, with how sure it is.

    def claims(self, reply: Reply) -> list[Claim]:
        """Entities come first, since relationships name them."""
        found: list[Claim] = []
        for said in (*reply.entities, *reply.relationships, *reply.beliefs):
            try:
                for claim in self._claims(said):  # Those that come before a dropped one are kept.
                    found.append(claim)
            except _Dropped as reason:
                self.dropped[str(reason)] += 1
            except AmbiguousName:
                self.dropped["ambiguous"] += 1
        return found

    def _claims(self, said: Extracted | None) -> Iterator[Claim]:
        match said:
            case ExtractedEntity():
                yield from self._entity(said)
            case ExtractedRelationship():
                yield self._relationship(said)
            case ExtractedBelief():
                yield from self._belief(said)
            case _:
                raise _Dropped("malformed")

    def _claim(self, start: End | None, type_: str, end: End | None, said: Extracted, most: float = 1.0) -> Claim:
        span, confidence = self._span(said.quote), min(said.confidence, most)
        if band_of("llm", confidence) == "dropped":
            raise _Dropped("unsure")
        return Claim(type_, end, start, "text_span", span, confidence, "llm", self.detector)

    def _span(self, quote: str) -> tuple[int, int]:
        if (span := self.passage.span(quote)) is None:
            raise _Dropped("no quote")
        return span

    def _entity(self, said: ExtractedEntity) -> Iterator[Claim]:
        if said.type not in self.prompt.entity_types:
            raise _Dropped("ontology")
        self._span(said.quote)
        # An alias has no review of its own.
        resolved = self.names.entity(said.name, said.type, said.aliases if said.confidence >= ACCEPT_FROM else ())
        if resolved is None:
            raise _Dropped("no name")
        if said.confidence < ACCEPT_FROM and isinstance(resolved.end, Existing):
            resolved = resolved._replace(end=Existing(resolved.end.id))
        for name in (said.name, *(one for one in said.aliases if not self.names.is_taken(one))):
            self._listed.setdefault(spelling(name), (resolved, said.confidence if resolved.is_new else 1.0))
        if resolved.end is not None:
            yield self._claim(None, "MENTIONS", resolved.end, said)

    def _relationship(self, said: ExtractedRelationship) -> Claim:
        if said.type not in self.prompt.relationship_types:
            raise _Dropped("ontology")
        kind = self.prompt.ontology.relationship_types[said.type]
        self._span(said.quote)
        (start, one), (end, other) = (
            self._end(name, [type_ for pair in kind.ends for type_ in pair[side]])
            for side, name in enumerate((said.from_, said.to))
        )
        if start.identity == end.identity or (start.type and end.type and not kind.allows(start.type, end.type)):
            raise _Dropped("ontology")
        return self._claim(start.end, said.type, end.end, said, min(one, other))

    def _end(self, name: str, fitting: Sequence[str]) -> tuple[ResolvedName, float]:
        if spelling(name) == spelling(THIS_DOCUMENT):
            return self.names.itself, 1.0
        if listed := self._listed.get(spelling(name)):
            return listed
        if resolved := self.names.known(name, fitting) or self.names.known(name):
            return resolved, 1.0
        raise _Dropped("no name")

    def _belief(self, said: ExtractedBelief) -> Iterator[Claim]:
        if said.type not in get_args(BeliefType):
            raise _Dropped("ontology")
        if not self.rules.is_authoritative(self.document.type, self.document.source):
            raise _Dropped("no authority")
        start, end = self._span(said.quote)
        belief = self._drafted(said.type, (start, end))
        yield self._claim(belief, "DERIVED_FROM", None, said)
        if said.supersedes is None:
            return
        if (span := self.passage.span(said.supersedes.earlier)) is None:
            raise _Dropped("no name")
        if span[0] <= start and end <= span[1]:  # It would replace itself.
            raise _Dropped("ontology")
        stored = self._stored(self.passage.said(span), belief)
        earlier = Existing(stored.id) if stored else self._drafted(said.type, span)
        if isinstance(earlier, EntityDraft) and earlier.key == belief.key:
            raise _Dropped("ontology")
        yield self._claim(belief, "SUPERSEDES", earlier, said.supersedes, said.confidence)

    def _drafted(self, type_: str, span: tuple[int, int]) -> EntityDraft:
        """In the text's own words. A belief that is on record keeps its topic."""
        if len(gist(text := self.passage.said(span))) < SHORTEST_BELIEF:
            raise _Dropped("no quote")
        draft = belief_draft(cast("BeliefType", type_), text)
        said = {name: value for name, value in (draft.properties or {}).items() if name != "topic"}
        return EntityDraft(draft.key, draft.name, properties=said)

    def _stored(self, words: str, newer: EntityDraft) -> BeliefRecord | None:
        """The belief with these words or this topic, or else the only one that has most of the words."""
        wanted = gist(words)
        others = [one for one in self.beliefs if one.source_id != newer.key.source_id]
        same = [one for one in others if gist(one.text) == wanted or one.topic == " ".join(wanted)]
        if same:
            return max(same, key=lambda one: (bool(one.confirmed_at), one.status == "active", one.id))
        enough = max(2, self.rules.likeness * len({*wanted}))
        near = [one for one in others if len({*wanted} & {*gist(one.text)}) >= enough]
        if len(near) > 1:
            raise AmbiguousName
        return near[0] if near else None

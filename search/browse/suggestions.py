"""Type-ahead: the entities whose name or alias matches what has been typed so far."""

import asyncio
from dataclasses import dataclass, replace

from graph.model.aliases import alias_key
from graph.model.records import EntityRecord, Scope
from search.browse.highlights import Span, highlights
from search.engines.indexes import Match
from search.engines.meili import KEYWORD_WORDS, KeywordQuery
from search.query.parser import parse
from search.query.search_filter import SearchFilter
from search.ranking.constraints import Constraints
from search.ranking.stages import Stages
from search.results import SearchRequest
from search.searcher import Searcher
from search.text.spelling import words_line

SPARE = 30  # Read beyond those asked for, since they are put in another order.


@dataclass(frozen=True, slots=True)
class Suggestion:
    entity: EntityRecord
    highlights: list[Span]  # In its name.


async def suggest(searcher: Searcher, scope: Scope, typed: str, first: int, wanted: SearchFilter) -> list[Suggestion]:
    """Without Meilisearch, it finds only names and aliases that start with the typed text."""
    query = parse(typed)
    query = replace(query, phrases=(), barred_phrases=(), unquoted=query.text)
    if not query.text or not first:
        return []
    reader, retrievers, stages = searcher.graph.reader(scope), searcher.retrievers, Stages()
    constraints = await Constraints.of(
        searcher.graph, retrievers, scope, SearchRequest(typed, filter=wanted), query, stages
    )

    async def by_words() -> list[Match]:
        if retrievers.keyword is None or not query.words:
            return []
        asked = KeywordQuery(" ".join(query.words[-KEYWORD_WORDS:]), names_only=True)
        return (await retrievers.keyword.search([asked], constraints.where, first + SPARE))[0]

    nothing: list[Match] = []
    starting, matches = await asyncio.gather(
        reader.match_prefix(alias_key(query.text), first + SPARE),
        stages.run("meilisearch", by_words(), nothing, retrievers.timeout_seconds),
    )
    ids = list(dict.fromkeys([*(entity.id for entity in starting), *(match.entity_id for match in matches)]))
    entities, passing = await asyncio.gather(reader.entities(ids), constraints.newest(len(ids), ids))
    allowed, line = {one.id for one in passing} & entities.keys(), words_line(query.text)

    def closeness(entity: EntityRecord) -> tuple[int, int]:
        name = words_line(entity.name)
        if line and f" {line}" in f" {name}":
            return 0 if name.startswith(line) else 1, len(name)
        return 2, 0  # By an alias or with a typo, in the order found.

    best = sorted((entities[id] for id in ids if id in allowed), key=closeness)[:first]
    return [Suggestion(entity, highlights(query, entity.name, shortest_prefix=1)) for entity in best]

"""Looks up the entities that a query names."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from graph.model.records import EntityRecord
from graph.read.reader import Reader
from graph.read.repo_paths import RepoPath, RepoPaths
from search.query.parser import Query
from search.query.questions import Question
from search.ranking import entity_linking
from search.ranking.hydration import exists

RESOLVED_HASHES = 3  # Each costs a look-up of its own.


@dataclass(frozen=True, slots=True)
class NamedEntities:
    entities: Mapping[str, EntityRecord] = field(default_factory=dict)
    weights: Mapping[str, float] = field(default_factory=dict)
    subjects: Sequence[str] = ()  # Those that its question is about.
    paths: Sequence[RepoPath] = ()  # The same, if that is a file or folder with no entity of its own.


async def look_up(
    reader: Reader, repo_paths: RepoPaths, query: Query, as_of: int | None, *, uses_graph: bool
) -> NamedEntities:
    """Without the graph, only identifiers and a name that is the whole query count."""
    question = query.question if uses_graph else None
    keys = entity_linking.keys_to_look_up(query, inner_names=uses_graph)
    matches, commits = await asyncio.gather(
        reader.match_aliases(keys, as_of=as_of),
        asyncio.gather(*(reader.resolve(hash, "commit", as_of=as_of) for hash in query.hashes[:RESOLVED_HASHES])),
    )
    aliases = entity_linking.by_key([match for match in matches if exists(match.entity, as_of)])
    identified = [commit for found in commits for commit in found if exists(commit, as_of)]
    subjects = entity_linking.subjects(question, aliases) if question else []
    paths: list[RepoPath] = []
    if question and (names := _paths(question)) and _may_be_a_path(question, subjects):
        paths = await repo_paths.find(names[-1])
        if present := [one for one in paths if one.exists]:
            subjects = list((await repo_paths.holders(present)).values())
        elif subjects:
            paths = []
        elif not paths:  # Components from a catalog or a config file have no stored files.
            subjects = [found for found in await reader.resolve(names[-1], as_of=as_of) if exists(found, as_of)]

    weights = entity_linking.named_weights(query, aliases) | {
        commit.id: entity_linking.IDENTIFIED for commit in identified
    }
    for subject in subjects:
        weights[subject.id] = max(weights.get(subject.id, 0), entity_linking.WHOLE)
    entities = [*(match.entity for match in matches), *identified, *subjects]
    return NamedEntities(
        {entity.id: entity for entity in entities}, weights, [subject.id for subject in subjects], paths
    )


def _may_be_a_path(question: Question, subjects: Sequence[EntityRecord]) -> bool:
    """Asked about people, a folder of that name is meant sooner than an outside package or a page's title."""
    only_namesakes = all(one.type in ("package", "doc", "commit") for one in subjects)
    return not subjects or (only_namesakes and question.ask == "experts")


def _paths(question: Question) -> list[str]:
    """The readings of its subject that may be a path. People may be asked for of a top folder, with no slash."""
    single = [name for name in question.names if " " not in name]
    return [name for name in single if "/" in name] or (single if question.ask in ("owners", "experts") else [])

"""Files and folders of repositories."""

import asyncio
from datetime import datetime
from typing import Annotated

import strawberry

from gateway.graphql.schema.arguments import After, AsOf
from gateway.graphql.schema.connections import Connection, connection, counted, decode_cursor
from gateway.graphql.schema.context import Info
from gateway.graphql.schema.documents import Document
from gateway.graphql.schema.entities import Entity
from gateway.graphql.schema.experts import Expert, ExpertConnection, expert_page
from gateway.graphql.schema.permissions import root_field
from gateway.graphql.schema.relationships import Path, paths
from graph.model.records import Count, DocumentRecord, EntityRecord, Page
from graph.read import experts
from graph.read.repo_paths import MAX_CHANGES, PathChange, RepoPath
from ingest.sources.git.future_owners import owners_by_rule

MOST_OWNERS = 100


@strawberry.type(description="A file or folder of a repository. It need not be an entity, and it may not exist.")
class RepositoryPath:
    record: strawberry.Private[RepoPath]
    as_of: strawberry.Private[datetime | None]

    @strawberry.field
    def repository(self) -> Entity:
        return Entity.of(self.record.repository)

    @strawberry.field
    def path(self) -> str:
        return self.record.path

    @strawberry.field
    def exists(self) -> bool:
        return self.record.exists

    @strawberry.field
    def is_folder(self) -> bool:
        return self.record.is_folder

    @strawberry.field(description="Its own entity, or else the nearest component around it, or the repository.")
    async def holder(self, info: Info) -> Entity:
        return Entity.of(await self._holder(info))

    @strawberry.field(description="Paths from its holder to its owners. Empty if it does not exist.")
    async def owners(self, info: Info, first: int = 20) -> list[Path]:
        context, size = info.context, info.context.page_size(first)
        if not self.record.exists:
            return []
        return paths(await context.load(context.walker(self.as_of).owners, (await self._holder(info)).id, size))

    @strawberry.field(description="If it does not exist, the names of those who would own it. Otherwise empty.")
    async def would_be_owned_by(self, info: Info) -> list[str]:
        if self.record.exists:
            return []
        context, holder = info.context, await self._holder(info)
        if not self.as_of and (named := await owners_by_rule(context.reader, self.record, holder)) is not None:
            return named[:MOST_OWNERS]
        found = await context.load(context.walker(self.as_of).owners, holder.id, MOST_OWNERS) or ()
        return [one.name for one in await asyncio.gather(*(context.entity(path.end_id) for path in found)) if one]

    @strawberry.field(description="The commit that last changed it. Merges do not count.")
    async def last_change(self, info: Info) -> Document | None:
        return next(map(Document.of, await _commits(info, (await self._changes(info))[:1])), None)

    @strawberry.field(description="The commits that changed it, also under its earlier names, the latest first.")
    async def history(self, info: Info, first: int = 20, after: After = None) -> Connection[Document]:
        changes, (start,) = await self._changes(info), decode_cursor(after, int) or (0,)
        end = max(0, start) + info.context.page_size(first)
        commits = await _commits(info, changes[max(0, start) : end])
        page = Page(commits, [[start + place + 1] for place in range(len(commits))], end < len(changes))
        return connection(page, Document.of, after, counted(Count(len(changes), len(changes) < MAX_CHANGES)))

    @strawberry.field(description="Who did the work on it, best first. Bots and routine changes are left out.")
    async def experts(self, info: Info, first: int = 10) -> list[Expert]:
        work = {"": experts.credits_of(await self._changes(info))}
        found = await experts.ranked(work, info.context.walker(self.as_of), info.context.page_size(first))
        return [Expert.of(one) for one in found[""]]

    @strawberry.field(description="All of `experts`, in pages.")
    async def experts_connection(self, info: Info, first: int = 10, after: After = None) -> ExpertConnection:
        size, walker = info.context.page_size(first), info.context.walker(self.as_of)
        return expert_page(await experts.ranking_of(await self._changes(info), walker), size, after)

    async def _holder(self, info: Info) -> EntityRecord:
        found = await info.context.load(info.context.walker(self.as_of).repo_paths.holders, self.record)
        return found or self.record.repository

    async def _changes(self, info: Info) -> list[PathChange]:
        return list(await info.context.load(info.context.walker(self.as_of).repo_paths.changes, self.record) or ())


async def _commits(info: Info, changes: list[PathChange]) -> list[DocumentRecord]:
    found = await asyncio.gather(*(info.context.entity(one.commit_id) for one in changes))
    return [one for one in found if isinstance(one, DocumentRecord)]


@strawberry.type
class RepositoryPathQuery:
    @root_field(
        "reader",
        description="A file or folder, in each repository that has it. If none does, it is given as missing from those "
        "that have the nearest folder around it.",
    )
    async def repository_paths(
        self,
        info: Info,
        path: Annotated[str, strawberry.argument(description="From the repository's root, in any case.")],
        repository: strawberry.ID | None = None,
        as_of: AsOf = None,
        first: int = 10,
    ) -> list[RepositoryPath]:
        found = await info.context.walker(as_of).repo_paths.find(path, repository)
        return [RepositoryPath(record=one, as_of=as_of) for one in found[: info.context.page_size(first)]]

"""The workspace's status. Each count is read only if it is asked for, so the backlog is cheap to poll."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

import strawberry

from gateway.graphql.schema.context import Info

T = TypeVar("T")


@strawberry.type(description="The chunks that one index has yet to take in.")
class Backlog:
    index: str
    chunks: int


@strawberry.type(description="The embedding model. During a change, `backlog` counts what is left as `reembedding`.")
class EmbedderStatus:
    active: str | None = strawberry.field(description="It answers queries. Null until a model has first answered.")
    next: str | None = strawberry.field(description="It takes over once its index is complete.")
    held_up: bool = strawberry.field(description="A model or Qdrant is failing. `throughline status` gives the cause.")


@strawberry.type(description="The documents that the language model has yet to read.")
class ExtractionStatus:
    on: bool = strawberry.field(description="Whether this gateway extracts in the background.")
    waiting: int
    failed: int = strawberry.field(description="Given up after three passes. `throughline extract` tries them again.")
    held_up: bool = strawberry.field(description="The model is away or the budget is spent.")


async def _read(keys: list[Callable[[], Awaitable[T]]]) -> dict[Callable[[], Awaitable[T]], T]:
    return {read: await read() for read in keys}


async def _once(info: Info, read: Callable[[], Awaitable[T]]) -> T:
    value: T | None = await info.context.load(_read, read)
    assert value is not None
    return value


@strawberry.type
class Status:
    @strawberry.field
    def workspace(self, info: Info) -> str:
        return info.context.scope.workspace

    @strawberry.field(description="The name under which the caller's writes are recorded.")
    def actor(self, info: Info) -> str:
        return info.context.scope.actor

    @strawberry.field(description="The caller's: reader, writer or admin.")
    def role(self, info: Info) -> str:
        return info.context.scope.role

    @strawberry.field(description="Without those that their source has removed.")
    async def documents(self, info: Info) -> int:
        return (await _once(info, info.context.reader.totals))[1]

    @strawberry.field(
        description="Documents included. Entities that were merged count once, and placeholders not at all."
    )
    async def entities(self, info: Info) -> int:
        return (await _once(info, info.context.reader.totals))[0]

    @strawberry.field(description="Those that hold now.")
    async def relationships(self, info: Info) -> int:
        return await _once(info, info.context.reader.relationship_total)

    @strawberry.field
    async def embedder(self, info: Info) -> EmbedderStatus:
        found = await info.context.services.search.embedder()
        return EmbedderStatus(active=found.active, next=found.next, held_up=found.error is not None)

    @strawberry.field(description="The longest backlog: 0 once every acknowledged write can be found by search.")
    async def unindexed_chunks(self, info: Info) -> int:
        return max((await _once(info, info.context.reader.backlog)).values(), default=0)

    @strawberry.field(
        description="Each index that is behind. Keyword search does not wait for `dense`, the embeddings."
    )
    async def backlog(self, info: Info) -> list[Backlog]:
        waiting = await _once(info, info.context.reader.backlog)
        return [Backlog(index=index, chunks=chunks) for index, chunks in sorted(waiting.items())]

    @strawberry.field(description="The model behind `ask` and extraction. Null if none is configured.")
    def language_model(self, info: Info) -> str | None:
        chat = info.context.services.llm.chat
        return chat.model if chat else None

    @strawberry.field
    async def extraction(self, info: Info) -> ExtractionStatus:
        services = info.context.services
        state, extractor = await services.graph.extract_jobs.state(info.context.scope), services.llm.extractor
        held_up = bool(extractor and extractor.trouble)
        return ExtractionStatus(
            on=services.settings.extract, waiting=state.waiting, failed=state.failed, held_up=held_up
        )

"""Where data came from, and erasing it."""

from pathlib import Path

import strawberry

from gateway.graphql.schema.context import Info
from gateway.graphql.schema.permissions import root_field
from gateway.graphql.schema.validation import Checked, Ids, Name, check_one
from graph.model.errors import InvalidInput
from ingest.pipeline import erasing


@strawberry.type(description="One origin's share of one source.")
class Origin:
    source: str = strawberry.field(description="Such as git, files or manual.")
    origin: str | None = strawberry.field(description="The repository, folder or account. Null for what the API wrote.")
    entities: int


@strawberry.input(description="Name one of the two.")
class EraseSourceInput(Checked):
    origin: Name | None = None
    source: Name | None = None


@strawberry.input
class EraseEntitiesInput(Checked):
    ids: Ids


@strawberry.input
class EraseWorkspaceInput:
    workspace: str = strawberry.field(description="The name of your own workspace, to show that you mean it.")


@strawberry.type
class ErasePayload:
    erased: int = strawberry.field(description="How many entities, not counting those that only they implied.")


@strawberry.type
class SourceQuery:
    @root_field("reader", description="Where the workspace's entities came from, by source and origin.")
    async def origins(self, info: Info, first: int = 100) -> list[Origin]:
        size = info.context.page_size(first)
        found = await info.context.listings.origins()
        return [Origin(source=one.source, origin=one.origin, entities=one.entities) for one in found[:size]]


def _work_dir(info: Info) -> Path:
    return info.context.services.settings.data_dir / "work"


def _erased(info: Info, count: int) -> ErasePayload:
    info.context.forget()
    return ErasePayload(erased=count)


@strawberry.type
class ErasureMutation:
    @root_field(
        "admin", description="Erase entities of any kind, with those merged into them and all their relationships."
    )
    async def erase_entities(self, info: Info, input: EraseEntitiesInput) -> ErasePayload:
        context = info.context
        ids = {record.id for record in (await context.reader.entities(check_one(input).ids)).values()}
        merged = await context.reader.merged(ids, 10_000)
        members = (one.id for found in merged.values() for one in found if not one.placeholder)
        return _erased(info, len(await context.graph.erase(context.scope, [*ids, *members])))

    @root_field(
        "admin", description="Erase all that came from an origin or a source. If it is interrupted, send it again."
    )
    async def erase_source(self, info: Info, input: EraseSourceInput) -> ErasePayload:
        check_one(input)
        graph, scope = info.context.graph, info.context.scope
        return _erased(info, await erasing.erase_source(graph, scope, _work_dir(info), input.origin, input.source))

    @root_field("admin", description="Erase everything in the workspace, its history and tombstones included.")
    async def erase_workspace(self, info: Info, input: EraseWorkspaceInput) -> ErasePayload:
        scope = info.context.scope
        if input.workspace != scope.workspace:
            raise InvalidInput(f"this workspace is {scope.workspace!r}; give that name to erase it")
        return _erased(info, await erasing.erase_workspace(info.context.graph, scope, _work_dir(info)))

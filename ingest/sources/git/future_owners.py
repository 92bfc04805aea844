"""Who would own a path that a repository does not have, by its stored CODEOWNERS."""

import asyncio

from graph.model.ids import entity_id
from graph.model.records import EntityRecord
from graph.read.reader import Reader
from graph.read.repo_paths import RepoPath
from ingest.sources.code.codeowners import LOCATIONS, CodeOwners, is_for_gitlab
from ingest.sources.code.components import file_key, handles


async def owners_by_rule(reader: Reader, missing: RepoPath, holder: EntityRecord) -> list[str] | None:
    """The owners as CODEOWNERS writes them. None if it gives the path the same owners as its holder."""
    origin = missing.repository.source_id
    ids = (entity_id(reader.scope.workspace, file_key(origin, path)) for path in LOCATIONS)
    current = (one.version_id for one in (await reader.entities(ids)).values() if one.removed_at is None)
    for version in (await reader.versions(filter(None, current))).values():
        rules = await asyncio.to_thread(CodeOwners, version.text, is_for_gitlab(origin, version.title, version.text))
        folder = holder.source_id.removeprefix(f"{origin}:") if holder.type == "component" else ""
        if handles(rule := rules.of_file(missing.path)) != handles(rules.of_folder(folder)):
            return list(rule.owners) if rule else []
    return None

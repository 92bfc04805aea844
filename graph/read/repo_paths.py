"""Looks up any file or folder of a repository, whether or not it is an entity, and the commits that changed it."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from graph.db.database import Database
from graph.db.scoped import Scoped
from graph.model.aliases import alias_key
from graph.model.drafts import Key
from graph.model.ids import entity_id
from graph.model.records import EntityRecord, Scope, entity_record

MAX_DEPTH = 50
MAX_CHANGES = 100_000  # Of one path: the latest.

_PLACES = ("component", "file", "doc")


@dataclass(frozen=True, slots=True)
class RepoPath:
    repository: EntityRecord = field(hash=False)  # Its audience is a list.
    path: str
    exists: bool
    is_folder: bool


class PathChange(NamedTuple):
    commit_id: str
    at: int
    credit: float


class RepoPaths(Scoped):
    def __init__(self, database: Database, scope: Scope, as_of: int | None) -> None:
        super().__init__(database, scope)
        self._as_of = as_of

    async def find(self, written: str, repository_id: str | None = None) -> list[RepoPath]:
        """The path in each repository that has it. If none does, it is missing from those with its nearest folder.

        With no such folder either, it is missing from the repository that was named or, if it looks like a file, from
        the workspace's only repository.
        """
        path = written.strip().replace("\\", "/").removeprefix("./").strip("/")
        parts = alias_key(path).split("/")[:MAX_DEPTH]
        for length in range(len(parts), 0, -1):
            if found := await self._having("/".join(parts[:length]), repository_id):
                if length == len(parts):
                    return found
                return [replace(one, path=path, exists=False, is_folder=False) for one in found]
        # A folder that is gone, or not there yet, still tells which repository is meant.
        if ever := await self._having(parts[0], repository_id, ever=True):
            return [replace(one, path=path, exists=False, is_folder=False) for one in ever]
        if not (repository_id or posixpath.splitext(path)[1]):
            return []
        rows = await self._read("repo_files/repositories", repo=repository_id)
        return [RepoPath(entity_record(row["repository"]), path, False, False) for row in rows if len(rows) == 1]

    async def _having(self, key: str, repository_id: str | None, ever: bool = False) -> list[RepoPath]:
        depth = key.count("/") + 1
        return [
            RepoPath(entity_record(row["repository"]), "/".join(parts[:depth]), True, len(parts) > depth)
            for row in await self._read("repo_files/find", key=key, repo=repository_id, asOf=self._as_of, ever=ever)
            if (parts := row["path"].split("/"))
        ]

    async def of_entities(self, entities: Sequence[EntityRecord]) -> list[RepoPath]:
        """Where those of these that are a repository's files or folders lie. The root is ""."""
        inside = [one for one in entities if one.origin and one.source == "git" and one.type in _PLACES]
        ids = {one.id: entity_id(self.scope.workspace, Key("repo", one.source, one.origin or "")) for one in inside}
        rows = await self._read("read/entities", ids=list(ids.values()))
        repositories = {row["id"]: entity_record(row["entity"]) for row in rows}
        return [
            RepoPath(repositories[ids[one.id]], "" if path == "." else path, True, one.type == "component")
            for one in inside
            if ids[one.id] in repositories and (path := one.source_id.removeprefix(f"{one.origin}:"))
        ]

    async def holders(self, paths: Iterable[RepoPath]) -> dict[RepoPath, EntityRecord]:
        """The path's own entity if it has one, and otherwise the nearest component around it, or the repository."""
        candidates = {one: [entity_id(self.scope.workspace, key) for key in _keys_around(one)] for one in paths}
        rows = await self._read("read/entities", ids=[id_ for ids in candidates.values() for id_ in ids])
        stored = {row["id"]: entity for row in rows if self._is_there(entity := entity_record(row["entity"]))}
        return {
            one: next((stored[id_] for id_ in ids if id_ in stored), one.repository) for one, ids in candidates.items()
        }

    def _is_there(self, entity: EntityRecord) -> bool:
        return entity.removed_at is None or (self._as_of is not None and entity.removed_at > self._as_of)

    async def changes(self, paths: Iterable[RepoPath]) -> dict[RepoPath, Sequence[PathChange]]:
        """The commits that changed each path, or anything in it, under any of its names. The last comes first."""
        asked = [one for one in paths if one.exists]
        wanted = [{"repo": one.repository.id, "path": one.path, "key": alias_key(one.path)} for one in asked]
        rows = await self._read("repo_files/changes", paths=wanted, asOf=self._as_of, limit=MAX_CHANGES)
        return {asked[row["place"]]: [PathChange(*one) for one in row["changes"]] for row in rows}


def _keys_around(one: RepoPath) -> list[Key]:
    source, origin, parts = one.repository.source, one.repository.source_id, one.path.split("/")[:MAX_DEPTH]
    own = [Key(type_, source, f"{origin}:{one.path}") for type_ in ("doc", "file")]
    return own + [Key("component", source, f"{origin}:{'/'.join(parts[:end])}") for end in range(len(parts), 0, -1)]

"""Stores every file that a repository has had, with the commits that changed it.

They are not entities, since a repository may have a hundred thousand, and nothing links to most of them.
"""

from collections.abc import Sequence
from typing import NamedTuple

from graph.db.database import Row, stored
from graph.model.aliases import alias_key
from graph.model.drafts import Key
from graph.model.ids import derived_id, digest, entity_id
from graph.write.transaction import Write


class FileChange(NamedTuple):
    commit: Key
    at: int
    share: float  # Of the commit's credit.


class RepoFile(NamedTuple):
    path: str
    added_at: int | None
    deleted_at: int | None
    gaps: Sequence[int]  # In between, the instants at which it was deleted and added again.
    changes: Sequence[FileChange]  # The newest first, with those under its earlier names.
    last_commit: Key | None
    moved_to: str | None  # The path under which its changes are kept, if it was renamed.


async def outdated_files(write: Write, repository: Key, files: Sequence[RepoFile], whole: bool) -> list[RepoFile]:
    """Those of the files that are stored differently. With a `whole` history, any others are deleted."""
    repo_id = entity_id(write.scope.workspace, repository)
    digests = {row["path"]: row["digest"] for row in await write.run("repo_files/digests", repo=repo_id)}
    if whole and (others := digests.keys() - {file.path for file in files}):
        await write.each("repo_files/delete", "ids", (derived_id(repo_id, "file", path) for path in others))
        write.dirty = True
    return [file for file in files if digests.get(file.path) != digest(file)]


async def save_files(write: Write, repository: Key, files: Sequence[RepoFile], whole: bool) -> None:
    """Without the `whole` history, the earlier changes that are stored are kept."""
    workspace = write.scope.workspace
    repo_id = entity_id(workspace, repository)
    rows = {
        (id_ := derived_id(repo_id, "file", file.path)): {
            "id": id_,
            "workspace_id": workspace,
            "repo_id": repo_id,
            "path": file.path,
            "key": alias_key(file.path),
            "added_at": file.added_at,
            "deleted_at": file.deleted_at,
            "gaps": list(file.gaps) or None,
            "moved_to_id": file.moved_to and derived_id(repo_id, "file", file.moved_to),
            "commit_ids": [entity_id(workspace, one.commit) for one in file.changes],
            "dates": [one.at for one in file.changes],
            "shares": [one.share for one in file.changes],
            "last_commit_id": file.last_commit and entity_id(workspace, file.last_commit),
            "digest": digest(file),
        }
        for file in files
    }
    for row in () if whole else await write.each("repo_files/by_id", "ids", rows):
        _keep_earlier(rows[row["file"]["id"]], row["file"])
    await write.each("repo_files/save", "rows", map(stored, rows.values()), repo=repo_id)
    write.dirty |= bool(rows)


def _keep_earlier(row: Row, old: Row) -> None:
    known = set(row["commit_ids"])
    kept = [index for index, id_ in enumerate(old["commit_ids"]) if id_ not in known]
    for name in ("commit_ids", "dates", "shares"):
        row[name] += [old[name][index] for index in kept]
    row["gaps"] = sorted({*old.get("gaps", ()), *(row["gaps"] or ())}) or None
    row["added_at"], row["last_commit_id"] = old.get("added_at"), row["last_commit_id"] or old.get("last_commit_id")

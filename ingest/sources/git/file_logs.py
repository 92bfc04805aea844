"""Saves the log of every file that the repository has had."""

from dataclasses import dataclass
from functools import partial

from graph.model.drafts import Key
from graph.model.records import Scope
from graph.store import Graph
from graph.write.repo_files import FileChange, RepoFile, outdated_files, save_files
from ingest.sources.code.components import SOURCE
from ingest.sources.git.commits import commit_key
from ingest.sources.git.history import History
from ingest.sources.git.survey import Survey
from ingest.sources.git.tree import Tree

FILES_AT_ONCE = 2000


@dataclass(frozen=True, slots=True)
class SaveFileLogs:
    repository: Key
    files: list[RepoFile]
    whole: bool

    async def __call__(self, graph: Graph, scope: Scope) -> None:
        find = partial(outdated_files, repository=self.repository, files=self.files, whole=self.whole)
        files = await graph.transact(scope, find, False)
        save = partial(save_files, repository=self.repository, whole=self.whole)
        for start in range(0, len(files), FILES_AT_ONCE):
            await graph.transact(scope, partial(save, files=files[start : start + FILES_AT_ONCE]), False)


def file_logs(origin: str, tree: Tree, history: History, survey: Survey, stored: set[str]) -> SaveFileLogs:
    """`stored` are the files that earlier imports found at HEAD. A shallow clone may not show their deletion."""
    keys = {hash_: commit_key(origin, hash_) for hash_ in survey.commits}
    head_date = survey.commits[history.head].committed_at or 0
    files = []
    for path in sorted({*survey.last_dates, *survey.logs, *stored}):
        changes = [
            FileChange(keys[one], survey.commits[one].committed_at or 0, round(survey.shares[one][path], 6))
            for one in survey.logs.get(path, ())
        ]
        # A deleted file that has followed its folder to a new place was never there itself.
        deleted_at = None if path in tree.paths else survey.last_dates.get(path, head_date * (path in stored)) or 0
        last = survey.last_changes.get(path)
        last_key = keys[last] if last and last not in history.boundary else None
        dates = survey.main_line.comings_and_goings.get(path, [])[::-1]
        gaps, moved_to = dates[1 : len(dates) - (deleted_at is not None)], survey.last_names.get(path)
        files.append(RepoFile(path, survey.first_dates.get(path), deleted_at, gaps, changes, last_key, moved_to))
    return SaveFileLogs(Key("repo", SOURCE, origin), files, not history.boundary)

"""Finds the last commit of every file in one walk, as `git log -1 --no-merges -- FILE` does for one."""

from collections import defaultdict
from collections.abc import Iterable

from ingest.sources.git.command import LONG_TIMEOUT, Git
from ingest.sources.git.history import RAW_DIFF, Commit
from ingest.sources.git.tree import path_of


class LastChanges:
    """Show it every commit, children first. At a merge, each file follows the parent that its contents came from."""

    def __init__(self, git: Git, head: str, paths: Iterable[str]) -> None:
        self._waiting = {head: set(paths)}
        self._combined = _combined_files(git, head)
        self._commits: dict[str, str] = {}
        self._merges: dict[str, str] = {}

    def observe(self, commit: Commit) -> None:
        if not (paths := self._waiting.pop(commit.hash, None)):
            return
        changed = {path for path in commit.changes if path in paths}
        for path in changed:
            (self._merges if commit.is_merge else self._commits).setdefault(path, commit.hash)
        paths -= changed - self._combined.get(commit.hash, set())
        for parent, passed in zip(commit.parents, [paths, *(set(changed) for _ in commit.parents[1:])], strict=False):
            smaller, larger = sorted([passed, self._waiting.get(parent, set())], key=len)
            larger |= smaller
            self._waiting[parent] = larger

    def found(self) -> dict[str, str]:
        """The commit of each path. It is a merge only for a file that no other commit changed."""
        return self._merges | self._commits


def _combined_files(git: Git, head: str) -> dict[str, set[str]]:
    """The files of each merge that differ from all of its parents."""
    arguments = ("log", "--merges", "-c", *RAW_DIFF, "--no-renames", "--format=%H", head, "--")
    found, commit = defaultdict(set), ""
    fields = iter(git.run(*arguments, timeout=LONG_TIMEOUT).split(b"\0"))
    for field in map(bytes.strip, fields):
        if field.startswith(b":"):
            found[commit].add(path_of(next(fields)))
        elif field:
            commit = field.decode()
    return found

"""Follows renames, so that the history of a file that has moved stays with it."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from ingest.sources.code.layout import folders_of
from ingest.sources.git.command import LONG_TIMEOUT, Git
from ingest.sources.git.history import RAW_DIFF, Commit
from ingest.sources.git.tree import path_of

MAX_COMPARED = 2000  # A commit that adds and deletes more files than this has only its exact renames found.


class Rename(NamedTuple):
    old: str
    new: str
    similarity: int  # In percent.


class Renames:
    """Show it every commit with `observe`, call `detect`, and then show it every commit again with `follow`."""

    def __init__(self, at_head: Collection[str], missing: Collection[str]) -> None:
        self._at_head, self._missing = at_head, missing
        self._candidates: dict[str, list[str]] = {"-M": [], "-M100%": []}
        self.by_commit: dict[str, list[Rename]] = defaultdict(list)
        self._later_names: dict[str, Mapping[str, str]] = {}  # For the commits that are still to be followed.
        self.last_names: dict[str, str] = {}  # Of each path that was ever renamed, on whichever branch.

    def observe(self, commit: Commit) -> None:
        added = [one.after for one in commit.changes.values() if one.before is None]
        deleted = [one.before for one in commit.changes.values() if one.after is None]
        if added and deleted and not commit.is_merge:
            can_compare = not any(blob in self._missing for blob in (*added, *deleted))
            self._candidates["-M" if can_compare else "-M100%"].append(commit.hash)

    def detect(self, git: Git) -> None:
        for option, commits in self._candidates.items():
            for commit, rename in _renames(git, commits, option) if commits else ():
                self.by_commit[commit].append(rename)

    def follow(self, commit: Commit) -> dict[str, str]:
        """The name that each path changed by the commit has after all later renames.

        Names pass from child to parent, so a rename on a branch with its own root leaves the main line's files alone.
        """
        names = self._later_names.pop(commit.hash, {})
        renamed = {one.old: names.get(one.new, one.new) for one in self.by_commit.get(commit.hash, ())}
        self.last_names = renamed | self.last_names if renamed else self.last_names
        earlier = {**names, **renamed} if renamed else names
        for parent in commit.parents:
            known = self._later_names.get(parent, earlier)
            self._later_names[parent] = earlier if known is earlier else {**earlier, **known}
        return {path: earlier.get(path, path) for path in commit.changes}

    def places_of_deleted(self, paths: Collection[str]) -> dict[str, str]:
        """Where paths that are not at HEAD belong: a branch may have renamed them, or their folder has since moved."""
        folders = folders_of(self._at_head)
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for old, new in self.last_names.items():
            if new in self._at_head and (folder := posixpath.dirname(old)) and folder not in folders:
                votes[folder][posixpath.dirname(new)] += 1
        places = {}
        for path in paths:
            folder, name = posixpath.split(path)
            if path in self.last_names:
                places[path] = self.last_names[path]
            elif folder in votes:
                new, count = votes[folder].most_common(1)[0]
                if 2 * count > votes[folder].total() and posixpath.join(new, name) not in self._at_head:
                    places[path] = posixpath.join(new, name)
        return places


def _renames(git: Git, commits: list[str], option: str) -> Iterator[tuple[str, Rename]]:
    arguments = ("diff-tree", "--stdin", "-r", *RAW_DIFF, option, f"-l{MAX_COMPARED}", "--diff-filter=R")
    output = git.run(*arguments, stdin="".join(f"{one}\n" for one in commits).encode(), timeout=LONG_TIMEOUT)
    fields, commit = iter(output.split(b"\0")[:-1]), ""
    for field in fields:
        if field.startswith(b":"):
            yield commit, Rename(path_of(next(fields)), path_of(next(fields)), int(field.split()[-1][1:]))
        else:
            commit = field.decode()

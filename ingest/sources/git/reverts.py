"""Ties each revert to the commits that it undoes, and works out when those were in effect."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ingest.enrich.references import is_revert
from ingest.sources.git.command import Git
from ingest.sources.git.history import Commit

SHORT_HASH = 7

_NAMED = re.compile(r"^\W{0,4}This reverts commit ([0-9a-f]{7,64})\b", re.IGNORECASE | re.MULTILINE)
_QUOTED = re.compile(r'revert:? "(.+)"(?: \(#\d+\))*\.?|revert: (.+)', re.IGNORECASE)
_REAPPLIED = re.compile(r'reapply (".+")(?: \(#\d+\))*', re.IGNORECASE)
_PULL_NUMBER = re.compile(r" \(#\d+\)$")


class _Revert(NamedTuple):
    hash: str
    at: int


class Reverts:
    """Show it every commit, children first."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._by_hash: dict[str, list[tuple[str, _Revert]]] = defaultdict(list)  # By the hash's first digits.
        self._by_subject: dict[str, list[_Revert]] = defaultdict(list)
        self._undone_by: dict[str, _Revert] = {}
        self.targets: dict[str, list[str]] = defaultdict(list)

    def observe(self, commit: Commit) -> None:
        named = [one for hash_, one in self._by_hash.get(commit.hash[:SHORT_HASH], ()) if commit.hash.startswith(hash_)]
        # A squash or a rebase changes the hash that a revert names, but not the subject that it quotes.
        subjects = dict.fromkeys([commit.subject, _PULL_NUMBER.sub("", commit.subject)])
        quoting = [one for each in subjects for one in self._by_subject.pop(each, ()) if one.hash not in self.targets]
        for revert in dict.fromkeys([*named, *quoting]):
            self.targets[revert.hash].append(commit.hash)
            self._undone_by.update(dict.fromkeys(self._with_branch(commit), revert))
        hashes = _NAMED.findall(commit.message)
        if commit.committed_at is not None and (
            is_revert(commit.subject) or (hashes and "revert" in commit.subject.lower())
        ):
            revert = _Revert(commit.hash, commit.committed_at)
            for hash_ in map(str.lower, hashes):
                self._by_hash[hash_[:SHORT_HASH]].append((hash_, revert))
            if quoted := _QUOTED.fullmatch(commit.subject):
                self._by_subject[quoted[1] or quoted[2]].append(revert)
            elif again := _REAPPLIED.fullmatch(commit.subject):
                self._by_subject[f"Revert {again[1]}"].append(revert)

    def periods(self, commit: str) -> Iterator[tuple[int | None, int | None]]:
        """When a commit was in effect. Reverting its revert brings it back."""
        dates: list[int | None] = [None]
        while revert := self._undone_by.get(commit):
            dates.append(max(revert.at, (dates[-1] or 0) + 1))
            commit = revert.hash
        return zip(dates[::2], [*dates[1::2], None], strict=False)

    def _with_branch(self, commit: Commit) -> list[str]:
        if not commit.is_merge:
            return [commit.hash]
        return self._git.text("rev-list", commit.hash, f"^{commit.parents[0]}", "--").split()

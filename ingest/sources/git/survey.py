"""What must be known of the whole history before any of it is written: bots, reverts, renames and each file's log."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from graph.model import aliases
from graph.model.drafts import Alias, EntityDraft
from ingest.enrich.people import Signature, person
from ingest.enrich.references import is_revert
from ingest.sources.code import credit
from ingest.sources.code.components import SOURCE
from ingest.sources.code.layout import ancestors
from ingest.sources.git.bots import BotDetector
from ingest.sources.git.history import Commit, History, Mailmap
from ingest.sources.git.last_changes import LastChanges
from ingest.sources.git.main_line import MainLine
from ingest.sources.git.renames import Renames
from ingest.sources.git.reverts import Reverts
from ingest.sources.git.tree import Tree

UNEDITED = 90  # The similarity, in percent, from which a renamed file was only moved.
IGNORED_REVISIONS = ".git-blame-ignore-revs"  # Where projects list their reformatting commits.


class Summary(NamedTuple):
    author: Signature
    committed_at: int | None


class Survey:
    def __init__(self, history: History, tree: Tree, origin: str, is_replayed: Callable[[str], bool]) -> None:
        self._history, self._origin = history, origin
        self.mailmap, self.reverts = Mailmap(), Reverts(history.git)
        self.main_line = MainLine(history, is_replayed)
        self.commits: dict[str, Summary] = {}
        self.last_dates: dict[str, int | None] = {}  # When each path that there has ever been last changed,
        self.first_dates: dict[str, int] = {}  # and when it, or a folder, first appeared.
        listed = tree.read([IGNORED_REVISIONS] if IGNORED_REVISIONS in tree.files else [])
        self._ignored = {word for _, data in listed if isinstance(data, bytes) for word in data.split()}

        renames, detector = Renames(tree.paths, history.missing), BotDetector()
        last_changes = LastChanges(history.git, history.head, tree.paths)
        for commit in history:
            self._note_dates(commit)
            for observer in (self.mailmap, self.reverts, self.main_line, renames, last_changes):
                observer.observe(commit)
            if not commit.is_merge:
                is_routine = self._is_routine(commit) or not any(credit.shares(commit.changes).values())
                detector.observe(commit.author, commit.subject, is_routine)
        self.mailmap.look_up(history.git)
        renames.detect(history.git)
        self.bots, self.last_changes = detector.bots(), last_changes.found()
        for path, at in list(self.first_dates.items()):
            for folder in (*ancestors(path), ""):
                self.first_dates[folder] = min(at, self.first_dates.get(folder, at))

        self.shares = self._shares(renames, tree)  # The credit of each commit for each path, by the path's last name.
        self.logs: dict[str, list[str]] = defaultdict(list)  # The commits of each of those paths, the newest first.
        self.last_names = renames.last_names
        for hash_, shares in self.shares.items():
            for path in shares:
                self.logs[path].append(hash_)

    def person(self, signature: Signature) -> EntityDraft:
        draft = person(signature, SOURCE, self._origin)
        if logins := self.mailmap.logins.get(signature):
            draft = replace(draft, aliases=(*draft.aliases, *(Alias(aliases.GITHUB, one) for one in sorted(logins))))
        return replace(draft, metadata={"bot": True}) if signature in self.bots else draft

    def authors(self, path: str) -> list[Signature]:
        """The earliest first. Those who only moved or reformatted the file count if it has no others."""
        commits = self.logs.get(path, [])[::-1]
        worked = [one for one in commits if self.shares[one][path]] or commits
        return [one for one in dict.fromkeys(self.commits[one].author for one in worked) if any(one)]

    def _note_dates(self, commit: Commit) -> None:
        self.commits[commit.hash] = Summary(commit.author, at := commit.committed_at)
        for path in commit.changes:
            self.last_dates.setdefault(path, at)
            if at is not None and at < self.first_dates.get(path, at + 1):
                self.first_dates[path] = at

    def _is_routine(self, commit: Commit) -> bool:
        undoes = is_revert(commit.subject) or commit.hash in self.reverts.targets
        return undoes or commit.hash.encode() in self._ignored or credit.is_routine(commit.subject)

    def _shares(self, renames: Renames, tree: Tree) -> dict[str, dict[str, float]]:
        found = {}
        for commit in self._history:
            names = renames.follow(commit)
            if commit.is_merge or commit.hash in self._history.boundary:
                continue
            moves = renames.by_commit.get(commit.hash, ())
            moved = {one.old for one in moves} | {one.new for one in moves if one.similarity >= UNEDITED}
            is_work = commit.author not in self.bots and not self._is_routine(commit)
            shares = credit.shares(commit.changes, moved) if is_work else dict.fromkeys(commit.changes, 0.0)
            found[commit.hash] = _renamed(shares, names)
        places = renames.places_of_deleted({path for shares in found.values() for path in shares} - tree.paths)
        return {hash_: _renamed(shares, places) for hash_, shares in found.items()}


def _renamed(shares: dict[str, float], names: dict[str, str]) -> dict[str, float]:
    renamed: dict[str, float] = defaultdict(float)
    for path, share in shares.items():
        renamed[names.get(path, path)] += share
    return renamed

"""The commits that lead to HEAD, with their authors under the names that .mailmap gives them."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import IO, NamedTuple

import chardet

from graph.model.times import SECOND
from ingest.enrich.people import Signature
from ingest.sources.git.command import LONG_TIMEOUT, Git
from ingest.sources.git.tree import path_of
from ingest.text import unix_lines

MAX_CO_AUTHORS = 50

# With -z every field ends in a NUL. An empty field opens each commit, and changes follow as pairs of fields.
_FIELDS = ("%H", "%aN", "%aE", "%at", "%ct", "%B")
RAW_LOG = (
    *("log", "-z", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-color", "--no-notes"),
    *("--no-ext-diff", "--no-textconv", "--no-show-signature", "--ignore-submodules=none", f"-O{os.devnull}"),
    "--encoding=UTF-8",
)
_LOG = (*RAW_LOG, "--date-order", "--format=%x00" + "%x00".join(_FIELDS))
_CO_AUTHOR = re.compile(r"^[ \t]*co-authored-by:([^<>\n]{0,200}<[^<>\n]{1,200}>)[ \t]*$", re.IGNORECASE | re.MULTILINE)
_LAST_SECOND = 253_402_300_799  # Of the year 9999.


class Commit(NamedTuple):
    hash: str
    author: Signature
    authored_at: int | None
    committed_at: int | None
    message: str
    changes: dict[str, str]  # The blob that each changed path was left with. Empty for a merge.


@dataclass(slots=True)
class FileHistory:
    last: Commit  # The one that gave the file its present contents.
    exact: bool = False  # False if those contents came from a merge, and `last` is merely the newest change.
    authors: dict[Signature, None] = field(default_factory=dict)  # Ordered by first change, the earliest last.


class History:
    """Git walks the history once, into a scratch file, which can then be read repeatedly in little memory."""

    def __init__(self, git: Git, head: str, scratch: IO[bytes]) -> None:
        self._git, self._scratch = git, scratch
        git.run(*_LOG, head, "--", into=scratch, timeout=LONG_TIMEOUT)
        shallow = git.path / git.text("rev-parse", "--git-path", "shallow")
        # A shallow clone's oldest commits seem to add every file; what they really changed is unknown.
        self.boundary = frozenset(shallow.read_text().split()) if shallow.is_file() else frozenset()
        self.count = 0
        self.paths: dict[str, int | None] = {}  # Of every file that there has ever been, with when it last changed.
        self.files: dict[str, FileHistory] = {}
        self._canonical: dict[Signature, Signature] = {}

    def survey(self, blobs: Mapping[str, str]) -> None:
        """Counts the commits, looks up their co-authors, and finds who changed each of these files, and when."""
        named: dict[Signature, None] = {}
        for commit in self:
            self.count += 1
            for path in commit.changes:
                self.paths.setdefault(path, commit.committed_at)
            named.update(dict.fromkeys(co_authors_in(commit.message)))
            for path in commit.changes.keys() & blobs.keys():
                file = self.files.setdefault(path, FileHistory(commit))
                if not file.exact and commit.changes[path] == blobs[path]:
                    file.last, file.exact = commit, True
                if commit.hash not in self.boundary and any(commit.author):
                    file.authors.pop(commit.author, None)
                    file.authors[commit.author] = None
        if named:
            asked = "".join(f"{signature}\n" for signature in named).encode()
            answers = self._git.run("check-mailmap", "--stdin", stdin=asked).split(b"\n")
            self._canonical = {old: Signature.parse(text_of(new)) for old, new in zip(named, answers, strict=False)}

    def co_authors(self, commit: Commit) -> list[Signature]:
        mapped = (self._canonical.get(signature, signature) for signature in co_authors_in(commit.message))
        return [signature for signature in dict.fromkeys(mapped) if any(signature) and signature != commit.author]

    def __iter__(self) -> Iterator[Commit]:
        """Newest first."""
        fields = self._fields()
        commit = None
        for value in fields:
            if not value:
                if commit:
                    yield commit
                name, author, email, authored, committed, message = islice(fields, len(_FIELDS))
                signature = Signature(text_of(author), text_of(email))
                words = unix_lines(text_of(message)).strip()
                commit = Commit(name.decode(), signature, instant_of(authored), instant_of(committed), words, {})
            elif commit:
                commit.changes[path_of(next(fields))] = value.split()[3].decode()
        if commit:
            yield commit

    def _fields(self) -> Iterator[bytes]:
        self._scratch.seek(0)
        rest = b""
        while block := self._scratch.read(2**20):
            *whole, rest = (rest + block).split(b"\0")
            yield from whole


def co_authors_in(message: str) -> list[Signature]:
    return [Signature.parse(written) for written in _CO_AUTHOR.findall(message)[:MAX_CO_AUTHORS]]


def text_of(raw: bytes) -> str:
    """Old commits often hold Latin-1 without saying so."""
    found = None if raw.isascii() else chardet.detect(raw, include_encodings=("utf-8", "cp1252"))["encoding"]
    return raw.decode(found or "utf-8", "replace")


def instant_of(seconds: bytes) -> int | None:
    return int(seconds) * SECOND if seconds.isdigit() and int(seconds) <= _LAST_SECOND else None

"""The commits that lead to HEAD, with their authors under the names that .mailmap gives them."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import IO, NamedTuple

import chardet

from graph.model.times import SECOND
from ingest.enrich.people import Signature
from ingest.sources.git.command import LONG_TIMEOUT, Git
from ingest.sources.git.tree import missing_objects, path_of
from ingest.text import unix_lines

MAX_CO_AUTHORS = 50

RAW_DIFF = (
    *("-z", "--raw", "--no-abbrev", "--no-color", "--no-notes", "--no-ext-diff", "--no-textconv"),
    *("--no-show-signature", "--ignore-submodules=none", f"-O{os.devnull}"),
)
# With -z every field ends in a NUL. An empty field opens each commit, and changes follow as pairs of fields.
_FIELDS = ("%H", "%P", "%aN", "%aE", "%ae", "%at", "%ct", "%B")
RAW_LOG = ("log", *RAW_DIFF, "--root", "--no-renames", "--diff-merges=first-parent", "--encoding=UTF-8")
_LOG = (*RAW_LOG, "--date-order", "--format=%x00" + "%x00".join(_FIELDS))
_CO_AUTHOR = re.compile(r"^[ \t]*co-authored-by:([^<>\n]{0,200}<[^<>\n]{1,200}>)[ \t]*$", re.IGNORECASE | re.MULTILINE)
_LAST_SECOND = 253_402_300_799  # Of the year 9999.


class Change(NamedTuple):
    """The objects at a path before and after a commit. None where there was nothing."""

    before: str | None
    after: str | None
    is_regular: bool  # It is left as a file, and not as a link or a submodule.


class Commit(NamedTuple):
    hash: str
    parents: list[str]
    author: Signature
    written_email: str  # Before .mailmap.
    authored_at: int | None
    committed_at: int | None
    message: str
    changes: dict[str, Change]  # Against its first parent.

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1


class History:
    """Git walks the history once, into a scratch file, which can then be read repeatedly in little memory."""

    def __init__(self, git: Git, head: str, scratch: IO[bytes]) -> None:
        self.git, self.head, self._scratch = git, head, scratch
        git.run(*_LOG, head, "--", into=scratch, timeout=LONG_TIMEOUT)
        shallow = git.path / git.text("rev-parse", "--git-path", "shallow")
        # A shallow clone's oldest commits seem to add every file; what they really changed is unknown.
        self.boundary = frozenset(shallow.read_text().split()) if shallow.is_file() else frozenset()
        self.missing = missing_objects(git, head)

    def __iter__(self) -> Iterator[Commit]:
        """Newest first, and each before its parents."""
        fields = self._fields()
        commit = None
        for value in fields:
            if not value:
                if commit:
                    yield commit
                name, parents, author, email, written, authored, committed, message = islice(fields, len(_FIELDS))
                who = Signature(text_of(author), text_of(email)), text_of(written)
                when = instant_of(authored), instant_of(committed)
                words = unix_lines(text_of(message)).strip()
                commit = Commit(name.decode(), parents.decode().split(), *who, *when, words, {})
            elif commit:
                _, mode, before, after, status = value.decode().split()
                change = Change(None if status == "A" else before, None if status == "D" else after, mode[:3] == "100")
                commit.changes[path_of(next(fields))] = change
        if commit:
            yield commit

    def _fields(self) -> Iterator[bytes]:
        self._scratch.seek(0)
        rest = b""
        while block := self._scratch.read(2**20):
            *whole, rest = (rest + block).split(b"\0")
            yield from whole


class Mailmap:
    """Git applies .mailmap to authors only. This applies it to co-authors, and keeps the logins that it hides."""

    def __init__(self) -> None:
        self._canonical: dict[Signature, Signature] = {}
        self.logins: dict[Signature, set[str]] = defaultdict(set)  # From no-reply addresses that it replaces.

    def observe(self, commit: Commit) -> None:
        self._canonical.update((one, one) for one in co_authors_in(commit.message))
        if commit.written_email != commit.author.email:
            self._note_login(Signature("", commit.written_email), commit.author)

    def look_up(self, git: Git) -> None:
        if named := list(self._canonical):
            asked = "".join(f"{signature}\n" for signature in named).encode()
            answers = git.run("check-mailmap", "--stdin", stdin=asked).split(b"\n")
            for old, new in zip(named, answers, strict=False):
                self._canonical[old] = Signature.parse(text_of(new))
                self._note_login(old, self._canonical[old])

    def co_authors(self, commit: Commit) -> list[Signature]:
        mapped = (self._canonical.get(signature, signature) for signature in co_authors_in(commit.message))
        return [signature for signature in dict.fromkeys(mapped) if any(signature) and signature != commit.author]

    def _note_login(self, written: Signature, mapped: Signature) -> None:
        if written.login and written.login != mapped.login:
            self.logins[mapped].add(written.login)


def co_authors_in(message: str) -> list[Signature]:
    return [Signature.parse(written) for written in _CO_AUTHOR.findall(message)[:MAX_CO_AUTHORS]]


def text_of(raw: bytes) -> str:
    """Old commits often hold Latin-1 without saying so."""
    found = None if raw.isascii() else chardet.detect(raw, include_encodings=("utf-8", "cp1252"))["encoding"]
    return raw.decode(found or "utf-8", "replace")


def instant_of(seconds: bytes) -> int | None:
    return int(seconds) * SECOND if seconds.isdigit() and int(seconds) <= _LAST_SECOND else None

"""The revisions of CODEOWNERS along the main line, wherever the file lay."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from graph.model.errors import InvalidInput
from ingest.enrich.people import Signature
from ingest.sources.code.codeowners import MAX_BYTES
from ingest.sources.git.command import LONG_TIMEOUT, Git
from ingest.sources.git.history import RAW_LOG, History, instant_of, text_of
from ingest.sources.git.tree import Blobs, path_of
from ingest.text import decode

MAX_REVISIONS = 2000
MAX_TEXT = 64 * 2**20  # Code points, of all revisions together.
HORIZON_STEP = 100  # Old revisions are dropped this many at a time, since each move of the horizon makes new versions.

# The author is not put through .mailmap, so that an edit there does not make every revision a new version.
_FIELDS = ("%H", "%an", "%ae", "%ct")
_MAIN_LINE = ("--first-parent", "--format=%x00" + "%x00".join(_FIELDS))


@dataclass(frozen=True, slots=True)
class Revision:
    commit: str
    author: Signature
    committed_at: int | None
    path: str | None  # None while there is no usable CODEOWNERS file.
    blob: str | None
    at: int | None = None  # Later than the one before. None only for the last, if its date cannot be believed.
    text: str = ""


@dataclass(frozen=True, slots=True)
class Revisions:
    kept: list[Revision]  # Oldest first.
    locations: set[str]  # Every path at which the file has been in effect.
    horizon: str | None  # The first commit that is kept, if what came before it is unknown.
    warning: str | None


def read_revisions(history: History, locations: Sequence[str], now: int) -> Revisions:
    revisions = _dated(list(_changes(history.git, history.head, locations)), now)
    if not revisions:
        return Revisions([], set(), None, None)
    blobs = {one.blob: one.blob for one in reversed(revisions[-MAX_REVISIONS:]) if one.blob}
    store = Blobs(history.git, blobs, history.missing)
    texts: dict[str, str | None] = {}
    room = MAX_TEXT
    for blob, data in store.read([blob for blob in blobs if blob not in history.missing]):
        texts[blob] = text = _readable(data)
        if (room := room - len(text or "")) < 0:
            break

    unread = [number for number, one in enumerate(revisions) if one.blob and one.blob not in texts]
    first = max(unread[-1] + 1 if unread else 0, len(revisions) - MAX_REVISIONS)
    warning = None
    if unread and revisions[unread[-1]].blob in history.missing:
        warning = (
            "this clone does not hold its older contents, so earlier owners are missing; import by URL to get them"
        )
    elif first:
        first = min(first + -first % HORIZON_STEP, len(revisions) - 1)
        warning = f"only the last {len(revisions) - first:,} of its {len(revisions):,} revisions were replayed"
    kept = [
        replace(one, text=text) if (text := texts.get(one.blob or "")) is not None else replace(one, path=None)
        for one in revisions[first:]
    ]
    horizon = kept[0].commit if kept and (first or kept[0].commit in history.boundary) else None
    return Revisions(kept, {one.path for one in revisions if one.path}, horizon, warning)


def _readable(data: bytes | InvalidInput) -> str | None:
    """None for a file that GitHub would ignore."""
    try:
        return None if isinstance(data, InvalidInput) or len(data) > MAX_BYTES else decode(data)[0]
    except InvalidInput:
        return None


def _changes(git: Git, head: str, locations: Sequence[str]) -> Iterator[Revision]:
    """The commits that changed the CODEOWNERS in effect, oldest first. A merge counts for its branch's changes."""
    log = git.run(*RAW_LOG, *_MAIN_LINE, "--reverse", head, "--", *locations, timeout=LONG_TIMEOUT)
    commits: list[tuple[list[bytes], dict[str, str | None]]] = []
    fields = iter(log.split(b"\0")[:-1])
    for value in fields:
        if not value:
            commits.append((list(islice(fields, len(_FIELDS))), {}))
        else:
            _, mode, _, blob, _ = value.split()
            commits[-1][1][path_of(next(fields))] = blob.decode() if mode.startswith(b"100") else None
    files: dict[str, str | None] = {}
    counted: tuple[str | None, str | None] = (None, None)
    for (commit, name, email, date), changes in commits:
        files |= changes
        before, counted = counted, next(((path, files[path]) for path in locations if files.get(path)), (None, None))
        if counted != before:
            yield Revision(commit.decode(), Signature(text_of(name), text_of(email)), instant_of(date), *counted)


def _dated(revisions: list[Revision], now: int) -> list[Revision]:
    """Makes the dates strictly increasing. Future dates are dropped, since they would shift all later ones."""
    dated = []
    last = -1
    for one in revisions:
        if one.committed_at is not None and one.committed_at <= now:
            last = max(one.committed_at, last + 1)
            dated.append(replace(one, at=last))
        elif one is revisions[-1]:
            dated.append(one)
    return dated

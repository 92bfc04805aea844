"""Follows a workspace through its search, which lists what is shared with the integration, the latest edit first."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain

from graph.model.drafts import Batch
from graph.model.errors import Forbidden, InvalidInput, NotFound
from graph.model.times import DAWN
from ingest.connector import Checkpoint, Context, Item, Listed, Problem, fetched
from ingest.payloads import Json
from ingest.service import Pull
from ingest.sources.notion.client import Notion, NotionConfig
from ingest.sources.notion.documents import attachments_skipped
from ingest.sources.notion.fetcher import MINUTE, Fetcher
from ingest.sources.notion.ids import SOURCE, page_key
from ingest.sources.notion.page import User
from ingest.sources.notion.records import Dated, Entry, Listing, Resource, UserRecord

OVERLAP = 10 * MINUTE  # Times are rounded down to the minute, and the search lags behind edits.
_LATEST_FIRST = {"sort": {"timestamp": "last_edited_time", "direction": "descending"}}
_OLDEST_FIRST = {"sorts": [{"timestamp": "created_time", "direction": "ascending"}]}


def pull(config: NotionConfig, run: Pull, context: Context) -> Generator[Item]:
    with Notion(config, context.stopped, run.transport) as notion:
        yield from fetched(_Run(notion, Fetcher(notion, config, context), run, context).items())


class _Run:
    """Its state is `since`, the latest edit that a finished run saw, and the `cursor` and `newest` of one under way."""

    def __init__(self, notion: Notion, fetcher: Fetcher, run: Pull, context: Context) -> None:
        self._notion, self._fetcher, self._context, self._full = notion, fetcher, context, run.full
        self._since: int | None = run.state.get("since")
        resumed = run.state if run.state.get("full") == run.full else {}
        self._cursor: str | None = resumed.get("cursor")
        self._newest: int | None = resumed.get("newest", self._since)
        self._everything = run.full or self._since is None
        self._complete = True
        self._seen: set[str] = set()

    def items(self) -> Iterator[Item]:
        if self._everything:
            yield from self._users()
        yield from self._search()
        if self._everything:
            yield from self._unlisted()
        if self._full and not self._cursor:
            yield from self._missing()
        yield from self._fetcher.notes()
        yield from attachments_skipped(self._fetcher.attachments)
        if self._full and self._complete and not self._cursor:
            yield Listed(self._fetcher.origin, SOURCE, frozenset({"page"}))
        yield Checkpoint({"since": self._newest})

    def _users(self) -> Iterator[Item]:
        try:
            users = {one.id: one for one in map(UserRecord.parse, self._notion.results("users"))}
        except Forbidden as error:
            self._notion.get("users/me")  # Any valid token may ask this.
            yield Problem(f"people have no names until the integration may read user information ({error})")
            return
        self._fetcher.users.update({id_: one.raw for id_, one in users.items()})
        people = (User.of(one) for one in users.values())
        yield Batch(entities=[one.entity() for one in people if one.name], origin=self._fetcher.origin)

    def _listings(self) -> Iterator[Listing]:
        if self._cursor:
            with suppress(InvalidInput):  # A cursor that has expired starts the listing again.
                listings = self._notion.pages("search", _LATEST_FIRST, self._cursor)
                return chain([next(listings)], listings)
            self._cursor = None
        return self._notion.pages("search", _LATEST_FIRST)

    def _search(self) -> Iterator[Item]:
        oldest = DAWN if self._everything or self._since is None else self._since - OVERLAP
        for listing in self._listings():
            self._remember_titles(listing)
            for record in listing.results:
                edited = _edited(record)
                if edited is not None:
                    if edited < oldest:
                        return
                    self._newest = max(edited, self._newest or edited)
                yield from self._take(record)
            yield from self._fetcher.notes()
            if listing.has_more:
                cursor = listing.next_cursor
                yield Checkpoint({"since": self._since, "full": self._full, "cursor": cursor, "newest": self._newest})
            elif listing.is_cut_short:
                self._complete = False
                yield Problem("Notion cut its search short, so older pages are found only through their parents")

    def _remember_titles(self, listing: Listing) -> None:
        """Caches the pages' titles, which saves a request for each relation to one of them."""
        for record in listing.results:
            with suppress(InvalidInput):
                if (entry := Entry.parse(record)).kind == "page":
                    self._fetcher.titles[entry.id] = entry.title

    def _take(self, record: Json) -> Iterator[Item]:
        id_ = None
        try:
            resource = Resource.parse(record)
            is_source = resource.kind == "data_source"
            id_ = parent.id if is_source and (parent := resource.parent) else resource.id
            if id_ in self._seen:
                return
            self._seen.add(id_)
            if is_source:
                yield from self._fetcher.by_id("database", id_)
            elif self._full or not self._fetcher.is_settled(Dated.parse(record)):
                yield from self._fetcher.record(resource, content=self._full)
        except (InvalidInput, NotFound) as error:
            yield _unread(id_, error)

    def _unlisted(self) -> Iterator[Item]:
        """The search does not promise to list everything, so rows and subpages are sought through their parents too."""
        fetcher = self._fetcher
        while fetcher.data_sources or fetcher.subpages:
            if fetcher.subpages:
                yield from self._fetch(*fetcher.subpages.popitem())
                continue
            for listing in self._rows(fetcher.data_sources.pop()):
                self._remember_titles(listing)
                for record in listing.results:
                    yield from self._take(record)
                yield from fetcher.notes()

    def _rows(self, data_source: str) -> Iterator[Listing]:
        """If Notion truncates a query, the next one starts at the last row's creation time."""
        query, start = dict[str, object](_OLDEST_FIRST), None
        with suppress(NotFound):
            while True:
                last = start
                for listing in self._notion.pages(f"data_sources/{data_source}/query", query):
                    yield listing
                    last = listing.results[-1]["created_time"] if listing.results else last
                if not listing.is_cut_short or last == start:
                    self._complete &= not listing.is_cut_short
                    return
                start, query["filter"] = last, {"timestamp": "created_time", "created_time": {"on_or_after": last}}

    def _missing(self) -> Iterator[Item]:
        """The search may omit pages, so one that is no longer listed is fetched by id before it is removed."""
        for id_, note in self._context.recall(self._fetcher.known).items():
            yield from self._fetch(id_, note["kind"])

    def _fetch(self, id_: str, kind: str) -> Iterator[Item]:
        if id_ not in self._seen:
            self._seen.add(id_)
            try:
                yield from self._fetcher.by_id(kind, id_, content=self._full)
            except (InvalidInput, NotFound) as error:
                # A linked view looks like a database in its page, and the API refuses to show it.
                if kind == "page" or self._context.recall(page_key(id_)):
                    yield _unread(id_, error)


def _edited(record: Json) -> int | None:
    with suppress(InvalidInput):
        return Dated.parse(record).edited_at
    return None


def _unread(id_: str | None, error: Exception) -> Problem:
    return Problem(f"{id_ or 'a result'}: {error}", skipped=1, spares=page_key(id_) if id_ else None)

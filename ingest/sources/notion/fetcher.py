"""Fetches all that belongs to one page or database, for a sync or a webhook."""

from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote, unquote

from graph.model import times
from graph.model.errors import Forbidden, InvalidInput, NotFound
from ingest.connector import Context, Item, Problem
from ingest.parse.service_records import Record, required
from ingest.payloads import ITEM, Json, Part, Payload, with_prefix
from ingest.sources.notion import api_page as api
from ingest.sources.notion.blocks import ATTACHMENTS, MAX_DEPTH, SUBPAGES, walk
from ingest.sources.notion.client import Notion, NotionConfig
from ingest.sources.notion.documents import payload
from ingest.sources.notion.ids import note_key, page_key
from ingest.sources.notion.records import Authored, Block, Dated, Entry, Resource
from ingest.sources.notion.rows import Rows

READ = "read"  # The part with the date given to the last read (`clock`), and the last edit fully read (`settled`).
MINUTE = 60_000_000
# Edit times are rounded down to the minute, so two edits may have the same time. The rest allows for clock skew.
SETTLING = 5 * MINUTE
INLINE_REFERENCES = 25  # A page object holds no more than this of one property.
MAX_TITLES = 200  # Of one page's relations. The rest are linked by id.


class Fetcher:
    def __init__(self, notion: Notion, config: NotionConfig, context: Context) -> None:
        self._notion, self._config, self._context = notion, config, context
        self.origin = config.origin or f"notion-{config.name}"
        self.known = note_key(f"pages:{self.origin}")  # What this source has read: the `kind` of each, by id.
        self.users: dict[str, Json | None] = {}
        self.titles: dict[str, str | None] = {}
        self.subpages: dict[str, str] = {}  # The kinds of those that were seen in a page's content.
        self.data_sources: set[str] = set()
        self.commented: set[str] = set()  # Blocks whose comments are read, whatever `block_comments` says.
        self.attachments = 0
        self._holders: dict[str, str | None] = {}  # The page that each block is on.
        self._rows: dict[str, Rows] = {}
        self._unsaved: list[Part] = []
        self._may_read_comments = True

    def by_id(self, kind: str, id_: str, *, content: bool = False) -> Iterator[Item]:
        if record := self._notion.get(f"{kind}s/{id_}"):
            yield from self.record(record, content=content)
        elif READ in self._context.recall(page_key(id_)):  # A page that came from an export may simply not be shared.
            yield from self._removed(id_, times.now())

    def record(self, resource: Resource, *, content: bool = False) -> Iterator[Item]:
        """Unless `content` is true, a page's content is fetched only if it may have changed."""
        id_ = resource.id
        if resource.is_trashed:
            yield from self._removed(id_, Dated.parse(resource.raw).edited_at or times.now())
        else:
            stored, kind = self._context.recall(page_key(id_)), required(resource.kind, "object")
            try:
                yield from self._page(id_, Entry.parse(resource.raw), stored, content)
            except NotFound:  # It may have been deleted while it was being read.
                if (again := self._notion.get(f"{kind}s/{id_}")) and not again.is_trashed:
                    raise
                yield from self._removed(id_, times.now())

    def is_settled(self, record: Dated, stored: Mapping[str, Json] | None = None) -> bool:
        """Whether what is stored was read well after the record's last edit."""
        stored = self._context.recall(page_key(record.id)) if stored is None else stored
        return ITEM in stored and READ in stored and stored[READ]["settled"] == record.edited_at

    def notes(self) -> Iterator[Payload]:
        """The changed notes. Yield them after the pages that they describe."""
        unsaved, self._unsaved = self._unsaved, []
        yield from (change for rows in self._rows.values() for change in rows.changes())
        if unsaved:
            yield Payload(self.known, self.origin, unsaved)

    def page_of(self, block: str) -> str | None:
        passed: list[str] = []
        parent: tuple[str, str] | None = ("block", block)
        while parent and parent[0] == "block" and parent[1] not in self._holders and len(passed) <= MAX_DEPTH:
            passed.append(parent[1])
            parent = self._notion.get(f"blocks/{parent[1]}", (400, 404)).parent
        page = parent and (self._holders.get(parent[1]) if parent[0] == "block" else parent[1])
        self._holders.update(dict.fromkeys(passed, page))
        return page

    def _page(self, id_: str, record: Entry, stored: Mapping[str, Json], content: bool) -> Iterator[Item]:
        edited, started = record.edited_at or times.now(), times.now()
        bodies: dict[str, Json] = {ITEM: record.for_storage()}
        whole: tuple[str, ...] = ()
        if record.kind == "page":
            bodies[ITEM] = {**bodies[ITEM], "properties": self._properties(id_, record)}
            fresh = content or api.BLOCKS not in stored or not self.is_settled(record, stored)
            blocks = self._with_children(self._children(id_)) if fresh else stored[api.BLOCKS]["results"]
            bodies[api.BLOCKS] = {"results": blocks}
            places = self._scan_blocks(id_, blocks, stored)
            if self._may_read_comments:
                try:
                    bodies |= {api.COMMENTS + place: self._comments(place) for place in places}
                    whole = (api.COMMENT,)
                except Forbidden:
                    self._may_read_comments = False
                    yield Problem("comments were left out: give the integration the capability to read comments")
        else:
            bodies |= self._data_sources(record)
            whole = (api.DATA_SOURCE,)
        item = Entry.parse(bodies[ITEM])
        self.titles[id_] = item.title
        listings = with_prefix({**stored, **bodies}, api.COMMENTS)
        comments = [Authored.parse(one) for listing in listings for one in listing["results"]]
        sources = map(Authored.parse, with_prefix(bodies, api.DATA_SOURCE))
        bodies[api.NAMES] = self._names(id_, item, [*comments, *sources])
        # What is read now must win, although its date may be no later than that of a deletion or a comment.
        at = max(edited, stored.get(READ, {}).get("clock", edited), *(one.edited_at or edited for one in comments))
        gone = [Part(name, None, at) for name in stored if name.startswith(whole) and name not in bodies]
        bodies[READ] = {"clock": at + bool(gone), "settled": edited if started - edited > SETTLING else None}
        self._unsaved.append(Part(id_, {"kind": record.kind}))
        yield payload(id_, self.origin, [*(Part(name, body, at) for name, body in bodies.items()), *gone])

    def _scan_blocks(self, id_: str, blocks: Sequence[Json], stored: Mapping[str, Json]) -> list[str]:
        """Records the subpages and attachments in the blocks, and returns the ids to fetch comments for."""
        places = [id_]
        for block in walk(blocks):
            own, type_ = block.id, block.type
            self._holders[own] = id_
            self.attachments += type_ in ATTACHMENTS
            if type_ in SUBPAGES:
                self.subpages[own] = type_.removeprefix("child_")
            elif (
                self._config.block_comments
                or own in self.commented
                or stored.get(api.COMMENTS + own, {}).get("results")
            ):
                places.append(own)
        return places

    def _removed(self, id_: str, when: int) -> Iterator[Item]:
        stored = self._context.recall(page_key(id_))
        if stored.keys() - {READ} and (ITEM in stored or READ not in stored):
            at = max(when, stored.get(READ, {}).get("clock", when))
            gone = [Part(name, None, at) for name in (ITEM, api.BLOCKS)]
            yield payload(id_, self.origin, [*gone, Part(READ, {"clock": at + 1, "settled": None}, at)])
            self._unsaved.append(Part(id_, None))

    def _children(self, id_: str) -> list[Json]:
        return self._notion.results(f"blocks/{id_}/children")

    def _with_children(self, blocks: list[Json], depth: int = 0) -> list[Json]:
        for index, block in enumerate(map(Block.parse, blocks)):
            if block.has_children and block.type not in SUBPAGES and depth < MAX_DEPTH:
                try:
                    children = self._children(block.id)
                except (NotFound, InvalidInput):
                    continue  # A synced block's original may not be shared, and some blocks cannot be listed.
                blocks[index] = {**block.raw, "children": self._with_children(children, depth + 1)}
        return blocks

    def _comments(self, place: str) -> Json:
        try:
            return {"results": self._notion.results("comments", block_id=place)}
        except NotFound:  # As on a block that is synced from a page which is not shared.
            return {"results": []}

    def _properties(self, id_: str, page: Entry) -> Json:
        """The page's properties, with the rest of each that the page object cuts short."""
        required(page.raw.get("properties"), "properties")
        whole = dict(page.properties)
        for name, one in page.property_values().items():
            is_list = one.type in ("people", "title", "rich_text")
            if one.has_more or (is_list and len(getattr(one, one.type)) >= INLINE_REFERENCES):
                property_id = quote(unquote(required(one.id, f"properties.{name}.id")), safe="")
                items = map(Record.parse, self._notion.results(f"pages/{id_}/properties/{property_id}"))
                values = [required(item.raw.get(one.type), one.type) for item in items]
                whole[name] = {**one.raw, one.type: values, "has_more": False}
        return whole

    def _data_sources(self, database: Entry) -> dict[str, Json]:
        found = {one.id: self._notion.get(f"data_sources/{one.id}") for one in database.data_sources}
        live = {id_: one.for_storage() for id_, one in found.items() if one and not one.is_trashed}
        self.data_sources.update(live)
        return {api.DATA_SOURCE + id_: one for id_, one in live.items()}

    def _names(self, id_: str, item: Entry, others: Sequence[Authored]) -> Json:
        values = item.property_values().values()
        people = [one.created_by for one in (item, *others)] + [user for one in values for user in one.people]
        users = sorted({user.id for user in people if user and not user.name})
        related = [page.id for one in values for page in one.relation]
        kind, holder = item.parent or ("", "")
        if kind == "database" and item.kind == "page":
            if holder not in self._rows:
                self._rows[holder] = Rows(holder, self.origin, self._context)
            self._rows[holder].add_page(id_, item.title)
        return {
            "users": {one: self._user(one) for one in users},
            "titles": {one: self._title("page", one) for one in related[:MAX_TITLES]},
            "parent": self.page_of(holder) if kind == "block" else holder,
            "database": self._title(kind, holder) if kind == "database" else None,
        }

    def _user(self, id_: str) -> Json | None:
        """The list of users leaves out guests, and an integration may not be allowed to read users at all."""
        if id_ not in self.users:
            self.users[id_] = self._notion.get(f"users/{id_}", (400, 403, 404)).for_storage() or None
        return self.users[id_]

    def _title(self, kind: str, id_: str) -> str | None:
        if id_ not in self.titles:
            found = self._notion.get(f"{kind}s/{id_}", (400, 404))
            self.titles[id_] = Entry.parse(found.raw).title if found else None
        return self.titles[id_]

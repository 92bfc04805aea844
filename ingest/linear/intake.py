"""Turns records in the API's shape into payloads: it gives each its key and audience, and keeps out what is private."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from graph import times
from graph.drafts import Batch, Key, Removal
from graph.errors import InvalidInput
from ingest.connector import Context, Item, Problem
from ingest.dates import parse_date
from ingest.linear.directory import SOURCE, Directory
from ingest.linear.documents import RELATION, RELATIONS, assemble
from ingest.payloads import ITEM, Json, Part, Payload

IDENTIFIER = re.compile(r"[^\W_]{1,20}-[0-9]{1,9}")
_UPLOAD = re.compile(r"https://uploads\.linear\.app/")


@dataclass(frozen=True, slots=True)
class News:
    """How a record came."""

    at: int | None  # When it was so. None is now.
    removed: bool = False
    parts: Sequence[Part] = ()
    whole: tuple[str, ...] = ()
    listed_at: int | None = None


def changed_at(record: Json) -> int:
    """Archiving leaves `updatedAt` as it was."""
    return max(parse_date(record["updatedAt"]), parse_date(record.get("archivedAt") or record["updatedAt"]))


def group(team_key: str) -> str:
    return f"linear:{team_key.upper()}"


class Intake:
    def __init__(self, context: Context, origin: str | None = None, include_private: bool = False) -> None:
        self.origin = origin or context.origin or SOURCE
        self.include_private = include_private or context.include_private
        self.directory = Directory(context, self.origin)
        self.event_id: str | None = None
        self._recall = context.recall
        self._left_out: set[Key] = set()
        self._uploads: dict[tuple[Key, str], int] = {}

    def issue(self, record: Json, news: News) -> Iterator[Item]:
        id_, identifier = record.get("id"), record["identifier"]
        if not IDENTIFIER.fullmatch(identifier):
            raise InvalidInput(f"{identifier[:100]!r} is not an issue's key, such as ENG-42")
        key, superseded = self.directory.find("ticket", id_, identifier, record.get("previousIdentifiers") or ())
        groups = self._groups_of(record)
        item = dict(record)
        if record.get("project"):
            item["project"] = self._keyed("project", record["project"])
        if record.get("parent") and not self._may_name(record, record["parent"]):
            item.update(parent=None, parentId=None)
        if goals := record.get("exportedInitiatives"):
            item["exportedInitiatives"] = self._goals(goals, groups)
            item["exportedProject"] = (item.get("project") or {}).get("sourceId")
        if relations := record.get("exportedRelations"):
            item["exportedRelations"] = [one for one in relations if self._may_name(record, one["other"])]
        held = self.directory.release(id_) if id_ else []
        for other in superseded:
            yield self._payload(other, [Part(ITEM, None)])
        yield from self._document(key, item, groups, replace(news, parts=[*held, *news.parts]))

    def part(self, issue: Json, part: Part) -> Iterator[Item]:
        """A comment, relation or link that came without its issue."""
        key = self.directory.by_id("ticket", issue["id"])
        if key is None and issue.get("identifier"):
            key = self.directory.find("ticket", issue["id"], issue["identifier"]).key
        groups = self._groups_of(issue) or (key and (self.directory.access(key) or {}).get("groups"))
        if groups and not self.include_private:
            self._left_out.add(key or self.directory.key("ticket", issue["id"]))
        elif key is None:
            self.directory.hold(issue["id"], part)
        else:
            yield self._payload(key, [*self.directory.release(issue["id"]), part])
        yield from self.directory.news()

    def relations(self, record: Json, removed_at: int | None = None) -> Iterator[tuple[Json, Part]]:
        """Each issue whose text shows the relation, and its part. What is blocked shows what blocks it."""
        kind = "related" if record["type"] == "similar" else record["type"]
        if kind not in RELATIONS:
            return
        source, target = record["issue"], record["relatedIssue"]
        sides = {"blocks": [(target, source)], "duplicate": [(source, target)]}
        for own, other in sides.get(kind, [(source, target), (target, source)]):
            name = RELATION + record["id"]
            if removed_at is not None:
                yield own, Part(name, None, removed_at)
            elif self._may_name(own, other):
                named = {field: other[field] for field in ("id", "identifier") if other.get(field)}
                yield own, Part(name, {"type": kind, "other": named}, parse_date(record["updatedAt"]))

    def project(self, record: Json, news: News) -> Iterator[Item]:
        """It is private when all of its teams are."""
        key = self.directory.find("project", record["id"], record["name"]).key
        teams = [{**(self.directory.team(one["id"]) or {}), "id": one["id"]} for one in record.get("teams") or ()]
        known = [team["groups"] for team in teams if "groups" in team]
        groups = None if not known else sorted({one for each in known for one in each}) if all(known) else []
        item = dict(record)
        item["teams"] = [
            {"id": team["id"], "name": team.get("key")}
            for team in sorted(teams, key=lambda team: team["id"])
            if groups or not team.get("groups")
        ]
        if "initiatives" in record:
            item["initiatives"] = self._goals(record["initiatives"] or (), groups)
        yield from self._document(key, item, groups, news)

    def initiative(self, record: Json, news: News) -> Iterator[Item]:
        """It is private when its lead team is."""
        key = self.directory.find("goal", record["id"], record["name"]).key
        groups = self._lead_groups(record)
        item = dict(record)
        if parent := record.get("parentInitiative"):
            item["parentInitiative"] = next(iter(self._goals([parent], groups)), None)
        if projects := record.get("projects"):
            item["projects"] = self._shown("project", projects, groups)
        yield from self._document(key, item, groups, news)

    def team(self, record: Json) -> Iterator[Item]:
        """Joining a team need not change its `updatedAt`, so it is as of now."""
        groups = self.note_team(record)
        yield from self._document(self.directory.key("team", record["id"]), dict(record), groups, News(None))

    def note_team(self, record: Json) -> list[str]:
        groups = [] if record["visibility"] == "public" else [group(record["key"])]
        self.directory.note_team(record["id"], record["key"], groups)
        return groups

    def remove(self, type_: str, id_: str, at: int) -> Iterator[Item]:
        """Of something that a record names only by its UUID."""
        if key := self.directory.by_id(type_, id_):
            yield self._payload(key, [Part(ITEM, None, at)])
        elif type_ == "ticket":
            self.directory.hold(id_, Part(ITEM, None, at))
        yield from self.directory.news()

    def finish(self) -> Iterator[Item]:
        yield from self.directory.news()
        if count := len(self._left_out):
            yield Problem(
                f"what belongs to private teams was left out ({count}); see include_private", count, None, True
            )
        if count := sum(self._uploads.values()):
            yield Problem(f"images and other uploaded files were skipped ({count})", count, harmless=True)

    def _groups_of(self, issue: Json) -> list[str] | None:
        """None if it is not known whether its team is private."""
        team = issue.get("team") or {}
        for name in (team.get("id") or issue.get("teamId"), (issue.get("identifier") or "").rpartition("-")[0]):
            if name and (known := self.directory.team(name)):
                return list(known["groups"])
        return None

    def _lead_groups(self, initiative: Json) -> list[str] | None:
        lead = (initiative.get("leadTeam") or {}).get("id") or initiative.get("leadTeamId")
        known = self.directory.team(lead) if lead else None
        if initiative.get("visibility", "public") != "public":
            return list(known["groups"]) if known and known["groups"] else [group("private")]
        return list(known["groups"]) if known else [] if "visibility" in initiative else None

    def _may_name(self, issue: Json, other: Json) -> bool:
        return (self._groups_of(other) or None) in (None, self._groups_of(issue))

    def _keyed(self, type_: str, record: Json) -> Json:
        if not record.get("name"):
            return {"id": record["id"]}
        key = self.directory.find(type_, record.get("id"), record["name"]).key
        return {"id": record.get("id"), "name": record["name"], "sourceId": key.source_id}

    def _goals(self, records: Iterable[Json], groups: list[str] | None) -> list[Json]:
        open_ = (one for one in records if (self._lead_groups(one) or None) in (None, groups))
        return self._shown("goal", open_, groups)

    def _shown(self, type_: str, records: Iterable[Json], groups: list[str] | None) -> list[Json]:
        """Those that a document for these groups may name."""
        shown = []
        for record in sorted((self._keyed(type_, one) for one in records), key=lambda one: one["name"]):
            access = self.directory.access(Key(type_, SOURCE, record["sourceId"])) or {}
            if (access.get("groups") or None) in (None, groups):
                shown.append(record)
        return shown

    def _document(self, key: Key, item: dict[str, Any], groups: list[str] | None, news: News) -> Iterator[Item]:
        at, access = times.DAWN if news.at is None else news.at, self.directory.access(key)
        if groups is not None and (groups or access) and (access is None or at >= access["at"]):
            self.directory.note_access(key, groups, at)
        elif access:
            # Its team is not known, or it has been in another since. The narrower audience counts.
            groups = groups or list(access["groups"])
        if groups is not None:
            item["groups"] = groups
        if groups and not self.include_private:
            self._left_out.add(key)
            stored = self._recall(key).get(ITEM)
            if stored and not stored.get("groups") and (self.directory.access(key) or {}).get("groups"):
                yield Batch(removals=[Removal(key)], origin=self.origin)
        else:
            own = Part(ITEM, None if news.removed or item.get("trashed") else item, news.at)
            yield self._payload(key, [own, *news.parts], news.whole, news.listed_at)
        yield from self.directory.news()

    def _payload(
        self, key: Key, parts: Sequence[Part], whole: tuple[str, ...] = (), listed_at: int | None = None
    ) -> Payload:
        for part in parts:
            words = (part.body or {}).get("description") or (part.body or {}).get("body")
            if isinstance(words, str) and (count := len(_UPLOAD.findall(words))):
                self._uploads[key, part.name] = count
        return Payload(key, self.origin, parts, partial(assemble, key, self.origin), whole, listed_at, self.event_id)

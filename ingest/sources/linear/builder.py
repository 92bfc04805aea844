"""Turns Linear's records into payloads: gives each its key and container, and leaves out what is private."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from graph.model import times
from graph.model.drafts import Key
from graph.model.errors import InvalidInput
from ingest.connector import Context, Item, Problem
from ingest.parse.service_records import required
from ingest.payloads import ITEM, Json, Part, Payload
from ingest.sources.linear.directory import SOURCE, Directory
from ingest.sources.linear.documents import RELATION, RELATIONS, assemble
from ingest.sources.linear.records import IssueHeader, IssueRef, ListedTeam, PlanHeader, PlanRef, Relation
from ingest.sources.linear.references import Location
from ingest.sources.linear.teams import Names, Teams
from ingest.sources.linear.workspaces import is_key_taken

IDENTIFIER = re.compile(r"[^\W_]{1,20}-[0-9]{1,9}")
IN_DOUBT = "privacyInDoubt"  # Marks an initiative whose privacy the API would not reveal.
_UPLOAD = re.compile(r"https://uploads\.linear\.app/")


@dataclass(frozen=True, slots=True)
class Revision:
    """The date of a record, and what came with it."""

    at: int | None  # None means now.
    removed: bool = False
    parts: Sequence[Part] = ()
    whole: tuple[str, ...] = ()
    listed_at: int | None = None


class PayloadBuilder:
    def __init__(self, context: Context, directory: Directory) -> None:
        self.origin, self.directory = directory.origin, directory
        self.include_private = context.include_private
        self.teams = Teams(directory, partial(is_key_taken, context, self.origin))
        self.event_id: str | None = None
        self._recall = context.recall
        self._left_out: set[Key] = set()
        self._uploads: dict[tuple[Key, str], int] = {}

    def issue(self, record: Json, revision: Revision) -> Iterator[Item]:
        issue = IssueHeader.parse(record)
        id_, identifier = issue.id, issue.identifier
        if not IDENTIFIER.fullmatch(identifier):
            raise InvalidInput(f"{identifier[:100]!r} is not an issue's key, such as ENG-42")
        key, superseded = self.directory.find("ticket", id_, identifier, issue.previous_identifiers)
        teams = self._team_of(issue)
        item = dict(record)
        if issue.project:
            item["project"] = self._keyed("project", issue.project)
        if issue.parent and not self._may_name(issue, issue.parent):
            item.update(parent=None, parentId=None)
        if issue.exported_initiatives:
            item["exportedInitiatives"] = self._shown("goal", issue.exported_initiatives, teams)
            item["exportedProject"] = (item.get("project") or {}).get("sourceId")
        if issue.exported_relations:
            item["exportedRelations"] = [
                one.raw for one in issue.exported_relations if self._may_name(issue, one.other)
            ]
        held = self.directory.release(id_) if id_ else []
        for other in superseded:
            yield from self._payload(other, [Part(ITEM, None)])
        yield from self._document(key, item, teams, replace(revision, parts=[*held, *revision.parts]))

    def part(self, issue: IssueRef, part: Part) -> Iterator[Item]:
        """A comment, relation or link that came without its issue."""
        key = self.directory.by_id("ticket", issue.uuid)
        if key is None and issue.identifier:
            key, _ = self.directory.find("ticket", issue.uuid, issue.identifier)
        teams = self._team_of(issue)
        if key and teams and self.teams.audience(teams) and not self.teams.audience(self._teams_of_key(key)):
            yield from self._move(key, teams, part.at)  # The issue has moved, and its own event has yet to come.
        if self._is_left_out(teams) or (key and self._is_left_out(self._teams_of_key(key))):
            self._left_out.add(key or self.directory.key("ticket", issue.uuid))
        elif key is None:
            self.directory.hold(issue.uuid, part)
        else:
            yield from self._payload(key, [*self.directory.release(issue.uuid), part])
        yield from self.flush()

    def relations(self, record: Relation, removed_at: int | None = None) -> Iterator[tuple[IssueRef, Part]]:
        """Each issue whose text shows the relation, with its part. `blocks` is shown on the blocked issue."""
        kind = "related" if record.type == "similar" else record.type
        if kind not in RELATIONS:
            return
        source, target = record.issue, record.related_issue
        sides = {"blocks": [(target, source)], "duplicate": [(source, target)]}
        for own, other in sides.get(kind, [(source, target), (target, source)]):
            name = RELATION + record.id
            if removed_at is not None:
                yield own, Part(name, None, removed_at)
            elif self._may_name(own, other):
                named = {field: value for field, value in (("id", other.id), ("identifier", other.identifier)) if value}
                yield own, Part(name, {"type": kind, "other": named}, required(record.updated_at, "updatedAt"))

    def project(self, record: Json, revision: Revision) -> Iterator[Item]:
        """A project is private when all of its teams are."""
        project = PlanHeader.parse(record)
        key, _ = self.directory.find("project", project.uuid, project.name)
        names = {id_: self.teams.find(id_, None) for id_ in sorted(one.uuid for one in project.teams)}
        teams = list(names.values()) or None
        item = dict(record)
        item["teams"] = [
            {"id": id_, "name": self.teams.key(name)}
            for id_, name in names.items()
            if self.teams.audience(teams) or not self.teams.audience([name])
        ]
        if "initiatives" in record:
            item["initiatives"] = self._shown("goal", project.initiatives, teams)
        yield from self._document(key, item, teams, revision)

    def initiative(self, record: Json, revision: Revision) -> Iterator[Item]:
        """An initiative is private when its lead team is."""
        goal = PlanHeader.parse(record)
        key, _ = self.directory.find("goal", goal.uuid, goal.name)
        teams = self._lead_of(goal)
        item = dict(record)
        if parent := goal.parent_initiative:
            item["parentInitiative"] = next(iter(self._shown("goal", [parent], teams)), None)
        if projects := goal.projects:
            item["projects"] = self._shown("project", projects, teams)
        yield from self._document(key, item, teams, revision)

    def team(self, record: Json) -> Iterator[Item]:
        """Joining a team need not change its `updatedAt`, so the record is dated now."""
        team = ListedTeam.parse(record)
        teams = [self.teams.find(team.id, team.key)]
        yield from self._document(self.directory.key("team", team.id), dict(record), teams, Revision(None))

    def remove(self, type_: str, id_: str, at: int) -> Iterator[Item]:
        """Removes something that an event names only by its UUID."""
        if key := self.directory.by_id(type_, id_):
            yield from self._payload(key, [Part(ITEM, None, at)])
        elif type_ == "ticket":
            self.directory.hold(id_, Part(ITEM, None, at))
        yield from self.flush()

    def flush(self) -> Iterator[Item]:
        yield from self.teams.flush()
        yield from self.directory.flush()

    def finish(self) -> Iterator[Item]:
        yield from self.flush()
        if count := len(self._left_out):
            yield Problem(
                f"what belongs to private teams was left out ({count}); see include_private", count, None, True
            )
        if count := sum(self._uploads.values()):
            yield Problem(f"images and other uploaded files were skipped ({count})", count, harmless=True)

    def _team_of(self, issue: IssueRef) -> Names | None:
        id_, key = issue.team.id or issue.team_id, issue.team_key
        return [self.teams.find(id_, key)] if id_ or key else None

    def _lead_of(self, initiative: PlanRef) -> Names | None:
        """None if the record does not say."""
        lead = initiative.lead_team.id or initiative.lead_team_id
        teams = [self.teams.find(lead, None)] if lead else []
        # A null visibility counts as private.
        if initiative.raw.get("visibility", "public") != "public" and not self.teams.audience(teams):
            return [self.teams.unnamed()]
        return teams if lead or "visibility" in initiative.raw else None

    def _teams_of_key(self, key: Key) -> Names | None:
        return (self.directory.home(key) or {}).get("teams")

    def _is_left_out(self, teams: Names | None) -> bool:
        return bool(self.teams.audience(teams)) and not self.include_private

    def _may_name(self, issue: IssueRef, other: IssueRef) -> bool:
        def audience(one: IssueRef) -> tuple[str, ...] | None:
            if key := one.team_key:
                return self.teams.audience_of_key(key)
            return self.teams.audience(self._team_of(one))

        # Where privacy is not known, the two share the audience of their import.
        return not audience(other) or audience(other) == audience(issue)

    def _keyed(self, type_: str, plan: PlanRef) -> Json:
        if not plan.name:
            return {"id": plan.uuid}
        key, _ = self.directory.find(type_, plan.id, plan.name)
        return {"id": plan.id, "name": plan.name, "sourceId": key.source_id}

    def _shown(self, type_: str, records: Iterable[PlanRef], teams: Names | None) -> list[Json]:
        """The projects or goals that a document of these teams may name."""
        shown = []
        for record in records:
            keyed, own = self._keyed(type_, record), self._lead_of(record) if type_ == "goal" else None
            if own is None and "sourceId" in keyed:
                own = self._teams_of_key(Key(type_, SOURCE, keyed["sourceId"]))
            audience = self.teams.audience(own)
            if (not audience or audience == self.teams.audience(teams)) and not (
                own is None and IN_DOUBT in record.raw
            ):
                shown.append(keyed)
        return sorted(shown, key=lambda one: required(one.get("name"), "name"))

    def _move(self, key: Key, teams: Names, at: int | None) -> Iterator[Item]:
        """Notes which teams a thing belongs to, unless a later record has said otherwise."""
        at, home = times.DAWN if at is None else at, self.directory.home(key)
        if home is None or at >= home["at"]:
            self.directory.note_home(key, teams, at)
            if self._is_left_out(teams) and (home or {}).get("teams") != sorted(teams) and ITEM in self._recall(key):
                yield from self._payload(key, ())  # Moves the stored document, and adds nothing to it.

    def _document(self, key: Key, item: dict[str, Any], teams: Names | None, revision: Revision) -> Iterator[Item]:
        if teams is not None:
            yield from self._move(key, teams, revision.at)
        if self._is_left_out(teams) or self._is_left_out(self._teams_of_key(key)):
            self._left_out.add(key)
        else:
            own = Part(ITEM, None if revision.removed or item.get("trashed") else item, revision.at)
            yield from self._payload(key, [own, *revision.parts], revision.whole, revision.listed_at)
        yield from self.flush()

    def _payload(
        self, key: Key, parts: Sequence[Part], whole: tuple[str, ...] = (), listed_at: int | None = None
    ) -> Iterator[Item]:
        for part in parts:
            words = (part.body or {}).get("description") or (part.body or {}).get("body")
            if isinstance(words, str) and (count := len(_UPLOAD.findall(words))):
                self._uploads[key, part.name] = count
        teams = self._teams_of_key(key)
        container = None if teams is None else self.teams.container(teams)
        make = partial(assemble, key, Location(self.origin, container, self.teams.taken_keys()))
        unknown = self.teams.audience(teams) is None
        yield from self.teams.flush()
        yield Payload(key, self.origin, parts, make, whole, listed_at, self.event_id, unknown_audience=unknown)

"""One run against Linear's API.

People, teams, initiatives and projects are few, and are read whole each time. Issues are read from where the last run
began. The checkpoint holds that instant as `since`, and under `run` the place of a run that has not finished.
"""

from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from itertools import takewhile

from graph.model import times
from graph.model.drafts import Batch, EntityDraft
from graph.model.errors import Forbidden, InvalidInput, Unavailable
from graph.model.ids import digest
from ingest.connector import Checkpoint, Context, Item, Listed, Problem, fetched
from ingest.parse.service_records import required
from ingest.payloads import Json, Part
from ingest.service import Pull
from ingest.sources.linear import queries, references
from ingest.sources.linear.api import Api, Page
from ingest.sources.linear.builder import IN_DOUBT, PayloadBuilder, Revision
from ingest.sources.linear.config import LinearConfig
from ingest.sources.linear.directory import SOURCE
from ingest.sources.linear.documents import COMMENT, LINK, RELATION
from ingest.sources.linear.records import Dated, ListedTeam, Ref, Relation, User
from ingest.sources.linear.workspaces import find_origin

OVERLAP = 5 * 60 * times.SECOND  # For changes that were still being saved when a run began.
_TYPES = frozenset({"ticket", "project", "goal", "team"})
_INNER_LISTS = ("comments", "attachments", "relations", "inverseRelations")


class _Node(Dated):
    id: str


def pull(config: LinearConfig, run: Pull, context: Context) -> Generator[Item]:
    with Api(config, context, run.transport) as api:
        builder = PayloadBuilder(context, find_origin(context, api.workspace()))
        yield from fetched(Puller(api, builder).run(run))
    yield from builder.finish()


class Puller:
    def __init__(self, api: Api, builder: PayloadBuilder) -> None:
        self._api, self._builder = api, builder
        self._complete = True
        self._privacy: dict[str, Json] = {}  # What is known of each initiative's privacy, by its id.
        self._usual_privacy: Json = {IN_DOUBT: True}

    def run(self, pull: Pull) -> Iterator[Item]:
        asked_at, pages = times.now(), list(self._api.pages(queries.TEAMS))
        teams = [ListedTeam.parse(node) for page in pages for node in page.nodes]
        self._builder.teams.take_listing(teams, asked_at, announce_all=True)
        yield from self._builder.flush()
        yield from self._people()
        yield from self._each((team.raw for team in teams), self._builder.team)
        yield from self._read_privacy(sees_private=any(team.visibility != "public" for team in teams))
        for kind, read in ((queries.INITIATIVES, self._initiative), (queries.PROJECTS, self._project)):
            for page in self._api.pages(kind):
                yield from self._each(page.nodes, read)

        # A change of visibility does not update any issue's date, so after one every issue is read again.
        seen = sorted((team.key, team.visibility) for team in teams)
        visibility = digest(seen, self._builder.include_private, self._builder.origin)
        state = pull.state if pull.state.get("sight") == visibility else {}
        since = None if pull.full else state.get("since")
        fresh: Json = {"since": since, "began": pages[0].read_at, "after": None}
        run = state["run"] if state.get("run") and state["run"]["since"] == since else fresh
        for page in self._api.pages(queries.ISSUES, run["after"], None if since is None else _changed(since)):
            yield from self._issues(page)
            if page.has_more:
                yield Checkpoint({**state, "sight": visibility, "run": {**run, "after": page.next_cursor}})
        if since is not None:
            yield from self.issues(self._newly_related(since))
        if pull.full and run is fresh and self._complete:
            unread = self._builder.teams.unread_containers(self._builder.include_private)
            yield Listed(self._builder.origin, SOURCE, _TYPES, spared_containers=unread)
        yield Checkpoint({"sight": visibility, "since": run["began"] - OVERLAP})

    def issues(self, ids: Collection[str]) -> Iterator[Item]:
        ordered = sorted(ids)
        for start in range(0, len(ordered), queries.PAGE):
            for page in self._api.pages(queries.ISSUES, None, {"id": {"in": ordered[start : start + queries.PAGE]}}):
                yield from self._issues(page)

    def _people(self) -> Iterator[Item]:
        origin = self._builder.origin
        for page in self._api.pages(queries.USERS):
            people = (references.person(User.parse(user), origin).end for user in page.nodes)
            yield Batch(entities=[one for one in people if isinstance(one, EntityDraft)], origin=origin)

    def _read_privacy(self, sees_private: bool) -> Iterator[Problem]:
        try:
            self._privacy = {Ref.parse(one).uuid: one for one in self._api.nodes(queries.INITIATIVE_PRIVACY)}
        except (Forbidden, InvalidInput, Unavailable) as error:
            if sees_private:
                yield Problem(f"new initiatives may be private, and so have no audience yet ({error})")
            else:  # A private initiative is shown only to those in its private team.
                self._usual_privacy = {"visibility": "public"}

    def _with_privacy(self, initiative: Json) -> Json:
        return {**initiative, **self._privacy.get(Ref.parse(initiative).uuid, self._usual_privacy)}

    def _newly_related(self, since: int) -> set[str]:
        relations = (Relation.parse(node) for page in self._api.pages(queries.RELATIONS) for node in page.nodes)
        recent = takewhile(lambda one: required(one.updated_at, "updatedAt") >= since, relations)
        return {issue.uuid for one in recent for issue in (one.issue, one.related_issue)}

    def _each(self, nodes: Iterable[Json], read: Callable[[Json], Iterator[Item]]) -> Iterator[Item]:
        for node in nodes:
            try:
                yield from list(read(node))
            except InvalidInput as error:
                self._complete = False
                name = node.get("identifier") or node.get("id")
                yield Problem(f"{name}: it is not as Linear writes it ({error}), so this run removes nothing", 1)

    def _initiative(self, node: Json) -> Iterator[Item]:
        record = {**_with_ids(self._with_privacy(node), "owner"), "projects": []}  # Projects list their own.
        if parent := node.get("parentInitiative"):
            record["parentInitiative"] = self._with_privacy(parent)
        return self._builder.initiative(record, Revision(Dated.parse(node).changed_at))

    def _project(self, node: Json) -> Iterator[Item]:
        goals = [self._with_privacy(one) for one in node["initiatives"]]
        return self._builder.project(
            {**_with_ids(node, "lead"), "initiatives": goals}, Revision(Dated.parse(node).changed_at)
        )

    def _issues(self, page: Page) -> Iterator[Item]:
        return self._each(page.nodes, lambda node: self._issue(node, page.read_at))

    def _issue(self, node: Json, read_at: int) -> Iterator[Item]:
        issue = _Node.parse(node)

        def live(name: str) -> list[_Node]:
            """A comment, link or relation that is archived while its issue is not has been deleted."""
            nodes = (_Node.parse(one, name) for one in node[name])
            return [one for one in nodes if issue.archived_at or not one.archived_at]

        parts = [
            Part(prefix + one.id, one.raw, required(one.updated_at, "updatedAt"))
            for prefix, name in ((COMMENT, "comments"), (LINK, "attachments"))
            for one in live(name)
        ]
        for relation in (*live("relations"), *live("inverseRelations")):
            sides = self._builder.relations(Relation.parse(relation.raw))
            parts += [part for own, part in sides if own.uuid == issue.id]
        record = {name: value for name, value in node.items() if name not in _INNER_LISTS}
        record = _with_ids(record, "assignee", "parent", "project", "cycle", "projectMilestone")
        record |= {"exportedInitiatives": [], "exportedRelations": []}  # The API's values replace an export's.
        return self._builder.issue(record, Revision(issue.changed_at, False, parts, (COMMENT, LINK, RELATION), read_at))


def _with_ids(node: Json, *fields: str) -> dict[str, object]:
    """Adds the `<field>Id` fields that webhooks send, so that this record replaces a webhook's older values."""
    return {**node, **{f"{field}Id": Ref.parse(node.get(field), field).id for field in fields}}


def _changed(since: int) -> Json:
    """Archiving, commenting and linking need not change an issue's own `updatedAt`."""
    recent = {"gte": times.moment(since).isoformat(timespec="milliseconds").replace("+00:00", "Z")}
    inner = [{name: {"some": {"updatedAt": recent}}} for name in ("comments", "attachments")]
    return {"or": [{"updatedAt": recent}, {"archivedAt": recent}, *inner]}

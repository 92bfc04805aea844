"""A small Linear account as its export, its webhooks and its API give it."""

import csv
import io
import re

import httpx
import orjson

from graph.model import times
from graph.model.drafts import EntityDraft, Key
from ingest.service import Event, Pull
from ingest.sources.linear.config import LinearConfig
from ingest.sources.linear.pull import pull
from ingest.sources.linear.webhooks import read
from tests.ingest.samples import configured

OLD = [
    "ID",
    "Team",
    "Title",
    "Description",
    "Status",
    "Estimate",
    "Priority",
    "Project",
    "Creator",
    "Assignee",
    "Labels",
    "Cycle Number",
    "Cycle Name",
    "Cycle Start",
    "Cycle End",
    "Created",
    "Updated",
    "Started",
    "Completed",
    "Canceled",
    "Archived",
    "Due Date",
    "Milestone",
    "Parent issue",
    "Roadmaps",
]
NEW = [
    "ID",
    "Team",
    "Title",
    "Description",
    "Status",
    "Estimate",
    "Priority",
    "Project ID",
    "Project",
    "Creator",
    "Assignee",
    "Labels",
    "Cycle Number",
    "Cycle Name",
    "Cycle Start",
    "Cycle End",
    "Created",
    "Updated",
    "Started",
    "Triaged",
    "Completed",
    "Canceled",
    "Archived",
    "Due Date",
    "Parent issue",
    "Initiatives",
    "Project Milestone ID",
    "Project Milestone",
    "SLA Status",
    "UUID",
    "Time in status (minutes)",
    "Related to",
    "Blocked by",
    "Duplicate of",
]

ADA = {"id": "u-ada", "name": "Ada Lovelace", "email": "ada@acme.test", "app": False}
GOAL = {"id": "g-1", "name": "Grow revenue", "visibility": "public", "leadTeam": None}
PROJECT = {"id": "p-1", "name": "Checkout"}


def day(number):
    return f"2024-03-{number:02}T10:00:00.000Z"


def row(key, **cells):
    """A keyword is a column's name in lower case, with underscores for spaces."""
    usual = {"id": key, "team": "Engineering", "title": f"Title of {key}", "status": "Todo", "creator": ADA["email"]}
    return usual | {"created": day(1), "updated": day(2)} | cells


def export(*rows, columns=NEW, delimiter=","):
    text = io.StringIO()
    cells = ([one.get(name.lower().replace(" ", "_"), "") for name in columns] for one in rows)
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows([columns, *cells])
    return text.getvalue()


def dated(on):
    return {"createdAt": day(1), "updatedAt": day(on)}


def team(key="ENG", visibility="public"):
    members = [{"createdAt": day(3), "user": ADA | {"active": True}}]
    return {"id": f"t-{key}", "key": key, "name": f"Team {key}", "visibility": visibility, "memberships": members}


def issue(key, on=2, **more):
    prefix = key.partition("-")[0]
    own = {"id": f"i-{key}".lower(), "identifier": key, "title": f"Title of {key}", "state": {"name": "Todo"}}
    lists = {name: [] for name in ("labels", "comments", "relations", "inverseRelations", "attachments")}
    home = {"id": f"t-{prefix}", "key": prefix, "name": "Engineering"}
    return own | dated(on) | lists | {"team": home, "creator": ADA, "assignee": None, "project": None} | more


def comment(id_, body, on=3, **more):
    return {"id": id_, "body": body, "createdAt": day(on), "updatedAt": day(on), "user": ADA} | more


def relation(type_, source, target, on=2):
    sides = {"issue": source, "relatedIssue": target}
    named = {side: {"id": f"i-{key}".lower(), "identifier": key} for side, key in sides.items()}
    return {"id": f"r-{source}-{type_}-{target}", "type": type_} | dated(on) | named


def event(type_, data, action="update", on=None, **more):
    return {"action": action, "createdAt": day(on) if on else data["updatedAt"], "data": data, "type": type_} | more


def issue_event(key, on=2, action="update", **more):
    """In the older shape, which has a team's key and a number and leaves out what is empty."""
    prefix, _, number = key.partition("-")
    data = {"id": f"i-{key}".lower(), "number": int(number), "title": f"Title of {key}", "creatorId": ADA["id"]}
    home = {"teamId": f"t-{prefix}", "team": {"id": f"t-{prefix}", "key": prefix, "name": "Engineering"}}
    return event("Issue", data | dated(on) | home | {"state": {"name": "Todo"}} | more, action)


def ticket(key):
    return EntityDraft(Key("ticket", "linear", f"linear:{key}"), key)


def config(**more):
    return LinearConfig(name="linear", kind="linear", url="https://linear.test/graphql", **more)


def delivered(*events, account=None, **more):
    settings, transport = config(token_env=account and "LINEAR_KEY", **more), account and account.transport

    def items(context):
        context = configured(context, settings)
        for number, one in enumerate(events):
            yield from read(settings, Event(f"d-{number}", one["type"], one, times.now()), context, transport)

    return items


async def current(ws, draft):
    entity = await ws.entity(draft)
    versions = (await ws.reader.document_versions([entity.id], 20))[entity.id]
    return next(one for one in versions if one.id == entity.version_id)


class Account:
    """Answers the API's queries two nodes at a time. `before` may answer a request in its place."""

    refused_fields = ()

    def __init__(self, *issues, teams=None, organization="acme"):
        self.organization, self.authorization = organization, "lin_api_key"
        self.issues, self.teams, self.users = list(issues), teams or [team()], [ADA]
        self.initiatives = [GOAL | dated(2) | {"status": "Active", "owner": ADA}]
        self.projects = [PROJECT | dated(2) | {"teams": [{"id": "t-ENG"}], "initiatives": [GOAL], "lead": ADA}]
        self.now, self.state, self.asked, self.before = "Sun, 10 Mar 2024 12:00:00 GMT", {}, [], lambda *_: None
        self.transport = httpx.MockTransport(self.answer)

    def sync(self, take, full=False, **more):
        async def save(state):
            self.state = orjson.loads(orjson.dumps(state))

        self.asked = []
        settings, run = config(**{"token_env": "LINEAR_KEY"} | more), Pull(self.state, full, self.transport)
        return take(lambda context: pull(settings, run, configured(context, settings)), on_checkpoint=save)

    def answer(self, request):
        assert request.url == "https://linear.test/graphql"
        if request.headers["authorization"] != self.authorization:
            return httpx.Response(401, json={"errors": [{"extensions": {"code": "AUTHENTICATION_ERROR"}}]})
        body = orjson.loads(request.content)
        variables, (root, inner) = body["variables"], re.findall(r"\{ (\w+)", body["query"])[:2]
        self.asked.append((root, variables))
        if (answer := self.before(root, variables)) is not None:
            return answer
        if any(field in body["query"] for field in self.refused_fields):
            return httpx.Response(400, json={"errors": [{"message": "Cannot query that field."}]})
        if root == "organization":
            data = {"id": f"o-{self.organization}", "urlKey": self.organization}
        elif "id" in variables:
            node = next(one for one in getattr(self, f"{root}s") if one["id"] == variables["id"])
            data = {inner: self.page(node[inner], variables["after"])}
        elif root == "issueRelations":
            found = (one for each in self.issues for one in each["relations"])
            data = self.page(sorted(found, key=lambda one: one["updatedAt"], reverse=True), variables["after"])
        else:
            found = [one for one in getattr(self, root) if matches(one, variables.get("filter", {}))]
            if root == "initiatives" and "leadTeam" not in body["query"]:
                found = [{name: one[name] for name in one.keys() - {"visibility", "leadTeam"}} for one in found]
            data = self.page(found, variables["after"])
        return httpx.Response(200, json={"data": {root: data}}, headers={"Date": self.now})

    def page(self, nodes, after=None):
        def paged(name, value):
            return self.page(value) if isinstance(value, list) and name != "previousIdentifiers" else value

        start = int(after or 0)
        shown = [{name: paged(name, value) for name, value in one.items()} for one in nodes[start : start + 2]]
        return {"nodes": shown, "pageInfo": {"hasNextPage": start + 2 < len(nodes), "endCursor": str(start + 2)}}


def matches(value, filter_):
    tests = {
        "or": lambda any_of: any(matches(value, one) for one in any_of),
        "some": lambda inner: any(matches(one, inner) for one in value),
        "gte": lambda bound: value is not None and value >= bound,
        "in": lambda listed: value in listed,
    }
    return all(tests[name](one) if name in tests else matches(value.get(name), one) for name, one in filter_.items())

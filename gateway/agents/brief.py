"""What an agent should know before it edits a file, in one short reply."""

import asyncio
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from gateway.agents.guidance import Guidance, guidance
from gateway.agents.look_ups import author_of
from gateway.agents.replies import Reply, clipped, day, expert, short_hash
from gateway.agents.subjects import Ask, find_a
from gateway.agents.tools import Brief
from gateway.graphql.builtin import Json
from graph.model.errors import NotFound
from search.answers.token_estimates import estimate_tokens

MOST_TOKENS = 1500
MOST_ITEMS = 5  # Of each list.
MOST_DEPENDENTS = 10
MOST_PLACES = 12
MOST_REASONS = 2  # For one change.
# How many items each list has, and how long a text may be. The first that fits is used.
SIZES = ((5, 200), (5, 140), (4, 140), (3, 140), (3, 100), (2, 100), (1, 80), (1, 30), (0, 30))

_VERBS = {
    "RESOLVES": "resolves",
    "IMPLEMENTS": "implements",
    "PART_OF": "in",
    "REVERTS": "reverts",
    "REFERENCES": "see",
}
_REASON_TYPES = ("ticket", "issue", "pull_request", "spec", "page", "doc", "message", "meeting", "commit")
_TRAILER = re.compile(r"(?im)^(?:[\w-]+-(?:by|id):.*|#+ .*|(?:fix|close|resolve|ref)\w*:? \S+)$")


@dataclass(frozen=True, slots=True)
class _Findings:
    file: Json
    also_in: list[str]  # Other repositories that have the path.
    places: list[Json]
    guidance: Guidance


async def brief(ask: Ask, arguments: Brief) -> Json:
    repository = (await find_a(ask, arguments.repository, "repo")).id if arguments.repository else None
    files = (await ask("Brief", repositoryId=repository, first=MOST_ITEMS))["repositoryPaths"]
    if not files:
        raise NotFound(f"no repository has the path {arguments.path[:200]!r}; give it from the repository's root")
    file = files[0]
    places, others = await asyncio.gather(_places(ask, file["holder"]["id"]), ask("BriefRepositories"))
    also_in = [] if repository else [one["repository"]["name"] for one in others["repositoryPaths"][1:]]
    found = _Findings(file, also_in, places, await guidance(ask, file["path"], file["repository"]["name"], places))
    for items, length in SIZES:
        written = _Writer(items, length).write(found)
        if estimate_tokens(json.dumps(written, ensure_ascii=False, separators=(",", ":"))) < MOST_TOKENS:
            break
    return written


async def _places(ask: Ask, holder: str) -> list[Json]:
    """The holder of a path and what that is part of, the nearest first."""
    ids, places = [holder], []
    for id_ in ids:
        if place := (await ask("BriefPlace", id=id_, first=MOST_DEPENDENTS))["entity"]:
            places.append(place)
            around = [edge["to"]["id"] for edge in place["container"]["nodes"]]
            ids += [one for one in around if one not in ids][: MOST_PLACES - len(ids)]
    return places


def _depended_on(places: Sequence[Json]) -> list[Json]:
    """The nearest package, since those around it are built without the file, and a service that it belongs to."""
    package = next((one for one in places if one["needs"]["nodes"] or one["all"]["totalCount"]), places[0])
    services = [one for one in places if one["type"] == "service" and one["all"]["totalCount"] and one is not package]
    return [package, *services[:1]]


def _reasons(commit: Json) -> list[tuple[str, Json]]:
    """The tickets and pull requests behind a commit, also through its pull request. The firmest come first."""
    edges = [edge for edge in commit["entity"]["relationships"]["nodes"] if edge["to"]["type"] in _REASON_TYPES]
    edges += [
        further for edge in edges if edge["type"] == "PART_OF" for further in edge["to"]["relationships"]["nodes"]
    ]
    found: dict[str, tuple[str, Json]] = {}
    for edge in sorted(edges, key=lambda one: list(_VERBS).index(one["type"])):
        end = edge["to"]
        if not (end["placeholder"] and edge["type"] == "REFERENCES" and end["name"] in commit["title"]):
            found.setdefault(end["id"], (_VERBS[edge["type"]], end))
    return list(found.values())[:MOST_REASONS]


class _Writer:
    """Writes the brief at one size. The totals say how much each list leaves out."""

    def __init__(self, items: int, length: int) -> None:
        self._items, self._length, self._reply = items, length, Reply()

    def write(self, found: _Findings) -> Json:
        file, items = found.file, self._items
        experts, history = file["expertsConnection"], file["history"]
        decisions, policies = found.guidance.decisions, found.guidance.policies
        written = {
            "path": clipped(file["path"], 2 * self._length),
            "repository": self._clip(file["repository"]["name"]),
            "alsoIn": [self._clip(name) for name in found.also_in[: max(items, 1)]],
            "exists": None if file["exists"] else False,
            "owners": self._owners(file),
            "experts": _some(experts["totalCount"], [self._expert(one) for one in experts["nodes"][:items]]),
            "dependents": [self._dependents(one) for one in _depended_on(found.places)] if found.places else [],
            "changes": _some(history["totalCount"], [self._change(one) for one in history["nodes"][:items]]),
            "decisions": _some(len(decisions), [self._decision(one) for one in decisions[:items]]),
            "policies": _some(len(policies), [self._policy(one) for one in policies[:items]]),
            "degraded": found.guidance.degraded,
        }
        return self._reply.of(written)

    def _clip(self, text: str) -> str:
        return clipped(text, self._length)

    def _owners(self, file: Json) -> Json:
        if not file["exists"]:
            names = file["wouldBeOwnedBy"]
            return _some(len(names), [{"name": self._clip(name)} for name in names[: self._items]])
        owners = file["holder"]["ownersConnection"]
        return _some(owners["totalCount"], [self._owner(path) for path in owners["nodes"][: self._items]])

    def _owner(self, path: Json) -> Json:
        cited = self._reply.evidence(path["relationships"][-1])
        return {"name": self._clip(path["end"]["name"])} | cited | {"quote": None}

    def _expert(self, one: Json) -> Json:
        return expert(one) | {"name": self._clip(one["person"]["name"])}

    def _dependents(self, place: Json) -> Json:
        found = place["all"]
        nearest = found["nodes"][: 2 * self._items]
        evidence = [one["version"] for path in nearest[:1] for one in path["relationships"][-1]["evidence"]]
        return {
            "of": self._clip(place["name"]),
            "total": found["totalCount"],
            "direct": place["direct"]["totalCount"],
            "complete": None if found["complete"] else False,
            "nearest": [self._clip(path["end"]["name"]) for path in nearest],
            "sourceOfFirst": next((self._reply.cite(version) for version in evidence if version), None),
        }

    def _change(self, commit: Json) -> Json:
        """Without an imported ticket or pull request, the message is all that says why."""
        reasons, author = _reasons(commit), author_of(commit)
        body = "" if any(end["document"] for _, end in reasons) else commit["text"].partition("\n")[2]
        return {
            "commit": short_hash(commit),
            "date": day(commit["occurredAt"]),
            "author": author and self._clip(author),
            "title": self._clip(commit["title"]),
            "why": [
                {verb: self._clip(end["name"]), "source": end["document"] and self._reply.cite(end["document"])}
                for verb, end in reasons
            ],
            "message": self._clip(_TRAILER.sub("", body)) or None,
        }

    def _decision(self, page: Json) -> Json:
        title, quote = self._clip(page["title"]), self._clip(page["quote"])
        return {"title": title, "state": page["state"], "quote": quote, "source": self._reply.cite(page)}

    def _policy(self, one: Json) -> Json:
        """One that no document states is cited by its id."""
        source = one.get("sourceDocument")
        return {
            (one.get("type") or one["stance"]).lower(): self._clip(one.get("text") or one["content"]),
            "status": one.get("status", "").lower() or None,
            "by": self._clip(one.get("perspective") or one.get("confirmedBy") or "") or None,
            "source": source and self._reply.cite(source),
            "id": None if source else one["id"],
        }


def _some(total: int, items: list[Json]) -> Json:
    return {"total": total, "items": items}

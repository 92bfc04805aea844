"""The tools that look one thing up, or list what happened."""

from gateway.agents.replies import day, expert, listed, reference
from gateway.agents.subjects import Ask, find, find_a
from gateway.agents.tools import About, Activity, Dependents, Experts
from gateway.graphql.builtin import Json
from graph.model.errors import InvalidInput, NotFound

_CONTEXT_LISTS = ("passages", "beliefs", "statements", "rationale")


async def context(ask: Ask) -> Json:
    """`sources` has an address or an id for each number in the text, or the earlier number that has the same."""
    found: Json = (await ask("Context"))["context"]
    sources: Json = {}
    numbers: dict[str, int] = {}
    for item in (item for name in _CONTEXT_LISTS for item in found.pop(name)):
        if source := (item["document"] or {}).get("url") or (item["entity"] or {}).get("id"):
            first = numbers.setdefault(source, item["number"])
            sources[str(item["number"])] = source if first == item["number"] else first
    return found | {"sources": sources}


async def entity(ask: Ask, arguments: About) -> Json:
    subject = await find(ask, arguments.name, arguments.type)
    found = await _of_entity(ask, "Entity", subject.id)
    return subject.as_entity() | found | listed("relationships", found["relationships"])


async def owners(ask: Ask, arguments: About) -> Json:
    subject = await find(ask, arguments.name, arguments.type)
    return subject.as_entity() | listed("owners", (await _of_entity(ask, "Owners", subject.id))["found"])


async def dependents(ask: Ask, arguments: Dependents) -> Json:
    subject, hops = await find(ask, arguments.name, arguments.type), None if arguments.all_hops else arguments.max_hops
    found = (await _of_entity(ask, "Dependents", subject.id, maxHops=hops))["found"]
    whole = None if found["complete"] or hops is None else await _of_entity(ask, "AllDependents", subject.id)
    beyond = {"totalWithAllHops": whole and whole["found"]["totalCount"]}
    return subject.as_entity() | beyond | listed("dependents", found)


async def experts(ask: Ask, arguments: Experts) -> Json:
    if (arguments.name is None) == (arguments.topic is None):
        raise InvalidInput("give either name, for a thing or a path, or topic")
    if arguments.name is None:
        people = (await ask("TopicExperts", first=arguments.first + 1))["experts"]
        shown = [expert(one) for one in people[: arguments.first]]
        return {"topic": arguments.topic, "experts": shown, "more": len(people) > len(shown)}
    try:
        subject = await find(ask, arguments.name, arguments.type)
    except NotFound as error:
        raise NotFound(f"{error}, or give it as topic") from error
    if subject.paths:
        (found,) = (await ask("PathExperts", **subject.path_variables()))["repositoryPaths"]
    else:
        found = await _of_entity(ask, "Experts", subject.id)
    about = subject.as_path() if subject.paths else subject.as_entity()
    return about | listed("experts", found["found"] | {"nodes": list(map(expert, found["found"]["nodes"]))})


async def activity(ask: Ask, arguments: Activity) -> Json:
    taken: Json = {}
    variables: Json = {}
    if arguments.name is not None:
        subject = await find(ask, arguments.name, arguments.type)
        taken["about"] = subject.as_path() if subject.paths else subject.as_entity()
        variables |= subject.path_variables() if subject.paths else {"entities": [subject.id]}
    for type_, name, variable in (("person", arguments.person, "people"), ("team", arguments.team, "teams")):
        if name is not None:
            subject = await find_a(ask, name, type_)
            taken[type_], variables[variable] = subject.as_entity(), [subject.id]
    found = (await ask("Activity", **variables))["activity"]
    return taken | listed("activity", found | {"nodes": [_happening(one["document"]) for one in found["nodes"]]})


def author_of(document: Json) -> str | None:
    author = document["author"] or {}
    return author.get("displayName") or author.get("handle")


def _happening(document: Json) -> Json:
    cited = reference(document)
    return {
        "date": day(document["occurredAt"]),
        "type": None if "commit" in cited else document["type"],
        "title": document["title"],
        "author": author_of(document),
        "state": document["state"],
    } | cited


async def _of_entity(ask: Ask, operation: str, id_: str, **more: object) -> Json:
    found: Json | None = (await ask(operation, id=id_, **more))["entity"]
    if found is None:
        raise NotFound("it was erased a moment ago")
    return found

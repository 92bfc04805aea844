"""Answers that name people by their work: experts, reviewers and contributors."""

from collections import Counter
from dataclasses import replace

from graph.model.records import PathRecord
from graph.read import experts
from graph.read.experts import Expert
from graph.read.reach import reach
from graph.read.traversal import FAN_OUT, everything, spread
from search.questions import history, links
from search.questions.results import Asked, Found, Item, once_each

EXPERTS, REVIEWERS = 10, 3

_WORK_ON = ("TOUCHES_COMPONENT", "PART_OF", "IMPLEMENTS", "RESOLVES")
_ABOUT_A_TOPIC = ("doc", "page", "package", "commit")  # A page or a library of that name is only part of the topic.


async def knowers(asked: Asked) -> Found:
    """Its assignees and experts or, if it has none, its owners."""
    x, question = asked.x, asked.question
    if not x.paths and question.x and all(one.type in _ABOUT_A_TOPIC for one in x.entities):
        found = await asked.topic_experts(question.x.written, EXPERTS + 1)
        if found or not x.entities:
            note = "by the documents that best match these words"
            return Found.of(map(_by_latest_work, found[:EXPERTS]), len(found) <= EXPERTS, note=note)
    assignees = await reach(asked.walker, x.ids, ("ASSIGNED_TO",), "out", 1)
    ranked = await _experts(asked, EXPERTS + 1)
    people = [*map(Item, assignees.paths), *ranked[:EXPERTS]]
    if not people:
        return replace(await links.owners(asked), note="or rather its owners, since no work on it is known")
    return Found.of(once_each(people), len(ranked) <= EXPERTS)


async def reviewers(asked: Asked) -> Found:
    owners = await (await links.owners(asked)).items(FAN_OUT)
    return Found.of(once_each([*owners, *await _experts(asked, REVIEWERS)]))


async def contributors(asked: Asked) -> Found:
    """By how many of its changes each wrote or co-wrote."""
    changes = await history.changes(asked)
    work = {one.path.end_id: 1.0 for one in await changes.items(experts.WORKS_COUNTED)}
    everyone = (await experts.ranked({"": work}, asked.walker, len(work) * 50))[""]
    writers = sorted((one for one in everyone if one.authored), key=lambda one: (-one.authored, one.person.name))
    complete = changes.total.exact and changes.total.value == len(work)
    return Found.of((Item(_by_latest_work(one).path, one.authored) for one in writers), complete)


def _by_latest_work(expert: Expert) -> Item:
    return Item(PathRecord(expert.person.id, (expert.examples[0],)), expert.authored + expert.reviewed)


async def _experts(asked: Asked, first: int) -> list[Item]:
    """Each by way of their latest work on the subject or on a part of it."""
    walker, ids = asked.walker, asked.x.ids
    if asked.x.paths:
        work: Counter[str] = Counter()
        for changes in (await walker.repo_paths.changes(asked.x.paths)).values():
            work.update(experts.credits_of(changes))
        return list(map(_by_latest_work, (await experts.ranked({"": work}, walker, first))[""]))
    found = [_by_latest_work(one) for each in (await experts.experts(ids, walker, first)).values() for one in each]
    containing = walker.along(("PART_OF",), "in", experts.PART_TYPES)
    parts = await spread(ids, containing, everything, experts.PART_DEPTH, experts.MOST_PARTS)
    down = {one.end_id: one.edges for each in parts.values() for one in each} | dict.fromkeys(ids, ())
    hops = await walker.hop({one.path.edges[0].from_id for one in found}, _WORK_ON, "out", FAN_OUT)
    items = []
    for one in found:
        (edge,) = one.path.edges
        steps = hops[edge.from_id].steps if edge.from_id in hops else []
        ways = [(*down[step.end_id], step.edge) for step in steps if step.end_id in down]
        items.append(Item(PathRecord(one.path.end_id, (*min(ways, key=len, default=()), edge)), one.count))
    return items

"""Answers with no subject: lists of entities, and the organisation's beliefs."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from graph.model.records import PathRecord
from graph.read.entity_filter import EntityFilter, Not
from search.questions.kinds import FINISHED
from search.questions.results import Asked, Found, Item, first_of

MAX_BELIEFS = 500


def entity_filter(asked: Asked) -> EntityFilter:
    question = asked.question
    types = question.wanted or ("service", "component")
    return EntityFilter(
        types=types if question.kind == "list" else tuple(one for one in types if one != "package"),
        states=FINISHED if question.is_open is False else None,
        tests=(Not(EntityFilter(states=FINISHED)),) if question.is_open else (),
        since=asked.period.since if question.kind == "list" else None,
        until=asked.period.until if question.kind == "list" else None,
        has_owner=False if question.kind == "unowned" else None,
    )


async def entities(asked: Asked) -> Found:
    catalog, where = asked.graph.catalog(asked.scope), entity_filter(asked)

    async def items(count: int) -> list[Item]:
        return [Item(PathRecord(one.id, ())) for one in await first_of(partial(catalog.page, where), count)]

    state = {None: "", True: ", open", False: ", finished"}[asked.question.is_open]
    return Found(items, await catalog.count(where), note=f"of the type {' or '.join(sorted(where.types or ()))}{state}")


def beliefs(type_: str) -> Callable[[Asked], Awaitable[Found]]:
    async def answer(asked: Asked) -> Found:
        """The active ones, or else those that are drafted and not yet confirmed."""
        listings, note = asked.graph.listings(asked.scope), ""
        page = await listings.belief_page(type_, "active", MAX_BELIEFS, None)
        if not page.items and type_ == "goal" and (goals := await _goal_entities(asked)).total.value:
            return goals
        if not page.items:
            page, note = (
                await listings.belief_page(type_, "candidate", MAX_BELIEFS, None),
                "as drafted, and not confirmed",
            )
        sources = await asked.walker.hop([one.id for one in page.items], ("DERIVED_FROM",), "out", 1)
        paths = (
            PathRecord(id_, tuple(step.edge for step in sources[id_].steps))
            for one in page.items
            if (id_ := one.id) in sources
        )
        return Found.of(paths, not page.has_more, note=note if page.items else "")

    return answer


async def _goal_entities(asked: Asked) -> Found:
    return await entities(replace(asked, question=replace(asked.question, wanted=("goal",), is_open=None)))

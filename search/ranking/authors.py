"""Widens a filter on authors to every name, handle and email of the people that it names."""

import asyncio
from collections.abc import Iterable
from dataclasses import replace

from graph.model.aliases import NAME, alias_key
from graph.read.reader import Reader
from search.query.search_filter import SearchFilter

PERSON = "person"
NAMESAKES = 20
MOST_ALIASES = 100
GUESSED_NAMES = 5  # Each costs two look-ups of its own.


async def with_every_name(reader: Reader, wanted: SearchFilter) -> SearchFilter:
    typed = list(dict.fromkeys(value for one in wanted.conditions if one.field == "authors" for value in one.values))
    if not typed:
        return wanted
    people = await _people(reader, typed)
    everyone = set().union(*people.values())
    aliases, merged = await asyncio.gather(
        reader.aliases(everyone, MOST_ALIASES), reader.merged(everyone, MOST_ALIASES)
    )
    records = await reader.entities(everyone)
    names = [alias.value for found in aliases.values() for alias in found if alias.alias_type == NAME]
    bearers = await _bearers(reader, names)

    def widened(values: tuple[str, ...]) -> tuple[str, ...]:
        ids = set().union(*(people[value] for value in values))
        found = list(values)
        for id in sorted(ids & records.keys()):
            found += [one.source_id for one in (records[id], *merged.get(id, ()))]
            # A name that someone else bears too would bring in their documents.
            found += [a.value for a in aliases.get(id, ()) if a.alias_type != NAME or bearers[a.value] <= ids]
        bare = [value.removeprefix("@") for value in found]
        return tuple(dict.fromkeys([*found, *bare, *(f"@{value}" for value in bare)]))

    conditions = (
        replace(one, values=widened(one.values)) if one.field == "authors" else one for one in wanted.conditions
    )
    return replace(wanted, conditions=tuple(conditions))


async def _people(reader: Reader, typed: list[str]) -> dict[str, set[str]]:
    """The people with each exact alias or, failing that, with it as a first name or before the @ of an email."""
    people = await _bearers(reader, typed)
    unknown = [value for value in typed if not people[value]][:GUESSED_NAMES]
    guesses = [(value, alias_key(value) + end) for value in unknown for end in " @"]
    found = await asyncio.gather(*(reader.match_prefix(start, NAMESAKES, PERSON) for _, start in guesses))
    for (value, _), entities in zip(guesses, found, strict=True):
        people[value].update(entity.id for entity in entities)
    return people


async def _bearers(reader: Reader, names: Iterable[str]) -> dict[str, set[str]]:
    keys = {name: alias_key(name) for name in names}
    matches = await reader.match_aliases(keys.values(), NAMESAKES, PERSON)
    return {name: {match.entity.id for match in matches if match.key == key} for name, key in keys.items()}

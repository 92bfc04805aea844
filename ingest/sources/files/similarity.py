"""Compares the first records of a source with what an origin holds. It runs in the reading's thread, and blocks."""

import re
from collections.abc import Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass

from graph.model.drafts import Batch, DocumentDraft, Key
from graph.read.origins import OPENING_LENGTH, OriginSize
from ingest.connector import Context, Item
from ingest.origins import lies_in
from ingest.payloads import Payload
from ingest.raw.assembly import assemble

SAMPLE_RECORDS = 300
SAMPLE_ITEMS = 3000  # Reading ahead stops here, however few of them had an id inside the origin.
FIRST_LOOK = 20  # Records that are looked for in every stored origin. The rest only where one of these is found.
SHARED_WORDS = 0.5  # Of all the words of two texts, for one to count as an edit of the other.

# Unrelated projects have these word for word, so their text shows nothing.
_BOILERPLATE = re.compile(
    r"[:/](?:licen[cs]e|copying|notice|code[-_]of[-_]conduct|contributing|security|\w+_template)[^/:]*$", re.IGNORECASE
)

Words = frozenset[str]


@dataclass(frozen=True, slots=True)
class Sample:
    """The first records of a source whose ids lie in its origin."""

    origin: str
    words: dict[Key, Words]
    places: set[tuple[str, str]]  # The source of each kind of record, and what its origin adds to the sample's.
    is_whole: bool
    prunes: bool  # False for a service's export, which only ever adds to what is stored.

    def key_in(self, origin: str, key: Key) -> Key:
        return key._replace(source_id=origin + key.source_id.removeprefix(self.origin))


@dataclass(frozen=True, slots=True)
class Similarity:
    """The counts are of the ids that the sample and an origin share, leaving out boilerplate."""

    origin: str
    shared: int
    alike: int  # Those whose text is the same or an edit of it.
    identical: int
    of_new: float  # The shared ids, as a share of the sample,
    of_stored: float  # and of the origin.

    @property
    def has_same_ids(self) -> bool:
        return self.shared > 0 and self.of_stored >= 2 / 3 and self.of_new >= 1 / 3


def sampled(origin: str, items: Generator[Item]) -> tuple[Sample, Generator[Item]]:
    """Reads the first items into a sample. Also returns all the items, from the start."""
    head: list[Item] = []
    words: dict[Key, Words] = {}
    places, is_whole, prunes = set(), True, False
    for item in items:
        head.append(item)
        for key, text, inside in _records(item):
            if key.source_id.startswith(origin) and lies_in(inside, {origin}) and len(words) < SAMPLE_RECORDS:
                words[key] = words_of(text)
                places.add((key.source, inside.removeprefix(origin)))
                prunes |= isinstance(item, Batch)
        if len(words) == SAMPLE_RECORDS or len(head) == SAMPLE_ITEMS:
            is_whole = False
            break
    return Sample(origin, words, places, is_whole, prunes), after(head, items)


def after(head: list[Item], rest: Generator[Item]) -> Generator[Item]:
    with closing(rest):
        yield from head
        yield from rest


def stored_origins(context: Context) -> list[OriginSize]:
    return context.query(lambda graph, scope: graph.origins(scope).sizes()) or []


def stored_openings(context: Context, keys: list[Key]) -> Mapping[Key, str | None]:
    """The start of each stored record among these keys, or None for one that was erased."""
    return (context.query(lambda graph, scope: graph.origins(scope).openings(keys)) if keys else None) or {}


def similarities(sample: Sample, stored: list[OriginSize], context: Context) -> list[Similarity]:
    """Compares the sample with each stored origin that has any of its ids. The most similar comes first."""
    candidates = {
        one.origin.removesuffix(rest)
        for source, rest in sample.places
        for one in stored
        if one.source == source and one.origin.endswith(rest)
    }
    keys = list(sample.words)
    few = keys[:: len(keys) // FIRST_LOOK + 1]
    seen = stored_openings(context, [sample.key_in(origin, key) for origin in candidates for key in few])
    candidates = {one for one in candidates if any(sample.key_in(one, key) in seen for key in few)}
    openings = stored_openings(context, [sample.key_in(origin, key) for origin in candidates for key in keys])
    found = []
    for origin in sorted(candidates):
        texts = {key: openings[there] for key in keys if (there := sample.key_in(origin, key)) in openings}
        size = sum(one.entities for one in stored if lies_in(one.origin, {origin})) + [*texts.values()].count(None)
        shared = {key: words_of(text) if text else None for key, text in texts.items()}
        found.append(_compare(sample, origin, shared, size))
    return sorted(found, key=lambda one: (-one.identical, -one.alike, -one.of_stored))


def similarity_to(sample: Sample, other: Sample) -> Similarity:
    shared = {key: words for key in sample.words if (words := other.words.get(sample.key_in(other.origin, key)))}
    return _compare(sample, other.origin, shared, len(other.words))


def _compare(sample: Sample, origin: str, shared: Mapping[Key, Words | None], size: int) -> Similarity:
    """What was erased counts as identical, so that it stays erased."""
    pairs = [
        (sample.words[key], sample.words[key] if old is None else old)
        for key, old in shared.items()
        if not _BOILERPLATE.search(key.source_id)
    ]
    boilerplate = len(shared) - len(pairs)
    new = len(sample.words) - boilerplate
    stored = (size if sample.is_whole else min(size, len(sample.words))) - boilerplate
    return Similarity(
        origin,
        shared=len(pairs),
        alike=sum(overlap(one, old) >= SHARED_WORDS for one, old in pairs),
        identical=sum(one == old for one, old in pairs),
        of_new=len(pairs) / max(new, 1),
        of_stored=len(pairs) / max(stored, 1),
    )


def _records(item: Item) -> Iterable[tuple[Key, str, str]]:
    """Each with its name and first words, and its origin."""
    if not isinstance(item, Batch | Payload):
        return
    origin = item.origin or ""
    for draft in item.documents if isinstance(item, Batch) else assemble([item]).states:
        if isinstance(draft, DocumentDraft):
            yield draft.key, f"{draft.title} {draft.text[:OPENING_LENGTH]}", origin
    for entity in item.entities if isinstance(item, Batch) else ():
        if entity.key.source_id != origin:  # A repository's own name says nothing of what it holds.
            yield entity.key, f"{entity.name} {(entity.properties or {}).get('text', '')[:OPENING_LENGTH]}", origin


def words_of(text: str) -> Words:
    return frozenset(re.findall(r"\w+", text.casefold()))


def overlap(one: Words, other: Words) -> float:
    """The share of all their words that both texts have."""
    return len(one & other) / len(one | other) if one or other else 1.0

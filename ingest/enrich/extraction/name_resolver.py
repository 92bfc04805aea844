"""Which entity a model means by a name: one on record if the passage names it, and otherwise a new one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from graph.extraction.known_entities import Known
from graph.model import aliases
from graph.model.drafts import Alias, EntityDraft, Existing, Key
from graph.model.records import DocumentRecord, EntityRecord
from graph.write.extracted_entities import SOURCE
from ingest.enrich.extraction.passage import LONGEST_NAME, Passage, spelling
from ingest.text import clean

LONGEST_SPELLING = 200
# A model's choice among the types of one group says little.
_SIMILAR_TYPES = (
    {"repo", "service", "component", "project"},
    {"team", "organization"},
    {"customer", "account", "organization"},
    {"doc", "page", "spec", "file"},
    {"issue", "pull_request", "ticket"},
)


class ResolvedName(NamedTuple):
    end: EntityDraft | Existing | None  # None is the document itself.
    type: str | None  # None for a placeholder, which has only a guess.
    identity: str
    is_new: bool = False


class AmbiguousName(Exception):
    pass


class NameResolver:
    def __init__(self, document: DocumentRecord, passage: Passage, known: Iterable[Known]) -> None:
        self._document, self._passage = document, passage
        self.itself = ResolvedName(None, document.type, document.id)
        self._holders: dict[str, dict[str, EntityRecord]] = defaultdict(dict)
        self._ruled: set[tuple[str, str]] = set()  # The names that entities have from others than a model.
        self._called: dict[str, str] = {}  # What the passage calls those whose own names it lacks.
        for one in known:
            if one.entity.source == SOURCE and not passage.names(one.entity.name):
                if one.entity.audience is not None:  # Its name is its id, and would be shown with this document.
                    continue
                self._called[one.entity.id] = one.alias
            for spelt in {spelling(one.key), spelling(one.entity.name)}:
                self._holders[spelt][one.entity.id] = one.entity
                if one.alias_type != aliases.MODEL:
                    self._ruled.add((one.entity.id, spelt))

    def known(self, name: str, types: Sequence[str] = ()) -> ResolvedName | None:
        """The stored entity with this name, of any type if `types` is empty. Raises AmbiguousName if several fit."""
        found = self._holder(name, types)
        return self._resolved(found, ()) if found else None

    def entity(self, name: str, type_: str, others: Sequence[str]) -> ResolvedName | None:
        """A stored or new entity, or None if the passage has none of its names. Its `others` there become aliases."""
        spoken = [one for one in (name, *others) if self._is_name(one)]
        found = next(filter(None, (self._holder(one, [type_]) for one in (name, *spoken))), None)
        if not (found or spoken):
            return None
        own = found.id if found else None
        free = [
            _tidy(one)
            for one in spoken
            if self._holders.get(spelling(one), {}).keys() <= {own} and (own, spelling(one)) not in self._ruled
        ]
        if found:
            return self._resolved(found, tuple(Alias(aliases.MODEL, one) for one in free))
        key = Key(type_, SOURCE, spelling(spoken[0]).strip())
        known = tuple(Alias(aliases.MODEL, one) for one in free if spelling(one) != spelling(spoken[0]))
        return ResolvedName(EntityDraft(key, _tidy(spoken[0]), known), type_, " ".join(key), is_new=True)

    def is_taken(self, name: str) -> bool:
        return spelling(name) in self._holders

    def _is_name(self, name: str) -> bool:
        short = len(name) <= LONGEST_SPELLING and spelling(name).count(" ") <= LONGEST_NAME
        return short and self._passage.names(name)

    def _holder(self, name: str, types: Sequence[str]) -> EntityRecord | None:
        akin = {*types, *(one for group in _SIMILAR_TYPES if group & {*types} for one in group)}
        for spelt in _readings(name, akin):
            found = [one for one in self._holders.get(spelt, {}).values() if not types or one.type in akin]
            for preferred in (
                lambda one: one.source != SOURCE,
                lambda one: one.type in types,
                lambda one: one.version_id is None,
                lambda one: one.origin == self._document.origin,
            ):
                found = list(filter(preferred, found)) or found
            if len(found) > 1:
                raise AmbiguousName
            if found:
                return found[0]
        return None

    def _resolved(self, entity: EntityRecord, known: tuple[Alias, ...]) -> ResolvedName:
        if entity.id == self._document.id:
            return self.itself
        if entity.source == SOURCE:  # As a draft, so that its name rests on this evidence too.
            key = Key(entity.type, SOURCE, entity.source_id)
            draft = EntityDraft(key, self._called.get(entity.id, entity.name), known)
            return ResolvedName(draft, entity.type, " ".join(key))
        return ResolvedName(Existing(entity.id, known), None if entity.placeholder else entity.type, entity.id)


def _tidy(name: str) -> str:
    return " ".join(clean(name).split())


def _readings(name: str, types: Iterable[str]) -> list[str]:
    """ "The billing service" may be on record as "billing"."""
    whole = spelling(name)
    bare = whole.removeprefix(" the") if whole.startswith(" the ") else whole
    without_type = (bare.removesuffix(spelling(type_)) for type_ in sorted(types))
    return [one for one in dict.fromkeys([whole, bare, *without_type]) if one]

"""Decides what a text mentions, given the names found in it and who holds them. Pure."""

from collections.abc import Container, Iterable, Mapping, Sequence

from graph.model.audiences import Audience, covers
from graph.write.mentions import Holder, Mention
from search.mentions.confidence import MARKED, mention_confidence
from search.mentions.matcher import Occurrence

MOST_HOLDERS = 3  # A name that more entities share points at none of them.
MOST_MENTIONS = 100  # Of one document, the surest first.
MOST_TRIES = 20  # Occurrences of one name that are weighed in one document.
# A name that more documents use than this is a turn of phrase, and would make a hub.
WEAK_DOCUMENTS = 25  # For an everyday word.
TITLE_DOCUMENTS = 100  # For a document's title. The distinctive name of a person, team or service has no such limit.

_CODE = ("component", "package", "repo")


def most_documents(holder: Holder, sure: float) -> int | None:
    return WEAK_DOCUMENTS if sure < MARKED else TITLE_DOCUMENTS if holder.is_document else None


def choose(
    text: str,
    own_id: str,
    audience: Audience,
    found: Iterable[Occurrence],
    holders: Mapping[str, Sequence[Holder]],
    uses: Mapping[str, int],
    everyday: Container[str],
) -> list[Mention]:
    """One mention of each entity. A longer name hides those inside it, and entities that share a name share it."""
    taken = bytearray(len(text))
    tries: dict[str, int] = {}
    best: dict[str, Mention] = {}
    for one in sorted(found, key=lambda one: (one.start - one.end, one.start)):
        if any(taken[one.start : one.end]):
            continue
        tries[one.phrase] = tries.get(one.phrase, 0) + 1
        # What some of the document's readers may not see must not shape what it shows them.
        known = [holder for holder in holders.get(one.phrase, ()) if _is_open(holder, audience)]
        if tries[one.phrase] > MOST_TRIES or any(holder.canonical_id == own_id for holder in known):
            meant = {}
        else:
            weighed = sorted((mention_confidence(text, one, holder, everyday), holder) for holder in known)
            meant = {holder.canonical_id: (sure, holder) for sure, holder in weighed if sure}
            if not meant:
                continue
        if known:
            taken[one.start : one.end] = b"\1" * (one.end - one.start)
        things = {id_: pair for id_, pair in meant.items() if not pair[1].is_document}
        is_code = any(holder.entity_type in _CODE for _, holder in things.values())  # Its README has its name too.
        meant = things if is_code or (things and len(meant) > MOST_HOLDERS) else meant
        for id_, (sure, holder) in meant.items() if len(meant) <= MOST_HOLDERS else ():
            limit, confidence = most_documents(holder, sure), round(sure / len(meant) ** 0.5, 2)
            if (limit is None or uses.get(one.phrase, 0) <= limit) and (
                id_ not in best or confidence > best[id_].confidence
            ):
                best[id_] = Mention(holder.entity_id, one.phrase, one.start, one.end, confidence, limit)
    return sorted(best.values(), key=lambda one: (-one.confidence, one.start, one.entity_id))[:MOST_MENTIONS]


def _is_open(holder: Holder, readers: Audience) -> bool:
    return all(covers(list(groups), readers) for groups in holder.audiences)

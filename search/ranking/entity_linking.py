"""Works out which entities a query names, and how surely, from the aliases that its words match."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from graph.model.aliases import NAME, alias_key
from graph.model.phrases import MOST_WORDS, phrase_key, words_of
from graph.model.records import AliasMatch
from search.query.parser import Query
from search.text.words import STOP_WORDS, bare

NAME_WORDS = 12  # The longest name that is looked for inside a query. A whole query or a subject may be longer.
SCANNED_WORDS = 48

# What being named adds to a score, where first in both BM25 and embeddings is worth 1.
IDENTIFIED = 10.0  # More than everything else together: a direct look-up comes first.
WHOLE = 1.0  # The name is the whole query, or the subject of its question.
DISTINCTIVE = 0.8  # Several words, or a path.
CAPITALISED = 0.6
ORDINARY = 0.1  # One plain word, which is probably not meant as a name.

Aliases = Mapping[str, Sequence[AliasMatch]]  # By alias key.


class _Span(NamedTuple):
    key: str
    tokens: range
    weight: float


def keys_to_look_up(query: Query, *, inner_names: bool) -> list[str]:
    keys = [*query.identifiers, *_whole_keys(query)]
    if inner_names:
        keys += [span.key for span in _spans(query)]
    return list(dict.fromkeys(filter(None, keys)))


def by_key(matches: Sequence[AliasMatch]) -> Aliases:
    grouped = defaultdict(list)
    for match in matches:
        grouped[match.key].append(match)
    return dict(grouped)


def named_weights(query: Query, aliases: Aliases) -> dict[str, float]:
    """By entity id. A longer name hides those inside it, and entities that share a name share its weight."""
    weights: dict[str, float] = {}

    def share(key: str, weight: float) -> None:
        ids = {match.entity.id for match in aliases.get(key, ())}
        for id in ids:
            weights[id] = max(weights.get(id, 0), weight / len(ids))

    taken: set[int] = set()
    for span in sorted((one for one in _spans(query) if one.key in aliases), key=lambda span: -len(span.tokens)):
        if taken.isdisjoint(span.tokens):
            taken.update(span.tokens)
            share(span.key, span.weight)
    *exact, loose = _whole_keys(query)
    share(loose, DISTINCTIVE)
    for key in exact:
        share(key, WHOLE)
    for key in query.identifiers:
        for match in aliases.get(key, ()):
            # "UTF-8" looks like a ticket key, but as a mere title it identifies nothing.
            if match.alias_type != NAME or query.only_identifiers:
                weights[match.entity.id] = IDENTIFIED
    return weights


def wholly_named(query: Query, aliases: Aliases, weights: Mapping[str, float]) -> frozenset[str]:
    """The entities that the whole query names, or that it identifies."""
    named = {match.entity.id for key in _whole_keys(query) for match in aliases.get(key, ())}
    return frozenset(named | {id for id, weight in weights.items() if weight == IDENTIFIED})


def _whole_keys(query: Query) -> list[str]:
    return [alias_key(query.text), alias_key(bare(query.text)), phrase_key(words_of(query.text)[: MOST_WORDS + 1])]


def _spans(query: Query) -> Iterator[_Span]:
    found = words_of(query.text)[:SCANNED_WORDS]
    for start in range(len(found)):
        key, count, capitals = "", 0, 0
        for at, word in enumerate(found[start : start + NAME_WORDS], start):
            key += phrase_key([word])
            count += word.folded not in STOP_WORDS
            capitals += at > 0 and query.text[word.start].isupper()
            if count or capitals > 1:  # Stop words alone are a name if they are written as one: "Who We Are".
                weight = DISTINCTIVE if max(count, capitals) > 1 else CAPITALISED if capitals else ORDINARY
                yield _Span(key, range(start, at + 1), weight)

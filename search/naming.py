"""Works out which entities a query names, and how surely, from the aliases that its words match."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from graph.aliases import NAME, SHORT, alias_key
from graph.records import AliasMatch, EntityRecord
from search.query import Query
from search.questions import Question
from search.words import bare, content_words, words

NAME_TOKENS = 8  # The longest name that is looked for inside a query. A whole query or a subject may be longer.
SCANNED_TOKENS = 48

# What being named adds to a score, where first in both BM25 and embeddings is worth 1.
IDENTIFIED = 10.0  # More than everything else together: a direct look-up comes first.
WHOLE = 1.0  # The name is the whole query, or the subject of its question.
DISTINCTIVE = 0.8  # Several words, or a path.
CAPITALISED = 0.4
ORDINARY = 0.1  # One plain word, which is probably not meant as a name.

_POSSESSIVE = re.compile(r"['’]s$")

Aliases = Mapping[str, Sequence[AliasMatch]]  # By alias key.


@dataclass(frozen=True, slots=True)
class _Span:
    key: str
    tokens: range
    weight: float


def keys_to_look_up(query: Query, *, inner_names: bool) -> list[str]:
    keys = [*query.identifiers, *_whole_keys(query)]
    if inner_names:
        keys += [span.key for span in _spans(query)]
        keys += map(alias_key, query.question.names if query.question else ())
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
    for span in sorted(_spans(query), key=lambda span: -len(span.tokens)):
        if span.key in aliases and taken.isdisjoint(span.tokens):
            taken.update(span.tokens)
            share(span.key, span.weight)
    for key in _whole_keys(query):
        share(key, WHOLE)
    for key in query.identifiers:
        for match in aliases.get(key, ()):
            # "UTF-8" looks like a ticket key, but as a mere title it identifies nothing.
            if match.alias_type != NAME or query.only_identifiers:
                weights[match.entity.id] = IDENTIFIED
    return weights


def subjects(question: Question, aliases: Aliases) -> list[EntityRecord]:
    """The entities that fit the most literal reading of the subject that fits any."""
    for name in question.names:
        if matches := aliases.get(alias_key(name)):
            # Of several: the kind that was named, a thing before a page about it, a whole name before a last part.
            fits = [(m.entity.type != question.kind, bool(m.entity.version_id), m.alias_type == SHORT) for m in matches]
            return [match.entity for match, fit in zip(matches, fits, strict=True) if fit == min(fits)]
    return []


def _whole_keys(query: Query) -> list[str]:
    return [alias_key(query.text), alias_key(bare(query.text))]


def _spans(query: Query) -> Iterator[_Span]:
    tokens = query.text.split()[:SCANNED_TOKENS]
    counts = [len(content_words(words(token))) for token in tokens]
    for start in range(len(tokens)):
        for end in range(start + 1, min(start + NAME_TOKENS, len(tokens)) + 1):
            if not (count := sum(counts[start:end])):
                continue
            written = " ".join(tokens[start:end])
            name = bare(written)
            weight = DISTINCTIVE if count > 1 else CAPITALISED if start and name[:1].isupper() else ORDINARY
            # A name may end in its own bracket or full stop, as "Mercury (planet)" and "Acme Inc." do.
            for form in dict.fromkeys((written.rstrip("?!,;:"), name, _POSSESSIVE.sub("", name))):
                yield _Span(alias_key(form), range(start, end), weight)

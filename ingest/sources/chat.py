"""Shared by chat services: messages become one document for each thread, and one for each hour of a channel.

Messages outside threads are grouped by clock hour rather than by pauses, so a message's document depends on no other
message. Overlapping exports and late events therefore move nothing. Only the first message of a thread ever moves.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple, TypeVar

from pydantic import AfterValidator, BeforeValidator

from graph.model import aliases
from graph.model.drafts import Alias, Author, Claim, DocumentDraft, EntityDraft, Key, Placeholder
from graph.model.errors import InvalidInput
from graph.model.times import SECOND, moment
from ingest.connector import Access, Problem
from ingest.enrich.people import NAME_LENGTH
from ingest.payloads import Json, Part
from ingest.sources.crosslinks import Target, link_claim
from ingest.text import clean, unix_lines

HOUR = 3600 * SECOND
CARRY_OVER = HOUR // 4  # A conversation that starts this soon after the hour is taken to continue the last.
TITLE_LENGTH = 80  # Code points of the first message.
MAX_NESTING = 40  # Of one message's record. The deepest that a service writes is about 12.

MESSAGE = "message:"  # The prefix of a part that holds one message.
MOVED = "moved:"  # The prefix of a part which says that a message left its hour's document to start a thread.

_FENCE = re.compile(r"[ \t]{0,8}```\n?(.*?)\n?```[ \t]*\n?", re.DOTALL)


T = TypeVar("T")


def normalize(value: object) -> str:
    return unicodedata.normalize("NFC", clean(unix_lines(value))).strip() if isinstance(value, str) else ""


def _objects(value: object) -> list[Json]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, Mapping)]


# Field types for chat records. Many tools write them, so a value of the wrong type reads as empty.
Text = Annotated[str, BeforeValidator(normalize)]
Name = Annotated[Text, AfterValidator(lambda text: " ".join(text.split())[:NAME_LENGTH])]
Objects = Annotated[tuple[T, ...], BeforeValidator(_objects)]  # A list of objects, or a single one.


class Mention(NamedTuple):
    text: str
    entity: EntityDraft


Piece = str | Mention


@dataclass(frozen=True, slots=True)
class ChatMessage:
    """One message of a transcript, from any service."""

    alias: Alias
    url: str
    at: int
    author: Author
    person: EntityDraft | None  # None where the service no longer knows who it was.
    pieces: Sequence[Piece]
    replies_to: Alias | None = None


@dataclass(frozen=True, slots=True)
class ChatChannel:
    id: str
    name: str | None  # None for direct messages, and while the name is unknown.
    display_name: str
    container: str


def hour_of(at: int) -> str:
    return f"{moment(at):%Y-%m-%dT%H}"


def chat_key(source: str, channel: str, place: str) -> Key:
    """`place` is an hour or a thread's id. A channel's id is unique in its service, so the key needs no origin."""
    return Key("message", source, f"{channel}/{place}")


def channel_container(source: str, channel: str) -> str:
    """It is also the name of the group that may read a private channel."""
    return f"{source}:{channel}"


def private_channel(source: str, origin: str, channel: str, members: Iterable[str]) -> Access:
    groups = tuple(f"{source}:{id_}" for id_ in (channel, *sorted(members)))
    return Access(origin, groups, channel_container(source, channel))


def moved_parts(id_: str, at: int) -> list[Part]:
    """The parts that take a message, as it was at `at`, out of its hour's document because it started a thread."""
    return [Part(MOVED + id_, {}, at), Part(MESSAGE + id_, None, at)]


def messages_in(parts: Mapping[str, Json]) -> tuple[dict[str, Json], list[str]]:
    """A document's messages by id, and the ids of those that have moved away."""
    moved = [name.removeprefix(MOVED) for name in parts if name.startswith(MOVED)]
    messages = {name.removeprefix(MESSAGE): body for name, body in parts.items() if name.startswith(MESSAGE)}
    return {id_: body for id_, body in messages.items() if id_ not in moved}, moved


def account(source: str, id_: str, name: str, *known: Alias, bot: bool = False) -> EntityDraft:
    found = (Alias(source, id_), *(alias for alias in known if alias.value))
    return EntityDraft(Key("person", source, id_), name[:NAME_LENGTH], found, {"bot": True} if bot else None)


def check_nesting(record: object) -> None:
    level: list[list[object] | dict[str, object]] = [[record]]
    for _ in range(MAX_NESTING + 1):
        inside = (one.values() if isinstance(one, dict) else one for one in level)
        if not (level := [one for values in inside for one in values if isinstance(one, dict | list)]):
            return
    raise InvalidInput(f"it is nested more than {MAX_NESTING} deep")


def fenced(text: str) -> str:
    """Chat lets a code block start and end within a line. Markdown needs its fences on lines of their own."""
    if "```" not in text:
        return text
    pieces = _FENCE.split(text)
    # A fence that is never closed would make code of every later message.
    return "".join(
        f"\n```\n{piece}\n```\n" if index % 2 else piece.replace("```", "'''") for index, piece in enumerate(pieces)
    ).rstrip()


def quoted(lines: Iterable[str]) -> str:
    """Formats a link preview or a card as a block quote."""
    text = "\n".join(dict.fromkeys(filter(None, lines)))
    return text if "```" in text else "\n".join(f"> {line}" for line in text.split("\n") if line.strip())


def chat_document(
    key: Key,
    channel: ChatChannel,
    messages: Sequence[ChatMessage],
    *,
    is_thread: bool,
    subject: str = "",
    ceded: Iterable[Alias] = (),
) -> DocumentDraft | None:
    if not messages:
        return None
    first, own = messages[0], [one.alias for one in messages]
    text, claims = _transcript(messages)
    for answered in dict.fromkeys(one.replies_to for one in messages):
        if answered and answered not in own:
            claims.append(link_claim(Target(answered, "message"), None))
    if not is_thread:
        own.append(_hour_alias(key.source, channel, first.at))
        if first.at % HOUR < CARRY_OVER:
            before = Placeholder(_hour_alias(key.source, channel, first.at - HOUR), "message", latent=True)
            claims.append(Claim("RELATES_TO", before, detector="next-hour", relation="continues", optional=True))
    return DocumentDraft(
        key,
        f"{channel.display_name}: {subject or _opening(first)}",
        text,
        url=first.url,
        labels=(channel.name,) if channel.name else (),
        metadata={"channel": channel.name, "channelId": channel.id, "thread": is_thread, "messages": len(messages)},
        author=first.author,
        occurred_at=first.at,
        container=channel.container,
        aliases=tuple(own),
        ceded_aliases=tuple(ceded),
        claims=tuple(claims),
    )


def _hour_alias(source: str, channel: ChatChannel, at: int) -> Alias:
    return Alias(aliases.REF, f"{source}:{channel.id}:{hour_of(at)}")


def _transcript(messages: Sequence[ChatMessage]) -> tuple[str, list[Claim]]:
    """The text, and a claim for each speaker and mention, pointing at its first occurrence."""
    written: list[str] = []
    claims: dict[tuple[str, Key], Claim] = {}
    length = 0

    def write(words: str, type_: str = "", entity: EntityDraft | None = None) -> None:
        nonlocal length
        span = length, length + len(words)
        if entity and (type_, entity.key) not in claims:
            detector = "mention" if type_ == "MENTIONS" else "speaker"
            claims[type_, entity.key] = Claim(type_, entity, evidence_type="text_span", span=span, detector=detector)
        written.append(words)
        length = span[1]

    for one in messages:
        write("\n\n" if length else "")
        write(one.author.display_name or "", "AUTHORED_BY", one.person)
        write(f" ({moment(one.at):%Y-%m-%d %H:%M}): ")
        for piece in one.pieces:
            if isinstance(piece, Mention):
                write(piece.text, "MENTIONS", piece.entity)
            else:
                write(piece)
    return "".join(written), list(claims.values())


def _opening(message: ChatMessage) -> str:
    text = "".join(piece if isinstance(piece, str) else piece.text for piece in message.pieces)[: 10 * TITLE_LENGTH]
    words = " ".join(word for word in text.split() if word not in (">", "```"))
    return words if len(words) <= TITLE_LENGTH else words[:TITLE_LENGTH].rsplit(" ", 1)[0] + "…"


@dataclass(slots=True)
class Tally:
    """Counts the distinct messages of an export that were imported or left out."""

    messages: int = 0
    documents: int = 0
    notices: int = 0
    attachments: int = 0
    private: int = 0
    other_files: int = 0

    def problems(self, origin: str) -> list[Problem]:
        made = f"{_counted(self.messages, 'message')} went into {_counted(self.documents, 'document')}"
        return [Problem(f"{made}, under the origin {origin}"), *self.left_out()]

    def left_out(self) -> list[Problem]:
        kinds = (
            (self.notices, "message", "with no content: joins, pins, deleted ones and the like"),
            (self.attachments, "attachment", "but for the name"),
            (self.other_files, "file", "not named for a day"),
            (self.private, "private conversation", "(channels or direct messages); --include-private reads them"),
        )
        return [
            Problem(f"left out {_counted(count, noun)} {more}", skipped=count, harmless=True)
            for count, noun, more in kinds
            if count
        ]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

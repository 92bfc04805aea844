"""The records that DiscordChatExporter writes."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, ConfigDict, StrictStr
from pydantic.alias_generators import to_camel

from graph.model import aliases
from graph.model.drafts import Alias
from ingest.parse.service_records import Instant, Object, OptionalInstant, Record, at
from ingest.sources.chat import Name, Objects, Text, channel_container

SOURCE = "discord"

_SNOWFLAKE = re.compile(r"[0-9]{1,20}")
# Channel types, by the exporter's name and by Discord's number.
_PUBLIC_THREADS = frozenset({"guildpublicthread", "guildnewsthread", "10", "11"})
_THREADS = _PUBLIC_THREADS | {"guildprivatethread", "12"}
_PUBLIC = _PUBLIC_THREADS | {"guildtextchat", "guildvoicechat", "guildnews", "guildstagevoice", "guildforum"}
_PUBLIC |= {"0", "2", "5", "13", "15"}
DIRECT = frozenset({"directtextchat", "directgrouptextchat", "1", "3"})

Id = Annotated[str, BeforeValidator(lambda value: id_ if _SNOWFLAKE.fullmatch(id_ := str(value).strip()) else "")]
Lowercase = Annotated[str, BeforeValidator(lambda value: str(value).strip().lower())]


def discord_alias(message_id: str) -> Alias:
    return Alias(aliases.REF, f"discord:{message_id}")


class _DiscordRecord(Record):
    model_config = ConfigDict(alias_generator=to_camel)


class User(_DiscordRecord):
    id: Id = ""
    name: Name = ""
    nickname: Name = ""
    is_bot: Annotated[bool, BeforeValidator(lambda value: str(value).lower() == "true")] = False

    @property
    def display_name(self) -> str:
        return self.nickname or self.name or self.id or "Someone"


class EmbedField(_DiscordRecord):
    name: Text = ""
    value: Text = ""


class Embed(_DiscordRecord):
    title: Text = ""
    url: Text = ""
    description: Text = ""
    fields: Objects[EmbedField] = ()


class File(_DiscordRecord):
    file_name: Name = ""  # Of an attachment.
    name: Name = ""  # Of a sticker.


class Content(_DiscordRecord):
    """What a message and a forwarded message have in common."""

    content: Text = ""
    forwarded_message: Objects["Content"] = ()
    embeds: Objects[Embed] = ()
    attachments: Objects[File] = ()
    stickers: Objects[File] = ()

    @property
    def file_count(self) -> int:
        return sum(len(one.attachments) + len(one.stickers) for one in (self, *self.forwarded_message))


class Message(Content):
    type: Lowercase = ""
    timestamp: Instant
    author: Objects[User] = ()
    mentions: Objects[User] = ()
    replies_to: Id = at("reference", "messageId", default="")


class ImportedMessage(Message):
    """Adds the fields that are checked before a message is stored."""

    id: Id = ""
    written_content: StrictStr = at("content", default="")
    timestamp_edited: OptionalInstant = None

    @property
    def changed_at(self) -> int:
        return max(self.timestamp, self.timestamp_edited or self.timestamp)


class Channel(_DiscordRecord):
    id: Id = ""
    type: Lowercase = ""
    name: Name = ""
    category: Name = ""  # A thread's category is the channel that it is in.
    category_id: Id = ""


class Header(_DiscordRecord):
    """The server and channel of an export."""

    guild_id: Id = at("guild", "id", default="")
    channel: Object[Channel]

    @property
    def server(self) -> str | None:
        """None for direct messages, to which the exporter gives the id 0."""
        return self.guild_id if self.guild_id.strip("0") else None

    @property
    def is_thread(self) -> bool:
        return self.channel.type in _THREADS

    @property
    def is_private(self) -> bool:
        return self.channel.type not in _PUBLIC or not self.server

    @property
    def parent_id(self) -> str:
        """The channel of a public thread, and otherwise empty."""
        return self.channel.category_id if self.is_thread and not self.is_private else ""

    @property
    def container(self) -> str:
        """Whoever may read a channel may read its public threads."""
        return channel_container(SOURCE, self.parent_id or self.channel.id)


class Export(Header):
    messages: list[Any]  # Parsed one by one, so that a bad message does not keep out the rest.
    exported_at: OptionalInstant = None

"""Turns a Discord message into a message of a transcript."""

import re
from collections.abc import Iterator

from graph.model import aliases
from graph.model.drafts import Alias, Author, EntityDraft
from ingest.sources.chat import ChatMessage, Mention, Piece, account, fenced, quoted
from ingest.sources.discord.records import SOURCE, Content, Embed, Message, User, discord_alias

# The exporter writes the number of a type that it has no name for. 20 and 23 are an app's answers to a command.
_NOTICE = re.compile(r"(?:recipient|channel|guild|thread|stage|userpremium)\w+|call|pollresult|(?!(?:0|19|20|23)$)\d+")
_DELETED_USER = "deleted user"  # All deleted accounts share this name and one id.
_EMOJI = re.compile(r"<a?(:\w{1,64}:)\d{1,20}>")


def has_content(message: Message) -> bool:
    return not _NOTICE.fullmatch(message.type) and bool(_markdown(message))


def _markdown(message: Content) -> str:
    lines = [
        message.content,
        *(quoted([_markdown(one)]) for one in message.forwarded_message),
        *(quoted(_embed(one, message.content)) for one in message.embeds),
        *(f"[file: {one.file_name}]" for one in message.attachments),
        *(f"[sticker: {one.name}]" for one in message.stickers),
    ]
    return "\n".join(filter(None, lines))


def _embed(embed: Embed, content: str) -> Iterator[str]:
    yield embed.title if embed.url in content else f"{embed.title} ({embed.url})" if embed.title else embed.url
    yield embed.description
    for field in embed.fields:
        yield ": ".join(filter(None, (field.name, field.value)))


def _person(user: User) -> EntityDraft | None:
    if not user.id or user.name.lower() == _DELETED_USER:
        return None
    return account(SOURCE, user.id, user.display_name, Alias(aliases.SHORT, user.name), bot=user.is_bot)


def _pieces(message: Message) -> list[Piece]:
    """The exporter writes a mention as `@nickname`, or as `<@id>` if told to leave Markdown alone."""
    source = _EMOJI.sub(r"\1", fenced(_markdown(message)))
    users = {
        spelling: user
        for user in message.mentions
        for spelling in (f"@{user.name}", f"@{user.display_name}", f"<@{user.id}>", f"<@!{user.id}>")
        if spelling != "@" and spelling in source
    }
    if not users:
        return [source]
    # A name ends where Latin letters do: other scripts join the next word to it.
    spellings = "|".join(map(re.escape, sorted(users, key=len, reverse=True)))
    pieces: list[Piece] = []
    for index, piece in enumerate(
        re.split(rf"((?:(?=<)|(?<![A-Za-z0-9/]))(?:{spellings})(?:(?<=>)|(?![A-Za-z0-9_])))", source)
    ):
        shown = f"@{users[piece].display_name}" if index % 2 else piece
        person = _person(users[piece]) if index % 2 else None
        pieces.append(Mention(shown, person) if person else shown)
    return pieces


def chat_message(id_: str, message: Message, sent: int, channel_url: str) -> ChatMessage:
    user = message.author[0] if message.author else User.parse({})
    person = _person(user)
    return ChatMessage(
        discord_alias(id_),
        f"{channel_url}/{id_}",
        sent,
        Author(user.id if person else None, user.display_name, user.name or None),
        person,
        _pieces(message),
        discord_alias(message.replies_to) if message.replies_to else None,
    )

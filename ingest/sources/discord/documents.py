"""Assembles a document from its stored Discord messages."""

from collections.abc import Mapping
from dataclasses import replace

from graph.model import aliases
from graph.model.drafts import EVERYONE, Alias, DocumentDraft, Key
from ingest.parse.service_records import required
from ingest.payloads import Json
from ingest.sources.chat import ChatChannel, chat_document, messages_in
from ingest.sources.crosslinks import Target, link_claim
from ingest.sources.discord.messages import chat_message
from ingest.sources.discord.records import DIRECT, Header, Message, discord_alias

CHANNEL = "channel"  # The part that holds the export's `guild` and `channel`.


def document(key: Key, parts: Mapping[str, Json]) -> DocumentDraft | None:
    bodies, moved = messages_in(parts)
    if not bodies:
        return None
    header = Header.parse(required(parts.get(CHANNEL), CHANNEL))
    channel, id_, thread = header.channel, header.channel.id, header.is_thread
    url = f"https://discord.com/channels/{header.server or '@me'}/{id_}"
    name = None if channel.type in DIRECT else (channel.category if thread else channel.name) or id_
    ids = sorted(bodies, key=lambda one: (bodies[one]["sent"], int(one)))
    draft = chat_document(
        key,
        ChatChannel(id_, name, f"#{name}" if name else "Direct messages", header.container),
        [chat_message(one, Message.parse(bodies[one]["message"]), bodies[one]["sent"], url) for one in ids],
        is_thread=thread,
        subject=channel.name if thread else "",
        ceded=map(discord_alias, moved),
    )
    assert draft is not None
    draft = replace(draft, updated_at=max(body["changed"] for body in bodies.values()))
    if header.is_private:
        draft = replace(draft, audience=EVERYONE)  # Only its container restricts it, not groups stored earlier.
    if not thread:
        return draft
    # A thread has the id of the message that began it, which some exports leave in the channel.
    start = () if id_ in bodies else (link_claim(Target(discord_alias(id_), "message"), None),)
    return replace(draft, aliases=(*draft.aliases, Alias(aliases.URL, url)), claims=(*draft.claims, *start))

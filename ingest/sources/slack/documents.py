"""Assembles a document from its stored Slack messages."""

from collections.abc import Mapping

from graph.model.drafts import Alias, Author, DocumentDraft, EntityDraft, Key
from ingest.payloads import Json
from ingest.sources.chat import ChatMessage, Mention, Piece, chat_document, messages_in
from ingest.sources.slack.directory import Directory, User
from ingest.sources.slack.mrkdwn import mrkdwn_of, pieces_of
from ingest.sources.slack.records import SOURCE, Message, instant_of, slack_alias


def is_thread(place: str) -> bool:
    """`place` is the ts of a thread's first message, or an hour such as 2024-03-04T09."""
    return "T" not in place


def document(key: Key, directory: Directory, parts: Mapping[str, Json]) -> DocumentDraft | None:
    channel, _, place = key.source_id.partition("/")
    bodies, moved = messages_in(parts)
    messages = {ts: Message.parse(bodies[ts]["message"]) for ts in sorted(bodies, key=instant_of)}
    # Guests from other workspaces are in no user list. They stay out of the directory, as the channel may be private.
    guests = {one.speaker: user for one in messages.values() if (user := _described(one))}

    def resolve(sigil: str, id_: str, label: str) -> Piece:
        if sigil == "#":
            private = directory.is_private(id_)
            name = directory.name(id_) if private is False else None
            return "#private-channel" if private else f"#{name or label or id_}"
        if sigil == "^":
            group = EntityDraft(Key("team", SOURCE, id_), f"@{label}", (Alias(SOURCE, id_),))
            return Mention(group.name, group) if label else f"@{id_}"
        user = directory.user(id_) or guests.get(id_) or User(label or id_)
        return Mention(f"@{user.name}", user.entity(id_))

    def chat_message(ts: str, message: Message) -> ChatMessage:
        id_ = message.speaker
        user = (
            (directory.user(id_) if id_ else None) or _described(message) or guests.get(id_) or User(id_ or "Someone")
        )
        in_thread = f"?thread_ts={place}&cid={channel}" if is_thread(place) and ts != place else ""
        return ChatMessage(
            slack_alias(channel, ts),
            f"https://slack.com/archives/{channel}/p{ts.replace('.', '')}{in_thread}",
            instant_of(ts),
            Author(id_ or None, user.name, user.handle or None),
            user.entity(id_) if id_ else None,
            pieces_of(mrkdwn_of(message), resolve),
        )

    return chat_document(
        key,
        directory.channel(channel),
        [chat_message(ts, one) for ts, one in messages.items() if mrkdwn_of(one)],
        is_thread=is_thread(place),
        ceded=[slack_alias(channel, ts) for ts in moved],
    )


def _described(message: Message) -> User | None:
    """The speaker, as the message itself describes them."""
    id_, name = message.speaker, message.bot_name or message.username
    for profile in message.user_profile:
        if profile.real_name or profile.display_name or profile.name:
            return User.of(id_, profile)
    if id_ == "USLACKBOT":
        return User("Slackbot", bot=True)
    # An app may also post as the person who uses it. Such a message has a `user`, and is not a bot's.
    return User(name or id_ or "A bot", bot=True) if not message.user and (name or id_.startswith("B")) else None

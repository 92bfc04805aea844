"""A small, invented Slack workspace, as its export and its events tell of it."""

import json

from ingest.service import Event
from ingest.sources.slack.events import SlackConfig, read
from tests.ingest.samples import configured, write

NINE = 1_709_542_800  # 2024-03-04 09:00 UTC.
HOUR = "C1/2024-03-04T09"

ADA = {
    "id": "U1",
    "team_id": "T1",
    "name": "ada",
    "profile": {"real_name": "Ada Lovelace", "email": "Ada@acme.test"},
}
BOB = {"id": "U2", "team_id": "T1", "name": "bob", "profile": {"real_name": "Bob Stone"}}
GENERAL = {"id": "C1", "name": "general", "members": ["U1", "U2"]}
MERGER = {"id": "G1", "name": "merger", "members": ["U1"]}


def ts(minutes):
    return f"{NINE + minutes * 60}.000100"


def permalink(minutes, channel="C1"):
    return f"https://acme.slack.com/archives/{channel}/p{ts(minutes).replace('.', '')}"


def say(minutes, text, user="U1", thread=None, **more):
    threaded = {} if thread is None else {"thread_ts": ts(thread)}
    return {"type": "message", "user": user, "text": text, "ts": ts(minutes), **threaded, **more}


def export(folder, *messages, **files):
    """The messages are those of #general. Other files are named without `.json`."""
    files = {"users": [ADA, BOB], "channels": [GENERAL], "general/2024-03-04": list(messages)} | files
    return write(
        folder,
        {
            f"{name}.json": json.dumps(value, indent=4) if isinstance(value, list | dict) else value
            for name, value in files.items()
            if value is not None
        },
    )


def posted(message, channel="C1", kind="channel"):
    return message | {"channel": channel, "channel_type": kind, "event_ts": message["ts"]}


def changed(minutes, message, **where):
    return posted({"type": "message", "subtype": "message_changed", "ts": ts(minutes), "message": message}, **where)


def deleted(minutes, message, **where):
    event = {"type": "message", "subtype": "message_deleted", "ts": ts(minutes), "deleted_ts": message["ts"]}
    return posted(event | {"previous_message": message}, **where)


def happened(minutes, type_, **fields):
    return {"type": type_, "event_ts": ts(minutes), **fields}


def delivery(body, transport=None, **config):
    envelope = {"type": "event_callback", "team_id": "T1", "event_id": "Ev1", "event": body}
    event = Event("Ev1", body["type"], envelope, NINE * 10**6)
    settings = SlackConfig(name="chat", kind="slack", **config)
    return lambda context: read(settings, event, configured(context, settings), transport)

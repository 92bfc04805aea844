"""Registers Slack."""

import re

from ingest.sources.registry import Source, UrlPattern
from ingest.sources.slack.events import SLACK
from ingest.sources.slack.export import SLACK_EXPORT
from ingest.sources.slack.records import SOURCE, slack_alias
from ingest.sources.slack.upgrade import examine

MESSAGE_URL = UrlPattern(
    re.compile(r"(?:[\w.-]+\.)?slack\.com/archives/(\w+)/p(\d{10})(\d{6})\b"),
    "message",
    lambda match: slack_alias(match[1], f"{match[2]}.{match[3]}"),
)

DESCRIPTOR = Source(
    SOURCE,
    folder_formats=(SLACK_EXPORT,),
    service=SLACK,
    url_patterns=(MESSAGE_URL,),
    account_type="slack",
    examine_upgrade=examine,
)

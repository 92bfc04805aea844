"""Registers Notion."""

import re

from ingest.service import Service, Webhook
from ingest.sources.notion.client import NotionConfig
from ingest.sources.notion.export import NOTION_EXPORT, NOTION_FILE
from ingest.sources.notion.ids import SOURCE, notion_alias
from ingest.sources.notion.pull import pull
from ingest.sources.notion.saved_responses import NOTION_JSON
from ingest.sources.notion.upgrade import examine
from ingest.sources.notion.webhook import accept, read
from ingest.sources.registry import Source, UrlPattern

_PEEKED_PAGE = re.compile(r"[?&]p=([0-9a-f]{32})\b")  # A page that is open in a side panel over another.
PAGE_URL = UrlPattern(
    re.compile(r"(?:[\w-]+\.)?notion\.(?:so|site|com)/(?:[^?#]*[/-])?([0-9a-f]{32})\b"),
    "page",
    lambda match: notion_alias((_PEEKED_PAGE.search(match.string) or match)[1]),
)

DESCRIPTOR = Source(
    SOURCE,
    file_formats=(NOTION_FILE, NOTION_JSON),
    folder_formats=(NOTION_EXPORT,),
    service=Service(SOURCE, NotionConfig, pull, Webhook(accept, read), tells_privacy=False),
    url_patterns=(PAGE_URL,),
    account_type="notion",
    examine_upgrade=examine,
)

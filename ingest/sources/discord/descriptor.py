"""Registers Discord."""

import re

from ingest.sources.discord.export import DISCORD_EXPORT
from ingest.sources.discord.records import discord_alias
from ingest.sources.discord.upgrade import examine
from ingest.sources.registry import Source, UrlPattern

MESSAGE_URL = UrlPattern(
    re.compile(r"(?:\w+\.)?discord(?:app)?\.com/channels/[\w@]+/\d+/(\d+)\b"),
    "message",
    lambda match: discord_alias(match[1]),
)

DESCRIPTOR = Source(
    DISCORD_EXPORT.source,
    file_formats=(DISCORD_EXPORT,),
    url_patterns=(MESSAGE_URL,),
    account_type="discord",
    examine_upgrade=examine,
)

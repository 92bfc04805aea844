"""The services that can be followed."""

from typing import Any

from ingest.github.service import GITHUB
from ingest.linear.webhooks import LINEAR
from ingest.live.service import Service
from ingest.notion.service import NOTION
from ingest.slack.events import SLACK
from ingest.sql.service import MYSQL

SERVICES: tuple[Service[Any], ...] = (
    NOTION,
    LINEAR,
    GITHUB,
    SLACK,
    MYSQL,
)

"""The services that can be followed."""

from typing import Any

from ingest.live.service import Service

SERVICES: tuple[Service[Any], ...] = ()

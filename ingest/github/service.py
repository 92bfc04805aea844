"""GitHub as a service to follow, and its webhook."""

import hashlib
from collections.abc import Generator, Mapping
from urllib.parse import parse_qs

import httpx
import orjson

from graph.errors import Forbidden, InvalidInput, NotFound
from ingest.connector import Context, Item, Problem
from ingest.github.api import Api
from ingest.github.config import GitHubConfig
from ingest.github.events import EVENTS, Delivery, event_type, subject
from ingest.github.fields import inner, when
from ingest.github.news import News, files_part
from ingest.github.places import repository_of
from ingest.github.pulling import changed_files, pull
from ingest.live.service import Event, Reply, Service, Webhook, check_signature
from ingest.payloads import Json

_MAY_CHANGE_FILES = ("opened", "reopened", "synchronize", "closed")


def accept(secret: str, headers: Mapping[str, str], body: bytes, now: int) -> Event | Reply:
    check_signature(secret, body, headers.get("x-hub-signature-256"), "sha256=")
    try:
        is_form = not body.lstrip().startswith((b"{", b"["))
        payload = orjson.loads(parse_qs(body.decode(), max_num_fields=10)["payload"][0] if is_form else body)
    except (KeyError, ValueError) as error:
        raise InvalidInput("the body is neither JSON nor a form with JSON in its field `payload`") from error
    if not isinstance(payload, dict):
        raise InvalidInput("the body is not a JSON object")
    type_ = headers.get("x-github-event") or event_type(payload)
    if type_ == "ping":
        return Reply({"ok": True})
    return Event(headers.get("x-github-delivery") or hashlib.sha256(body).hexdigest(), type_, payload, now)


def read(
    config: GitHubConfig, event: Event, context: Context, transport: httpx.BaseTransport | None = None
) -> Generator[Item]:
    def news(repository: Json) -> News | None:
        remote = repository_of(repository)
        is_followed = not remote or config.follows(remote)
        return News(context.maps, config.audience_of(repository), True, event.id) if is_followed else None

    body = event.body
    if event.type not in EVENTS or not (here := news(inner(body, "repository"))):
        return
    delivery = Delivery(event.type, body, here, context, event.received_at)
    yield from delivery.items()
    if there := news(inner(body, "changes", "new_repository")):
        yield from delivery.arrival(there)
    if event.type == "pull_request" and body.get("action") in _MAY_CHANGE_FILES and config.token_env:
        place, record = subject(body)
        try:
            with Api(config, context, transport) as api:
                files = changed_files(api, f"/repos/{place.repository.partition('/')[2]}/pulls/{place.number}")
        except (Forbidden, NotFound) as error:
            yield Problem(f"{place.name}: its changed files were not read ({error})")
            return
        if files is not None:
            yield here.item(place, [files_part(files, when(record, "updated_at"))])


GITHUB = Service("github", GitHubConfig, pull, Webhook(accept, read))

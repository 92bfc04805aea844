"""Linear's webhooks: which deliveries are accepted, and what is asked of the API where one says too little."""

from collections.abc import Generator, Mapping

import httpx
import orjson

from graph.errors import Forbidden, InvalidInput
from graph.ids import digest
from ingest.connector import Context, Item
from ingest.linear.api import Api, LinearConfig
from ingest.linear.events import is_read, issue_of, read_event
from ingest.linear.intake import Intake
from ingest.linear.pull import Puller, pull
from ingest.live.service import Event, Service, Webhook, check_signature
from ingest.payloads import Json

FRESH_SECONDS = 60  # As Linear advises.


def accept(secret: str, headers: Mapping[str, str], body: bytes, now: int) -> Event:
    check_signature(secret, body, headers.get("linear-signature"))
    try:
        event = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        raise InvalidInput(f"the body is not JSON ({error})") from error
    if not isinstance(event, dict) or not isinstance(event.get("type"), str):
        raise InvalidInput("the body is not one of Linear's events: it has no type")
    # The stamp is under the signature, so only Linear can leave it out, as its older payloads do.
    sent = event.get("webhookTimestamp", now / 1000)
    if not isinstance(sent, int | float) or abs(sent / 1000 - now / 10**6) > FRESH_SECONDS:
        raise Forbidden(f"its webhookTimestamp is more than {FRESH_SECONDS} s from this server's clock")
    id_ = headers.get("linear-delivery") or digest({**event, "webhookTimestamp": None})
    return Event(id_, event["type"], event, now)


def read(
    config: LinearConfig, event: Event, context: Context, transport: httpx.BaseTransport | None
) -> Generator[Item]:
    if not is_read(event.body):
        return
    intake = Intake(context, config.origin, config.include_private)
    intake.event_id = event.id
    teams, issues = _unknown(event.body, intake) if config.token_env else ([], [])
    if teams or issues:
        with Api(config, context, transport) as api:
            puller = Puller(api, intake)
            puller.note_teams()
            yield from puller.issues(issues)
    yield from read_event(event.body, intake)
    yield from intake.finish()


def _unknown(event: Json, intake: Intake) -> tuple[list[str], list[str]]:
    """The teams that may be private, for all that is known, and the issues that it names and that were never seen."""
    data = event.get("data")
    if not isinstance(data, dict):
        return [], []
    teams = [data.get("teamId"), data.get("leadTeamId"), *(data.get("teamIds") or ())]
    issues = (issue_of(event, field) for field in ("issue", "relatedIssue"))
    return (
        [one for one in teams if one and not intake.directory.team(one)],
        [one["id"] for one in issues if one and not intake.directory.by_id("ticket", one["id"])],
    )


LINEAR = Service("linear", LinearConfig, pull, Webhook(accept, read))

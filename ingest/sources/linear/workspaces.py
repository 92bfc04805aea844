"""Finds the origin of the Linear workspace that some records come from.

Two workspaces may both have an ENG-2, so each has an origin of its own. The API and webhooks name their workspace.
An export does not, so its issues are compared with the stored ones that have the same keys.
"""

import re
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

from graph.model.errors import InvalidInput
from graph.model.ids import digest
from graph.model.times import SECOND
from ingest.connector import Context
from ingest.parse.dates import parse_date
from ingest.payloads import ITEM
from ingest.sources.linear.directory import SOURCE, Directory
from ingest.sources.linear.records import IssueSummary
from ingest.sources.linear.teams import Teams

NOTE = "workspace"  # The note of an origin that is in use, and its one part: the `id` and `url_key`, where known.
MINUTE = 60 * SECOND  # A spreadsheet may drop a date's seconds.
DAY = 26 * 60 * MINUTE  # It may also drop the time, or the time zone.

_URL_KEY = re.compile(r"https://linear\.app/([^/]+)/")
# The origins that each running import has used, which may not be stored yet.
_USED: WeakKeyDictionary[threading.Event, dict[str, None]] = WeakKeyDictionary()


class Workspace(NamedTuple):
    """What the records being imported reveal about their workspace."""

    id: str | None = None
    url_key: str | None = None
    issues: Callable[[], Sequence[IssueSummary]] = tuple  # It is called only if they must be compared.
    has_all_issues: bool = False


class _Match(Enum):
    SAME = auto()
    OTHER = auto()
    UNCLEAR = auto()  # An issue differs from the stored one, as it would if it had been renamed.
    MIXED = auto()  # Some issues are the stored ones, and others would overwrite a different issue.
    NONE = auto()


def url_key_in(url: object) -> str | None:
    found = _URL_KEY.match(url) if isinstance(url, str) else None
    return found[1] if found else None


def find_origin(context: Context, workspace: Workspace) -> Directory:
    """The directory of the workspace's origin. Raises InvalidInput if the records could overwrite another's."""
    workspace = workspace._replace(issues=cache(workspace.issues))
    if (origin := context.origin) and not context.origin_is_derived:
        match, key = _compare(context, origin, workspace)
        if match in (_Match.OTHER, _Match.MIXED):
            raise _refusal(origin, match, key)
    else:
        origin, match = _choose(context, workspace)
    directory = Directory(context, origin)
    known = directory.note(NOTE).get(NOTE)
    # One event that shares no issue with an export does not show that the export is of its workspace.
    if known is None or match is _Match.SAME or workspace.has_all_issues:
        told = {"id": workspace.id, "url_key": workspace.url_key}
        directory.save(NOTE, NOTE, {**(known or {}), **{name: value for name, value in told.items() if value}})
    _USED.setdefault(context.stopped, {})[origin] = None
    return directory


def is_key_taken(context: Context, origin: str, key: str) -> bool:
    """Whether the tickets of another origin already use this team key."""
    others = (Teams(Directory(context, one)) for one in _origins(context) if one != origin)
    return any(key in teams.team_keys() - teams.taken_keys() for teams in others)


def _origins(context: Context, *first: str) -> Iterator[str]:
    """The likely ones come first, which mostly saves asking the graph for the rest."""
    likely = dict.fromkeys((SOURCE, *first, *_USED.get(context.stopped, ())))
    yield from likely
    stored = context.query(lambda graph, scope: graph.listings(replace(scope, groups=None)).origins()) or ()
    yield from (one.origin for one in stored if one.source == SOURCE and one.origin and one.origin not in likely)


def _choose(context: Context, workspace: Workspace) -> tuple[str, _Match]:
    found: dict[str, tuple[_Match, str]] = {}
    for origin in _origins(context, *([_origin_named_for(workspace.id)] if workspace.id else [])):
        if Directory(context, origin).note(NOTE):
            found[origin] = _compare(context, origin, workspace)
            if found[origin][0] is _Match.SAME:
                return origin, _Match.SAME
    for origin, (match, key) in found.items():
        if match in (_Match.UNCLEAR, _Match.MIXED):
            raise _refusal(origin, match, key)
    possible = [origin for origin, (match, _) in found.items() if match is _Match.NONE]
    if SOURCE not in found or (possible == [SOURCE] and (len(found) == 1 or workspace.has_all_issues)):
        return SOURCE, _Match.NONE
    if possible and not workspace.has_all_issues:
        keys = {one.identifier.rpartition("-")[0] for one in workspace.issues()}
        likely = [origin for origin in possible if keys & Teams(Directory(context, origin)).team_keys()]
        if len(likely) == 1:
            return likely[0], _Match.NONE
        raise InvalidInput(
            f"nothing shows which Linear workspace it is from; give its origin ({', '.join(possible)}, or a new name) "
            "with `throughline import --origin`, or as the source's `origin`"
        )
    if not (fingerprint := workspace.id or workspace.url_key):
        fingerprint = min((f"{one.created_at} {one.identifier} {one.id}" for one in workspace.issues()), default="")
    return _origin_named_for(fingerprint), _Match.NONE


def _origin_named_for(fingerprint: str) -> str:
    return f"{SOURCE}-{digest(fingerprint)[:8]}"


def _compare(context: Context, origin: str, workspace: Workspace) -> tuple[_Match, str]:
    """Whether the origin holds this workspace and, if an issue shows that it may not, that issue's key."""
    directory = Directory(context, origin)
    known = directory.note(NOTE).get(NOTE)
    if known is None:
        return _Match.NONE, ""
    if workspace.id and known.get("id"):
        return _Match.SAME if workspace.id == known["id"] else _Match.OTHER, ""
    if workspace.url_key and workspace.url_key == known.get("url_key"):
        return _Match.SAME, ""
    counts: Counter[_Match] = Counter()
    keys: dict[_Match, str] = {}
    for issue in workspace.issues():
        match = _compare_issue(context, directory, issue)
        counts[match] += 1
        keys.setdefault(match, issue.identifier)
    if counts[_Match.SAME]:
        return (_Match.MIXED, keys[_Match.MIXED]) if counts[_Match.MIXED] else (_Match.SAME, "")
    if key := keys.get(_Match.OTHER) or keys.get(_Match.MIXED):
        return _Match.OTHER, key
    if workspace.url_key and known.get("url_key"):
        return _Match.OTHER, ""
    return (_Match.UNCLEAR, keys[_Match.UNCLEAR]) if counts[_Match.UNCLEAR] else (_Match.NONE, "")


def _compare_issue(context: Context, directory: Directory, issue: IssueSummary) -> _Match:
    """For a different issue with the same key: OTHER if UUIDs tell them apart, and MIXED if it would overwrite."""
    if issue.id and directory.by_id("ticket", issue.id):
        return _Match.SAME
    key, stored_id = directory.by_identifier(issue.identifier)
    if issue.id and stored_id:
        return _Match.OTHER
    item = context.recall(key).get(ITEM) if key else None
    if not item or "title" not in issue.raw:  # An issue that a comment or a link points at has no title.
        return _Match.NONE
    stored = IssueSummary.parse(item)
    same_title = issue.title == stored.title
    if not (issue.created_at and stored.created_at):
        return _Match.SAME if same_title else _Match.UNCLEAR
    gap = abs(parse_date(issue.created_at) - parse_date(stored.created_at))
    creators = {_creator(issue), _creator(stored)} - {None}
    if gap > DAY or (len(creators) == 2 and not same_title):
        return _Match.MIXED
    # Every new workspace starts with the same few titles, so a title alone shows nothing.
    return _Match.SAME if gap < MINUTE else _Match.NONE if same_title else _Match.UNCLEAR


def _creator(issue: IssueSummary) -> str | None:
    address = issue.creator.email or issue.creator.name or ""
    return address.lower() if "@" in address else None


def _refusal(origin: str, match: _Match, key: str) -> InvalidInput:
    how = "with `throughline import --origin NAME`, or as the source's `origin`"
    if match is _Match.UNCLEAR:
        return InvalidInput(
            f"its {key} differs from the one in the origin {origin}, and nothing shows whether it is from the same "
            f"Linear workspace; name that origin if it is, or a new one if not, {how}"
        )
    cause = f"its {key} is another issue than the {key}" if key else "it is from another Linear workspace than the one"
    return InvalidInput(f"{cause} in the origin {origin}; give it an origin of its own {how}")

"""GitHub's JSON in a file: records of the REST API, bare or wrapped, the output of `gh`, and saved webhooks."""

import re
from collections import Counter
from collections.abc import Generator, Iterator
from typing import Any

from graph.model.drafts import Batch
from graph.model.errors import InvalidInput
from ingest.connector import Context, FileFormat, Item, Problem, SourceFile
from ingest.parse.json_records import first_keys, json_records
from ingest.parse.service_records import BadRecord, as_object
from ingest.payloads import ITEM, Json, Part, Payload
from ingest.sources.github.accounts import repository_batch
from ingest.sources.github.cli_output import ITEM_FIELDS, as_rest, is_from_gh
from ingest.sources.github.events import EVENTS, Delivery, event_type
from ingest.sources.github.fields import as_objects
from ingest.sources.github.payloads import UNDATED, PayloadFactory, files_part, item_parts, timeline_parts
from ingest.sources.github.places import ISSUE, PULL, Place, is_hosted, is_pull_request, place_of, repository_of
from ingest.sources.github.records import (
    ApiError,
    Issue,
    Located,
    Release,
    Repository,
    User,
    WebhookBody,
)
from ingest.sources.github.teams import Team, member_links, owns, repository_link
from ingest.sources.github.visibility import Visibility

_WRAPPED = ("pull", "pull_request", "issue")
_REMARKS = ("events", "timeline", "comments", "comments_data", "reviews", "review_comments")
_LISTINGS = ("items", "issues", "pulls", "pull_requests", "releases", "teams", "repositories")
_OWN = {"number", "issue_url", "pull_request_url", "tag_name", "slug", "full_name", "login", "diff_hunk"}
_ENVELOPES = {*_WRAPPED, *_LISTINGS, "release", "team", "repository", "comment"}
_RELEASE_FIELDS = {"publishedAt", "isPrerelease", "isLatest", "isDraft", "targetCommitish", "createdAt", "name", "url"}
_ITEM_URL = re.compile(rb'"url": ?"https://[^"]+/(?:issues|pull)/\d+"')
_UPLOAD = re.compile(r"/user-attachments/|user-images\.githubusercontent\.com/")
# These two lists do not say whose they are, unless they are saved under their path in the API.
_FILES_PATH = re.compile(r"pulls?[/_-](\d+)[/_.-]files\.[^/]*$")
_MEMBERS_PATH = re.compile(r"orgs/([\w.-]+)/teams/([\w.-]+)/members\.[^/]*$")

_ATTACHMENTS = "images and other attachments were skipped"
_DRAFTS = "draft releases were skipped"
_LOOSE_EVENTS = "timeline events that name no issue or pull request were skipped"
_OTHER_EVENTS = "webhook events of kinds that are not read were skipped"
_USERS = 'users were skipped; as members, wrap them as {"team": {…}, "members": […]}'
_EXPECTED = "an issue, a pull request, a comment, a review, an event, a release, a team or a repository"


def _sniff(name: str, head: bytes) -> bool:
    top, keys = first_keys(head, 1), first_keys(head)
    if ("html_url" in top and top & _OWN) or {"node_id", "url"} <= top or {"filename", "blob_url"} <= top:
        return True
    if {"number", "title", "user"} <= top or {"repository_url", "url"} <= top or {"zen", "hook_id"} <= top:
        return True
    if top & _ENVELOPES and "html_url" in keys and keys & {"node_id", "number", "slug", "full_name", "tag_name"}:
        return True
    if {"message", "documentation_url"} <= top:  # An error that was saved in place of the records.
        return True
    if "nameWithOwner" in top or ("tagName" in top and top & _RELEASE_FIELDS):
        return True
    is_linked = _ITEM_URL.search(head.replace(b"\0", b""))
    if top <= ITEM_FIELDS:
        return bool(
            {"number", "title"} <= top or ({"url", "title"} <= top and is_linked) or "authorAssociation" in keys
        )
    # A later `gh`, or a filter, may add fields. Linear's issues have numbers too, and link to pull requests.
    is_like_gh = "is_bot" in keys or ("url" in top and is_linked and len(top - ITEM_FIELDS) * 3 <= len(top))
    return {"number", "title"} <= top and "identifier" not in top and bool(is_like_gh)


class _Reader:
    def __init__(self, file: SourceFile, context: Context) -> None:
        self._file, self._context, self._factory = file, context, PayloadFactory(context.maps)
        self._visibility = Visibility(context)
        self._repositories: dict[str, tuple[int, Batch]] = {}  # The latest description of each.
        self._files: dict[Place, list[Json]] = {}
        self._skipped: Counter[str] = Counter()
        self._notes: set[str] = set()
        self._awaited: set[Place] = set()
        self._arrived: set[Place] = set()

    def items(self) -> Generator[Item]:
        for found in json_records(self._file.path):
            if isinstance(found, Problem):
                yield found
            else:
                yield from self._guarded(*found)
        for place, files in self._files.items():
            yield self._factory.item(place, [files_part(files, UNDATED)])
        yield from (batch for _, batch in self._repositories.values())
        yield from map(Problem, sorted(self._notes))
        if waiting := sum(ITEM not in self._context.recall(one.key) for one in self._awaited - self._arrived):
            yield Problem(f"it adds to {waiting:,} issues or pull requests, and shows once they are imported too")
        for message, count in (+self._skipped).items():
            yield Problem(f"{count:,} {message}", skipped=count, harmless=True)

    def _guarded(self, where: str, value: Any) -> Iterator[Item]:
        """Reads a record, or each record of a list. A bad one becomes a Problem and does not stop the rest."""
        is_listing = isinstance(value, dict) and not value.keys() & {"html_url", "team", "number", "sender"}
        listed = is_listing and [value[name] for name in _LISTINGS if isinstance(value.get(name), list)]
        if listed or isinstance(value, list):
            for number, one in enumerate([each for page in listed for each in page] if listed else value, 1):
                yield from self._guarded(f"{where}, entry {number}", one)
            return
        try:
            if not isinstance(value, dict):
                raise InvalidInput(f"it is not an object; expected {_EXPECTED}")
            yield from self._record(as_rest(value) if is_from_gh(value) else value)
        except BadRecord as error:
            yield Problem(f"{where}: it is not as GitHub writes it ({error})", skipped=1)
        except InvalidInput as error:
            yield Problem(f"{where}: {error}", skipped=1)

    def _record(self, record: Json) -> Iterator[Item]:
        """Tells what kind of record it is by its fields, since a file does not say."""
        wrapper = next((name for name in _WRAPPED if as_object(record.get(name))), None)
        repository = as_object(record.get("repository"))
        if "sender" in record or "zen" in record or "pusher" in record or (wrapper and "action" in record):
            yield from self._event(record)
        elif "number" in record and ("title" in record or not wrapper):
            yield from self._item(record, record, is_pull=is_pull_request(Located.parse(record)))
        elif "event" in record:
            yield from self._remark(record)
        elif wrapper:
            yield from self._item(record[wrapper], record, is_pull=wrapper != "issue")
        elif "tag_name" in record or "release" in record:
            yield from self._access(Repository.parse(repository))
            yield from self._release(Release.parse(as_object(record.get("release")) or record))
        elif "slug" in record or "team" in record:
            yield from self._team(record)
        elif "full_name" in record or repository:
            yield from self._describe(Repository.parse(repository or record))
        elif "filename" in record:
            self._changed_file(record)
        elif "login" in record:
            yield from self._member(User.parse(record))
        elif "body" in record:
            yield from self._remark(record)
        elif "message" in record and "documentation_url" in record:
            raise InvalidInput(f"it is an error that GitHub answered with: {ApiError.parse(record).message[:200]}")
        else:
            raise InvalidInput(f"it is not {_EXPECTED}")

    def _event(self, record: Json) -> Iterator[Item]:
        if (type_ := event_type(record)) in EVENTS:
            yield from Delivery(
                type_, WebhookBody.parse(record), self._factory, self._context, self._visibility
            ).items()
        else:
            yield from self._access(Repository.parse(as_object(record.get("repository"))))
            self._skipped[_OTHER_EVENTS] += 1

    def _team(self, record: Json) -> Iterator[Item]:
        team = Team.of(as_object(record.get("team")) or record)
        links = team.placement() | member_links(map(User.parse, _listed(record, "members")))
        yield from team.access()
        for repository in map(Repository.parse, _listed(record, "repositories", "repos")):
            yield from self._access(repository)
            links |= repository_link(repository) if owns(repository) else {}
        yield from team.items(links)

    def _repository_of(self, record: Located) -> str:
        """The record's repository. For one with no URL it is the origin that was given, or else the file's folder."""
        if remote := repository_of(record):
            return remote
        if given := self._context.origin:
            return (f"github.com/{given}" if given.count("/") == 1 else given).lower()
        self._notes.add("its records have no url, so they join no repository; name one with --origin owner/repo")
        return self._file.origin.partition(":")[0]

    def _item(self, record: Json, wrapper: Json, is_pull: bool) -> Iterator[Item]:
        lists = [name for name in (*_REMARKS, "files") if isinstance(record.get(name), list)]
        issue = Issue.parse({name: value for name, value in record.items() if name not in lists})
        if not (place := place_of(issue)):
            if not issue.number:
                raise InvalidInput("it has neither a number nor the url of an issue or pull request")
            place = next(filter(None, _places_of_comments(wrapper)), None)
            place = place or Place(self._repository_of(issue), PULL if is_pull else ISSUE, int(issue.number))
        repository = issue.base_repository or issue.repository or Repository.parse(as_object(wrapper.get("repository")))
        yield from self._describe(repository, place.repository)
        parts = list(item_parts(issue))
        for holder in (record,) if wrapper is record else (record, wrapper):
            parts += (part for one in _listed(holder, *_REMARKS) for part in timeline_parts(one, issue.updated_at))
            if isinstance(holder.get("files"), list):
                parts.append(files_part(_listed(holder, "files"), issue.updated_at))
        self._arrived.add(place)
        yield self._payload(place, parts)

    def _payload(self, place: Place, parts: list[Part]) -> Payload:
        bodies = (str(one.body.get("body")) for one in parts if one.body)
        self._skipped[_ATTACHMENTS] += sum(len(_UPLOAD.findall(body)) for body in bodies)
        return self._factory.item(place, parts)

    def _remark(self, record: Json) -> Iterator[Item]:
        issue = as_object(record.get("issue"))
        yield from self._access(Repository.parse(as_object(issue.get("repository"))))
        place = place_of(Located.parse(issue)) or place_of(Located.parse(record))
        if place := place or next(_places_of_comments(record), None):
            (self._arrived if issue else self._awaited).add(place)
            yield self._payload(place, [*(item_parts(Issue.parse(issue)) if issue else ()), *timeline_parts(record)])
        elif "event" in record:
            self._skipped[_LOOSE_EVENTS] += 1
        else:
            raise InvalidInput("it has no html_url or issue_url of an issue or pull request")

    def _release(self, release: Release) -> Iterator[Item]:
        if release.draft:
            self._skipped[_DRAFTS] += 1
            return
        self._skipped[_ATTACHMENTS] += len(_listed(release.raw, "assets"))
        part = Part(ITEM, release.raw, release.updated_at or release.published_at or release.created_at)
        yield self._factory.release(self._repository_of(release), release.tag_name, part)

    def _access(self, repository: Repository, home: str | None = None) -> Iterator[Item]:
        """`home` is the repository of the item that holds this description, which may have no URL of its own."""
        name = repository.full_name.lower()
        if remote := repository_of(repository) or home or (name and f"github.com/{name}"):
            yield from self._visibility.items(remote, repository, "mention")

    def _describe(self, record: Repository, home: str | None = None) -> Iterator[Item]:
        yield from self._access(record, home)
        if remote := repository_of(record):
            at = record.updated_at or 0
            if remote not in self._repositories or at > self._repositories[remote][0]:
                self._repositories[remote] = at, repository_batch(remote, record)

    def _changed_file(self, record: Json) -> None:
        number, remote = _FILES_PATH.search(self._file.path.as_posix()), repository_of(Located.parse(record))
        if not (number and remote and is_hosted(remote)):
            raise InvalidInput("a changed file does not name its pull request; save the list as pulls/12/files.json")
        place = Place(remote, PULL, int(number[1]))
        self._awaited.add(place)
        self._files.setdefault(place, []).append(record)

    def _member(self, user: User) -> Iterator[Item]:
        if match := _MEMBERS_PATH.search(self._file.path.as_posix()):
            host = user.html_url.partition("://")[2].partition("/")[0] or "github.com"
            yield from Team.of({"slug": match[2]}, host, match[1]).items(member_links([user]))
        else:
            self._skipped[_USERS] += 1


def _listed(record: Json, *names: str) -> list[Json]:
    return [one for name in names for one in as_objects(record.get(name))]


def _places_of_comments(record: Json) -> Iterator[Place | None]:
    return (place_of(Located.parse(one)) for one in _listed(record, "comments"))


GITHUB_JSON = FileFormat(
    "github", "github", "GitHub's JSON", _sniff, lambda file, context: _Reader(file, context).items()
)

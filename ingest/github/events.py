"""What a webhook's payload says, whether it was just delivered or was saved to a file."""

from collections.abc import Iterator
from dataclasses import dataclass

from graph import times
from graph.errors import InvalidInput
from ingest.connector import Context, Item, Listed
from ingest.github.accounts import login_of, repository_batch
from ingest.github.fields import inner, text, when
from ingest.github.items import FORMER
from ingest.github.news import UNDATED, News, deletion, item_parts, remark_part
from ingest.github.places import DOCUMENT_TYPES, SOURCE, Place, place_of, repository_of
from ingest.github.pushes import push_batch
from ingest.github.teams import Team, member_links, owns, repository_link
from ingest.github.thread import COMMENT
from ingest.payloads import ITEM, Json, Part

ITEM_EVENTS = ("issues", "issue_comment", "pull_request", "pull_request_review", "pull_request_review_comment")
EVENTS = (*ITEM_EVENTS, "push", "release", "team", "team_add", "membership", "repository")

_ENVELOPE = frozenset({"action", "changes", "enterprise", "installation", "organization", "repository", "sender"})
# A saved payload has lost the header that names its event. The first of these whose fields it has is its own.
_BY_FIELDS = (
    ("ping", {"zen"}),
    ("push", {"ref", "commits"}),
    ("pull_request_review_comment", {"pull_request", "comment"}),
    ("pull_request_review", {"pull_request", "review"}),
    ("pull_request", {"pull_request"}),
    ("issue_comment", {"issue", "comment"}),
    ("issues", {"issue"}),
    ("release", {"release"}),
    ("membership", {"team", "member"}),
    ("team", {"team"}),
)


def event_type(body: Json) -> str:
    named = next((name for name, fields in _BY_FIELDS if fields <= body.keys()), None)
    is_of_repository = body.keys() <= _ENVELOPE and "action" in body and "repository" in body
    return named or ("repository" if is_of_repository else "other")


def subject(body: Json) -> tuple[Place, Json]:
    """The issue or pull request that an event is about."""
    record = inner(body, "pull_request") or inner(body, "issue")
    if not (place := place_of(record)):
        raise InvalidInput("the event has no issue or pull request with an html_url")
    return place, record


@dataclass(frozen=True, slots=True)
class Delivery:
    type: str
    body: Json
    news: News
    context: Context
    received_at: int | None = None  # None for one that was saved.

    @property
    def _action(self) -> str:
        return text(self.body, "action")

    def items(self) -> Iterator[Item]:
        if self.type in ("team", "team_add", "membership"):
            yield from self._team()
            return
        repository = inner(self.body, "repository")
        remote = repository_of(repository)
        told: list[Item]
        if self.type in ITEM_EVENTS:
            told = [self._item(text(repository, "default_branch"))]
        elif not remote:
            raise InvalidInput("the event has no repository with an html_url")
        elif self.type == "push":
            told = [batch] if (batch := push_batch(remote, self.body, self.news)) else []
        elif self.type == "release":
            told = list(self._release(remote))
        elif self._action == "deleted" and self.received_at is not None:
            yield Listed(remote, SOURCE, DOCUMENT_TYPES, by_service=True)
            return
        else:
            told = []
        yield from told
        # A limited repository is stored only once it has an item, and a deletion may be the first news of it.
        if remote and (not self.news.audience or (told and self._action in ("opened", "published"))):
            yield repository_batch(remote, repository, self.news.audience)

    def _item(self, default_branch: str) -> Item:
        place, record = subject(self.body)
        parts = list(item_parts(record, default_branch))
        if remark := inner(self.body, "comment") or inner(self.body, "review"):
            part = remark_part(remark, parts[0].at)
            parts.append(deletion(part, self.received_at) if self._action == "deleted" else part)
        elif self._action in ("deleted", "transferred"):
            parts = [deletion(parts[0], self.received_at)]
        return self.news.item(place, parts)

    def arrival(self, news: News) -> Iterator[Item]:
        """A transferred issue in its new repository, with its comments. Links to its old number follow it."""
        moved = inner(self.body, "changes", "new_issue")
        if self.type == "issues" and (place := place_of(moved)):
            former = subject(self.body)[0]
            stored = self.context.recall(former.key)
            comments = [remark_part(one) for name, one in stored.items() if name.startswith(COMMENT)]
            if any(name.startswith(COMMENT) for name in self.context.recall(place.key)):
                comments = []
            yield news.item(place, [*item_parts(moved), *comments, Part(FORMER + former.name, {}, UNDATED)])

    def _release(self, remote: str) -> Iterator[Item]:
        record = inner(self.body, "release")
        at = when(record, "updated_at") or (self.received_at if self._action == "edited" else None)
        part = Part(ITEM, record, at or when(record, "published_at", "created_at"))
        if former := text(inner(self.body, "changes", "tag_name"), "from"):
            yield self.news.release(remote, former, deletion(part, self.received_at))
        # A draft may name the tag of a published release, and says nothing of that one.
        is_draft = bool(record.get("draft"))
        if self._action == "unpublished" or (self._action == "deleted" and not is_draft):
            yield self.news.release(remote, text(record, "tag_name"), deletion(part, self.received_at))
        elif not is_draft:
            yield self.news.release(remote, text(record, "tag_name"), part)

    def _team(self) -> Iterator[Item]:
        body, record = self.body, inner(self.body, "team")
        host = text(inner(body, "sender"), "html_url").partition("://")[2].partition("/")[0].partition(":")[0]
        team = Team.of(record, host or "github.com", login_of(body.get("organization")))
        repository = inner(body, "repository")
        if record.get("deleted") or (self.type == "team" and self._action == "deleted"):
            yield from team.removal(self.context.recall(team.note), self.received_at or times.now())
            return
        if self.type == "membership":
            links, holds = member_links([inner(body, "member")]), self._action != "removed"
        elif "permissions" in repository or self._action == "removed_from_repository":
            links = repository_link(repository, self.news.audience)
            holds = owns(repository) and self._action != "removed_from_repository"
        else:
            links, holds = team.placement(), True
        if holds:
            yield from team.items(links)
        elif held := {name: link for name, link in self.context.recall(team.note).items() if name in links}:
            yield from team.items(held, self.received_at or times.now())

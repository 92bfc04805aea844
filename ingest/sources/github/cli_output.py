"""Gives what `gh … --json` prints the names and shapes of the REST API. A field that was not asked for stays absent."""

import re
from typing import Any

from ingest.parse.service_records import Object, Record, as_object
from ingest.payloads import Json
from ingest.sources.github.fields import Text, Truthy, as_objects, at_path

_SHARED = "assignees author body closed closedAt comments createdAt id labels milestone number projectCards"
_ISSUE = "closedByPullRequestsReferences isPinned projectItems reactionGroups state stateReason title updatedAt url"
_SEARCH = "authorAssociation commentsCount isLocked isPullRequest repository"
_PULL = (
    "additions autoMergeRequest baseRefName baseRefOid changedFiles closingIssuesReferences commits deletions files "
    "fullDatabaseId headRefName headRefOid headRepository headRepositoryOwner isCrossRepository isDraft latestReviews "
    "maintainerCanModify mergeCommit mergeStateStatus mergeable mergedAt mergedBy potentialMergeCommit reviewDecision "
    "reviewRequests reviews statusCheckRollup"
)
PULL_FIELDS = frozenset(_PULL.split())
ITEM_FIELDS = frozenset(f"{_SHARED} {_ISSUE} {_SEARCH}".split()) | PULL_FIELDS

_RENAMED = {
    "url": "html_url",
    "isDraft": "draft",
    "isPrerelease": "prerelease",
    "closingIssuesReferences": "closing_issues",
    "id": "node_id",
}
_LISTS = ("comments", "reviews", "latestReviews", "files")
_CAPITAL = re.compile("[A-Z]")
_COMMENT_ID = re.compile(r"#issuecomment-(\d+)$")


class _GhRecord(Record):
    """The fields of `gh`'s output that need more than a new name."""

    url: Text
    state: Text
    author: Object[Record]
    login: Text = at_path("author", "login")
    is_bot: Truthy = at_path("author", "is_bot")

    def user(self) -> Json:
        """`gh` calls the account `dependabot[bot]` `app/dependabot`."""
        if self.login.startswith("app/") or self.is_bot:
            name = self.login.removeprefix("app/").removesuffix("[bot]")
            return {"login": name and f"{name}[bot]", "type": "Bot"}
        return self.author.raw


def is_from_gh(record: Json) -> bool:
    if "tagName" in record or "nameWithOwner" in record:
        return True
    has_rest_names = any("_" in name or name == "user" for name in record)
    return not has_rest_names and ("number" in record or ("url" in record and "title" in record))


def _renamed(record: Json) -> dict[str, Any]:
    return {
        _RENAMED.get(name) or _CAPITAL.sub(lambda match: f"_{match[0].lower()}", name): value
        for name, value in record.items()
        if name not in _LISTS
    }


def _authored(record: Json) -> dict[str, Any]:
    rest = _renamed(record)
    if "author" in rest:
        rest["user"] = _GhRecord.parse(record).user()
        del rest["author"]
    return rest


def _comment(record: Json) -> Json:
    number = _COMMENT_ID.search(_GhRecord.parse(record).url)
    return _authored(record) | {"id": int(number[1]) if number else record.get("id")}


def _review(record: Json) -> Json:
    """`latestReviews` leaves the ids empty, so a review goes by its author and date."""
    return {"state": "", **_authored(record), "id": None}


def as_rest(record: Json) -> Json:
    """A release, a repository, or an item wrapped with its comments, reviews and files."""
    if "tagName" in record:
        return _renamed(record) | ({"author": _GhRecord.parse(record).user()} if "author" in record else {})
    if "nameWithOwner" in record:
        kind = {"type": "Organization"} if record.get("isInOrganization") else {}
        owner = {**as_object(record.get("owner")), **kind} if "isInOrganization" in record else {}
        url = record.get("url") or f"https://github.com/{record['nameWithOwner']}"
        return _renamed(record) | {"full_name": record["nameWithOwner"], "html_url": url, "owner": owner}
    item = _authored(record)
    for side in ("base", "head"):
        if f"{side}_ref_name" in item:
            item[side] = {"ref": item.pop(f"{side}_ref_name")}
    if sha := as_object(record.get("mergeCommit")).get("oid"):
        item["merge_commit_sha"] = sha
    if is_merged := _GhRecord.parse(record).state.lower() == "merged":
        item.update(state="closed", merged=True)
    is_pull = is_merged or record.get("isPullRequest", not PULL_FIELDS.isdisjoint(record))
    reviews = as_objects(record.get("reviews")) or as_objects(record.get("latestReviews"))
    wrapped = {
        "pull" if is_pull else "issue": item,
        "comments": [*map(_comment, as_objects(record.get("comments"))), *map(_review, reviews)],
    }
    if "files" in record:
        wrapped["files"] = [{"filename": one.get("path")} for one in as_objects(record.get("files"))]
    return wrapped

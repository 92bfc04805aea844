"""The queries that are sent to Linear's API.

Linear refuses a query of more than 10,000 points, and each list multiplies the points of what is in it by its `first`.
So nested lists have a small first page, and the rest of a long one is fetched by a separate query.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

PAGE = 50
INNER_PAGE = 100
LARGEST_PAGE = 250

_USER = "{ id name email app }"
_ISSUE = "{ id identifier }"
_PAGING = "pageInfo { hasNextPage endCursor }"
_RELATION = f"id type updatedAt archivedAt issue {_ISSUE} relatedIssue {_ISSUE}"
_GOAL = "id name"
_PLAN = "id name description content url health targetDate trashed createdAt updatedAt completedAt archivedAt"


@dataclass(frozen=True, slots=True)
class Kind:
    name: str  # The root field that gives one. Its plural lists them.
    fields: str
    lists: Mapping[str, tuple[int, str]] = field(default_factory=dict)  # How many come at first, and their fields.
    arguments: str = "orderBy: createdAt"  # An order that an edit does not disturb while it is being paged.
    filter_type: str | None = None
    page: int = PAGE

    def listing(self) -> str:
        inner = " ".join(self._list(name, f"first: {first}") for name, (first, _) in self.lists.items())
        declared, passed = (f", $filter: {self.filter_type}", ", filter: $filter") if self.filter_type else ("", "")
        return (
            f"query($after: String{declared}) {{ {self.name}s(first: {self.page}, after: $after, "
            f"includeArchived: true, {self.arguments}{passed}) {{ nodes {{ {self.fields} {inner} }} {_PAGING} }} }}"
        )

    def rest(self, name: str) -> str:
        inner = self._list(name, f"first: {INNER_PAGE}, after: $after")
        return f"query($id: String!, $after: String) {{ {self.name}(id: $id) {{ {inner} }} }}"

    def _list(self, name: str, arguments: str) -> str:
        # An archived issue's comments, links and relations may be archived with it.
        archived = ", includeArchived: true" if self.name == "issue" else ""
        return f"{name}({arguments}{archived}) {{ nodes {{ {self.lists[name][1]} }} {_PAGING} }}"


USERS = Kind("user", "id name email app", arguments="orderBy: createdAt, includeDisabled: true")
TEAMS = Kind(
    "team",
    "id key name description visibility createdAt archivedAt parent { id }",
    {"memberships": (25, "createdAt user { id name email app active }")},
)
TEAM_PRIVACY = Kind("team", "id key visibility", page=LARGEST_PAGE)
INITIATIVES = Kind("initiative", f"{_PLAN} status owner {_USER} parentInitiative {{ {_GOAL} }}")
# Linear has marked these two fields as alpha, and may refuse them. So they have a query of their own.
INITIATIVE_PRIVACY = Kind("initiative", "id visibility leadTeam { id }", page=LARGEST_PAGE)
PROJECTS = Kind(
    "project",
    f"{_PLAN} startDate canceledAt status {{ name }} lead {_USER}",
    {"teams": (5, "id"), "initiatives": (5, _GOAL)},
)
ISSUES = Kind(
    "issue",
    "id identifier previousIdentifiers title description url priorityLabel estimate dueDate trashed "
    "createdAt updatedAt startedAt triagedAt completedAt canceledAt archivedAt "
    f"state {{ name }} team {{ id key name }} creator {_USER} assignee {_USER} parent {_ISSUE} "
    "project { id name } projectMilestone { id name } cycle { id name number }",
    {
        "labels": (8, "name"),
        "comments": (10, f"id body createdAt updatedAt archivedAt user {_USER}"),
        "relations": (3, _RELATION),
        "inverseRelations": (3, _RELATION),
        "attachments": (4, "id title url updatedAt archivedAt"),
    },
    filter_type="IssueFilter",
)
ISSUE_SUMMARIES = Kind("issue", "id identifier title createdAt", page=LARGEST_PAGE)
ORGANIZATION = "query { organization { id urlKey } }"
RELATIONS = Kind("issueRelation", _RELATION, arguments="orderBy: updatedAt")  # The latest first. It takes no filter.

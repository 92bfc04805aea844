"""Works out a record's repository and item from its URLs. As in git, a repository is its normalised remote."""

import re
from typing import NamedTuple

from graph.model.drafts import Key
from ingest.sources.github.records import (
    Located,
)

SOURCE = "github"
ISSUE, PULL, RELEASE = "issue", "pull_request", "release"
DOCUMENT_TYPES = frozenset({ISSUE, PULL, RELEASE})

_HOST = r"https?://(?:www\.)?(?P<host>[\w.-]+)(?::\d+)?"
_NAME = r"(?P<name>[\w.-]+/[\w.-]+)(?:/(?P<kind>issues|pulls?)/(?P<number>[1-9]\d{0,9}))?(?:[/?#]|$)"
_API = re.compile(rf"(?:https?://api\.(?P<cloud>[\w.-]+)(?::\d+)?|{_HOST}/api/v3)/repos/{_NAME}", re.IGNORECASE)
_WEB = re.compile(rf"{_HOST}/{_NAME}", re.IGNORECASE)


class Place(NamedTuple):
    """Identifies an issue or a pull request by its number, the one id that all its record formats have."""

    repository: str
    type: str
    number: int

    @property
    def name(self) -> str:
        return f"{self.repository}#{self.number}"

    @property
    def key(self) -> Key:
        return Key(self.type, SOURCE, self.name)

    @property
    def url(self) -> str | None:
        path = "pull" if self.type == PULL else "issues"
        return f"https://{self.repository}/{path}/{self.number}" if is_hosted(self.repository) else None


def is_hosted(repository: str) -> bool:
    """Whether it is a remote, and not the origin that stands in for one where records have no URL."""
    return repository.count("/") == 2


def container_of(repository: str) -> str | None:
    """Set explicitly on records, so that the audience given to an import cannot open a private repository."""
    return repository if is_hosted(repository) else None


def _matches(record: Located) -> list[re.Match[str]]:
    return [match for url in record.urls() if (match := _API.match(url) or _WEB.match(url))]


def _remote(match: re.Match[str]) -> str:
    return f"{match['host'] or match['cloud']}/{match['name']}".lower()


def repository_of(record: Located) -> str | None:
    return next(map(_remote, _matches(record)), None)


def is_pull_request(record: Located) -> bool:
    """A list of issues includes pull requests, and marks them with the field `pull_request`."""
    return "base" in record.raw or bool(record.raw.get("pull_request"))


def place_of(record: Located) -> Place | None:
    """The item that this record is, or is a comment on or a review of."""
    for match in _matches(record):
        if match["number"]:
            is_pull = match["kind"].lower() != "issues" or is_pull_request(record)
            return Place(_remote(match), PULL if is_pull else ISSUE, int(match["number"]))
    return None

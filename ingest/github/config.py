"""A GitHub source in the config file."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from ingest.github.accounts import Audience
from ingest.live.service import SourceConfig
from ingest.payloads import Json


class GitHubConfig(SourceConfig):
    url: str = Field(default="https://api.github.com", pattern=r"^https?://[^/\s@]+(/\S*)?$")
    repositories: tuple[Annotated[str, Field(pattern=r"^[\w-]+/\.*[\w-][\w.-]*$")], ...] = ()
    organization: str | None = Field(default=None, pattern=r"^[\w-]+$")
    audience: tuple[Annotated[str, Field(min_length=1)], ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.repositories or self.organization or self.webhook_secret_env):
            raise ValueError("give repositories, an organization, or webhook_secret_env")
        if self.origin:
            raise ValueError("leave out origin; each repository is an origin of its own")
        return self

    def follows(self, remote: str) -> bool:
        """A source that names no repository and no organization takes whatever its webhook is sent."""
        name = remote.partition("/")[2]
        if self.repositories:
            return name in (one.lower() for one in self.repositories)
        return not self.organization or name.partition("/")[0] == self.organization.lower()

    def audience_of(self, repository: Json) -> Audience:
        return (self.audience or None) if repository.get("private", True) else None

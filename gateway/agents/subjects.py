"""Finds what a tool was asked about, from an id, a name or a path."""

from dataclasses import dataclass
from typing import Any, Protocol

from gateway.graphql.builtin import Json
from graph.model.aliases import alias_key
from graph.model.errors import NotFound


class Ask(Protocol):
    """Runs an operation of `tools.graphql` with the tool's arguments, and more."""

    async def __call__(self, operation: str, **more: Any) -> Json: ...


class MissingPath(Exception):
    """The name is a path that its repository does not have. The reply says so, and who would own it."""

    def __init__(self, paths: list[Json]) -> None:
        self.paths = paths


@dataclass(frozen=True, slots=True)
class Subject:
    matches: list[Json]  # The best first. For a path, the entities that hold it.
    paths: list[Json]  # Where the name is a path, and not the name of the best match.

    @property
    def id(self) -> str:
        return str(self.matches[0]["id"])

    def as_entity(self) -> Json:
        """Says which match was taken, and offers the rest."""
        return self.matches[0] | {"namesakes": self.matches[1:]}

    def as_path(self) -> Json:
        taken, *others = (one["repository"]["name"] for one in self.paths)
        return {"path": self.paths[0]["path"], "repository": taken, "alsoIn": others}

    def path_variables(self) -> Json:
        return {"path": self.paths[0]["path"], "repositoryId": self.paths[0]["repository"]["id"]}


async def find(ask: Ask, name: str, type_: str | None) -> Subject:
    found = await ask("Find", id=name, name=name, type=type_)
    matches, paths = [found["entity"]] if found["entity"] else found["resolve"], []
    if not (found["entity"] or type_):
        is_holder = _may_be_a_holder(name, matches)
        # A component may go by its package's name, and then holds paths that do not start with that.
        if is_holder or ("/" in name and alias_key(name) != alias_key(matches[0]["name"])):
            paths = (await ask("FindPath", name=name))["repositoryPaths"]
        if is_holder and paths and not paths[0]["exists"]:
            raise MissingPath(paths)
        paths = [one for one in paths if one["exists"]]
        matches = (is_holder and [one["holder"] for one in paths]) or matches
    if not matches:
        kind = f" of the type {type_!r}" if type_ else ""
        cure = "leave the type out, or try" if type_ else "try"
        raise NotFound(f"nothing{kind} has the name {name[:200]!r}; {cure} the search tool")
    return Subject(matches, paths)


async def find_a(ask: Ask, name: str, type_: str) -> Subject:
    """For an argument that says its own type, such as `person`."""
    try:
        return await find(ask, name, type_)
    except NotFound as error:
        raise NotFound(f"no {type_} has the name {name[:200]!r}; try the search tool") from error


def _may_be_a_holder(name: str, matches: list[Json]) -> bool:
    """Whether the name found nothing, or only the component around a path."""
    return not matches or alias_key(name).startswith(f"{alias_key(matches[0]['name'])}/")

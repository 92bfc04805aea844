"""Runs one tool for a caller."""

from collections.abc import Mapping
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gateway.agents.tools import TOOLS, About, Arguments, Remember
from gateway.graphql.builtin import Json, OperationFailed, read_operations, run_builtin
from gateway.runtime.services import Services
from graph.model.aliases import alias_key
from graph.model.errors import InvalidInput, NotFound, ThroughlineError
from graph.model.records import Scope

operations = partial(read_operations, Path(__file__).with_name("tools.graphql"))


async def call_tool(services: Services, scope: Scope, name: str, given: Mapping[str, Any]) -> Json:
    """Raises ThroughlineError, in words that an agent can act on."""
    if name not in TOOLS:
        raise NotFound(f"there is no tool {name[:100]!r}; use one of {', '.join(TOOLS)}")
    arguments = _arguments(TOOLS[name], given)
    variables = {
        key: value.isoformat() if isinstance(value, date) else value
        for key, value in arguments.model_dump(by_alias=True).items()
    }

    async def ask(operation: str, **more: Any) -> Json:
        try:
            return await run_builtin(services, scope, operations(), operation, variables | more)
        except OperationFailed as error:
            raise ThroughlineError(f"{error} ({error.code})") from error

    operation = type(arguments).__name__
    if isinstance(arguments, About):
        found = await ask("Find", id=arguments.name)
        matches = [found["entity"]] if found["entity"] else found["resolve"]
        if not (found["entity"] or arguments.type) and _may_be_a_holder(arguments.name, matches):
            paths = (await ask("FindPath"))["repositoryPaths"]
            if paths and not paths[0]["exists"]:
                return {"missingPaths": paths}
            matches = [one["holder"] for one in paths] or matches
        if not matches:
            kind = f" of the type {arguments.type!r}" if arguments.type else ""
            cure = "leave the type out, or try" if arguments.type else "try"
            raise NotFound(f"nothing{kind} has the name {arguments.name[:200]!r}; {cure} the search tool")
        result = ((await ask(operation, id=matches[0]["id"]))["entity"] or {}) | {"namesakes": matches[1:] or None}
    elif isinstance(arguments, Remember):
        written = await ask(operation, perspective=arguments.perspective or scope.actor)
        result = written["upsertStatements"]["statements"][0]
    else:
        (result,) = (await ask(operation)).values()
    brief: Json = _without_nulls(result)
    return brief


def _may_be_a_holder(name: str, matches: list[Json]) -> bool:
    """Whether the name found nothing, or only the component around a path."""
    return not matches or alias_key(name).startswith(f"{alias_key(matches[0]['name'])}/")


def _arguments(tool: type[Arguments], given: Mapping[str, Any]) -> Arguments:
    """Models send a null or an empty string for an argument that they mean to leave out."""
    try:
        return tool.model_validate({key: value for key, value in given.items() if value not in (None, "")})
    except ValidationError as error:
        unknown = f"there is no such argument; use {', '.join(str(one.alias) for one in tool.model_fields.values())}"
        faults = {
            str(fault["loc"][0])[:100]: unknown if fault["type"] == "extra_forbidden" else fault["msg"]
            for fault in reversed(error.errors()[:20])
        }
        raise InvalidInput("; ".join(f"{field}: {fault}" for field, fault in faults.items())) from error


def _without_nulls(value: Any) -> Any:
    """Drops null fields, which would only cost the agent tokens."""
    if isinstance(value, dict):
        return {name: _without_nulls(one) for name, one in value.items() if one is not None}
    return [_without_nulls(one) for one in value] if isinstance(value, list) else value

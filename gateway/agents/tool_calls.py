"""Runs one tool for a caller."""

from collections.abc import Mapping
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gateway.agents import look_ups
from gateway.agents.brief import brief
from gateway.agents.replies import Reply
from gateway.agents.subjects import Ask, MissingPath
from gateway.agents.tools import (
    TOOLS,
    Activity,
    Arguments,
    Brief,
    Context,
    Dependents,
    Entity,
    Experts,
    Owners,
    Remember,
)
from gateway.graphql.builtin import Json, OperationFailed, read_operations, run_builtin
from gateway.runtime.services import Services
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

    if isinstance(arguments, Brief):
        return await brief(ask, arguments)
    try:
        result = await _result(ask, arguments, scope)
    except MissingPath as missing:
        result = {"missingPaths": missing.paths}
    return Reply().of(result)


async def _result(ask: Ask, arguments: Arguments, scope: Scope) -> Json:
    match arguments:
        case Context():
            return await look_ups.context(ask)
        case Entity():
            return await look_ups.entity(ask, arguments)
        case Owners():
            return await look_ups.owners(ask, arguments)
        case Dependents():
            return await look_ups.dependents(ask, arguments)
        case Experts():
            return await look_ups.experts(ask, arguments)
        case Activity():
            return await look_ups.activity(ask, arguments)
        case Remember():
            written = await ask("Remember", perspective=arguments.perspective or scope.actor)
            result: Json = written["upsertStatements"]["statements"][0]
        case _:
            (result,) = (await ask(type(arguments).__name__)).values()
    return result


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

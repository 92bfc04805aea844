"""Runs one GraphQL operation: parse, check the limits, validate, execute, and word the errors."""

import logging
from collections.abc import Awaitable, Sequence
from functools import lru_cache
from typing import Any

from graphql import DocumentNode, GraphQLError, GraphQLSchema, GraphQLSyntaxError, execute, parse, validate

from gateway.limits import MOST_TOKENS, check_shape
from gateway.schema import schema
from gateway.schema.context import Context
from graph.errors import LimitExceeded, ThroughlineError

log = logging.getLogger(__name__)

LONGEST_CACHED = 20_000  # Characters. Longer operations carry their data inline, and do not come again.
LONGEST_MESSAGE = 2000

CORE_SCHEMA: GraphQLSchema = schema._schema


class Refused(Exception):
    """An operation that was not run, with its errors as the client gets them."""

    def __init__(self, errors: Sequence[GraphQLError], code: str) -> None:
        super().__init__(code)
        self.errors = [_formatted(error, error.message, code) for error in errors]


def prepare(query: str, max_depth: int) -> DocumentNode:
    """The document, if it is within the limits and valid."""
    return (_prepare_cached if len(query) <= LONGEST_CACHED else _prepare)(query, max_depth)


def _prepare(query: str, max_depth: int) -> DocumentNode:
    try:
        document = parse(query, max_tokens=MOST_TOKENS)
        check_shape(document, max_depth)
        errors = validate(CORE_SCHEMA, document, max_errors=20)
    except GraphQLSyntaxError as error:
        too_long = error.message.endswith("Parsing aborted.")  # Too many tokens, or nested too deeply.
        raise Refused([error], LimitExceeded.code if too_long else "GRAPHQL_PARSE_FAILED") from error
    except RecursionError as error:
        raise Refused([GraphQLError("the operation is nested too deeply")], LimitExceeded.code) from error
    except LimitExceeded as error:
        raise Refused([GraphQLError(str(error))], error.code) from error
    if errors:
        raise Refused(errors, "GRAPHQL_VALIDATION_FAILED")
    return document


_prepare_cached = lru_cache(maxsize=512)(_prepare)


async def run(
    document: DocumentNode, context: Context, variables: dict[str, Any] | None, operation_name: str | None
) -> dict[str, Any]:
    pending = execute(
        CORE_SCHEMA, document, context_value=context, variable_values=variables, operation_name=operation_name
    )
    result = await pending if isinstance(pending, Awaitable) else pending
    if not result.errors:
        return {"data": result.data}
    if result.data is None and not any(error.path for error in result.errors):
        raise Refused(result.errors, "INVALID_INPUT")
    return {"data": result.data, "errors": [_field_error(error) for error in result.errors]}


def _field_error(error: GraphQLError) -> dict[str, Any]:
    cause = error.original_error
    if isinstance(cause, ThroughlineError):
        return _formatted(error, str(cause), cause.code)
    if isinstance(cause, GraphQLError) and error.message.startswith("Argument"):
        return _formatted(error, error.message, "INVALID_INPUT")
    log.error("Unexpected error at %s", error.path, exc_info=cause or error)
    return _formatted(error, "Unexpected error. The gateway's log has the details.", "INTERNAL")


def _formatted(error: GraphQLError, message: str, code: str) -> dict[str, Any]:
    # A message may repeat the input, which can be huge or not even Unicode.
    shown = message[:LONGEST_MESSAGE].encode(errors="replace").decode()
    return {**error.formatted, "message": shown, "extensions": {"code": code}}

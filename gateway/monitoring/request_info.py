"""Details of the current request, collected while it is served, for its log line and its span."""

from contextvars import ContextVar
from dataclasses import dataclass, field

from graph.model.records import Scope


@dataclass(slots=True)
class RequestInfo:
    workspace: str | None = None
    actor: str | None = None
    operation: str | None = None
    status: int | None = None
    trace_id: str | None = None
    errors: set[str] = field(default_factory=set)  # Their codes.
    variables: object = field(default=None, repr=False)  # Only so that the log can leave them out of a message.


request_info: ContextVar[RequestInfo | None] = ContextVar("request_info", default=None)


def note_caller(scope: Scope) -> None:
    if current := request_info.get():
        current.workspace, current.actor = scope.workspace, scope.actor


def note_operation(name: str, variables: object) -> None:
    if current := request_info.get():
        current.operation, current.variables = name, variables


def note_error(code: str) -> None:
    if current := request_info.get():
        current.errors.add(code)

"""Spans of a trace, for every layer. They cost nothing outside a request that is being traced."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar

Attributes = Mapping[str, str | int]
Opener = Callable[[str, Attributes], AbstractContextManager[object]]

opener: ContextVar[Opener | None] = ContextVar("opener", default=None)

_NOTHING = nullcontext()


def span(name: str, attributes: Attributes | None = None) -> AbstractContextManager[object]:
    """Names and attributes leave the machine, so they never hold a user's text."""
    open_ = opener.get()
    return open_(name, attributes or {}) if open_ else _NOTHING


def statement_span(name: str) -> AbstractContextManager[object]:
    return span(f"cypher {name}", {"db.system.name": "neo4j", "db.query.summary": name})

"""Kubernetes' OWNERS and OWNERS_ALIASES files. A folder's owners are its approvers and those of the folders above."""

import posixpath
import re
from dataclasses import dataclass
from typing import NamedTuple

from graph.model.errors import InvalidInput
from ingest.parse.markdown import Span
from ingest.parse.yaml_values import Value, parse
from ingest.sources.code.layout import ancestors, is_first_party

OWNERS, ALIASES = "OWNERS", "OWNERS_ALIASES"

_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,99}")
_SETTINGS = frozenset({"approvers", "reviewers", "filters", "options", "labels", "emeritus_approvers"})


class Named(NamedTuple):
    """Where a login or an alias is listed."""

    written: str
    path: str
    span: Span


@dataclass(frozen=True, slots=True)
class OwnersFile:
    approvers: dict[str, Named]  # By their names in lower case.
    inherits: bool
    other_filters: list[str]  # The patterns of files that have approvers of their own.


def is_owners_file(path: str) -> bool:
    return path == ALIASES or (posixpath.basename(path) == OWNERS and is_first_party(path))


def read_owners(path: str, text: str) -> OwnersFile:
    """Raises InvalidInput for any other format, such as Chromium's."""
    root = parse(text, 1)
    if root.node is not None and _SETTINGS.isdisjoint(root.fields):
        raise InvalidInput("it is not in Kubernetes' format, which is YAML with a list of `approvers`")
    filters = root["filters"].fields
    approvers = _names(path, root["approvers"]) or _names(path, root["filters"][".*"]["approvers"])
    others = [pattern for pattern, settings in filters.items() if pattern != ".*" and settings["approvers"].each()]
    return OwnersFile(approvers, root["options"]["no_parent_owners"].word.lower() != "true", others)


def read_aliases(text: str) -> dict[str, dict[str, Named]]:
    """The members of each alias."""
    return {name.lower(): _names(ALIASES, members) for name, members in parse(text, 1)["aliases"].fields.items()}


def approvers_of(folder: str, files: dict[str, OwnersFile]) -> dict[str, Named]:
    """`files` are by folder. Of two that list the same name, the nearer is cited."""
    found: dict[str, Named] = {}
    for place in dict.fromkeys((folder, *ancestors(folder), "")):
        if file := files.get(place):
            found = file.approvers | found
            if not file.inherits:
                break
    return found


def _names(path: str, listed: Value) -> dict[str, Named]:
    names = ((one.word.removeprefix("@"), one) for one in listed.each())
    return {name.lower(): Named(name, path, one.span) for name, one in names if _NAME.fullmatch(name)}

"""Folders of a repository, and which of them hold its own code."""

import posixpath
from collections.abc import Iterable, Iterator
from functools import lru_cache

from ingest.sources.files.pages import FOREIGN_FOLDERS

_COPIES = FOREIGN_FOLDERS | {"vendor"}  # Of other projects.
_TEST_INPUTS = frozenset({"testdata", "fixtures", "__fixtures__"})
_SHOWCASES = _TEST_INPUTS | {
    "example",
    "examples",
    "samples",
    "demos",
    "playground",
    "test",
    "tests",
    "__tests__",
    "e2e",
}


def ancestors(path: str) -> Iterator[str]:
    """The folders that hold a path, nearest first, short of the root."""
    while path := path.rpartition("/")[0]:
        yield path


def folders_of(paths: Iterable[str]) -> set[str]:
    return {folder for parent in {posixpath.dirname(path) for path in paths} for folder in ancestors(f"{parent}/.")}


def is_foreign(path: str) -> bool:
    """Whether it lies in a copy of another project, or in a tool's hidden folder."""
    return any(name in _COPIES or (name[:1] == "." and name != ".github") for name in path.split("/")[:-1])


def is_test_input(path: str) -> bool:
    return not _TEST_INPUTS.isdisjoint(path.split("/")[:-1])


def is_showcase(path: str) -> bool:
    """Whether it lies among examples or tests, whose folders are named for the feature that they show."""
    return not _SHOWCASES.isdisjoint(path.split("/")[:-1])


@lru_cache(maxsize=2**14)
def is_first_party(path: str) -> bool:
    return not (is_foreign(path) or is_test_input(path))

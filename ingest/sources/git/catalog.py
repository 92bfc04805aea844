"""The Backstage catalog in a repository's tree: its catalog-info files, and the files that their Locations name."""

from collections.abc import Container, Generator, Iterable
from fnmatch import fnmatchcase

from graph.model.errors import InvalidInput
from ingest.connector import Context, Item
from ingest.sources.backstage.catalog import MAX_BYTES, Catalog, is_catalog_name
from ingest.sources.backstage.entities import Repository
from ingest.sources.git.checkout import Checkout
from ingest.sources.git.tree import Tree


def catalog_items(
    checkout: Checkout, tree: Tree, paths: Iterable[str], components: Container[str], context: Context
) -> Generator[Item]:
    def matching(pattern: str) -> list[str]:
        if pattern in tree.files:
            return [pattern]
        if "**/" in pattern:
            spellings = pattern.replace("**/", "*/"), pattern.replace("**/", "")
            return [path for path in tree.files if any(fnmatchcase(path, one) for one in spellings)]
        return [path for path in tree.files if path.count("/") == pattern.count("/") and fnmatchcase(path, pattern)]

    def load(path: str) -> bytes:
        if path not in tree.files:
            raise InvalidInput("the repository has no such file")
        data = prefetched.pop(path, None) or next(tree.read([path], MAX_BYTES))[1]
        if isinstance(data, InvalidInput):
            raise data
        return data

    starts = sorted(filter(is_catalog_name, paths))
    # The small ones come in one call to git.
    prefetched = {path: data for path, data in tree.read(starts, 2**16) if isinstance(data, bytes)}
    repository = Repository(checkout.origin, checkout.remote, components)
    yield from Catalog(checkout.origin, context, load, matching, repository).items(starts)

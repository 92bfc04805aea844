"""The kinds of alias, and the form in which aliases are compared."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache

NAME = "canonical_name"  # An entity's name or a document's title. Never identifies.
PATH = "path"  # A path inside a repository or folder, with no slash at either end. Never identifies.
SHORT = "short"  # A form that needs context, such as "#12" or a directory's last part. Never identifies.
MODEL = "llm"  # A name that a language model read in a text. Never identifies, and no rule links by it.

EMAIL = "email"
GITHUB = "github"  # A login or "org/team"; a leading @ is ignored.
GITLAB = "gitlab"  # A username or "group/subgroup".
ITEM = "item"  # An issue or pull request with its repository: "github.com/owner/repo#12".
TICKET = "ticket_key"  # "ENG-42"
COMMIT = "commit"  # A whole hash.
URL = "url"
REPO_URL = "repo_url"  # A normalised remote: "github.com/owner/repo".
PACKAGE = "package"  # A published package with its ecosystem: "npm:react".
REF = "ref"  # Any other name that is unique in a workspace, such as a file with its origin.

# People, or teams, that share one of these are the same. Sources add theirs with `register_account_types`.
ACCOUNT_TYPES = {EMAIL, GITHUB, GITLAB, "handle"}
# Old links go on using these after a move, so one that its source no longer gives is kept, as a former address.
ADDRESS_TYPES = frozenset({ITEM, TICKET, COMMIT, URL, REPO_URL, PACKAGE, REF})
# A placeholder is resolved to the entity that has one of these.
IDENTIFYING_TYPES = ACCOUNT_TYPES | ADDRESS_TYPES

KEY_LENGTH = 1000  # Code points; a Neo4j index key holds about 8 kB.


def register_account_types(types: Iterable[str]) -> None:
    """Call it before the graph is opened."""
    ACCOUNT_TYPES.update(types)
    IDENTIFYING_TYPES.update(ACCOUNT_TYPES)


@lru_cache(maxsize=16384)
def alias_key(value: str) -> str:
    """The value without what people vary: case, width, spacing, a leading @, a URL's scheme, outer slashes."""
    key = " ".join(unicodedata.normalize("NFKC", value).casefold().split())
    bare = key.removeprefix("https://").removeprefix("http://")
    if bare != key:
        bare = bare.removeprefix("www.")
    return (bare.removeprefix("@").removeprefix("./").strip("/") or key)[:KEY_LENGTH]

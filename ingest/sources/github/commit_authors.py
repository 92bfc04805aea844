"""Joins commit addresses to accounts. GitHub names a commit's account only if that has verified the address."""

from collections.abc import Iterator
from itertools import islice

from graph.model import aliases
from graph.model.drafts import Alias, Batch, EntityDraft, Key
from graph.model.errors import InvalidInput, NotFound
from ingest.connector import Item
from ingest.enrich.people import NAME_LENGTH, Signature
from ingest.parse.service_records import Record
from ingest.sources.github.api import Api
from ingest.sources.github.fields import Text, at_path
from ingest.sources.github.places import SOURCE

MAX_PAGES = 100  # Of the latest commits, in one run.


class _Commit(Record):
    login: Text = at_path("author", "login")
    name: Text = at_path("commit", "author", "name")
    email: Text = at_path("commit", "author", "email")


def commit_authors(api: Api, name: str, remote: str, since: str | None) -> Iterator[Item]:
    """A person for each address, who has the account too and so ties the two together."""
    people: dict[Key, EntityDraft] = {}
    try:
        for page in islice(api.pages(f"/repos/{name}/commits", since=since), MAX_PAGES):
            for one in map(_Commit.parse, page.records):
                if one.login and one.email and not Signature(one.name, one.email).login:
                    key = Key("person", SOURCE, f"{remote}:{one.email.lower()}")
                    known = Alias(aliases.EMAIL, one.email.lower()), Alias(aliases.GITHUB, one.login)
                    people.setdefault(
                        key, EntityDraft(key, one.name[:NAME_LENGTH] or one.login, known, container=remote)
                    )
    except (InvalidInput, NotFound):  # The repository is empty.
        return
    if people:
        yield Batch(entities=list(people.values()), origin=remote)

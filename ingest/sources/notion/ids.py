"""Notion's ids, which are the same in an export's file names, in URLs and in the API."""

import hashlib
import re

from graph.model import aliases
from graph.model.drafts import Alias, Key
from graph.model.errors import InvalidInput

SOURCE = "notion"
UNTITLED = "Untitled"

_ID = re.compile(r"\w{1,64}", re.ASCII)


def plain_id(written: object) -> str:
    """Without the API's dashes. It is safe in a URL's path."""
    bare = written.strip().replace("-", "").lower() if isinstance(written, str) else ""
    if not _ID.fullmatch(bare):
        raise InvalidInput("it has no id" if written is None else f"{str(written)[:80]!r} is not an id")
    return bare


def made_id(origin: str) -> str:
    """An id made from the origin, for a file whose name no longer holds one."""
    return f"file:{hashlib.sha256(origin.encode()).hexdigest()[:32]}"


def page_key(id_: str) -> Key:
    """Of a page, a database or a row."""
    return Key("page", SOURCE, id_)


def note_key(name: str) -> Key:
    return Key("note", SOURCE, name)


def notion_alias(page_id: str) -> Alias:
    return Alias(aliases.REF, f"notion:{page_id.replace('-', '').lower()}")


def page_url(id_: str) -> str:
    return f"https://www.notion.so/{id_}"

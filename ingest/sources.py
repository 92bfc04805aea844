"""Finds the connector for a source."""

import os

from graph.errors import InvalidInput
from ingest.connector import Connector, Context, Reading
from ingest.connectors import folder, repository
from ingest.git.remotes import without_credentials
from ingest.text import clean

# The first to recognise a source reads it, so the most particular come first.
CONNECTORS: tuple[Connector, ...] = (repository.recognise, folder.recognise)
EXPECTED = "a folder, a Markdown or text file, or a git repository's path or URL"


def open_source(source: str, context: Context) -> Reading:
    if not source.strip() or "\0" in source:
        raise InvalidInput(f"the source is empty or holds a NUL; give {EXPECTED}")
    source = os.path.expanduser(source)
    for recognise in CONNECTORS:
        if reading := recognise(source, context):
            return reading
    shown = clean(without_credentials(source))
    try:
        os.stat(source)
    except FileNotFoundError as error:
        raise InvalidInput(f"{shown} does not exist; give {EXPECTED}") from error
    except OSError as error:
        raise InvalidInput(f"{shown} cannot be read ({error.strerror})") from error
    raise InvalidInput(f"{shown} is not a kind of source that can be imported; give {EXPECTED}")

"""The kinds of file that are known by their content, whether given alone or found in a folder."""

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

from graph.errors import InvalidInput
from ingest.connector import Context, FileFormat, FolderFormat, Item, Problem, SourceFile
from ingest.connectors.graph_tsv import GRAPH_TSV, GRAPH_VECTORS
from ingest.pages import is_page

HEAD_BYTES = 64 * 2**10  # What a format is shown of a file.

# The first to recognise a file reads it, so the most particular come first.
FORMATS: tuple[FileFormat, ...] = (
    GRAPH_TSV,
    GRAPH_VECTORS,
)
FOLDER_FORMATS: tuple[FolderFormat, ...] = ()
EXPECTED_FILES = ", ".join(each.expected for each in FORMATS if each.expected)


def format_of(file: Path) -> FileFormat | None:
    """The format of a regular file. Of pages only `.txt` can have one, since spreadsheets save tables so."""
    if is_page(file.name) and file.suffix.lower() != ".txt":
        return None
    with file.open("rb") as stream:
        head = stream.read(HEAD_BYTES)
    return next((each for each in FORMATS if each.sniff(file.name, head)), None)


def read_records(file: SourceFile, format_: FileFormat, context: Context) -> Generator[Item]:
    """The file's items, with its name in each problem. Raises InvalidInput if it cannot be read at all."""
    try:
        for item in format_.read(file, context):
            yield replace(item, message=f"{file.name}: {item.message}") if isinstance(item, Problem) else item
    except OSError as error:
        raise InvalidInput(f"it cannot be read ({error.strerror})") from error

"""A folder of Markdown, text and files of a known format, or one such file."""

import os
from collections import Counter
from collections.abc import Generator
from dataclasses import dataclass, field
from pathlib import Path

from graph.drafts import Batch
from graph.errors import InvalidInput
from ingest.connector import (
    Context,
    Expected,
    FileFormat,
    Item,
    Listed,
    ListedFiles,
    Problem,
    Reading,
    SourceFile,
    local_origin,
)
from ingest.formats import EXPECTED_FILES, format_of, read_records
from ingest.links import PAGE_SUFFIXES, Shelf
from ingest.origins import file_origin
from ingest.pages import FOREIGN_FOLDERS, is_page, page_key, read_page
from ingest.text import MAX_FILE_BYTES, check_size, clean

SOURCE = "files"
_EXPECTED = f"what is read is Markdown or text ({', '.join(PAGE_SUFFIXES)}), {EXPECTED_FILES}"


@dataclass(slots=True)
class _Listing:
    """Paths are relative to the folder, with forward slashes."""

    pages: dict[str, Path] = field(default_factory=dict)
    formatted: dict[str, tuple[Path, FileFormat]] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)  # With the reason.
    others: Counter[str] = field(default_factory=Counter)  # By extension.
    paths: set[str] = field(default_factory=set)  # Of every file, read or not.
    complete: bool = True


def recognise(source: str, context: Context) -> Reading | None:
    path = Path(os.path.realpath(source))
    if os.path.isdir(path):
        origin = context.origin or local_origin(path)
        return Reading(clean(source), "folder", origin, _read_folder(path, origin, context))
    if not os.path.isfile(path):
        return None
    try:
        format_ = format_of(path)
    except OSError as error:
        raise InvalidInput(f"{clean(source)} cannot be read ({error.strerror})") from error
    # A file has the ids that it would have if its folder were imported.
    if format_:
        name = clean(path.name)
        file = SourceFile(path, name, context.origin or file_origin(local_origin(path.parent), name))
        return Reading(clean(source), format_.kind, file.origin, _read_formatted(file, format_, context))
    if is_page(path.name):
        origin = context.origin or local_origin(path.parent)
        return Reading(clean(source), "file", origin, _read_file(path, origin))
    return None


def _read_file(file: Path, origin: str) -> Generator[Item]:
    name = clean(file.name)
    yield Expected(1)
    try:
        yield from _page(file, name, origin, Shelf([name]))
    except InvalidInput as error:
        raise InvalidInput(f"{name} cannot be imported: {error}") from error


def _read_formatted(file: SourceFile, format_: FileFormat, context: Context) -> Generator[Item]:
    try:
        yield from read_records(file, format_, context)
    except InvalidInput as error:
        raise InvalidInput(f"{file.name} cannot be imported: {error}") from error


def _read_folder(root: Path, origin: str, context: Context) -> Generator[Item]:
    listing = _list(root, context)
    shelf = Shelf(listing.pages)
    yield Expected(len(listing.pages))
    for path, reason in sorted(listing.refused.items()):
        yield Problem(f"{path}: {reason}", skipped=1, spares=page_key(SOURCE, origin, path))
    for path, file in sorted(listing.pages.items()):
        try:
            yield from _page(file, path, origin, shelf)
        except InvalidInput as error:
            yield Problem(f"{path}: {error}", skipped=1, spares=page_key(SOURCE, origin, path))
    for path, (file, format_) in sorted(listing.formatted.items()):
        try:
            yield from read_records(SourceFile(file, path, file_origin(origin, path)), format_, context)
        except InvalidInput as error:
            yield Problem(f"{path}: {error}", skipped=1)
    if listing.others:
        kinds = ", ".join(f"{count} {kind}" for kind, count in listing.others.most_common(8))
        yield Problem(f"other files were skipped ({kinds}): {_EXPECTED}", skipped=listing.others.total(), harmless=True)
    elif not (listing.pages or listing.formatted):
        yield Problem(f"the folder has nothing to import: {_EXPECTED}")
    if listing.complete:
        yield Listed(origin, SOURCE, frozenset({"doc"}))
        yield ListedFiles(origin, frozenset(listing.paths))


def _page(file: Path, path: str, origin: str, shelf: Shelf) -> Generator[Item]:
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"it cannot be read ({error.strerror})") from error
    check_size(len(data))
    draft, warnings = read_page(data, SOURCE, origin, path, shelf)
    yield from (Problem(f"{path}: {warning}") for warning in warnings)
    yield Batch(documents=[draft], origin=origin)


def _list(root: Path, context: Context) -> _Listing:
    work_dir = Path(os.path.realpath(context.work_dir))
    listing = _Listing()
    folders = [root]
    while folders and not context.stopped.is_set():
        folder = folders.pop()
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
            for entry in entries:
                if entry.name.startswith(".") or entry.name in FOREIGN_FOLDERS:
                    continue
                file = folder / entry.name
                if not entry.is_dir(follow_symlinks=False):
                    _note(listing, entry, file, root)
                elif file not in (work_dir, work_dir.parent) and not _is_environment(file):
                    folders.append(file)
        except OSError as error:
            if folder == root:
                raise InvalidInput(f"{clean(str(root))} cannot be listed ({error.strerror})") from error
            listing.complete = False
            reason = f"the folder cannot be listed ({error.strerror}), so this import removes nothing"
            listing.refused[_relative(folder, root)] = reason
    listing.complete &= not folders
    return listing


def _note(listing: _Listing, entry: os.DirEntry[str], file: Path, root: Path) -> None:
    path = _relative(file, root)
    listing.paths.add(path)
    try:
        format_ = format_of(file) if entry.is_file(follow_symlinks=False) else None
    except OSError as error:
        listing.refused[path] = f"it cannot be read ({error.strerror})"
        return
    if format_:
        listing.formatted[path] = file, format_
    elif entry.is_symlink():
        if not os.path.exists(file):
            listing.refused[path] = "it is a symbolic link that leads nowhere, or in a loop"
        elif Path(os.path.realpath(file)).is_relative_to(root):
            listing.refused[path] = "it is a symbolic link; files are read only under their own names"
        else:
            listing.refused[path] = "it is a symbolic link out of the folder; import its target by itself"
    elif not is_page(entry.name):
        listing.others[clean(file.suffix.lower()) or "without an extension"] += 1
    elif not entry.is_file():
        listing.refused[path] = "it is not a regular file"
    else:
        listing.pages[path] = file


def _relative(file: Path, root: Path) -> str:
    return clean(file.relative_to(root).as_posix())


def _is_environment(folder: Path) -> bool:
    return os.path.exists(folder / "pyvenv.cfg") or os.path.exists(folder / "conda-meta")

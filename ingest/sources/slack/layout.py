"""The files of a Slack export: its lists of people and channels, and a folder of days for each channel."""

import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from graph.model.errors import InvalidInput
from ingest.connector import Problem
from ingest.parse.json_records import first_keys, json_records
from ingest.payloads import Json
from ingest.text import clean

USER_LISTS = ("org_users.json", "users.json")
CHANNEL_LISTS = ("channels.json", "groups.json", "mpims.json", "dms.json")

_DAY = re.compile(r"(\d{4}-\d\d-\d\d)\b.*\.json", re.IGNORECASE)
_HEAD_BYTES = 16 * 2**10
_FOLDERS_TRIED = 20
_WRAPPERS = ("messages", "members", "channels")  # Tools that call the API save its answer around the list.


class Entries(NamedTuple):
    """What a folder holds, by names in lower case. Symbolic links lead out of an export, so they are not followed."""

    files: dict[str, Path]
    folders: list[Path]

    @classmethod
    def of(cls, folder: Path) -> "Entries":
        with os.scandir(folder) as scan:
            entries = sorted(
                (one for one in scan if not one.name.startswith((".", "__MACOSX"))), key=lambda one: one.name
            )
        return cls(
            {one.name.lower(): Path(one.path) for one in entries if one.is_file(follow_symlinks=False)},
            [Path(one.path) for one in entries if one.is_dir(follow_symlinks=False)],
        )

    def days(self) -> list[Path]:
        return [path for name, path in self.files.items() if _DAY.fullmatch(name)]


def is_export(folder: Path) -> bool:
    try:
        top = Entries.of(folder)
        if not top.files.keys() & CHANNEL_LISTS:
            return False
        if any(_keys(top.files[name]) >= {"team_id", "profile"} for name in top.files.keys() & USER_LISTS):
            return True
        days = (day for one in top.folders[:_FOLDERS_TRIED] for day in Entries.of(one).days()[:2])
        return any({"ts", "type"} <= _keys(day) for day in days) or any(
            _keys(top.files[name]) >= {"creator", "is_archived", "purpose"} for name in top.files.keys() & CHANNEL_LISTS
        )
    except OSError:
        return False


def _keys(file: Path) -> frozenset[str]:
    with file.open("rb") as stream:
        return first_keys(stream.read(_HEAD_BYTES))


def workspaces(root: Path) -> list[Entries]:
    """The export's top and, for an Enterprise Grid organisation, that of each workspace under `teams`."""
    top = Entries.of(root)
    inner = [Entries.of(team) for one in top.folders if one.name == "teams" for team in Entries.of(one).folders]
    return [top, *(one for one in inner if one.files.keys() & CHANNEL_LISTS)]


def folder_key(name: str) -> str:
    """Normalises a folder's name, since unzipping may change its case, normal form or code page."""
    with suppress(UnicodeError):
        name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name).casefold()


def records_in(file: Path, root: Path) -> Iterator[tuple[str, Json] | Problem]:
    """Each object with its place. A file that cannot be read at all is one Problem."""
    shown = clean(file.relative_to(root).as_posix())
    try:
        if not file.stat().st_size:
            raise InvalidInput("it is empty")
        for found in json_records(file):
            if isinstance(found, Problem):
                yield Problem(f"{shown}: {found.message}", found.skipped)
                continue
            place, value = found
            for where, one in _unwrapped(f"{shown}: {place}", value):
                yield (where, one) if isinstance(one, Mapping) else Problem(f"{where}: it is not a JSON object", 1)
    except InvalidInput as error:
        yield Problem(f"{shown}: {error}", skipped=1)
    except OSError as error:
        yield Problem(f"{shown}: it cannot be read ({error.strerror})", skipped=1)


def _unwrapped(place: str, value: object) -> list[tuple[str, object]]:
    if isinstance(value, Mapping) and not value.keys() & {"id", "ts"}:
        for name in _WRAPPERS:
            if isinstance(value.get(name), list):
                return [(f"{place}, record {number}", one) for number, one in enumerate(value[name], 1)]
    return [] if value is None else [(place, value)]

"""Recognises a renamed source by its contents.

A source's records have ids inside its origin, which comes from its path or from an upload's name. So when that origin
is new, the first records are looked for in the stored origins. If one of them holds the same, the source was renamed
or downloaded again, and it is read under that origin. All of this runs in the reading's thread, and blocks.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from graph.model.errors import InvalidInput
from graph.read.origins import OriginSize
from ingest.connector import Context, Item, Problem, Reading
from ingest.origins import file_origin, lies_in
from ingest.sources.files.similarity import (
    Sample,
    Similarity,
    after,
    sampled,
    similarities,
    similarity_to,
    stored_openings,
    stored_origins,
)

MOST_COMPARED = 50  # Files that have left a folder, with one that is new in it.
ADVICE = "If it is that source, give it that origin (--origin); to keep both, give it a new origin"

_NAME = re.compile(r"([^:/]*?)(?:-[0-9a-f]{8})?$")  # Of an origin: its last part, without the digest of its path.
_DOWNLOAD_NUMBER = re.compile(r"(?: ?\((\d+)\)| (\d))(?=(?:\.\w+)*$)")

Read = Callable[[str], Generator[Item]]  # Reads a file under the origin that it is given.


def identified(open_: Callable[[Context], Reading], context: Context, replace_unrelated: bool) -> Reading:
    """Opens the source under the origin that already holds it, if one does. Raises InvalidInput if that is in doubt."""
    paths = context.query(lambda graph, scope: graph.origins(scope).paths()) or {}
    context = replace(context, origins_by_path={path: origin for origin, path in paths.items()})
    reading = open_(context)
    origin, path = reading.origin, reading.path
    if not (context.origin_is_derived or (path and not context.origin)) or (path and paths.get(origin) == str(path)):
        return reading
    stored = stored_origins(context)
    is_taken = any(lies_in(one.origin, {origin}) for one in stored)
    if not stored or (is_taken and path and origin not in paths):
        return reading

    sample, items = sampled(origin, reading.items)
    try:
        known = _NewSource(sample, path, paths, context).origin(stored, is_taken and not replace_unrelated)
    except InvalidInput:
        items.close()
        raise
    if known == origin:
        return replace(reading, items=items)
    items.close()
    if path:
        reading = open_(replace(context, origins_by_path={**context.origins_by_path, str(path): known}))
    else:
        reading = open_(replace(context, origin=known))
    note = Problem(f"it holds what {known} held, so it was imported as that source")
    return replace(reading, items=after([note], reading.items))


@dataclass(frozen=True, slots=True)
class _NewSource:
    """A source at a new path, or an upload."""

    sample: Sample
    path: Path | None
    paths: Mapping[str, str]  # Where each stored origin was last read from.
    context: Context

    def origin(self, stored: list[OriginSize], is_taken: bool) -> str:
        """The origin to read the source under. `is_taken` means that its default origin already holds records."""
        own, found = self.sample.origin, similarities(self.sample, stored, self.context)
        if not self.sample.words or (is_taken and not self.sample.prunes):
            return own
        if any(one.origin == own and self._updates(one) for one in found):
            self._check_not_older(own)
            return own
        related = [one for one in found if one.origin != own and self._is_related(one)]
        if related:
            best = related[0]
            if reason := self._ambiguity(best, related[1:]):
                raise InvalidInput(
                    f"{best.shared:,} of its records seem to be stored already as {best.origin}, but {reason}. {ADVICE}"
                )
            self._check_not_older(best.origin)
            return best.origin
        if is_taken:
            raise InvalidInput(
                f"{own} already holds something else, which this would replace; give this one another name or origin, "
                "or confirm the removals to replace it"
            )
        self._check_not_inside()
        return own

    def _updates(self, own: Similarity) -> bool:
        """Under the same name, it is enough that the two are not unrelated. One record may be rewritten whole."""
        is_single = len(self.sample.words) == 1 and own.of_stored >= 1
        return is_single or (own.alike > 0 and max(own.of_new, own.of_stored) >= 1 / 3)

    def _is_related(self, one: Similarity) -> bool:
        """Unrelated files have the ids 1, 2 and 3 in common, and unrelated folders a page or two."""
        least, most = sorted((one.of_new, one.of_stored))
        if not one.shared:
            return False
        if least >= 2 / 3 and is_numbered_copy(self.sample.origin, one.origin):
            return True
        alike = one.alike / one.shared
        return alike >= 1 / 4 and most >= 1 / 3 and (one.alike > 2 or alike * least >= 1 / 2)

    def _ambiguity(self, best: Similarity, others: list[Similarity]) -> str | None:
        old_path, is_download = self.paths.get(best.origin), is_numbered_copy(self.sample.origin, best.origin)
        if not is_same_source(best, is_download):
            return "the two differ too much to be sure that they are one source"
        if rival := next((one for one in others if is_same_source(one) and one.identical == best.identical), None):
            return f"as many are stored as {rival.origin}"
        is_snapshot = self.path is None or self.path.name.lower().endswith((".zip", ".tar", ".gz", ".tgz"))
        if old_path and os.path.exists(old_path) and not (is_snapshot or is_download):
            return f"that is still at {old_path}, so this may be a copy that will differ from it"
        return None

    def _check_not_older(self, origin: str) -> None:
        if self.path and self.path.is_file() and (last := Path(self.paths.get(origin, self.path))).is_file():
            is_earlier = self.path.stat().st_mtime < last.stat().st_mtime
            if is_earlier and _download_number(self.path.name) <= _download_number(last.name):
                raise InvalidInput(
                    f"{origin} was last read from {last}, which is newer. To go back, give this one that origin"
                )

    def _check_not_inside(self) -> None:
        """Refuses part of a stored source, since a second copy would lack its audience and erasures."""
        if not self.path:
            return
        for folder in self.path.parents:
            if around := self.context.origins_by_path.get(str(folder)):
                inside = file_origin(around, f"{self.path.relative_to(folder).as_posix()}/")
                own = file_origin(self.sample.origin, "")
                keys = [key._replace(source_id=inside + key.source_id.removeprefix(own)) for key in self.sample.words]
                if stored_openings(self.context, keys):
                    raise InvalidInput(
                        f"it is part of {folder}, which is imported already as {around}; import that folder"
                    )


def is_same_source(one: Similarity, is_download: bool = False) -> bool:
    """Whether two differently named sources are one. Most texts must be identical, since templates look alike."""
    return one.has_same_ids and (one.alike > 0 if is_download else one.identical * 3 >= one.shared * 2)


def is_numbered_copy(origin: str, other: str) -> bool:
    """A browser numbers what it downloads again, as in `handbook (1).zip`."""
    names = {_NAME.findall(one)[0] for one in (origin, other)}
    return len(names) == 2 and len({_DOWNLOAD_NUMBER.sub("", name) for name in names}) == 1


def _download_number(name: str) -> int:
    found = _DOWNLOAD_NUMBER.search(name)
    return int(found[1] or found[2]) if found else 0


def earlier_downloads(origin: str, readers: Mapping[str, Read]) -> dict[str, str]:
    """The files of a folder that a later download beside them replaces, each with the path of that one."""
    families: dict[str, list[str]] = defaultdict(list)
    for path in sorted(readers, key=_download_number):
        families[_DOWNLOAD_NUMBER.sub("", path)].append(path)

    def sample_of(path: str) -> Sample:
        sample, items = sampled(file_origin(origin, path), readers[path](file_origin(origin, path)))
        with closing(items):
            return sample

    replaced: dict[str, str] = {}
    for *earlier, last in families.values():
        with suppress(InvalidInput):
            if earlier and (newest := sample_of(last)).prunes:
                same = [path for path in earlier if is_same_source(similarity_to(newest, sample_of(path)), True)]
                replaced |= dict.fromkeys(same, last)
    return replaced


def under_former_name(origin: str, read: Read, gone: list[OriginSize], context: Context) -> tuple[str, Generator[Item]]:
    """For a file that is new in its folder: it keeps the origin of a file that has `gone`, if it holds the same."""
    if len(gone) > MOST_COMPARED:  # A folder of them has moved, and each has kept its own name.
        gone = [one for one in gone if _NAME.findall(one.origin)[0] == _NAME.findall(origin)[0]][:MOST_COMPARED]
    sample, items = sampled(origin, read(origin))
    found = similarities(sample, gone, context)
    if not (found and is_same_source(found[0], is_numbered_copy(origin, found[0].origin))):
        return origin, items
    items.close()
    return found[0].origin, read(found[0].origin)

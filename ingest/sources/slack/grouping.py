"""Groups Slack's messages into documents. Exports and events may come in any order."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial

from graph.model.drafts import Key
from ingest.connector import Context
from ingest.payloads import Json, Part, Payload
from ingest.sources.chat import MESSAGE, chat_key, hour_of, moved_parts
from ingest.sources.slack.directory import DELETED, NAMED_IN, PLACES, Directory
from ingest.sources.slack.documents import document, is_thread
from ingest.sources.slack.mrkdwn import mentioned_ids, mrkdwn_of
from ingest.sources.slack.records import SOURCE, Message, instant_of
from ingest.sources.slack.updates import Update

Stored = Callable[[str], Mapping[str, Json]]  # The stored parts of a channel's thread or hour.


class Grouper:
    def __init__(self, context: Context, directory: Directory, event_id: str | None = None) -> None:
        self._recall, self._directory, self._event_id = context.recall, directory, event_id
        self._grouped: set[str] = set()

    def group(self, channel: str, updates: Sequence[Update]) -> list[Payload]:
        """One payload for each document that the updates touch. Flush the directory before yielding them."""
        directory = self._directory
        known = set(directory.listed(PLACES, channel))
        stored: Stored = cache(lambda place: self._recall(_key(channel, place)) if place in known else {})
        threads = sorted({one.thread for one in updates if one.thread})
        thread_of = {one.ts: one.thread for one in updates if one.thread} | {thread: thread for thread in threads}
        parts: dict[str, list[Part]] = {}
        starts = []
        for thread in threads:
            directory.add_to_list(PLACES, channel, thread)
            if (hour := hour_of(instant_of(thread))) in known:
                marks = parts.setdefault(hour, [])
                if start := stored(hour).get(MESSAGE + thread):
                    marks += moved_parts(thread, start["at"])
                    starts.append(Update(thread, thread, start["at"], Message.parse(start["message"])))
        for one in updates:
            if one.message is None:
                directory.add_to_list(DELETED, channel, one.ts)
        for one in (*starts, *updates):
            name = MESSAGE + one.ts
            place = thread_of.get(one.ts) or (one.ts if one.ts in known else hour_of(instant_of(one.ts)))
            if one.message is None:
                if one.thread_unknown and name not in stored(place):
                    place = _thread_holding(one, known, stored) or place
                if place in known:
                    at = max(one.at, stored(place).get(name, {}).get("at", 0))
                    parts.setdefault(place, []).append(Part(name, None, at))
            elif one.ts not in directory.listed(DELETED, channel):
                # Under one name, so that an edit replaces the whole record and a field that it drops is gone.
                parts.setdefault(place, []).append(Part(name, {"message": one.message.raw, "at": one.at}, one.at))
                directory.add_to_list(PLACES, channel, place)
                for id_ in filter(None, {one.message.speaker, *mentioned_ids(mrkdwn_of(one.message))}):
                    directory.add_to_list(NAMED_IN, id_, _key(channel, place).source_id)
        if parts:
            directory.restrict_if_private(channel)
        # Threads come first, so that a crash cannot lose a thread's first message while it moves.
        places = sorted(parts, key=lambda place: (not is_thread(place), place))
        return [self._payload(channel, place, parts[place]) for place in places]

    def affected_by_renames(self) -> Iterator[Payload]:
        """Payloads that reassemble the other stored documents in which a renamed person or channel appears."""
        stale: set[str] = set()
        for id_ in self._directory.renamed:
            stale.update(self._directory.listed(NAMED_IN, id_))
            stale.update(f"{id_}/{place}" for place in self._directory.listed(PLACES, id_))
        for source_id in sorted(stale - self._grouped):
            channel, _, place = source_id.partition("/")
            yield self._payload(channel, place, ())

    def _payload(self, channel: str, place: str, parts: Sequence[Part]) -> Payload:
        key = _key(channel, place)
        self._grouped.add(key.source_id)
        assemble = partial(document, key, self._directory)
        return Payload(key, self._directory.origin, parts, assemble, event_id=self._event_id, itemless=True)


def _thread_holding(update: Update, known: set[str], stored: Stored) -> str | None:
    earlier = (place for place in known if is_thread(place) and instant_of(place) < instant_of(update.ts))
    return next((place for place in sorted(earlier, reverse=True) if MESSAGE + update.ts in stored(place)), None)


def _key(channel: str, place: str) -> Key:
    return chat_key(SOURCE, channel, place)

"""The states of each document, from our records of it or from its rows, and the version that a citation means."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from graph.model.drafts import Batch, Citation, Claim, DocumentDraft, Key, Removal
from graph.model.errors import InvalidInput
from graph.write.documents.versions import content_hash_of
from ingest.raw.spool import Json, Spool
from ingest.sources.sql import record_drafts, row_drafts
from ingest.sources.sql.copying import marks
from ingest.sources.sql.entity_resolver import EntityResolver
from ingest.sources.sql.records import EntityRecord, EvidenceRecord, VersionRecord
from ingest.sources.sql.tables import CHUNKS, DOCUMENTS, ENTITIES
from ingest.sources.sql.texts import Text, texts_of

CLAIM = "claim"  # The spool's name for the evidence that a version itself states.
NO_TEXT = Text("", {}, None)
UNDATED = 2**62  # Later than any date.


class Documents:
    def __init__(self, spool: Spool, resolver: EntityResolver, origin: str) -> None:
        self._spool, self._resolver, self._origin = spool, resolver, origin
        self.hashes: dict[str, str] = {}  # Of the versions that have records, by id.
        self._of_rows = lru_cache(maxsize=256)(self._states_of_rows)

    def from_rows(self, key: Key) -> Batch:
        *earlier, last = (draft for _, _, draft in self._of_rows(key))
        current = replace(last, latest=True, aliases=tuple(self._resolver.aliases[key]))
        return Batch([*earlier, current], origin=self._origin)

    def _states_of_rows(self, key: Key) -> list[tuple[str, Text, DocumentDraft]]:
        """Oldest first, each with its row's id. Rows with one key are versions, and so are superseded chunks."""
        own = self._resolver.rows[key]
        rows = [row for id_ in own.documents if (row := self._spool.get(DOCUMENTS.name, id_))]
        described: Json = {}
        for id_ in own.entities:
            described |= (self._spool.get(ENTITIES.name, id_) or {}).get("metadata_json", {})
        states: list[tuple[str, Text, DocumentDraft]] = []
        for row in sorted(rows, key=lambda one: (one.get("version", 0), one.get("updated_at", 0), one["id"])):
            row = row | {"metadata_json": described | row.get("metadata_json", {})}
            texts = self._texts(row["id"])
            began = min(row.get(name, UNDATED) for name in ("occurred_at", "created_at", "updated_at"))
            for text in texts:
                draft = row_drafts.document(row, key, None if text is NO_TEXT else text.text)
                at = draft.updated_at if text is texts[-1] else began
                if states and (previous := states[-1][2].updated_at) is not None:
                    at = max(at or 0, previous + 1)
                states.append((row["id"], text, replace(draft, updated_at=None if at == UNDATED else at)))
                began = text.superseded_at or began
        return states

    def _texts(self, id_: str) -> list[Text]:
        chunks = self._spool.children(CHUNKS.name, id_)
        for chunk in chunks:
            row_drafts.needed(chunk, "id")
        return texts_of(chunks) or [NO_TEXT]

    def from_records(self, record: EntityRecord) -> Batch:
        versions = [VersionRecord(**body) for body in self._spool.children("version", record.id)]
        if not versions:
            raise InvalidInput("it has no version; export it again")
        states, was_restricted = [], any(version.audience for version in versions)
        for version in versions:
            draft = record_drafts.version(record, version, was_restricted)
            draft = replace(draft, claims=tuple(self._claims(version.id)))
            self.hashes[version.id] = content_hash_of(draft)
            states += [(at, version.version, replace(draft, updated_at=at)) for at in version.seen_at]
        drafts = [draft for *_, draft in sorted(states, key=lambda one: one[:2])]
        if self._resolver.recorded[record.id]:
            drafts.append(self._edited(record, drafts[-1]))
        key = record_drafts.key_of(record)
        known = (*record_drafts.own_aliases(record), *self._resolver.aliases.get(key, ()))
        drafts[-1] = replace(drafts[-1], aliases=known, latest=record.removed_at is None)
        return Batch(drafts, removals=[Removal(key, at) for at in record.removals], origin=self._origin)

    def _claims(self, version_id: str) -> Iterator[Claim]:
        for body in self._spool.children(CLAIM, version_id):
            one = EvidenceRecord(**body)
            start, end = (self._resolver.recorded_end(id_, one.alias_ids) for id_ in (one.from_id, one.to_id))
            if start and end:
                yield record_drafts.claim(one, start, end)

    def _edited(self, record: EntityRecord, current: DocumentDraft) -> DocumentDraft:
        """The document as its edited rows have it. Its claims stay, with the quotes that are still in the text."""
        row, now = self._spool.get(DOCUMENTS.name, record.id) or {}, marks(self._spool, DOCUMENTS, record.id) or {}
        same_text = now["parts"] == record.marks[DOCUMENTS.name]["parts"]
        text = current.text if same_text else self._texts(record.id)[-1].text

        def moved(claim: Claim) -> Claim:
            if same_text or claim.span is None:
                return claim
            at = text.find(quote := current.text[slice(*claim.span)])
            return replace(claim, span=(at, at + len(quote)) if at >= 0 else None)

        if twin := self._resolver.edited_twin(record):
            row = row | {"metadata_json": row.get("metadata_json", {}) | twin.get("metadata_json", {})}
            if (name := row_drafts.full_name(twin.get("name", record.name), record.name)) != record.name:
                row["title"] = name
        said = row_drafts.document(row, current.key, text)
        said = replace(said, unknown_audience=current.unknown_audience)
        return replace(said, document_type=current.document_type, claims=tuple(map(moved, current.claims)))

    def citation(self, row: Json) -> Citation:
        """For a row of evidence. It cites the version that has its chunk, or else its document row's last."""
        key = self._resolver.end(DOCUMENTS, row.get("document_id"))
        assert isinstance(key, Key)
        place = row.get("chunk_id"), row.get("offset_start"), row.get("offset_end")
        cited = Citation(key, row_drafts.evidence_type(row))
        if "confidence" in row:
            cited = replace(cited, confidence=row_drafts.confidence(row))
        if row["document_id"] in self._resolver.recorded:
            return self._in_records(cited, row["document_id"], place)
        states = [state for state in self._of_rows(key) if state[0] == row["document_id"]]
        _, text, draft = next((state for state in states if place[0] in state[1].chunks), states[-1])
        span = replace(text, text=draft.text).span(*place)
        return replace(cited, span=span, content_hash=content_hash_of(draft))

    def quoting(self, id_: str, words: str) -> Citation:
        """The last version of a document's row, and these words if it has them."""
        cited = self.citation({"document_id": id_, "evidence_type": "api_field"})
        if id_ in self._resolver.recorded:
            return cited
        assert isinstance(cited.document, Key)
        at = [draft for row_id, _, draft in self._of_rows(cited.document) if row_id == id_][-1].text.find(words)
        return replace(cited, evidence_type="text_span", span=(at, at + len(words))) if at >= 0 else cited

    def _in_records(self, cited: Citation, id_: str, place: tuple[str | None, int | None, int | None]) -> Citation:
        """Takes the quote from the document's chunks, and finds it in the newest recorded version that has it."""
        texts = self._texts(id_)
        text = next((one for one in texts if place[0] in one.chunks), texts[-1])
        if (span := text.span(*place)) is None:
            return cited
        quote = text.text[slice(*span)]
        for version in sorted(self._spool.children("version", id_), key=lambda one: -max(one["seen_at"])):
            nearby = version["text"].find(quote, max(0, span[0] - 1000))
            if (at := nearby if nearby >= 0 else version["text"].find(quote)) >= 0:
                return replace(cited, span=(at, at + len(quote)), content_hash=self.hashes.get(version["id"]))
        return cited

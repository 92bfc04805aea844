// What is known of each document's past: its versions without their text, and its tombstone.
UNWIND $ids AS id
OPTIONAL MATCH (t:Tombstone {id: id})
WITH id, t.erased AS erased, t.removed_at AS removals, t.absent_at AS absent_at, COLLECT {
  MATCH (v:Version {document_id: id})
  RETURN v {
    .id, .version, .content_hash, .claims_hash, .seen_at, .held, .updated_at, .occurred_at, .ingested_at,
    .previous_version_id, .chunk_count, .own_audience, .audience
  }
} AS versions
RETURN collect({id: id, erased: erased, removals: removals, absent_at: absent_at, versions: versions}) AS all_rows

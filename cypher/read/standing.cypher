// Of each [entity id, chunk ids], whether a search may show the entity, which of the chunks, and what ranking asks of it.
UNWIND $asked AS one
MATCH (e:Entity {id: one[0]})
WHERE e.workspace_id = $workspace AND e.canonical_id IS NULL AND e.placeholder IS NULL
  AND @visible(e)
  AND (e.removed_at IS NULL OR e.removed_at > $asOf) AND ($archived OR e.archived_at IS NULL OR e.archived_at > $asOf)
WITH e, COLLECT {
  UNWIND one[1] AS id
  MATCH (c:Chunk {id: id})
  WHERE c.document_id = e.id AND CASE
    WHEN $asOf IS NULL THEN c.version_id = e.version_id
    ELSE size([at IN coalesce(c.earlier_windows, []) + [c.valid_from, c.superseded_at] WHERE at <= $asOf]) % 2 = 1
      AND @visible(c)
  END
  RETURN c
} AS chunks
OPTIONAL MATCH (v:Version {id: CASE WHEN $asOf IS NULL THEN e.version_id ELSE chunks[0].version_id END})
RETURN collect([
  e.id,
  e.version_id,
  e.name,
  [c IN chunks | [c.id, CASE WHEN c.id IN $texts THEN coalesce(c.readable, c.text) ELSE '' END]],
  coalesce(v.chunk_count, 1),
  e.type,
  v.state,
  v IS NOT NULL AND EXISTS {
    MATCH (e)<-[r:SUPERSEDES]-(newer)
    WHERE r.retracted_at IS NULL AND @holds(r, $at) AND @visible(r, newer) AND newer.version_id IS NOT NULL
  },
  v.occurred_at
]) AS standing

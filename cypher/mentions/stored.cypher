// For each version: what a mention cites of it, its unretracted mentions, and what it links to by other evidence.
UNWIND $ids AS id
MATCH (v:Version {id: id})
MATCH (d:Entity {id: v.document_id})
WITH id, v, d, COLLECT {
  MATCH (e:Evidence {document_id: d.id}) WHERE e.version_id = id AND e.retracted_at IS NULL RETURN e
} AS evidence
WITH id, d.id AS document_id, v.held AS held, coalesce(v.audience, d.audience) AS audience,
  [e IN evidence WHERE e.mentioned_id IS NOT NULL | properties(e)] AS mentions,
  [e IN evidence WHERE e.asserted_by = d.id AND e.from_id = d.id | coalesce(e.edge_to_id, e.to_id)] AS linked,
  COLLECT { MATCH (c:Chunk {version_id: id}) RETURN [c.id, c.offset_end] ORDER BY c.chunk_index } AS chunks
RETURN collect({
  id: id, document_id: document_id, held: held, audience: audience, mentions: mentions, linked: linked, chunks: chunks
}) AS all_rows

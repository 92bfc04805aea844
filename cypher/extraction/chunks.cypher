// Documents that are still there, each with a run of the chunks of its current version.
UNWIND $ids AS id
MATCH (d:Entity {id: id})
WHERE d.removed_at IS NULL AND d.version_id IS NOT NULL
RETURN properties(d) AS document, COLLECT {
  MATCH (c:Chunk {version_id: d.version_id})
  WHERE c.chunk_index >= $start
  RETURN properties(c) ORDER BY c.chunk_index LIMIT $limit
} AS chunks

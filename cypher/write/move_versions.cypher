// Give versions, and their chunks, their new place in their document's history.
UNWIND $rows AS row
MATCH (v:Version {id: row.id})
SET v += row.version
WITH row
MATCH (c:Chunk {version_id: row.id})
SET c += row.chunk

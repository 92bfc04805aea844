// Record which model embedded these chunks.
UNWIND $ids AS id
MATCH (c:Chunk {id: id})
SET c.embedding_model = $model, c.embedding_version = $version

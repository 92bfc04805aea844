// Which embedding models have an index.
MATCH (s:Embeddings {id: $record})
RETURN s.revision AS revision, s.state AS state

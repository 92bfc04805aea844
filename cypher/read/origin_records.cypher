// The records of an origin that are on the record as assertions.
MATCH (e:Evidence {workspace_id: $workspace, origin: $origin})
WHERE e.record_id IS NOT NULL AND e.retracted_at IS NULL
RETURN DISTINCT e.record_id AS record_id, e.source_id AS source_id

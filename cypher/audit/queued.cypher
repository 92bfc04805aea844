// Which of these entities wait for an index.
UNWIND $ids AS id
MATCH (j:IndexJob {entity_id: id})
USING INDEX j:IndexJob(entity_id)
WHERE j.index = $index
RETURN DISTINCT id

// Those of the entities that wait to be embedded. Neo4j plans a statement on jobs again whenever their queue fills or
// empties, so this one is kept apart and small.
UNWIND $ids AS id
MATCH (j:IndexJob {entity_id: id})
USING INDEX j:IndexJob(entity_id)
WHERE j.index = 'dense' AND j.workspace_id = $workspace
RETURN collect(DISTINCT id) AS ids

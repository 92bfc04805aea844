// The oldest jobs of an index, those of one entity taken as one.
MATCH (first:IndexJob)
USING INDEX first:IndexJob(index, queued_at)
WHERE first.index = $index AND first.queued_at > 0 AND first.queued_at < $before
WITH first ORDER BY first.index, first.queued_at LIMIT $limit
WITH DISTINCT first.entity_id AS id, first.workspace_id AS workspace
CALL (id) {
  MATCH (j:IndexJob {entity_id: id})
  USING INDEX j:IndexJob(entity_id)
  WHERE j.index = $index
  RETURN max(j.generation) AS generation, max(j.chunks) AS chunks, min(j.fresh) AS fresh, max(j.space) AS space
}
WITH * WHERE generation IS NOT NULL
WITH {
  id: id, workspace_id: workspace, entity_id: id, index: $index, generation: generation, chunks: chunks, fresh: fresh,
  space: space
} AS job
RETURN collect({job: job}) AS all_rows

// A write only ever adds jobs and the indexer only deletes them, so neither waits for the other's locks.
UNWIND $jobs AS job
UNWIND job.indexes AS index
CREATE (:IndexJob {
  workspace_id: $workspace, entity_id: job.id, index: index, generation: $seq, queued_at: $now,
  chunks: job.chunks, fresh: job.fresh
})

// Queue another index's jobs for this one too.
UNWIND $jobs AS job
CREATE (:IndexJob {
  workspace_id: job.workspace_id, entity_id: job.entity_id, index: $index, generation: job.generation, queued_at: $now,
  chunks: job.chunks, fresh: false
})

// Send jobs to the back of their queue.
UNWIND $jobs AS job
MATCH (j:IndexJob {entity_id: job[0]})
USING INDEX j:IndexJob(entity_id)
WHERE j.index = job[1]
SET j.queued_at = timestamp() * 1000 + 1000

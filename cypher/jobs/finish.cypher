// Clear jobs up to the generation that was indexed. Later ones stay.
UNWIND $jobs AS job
MATCH (j:IndexJob {entity_id: job[0]})
USING INDEX j:IndexJob(entity_id)
WHERE j.index = job[1] AND j.generation <= job[2]
DELETE j

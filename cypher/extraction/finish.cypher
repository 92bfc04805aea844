// Clear a job, unless its document has been queued again. The SET locks it before that is read.
MATCH (j:ExtractJob {id: $id})
SET j.id = $id
WITH j WHERE j.generation = $generation
DELETE j

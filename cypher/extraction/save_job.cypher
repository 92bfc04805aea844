// Move a job on, unless its document has been queued again. The first SET locks it before that is read.
MATCH (j:ExtractJob {id: $id})
SET j.id = $id
WITH j WHERE j.generation = $generation
SET j += $fields

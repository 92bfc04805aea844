// Start a pass over each of these documents, in place of any that is under way.
UNWIND $ids AS id
MATCH (d:Entity {id: id})
MERGE (j:ExtractJob {id: id})
SET j = {id: id, workspace_id: $workspace, generation: coalesce(j.generation, 0) + 1, due_at: $now}

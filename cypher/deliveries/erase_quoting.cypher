// Drop the bodies that are about these documents. One that could not be parsed yet is matched by what it quotes.
UNWIND ['pending', 'dead'] AS status
MATCH (d:Delivery {status: status})
WHERE d.due_at IS NOT NULL AND d.workspace_id = $workspace
  AND (any(id IN d.subjects WHERE id IN $ids)
    OR (NOT d.understood AND any(one IN $quotes WHERE one.source = d.kind AND d.body CONTAINS one.text)))
SET d.status = 'done', d.due_at = $now
REMOVE d.body, d.error

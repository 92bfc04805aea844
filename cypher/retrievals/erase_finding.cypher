// Delete the searches that found these entities, since a query may quote what it finds, and all feedback on them.
CALL () {
  MATCH (r:Retrieval {workspace_id: $workspace})
  WHERE r.created_at IS NOT NULL AND any(id IN r.entity_ids WHERE id IN $ids)
  DELETE r
}
UNWIND $ids AS id
MATCH (f:Feedback {entity_id: id})
DELETE f

// The documents whose mention rests on a name that its entity has lost, or that too many documents now use.
CALL () {
  UNWIND $ids AS id
  MATCH (e:Evidence {mentioned_id: id})
  WHERE NOT e.phrase IN COLLECT { MATCH (a:Alias {entity_id: id}) RETURN coalesce(a.phrase, '') }
  RETURN e
  UNION
  UNWIND $uses AS use
  MATCH (e:Evidence {phrase_id: use[0]})
  WHERE e.most_documents < use[1]
  RETURN e
}
MATCH (d:Entity {id: e.document_id})
WHERE e.retracted_at IS NULL AND d.version_id = e.version_id AND d.removed_at IS NULL
RETURN DISTINCT d.id AS id

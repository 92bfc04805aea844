// Those of these aliases that no row stands for.
UNWIND $ids AS id
MATCH (a:Alias {id: id})
MATCH (e:Entity {id: a.entity_id})
WHERE NOT EXISTS {
  UNWIND [e.id, e.canonical_id] AS holder
  MATCH (s:SqlRow {subject_id: holder}) WHERE id IN s.alias_ids
}
RETURN properties(a) AS alias

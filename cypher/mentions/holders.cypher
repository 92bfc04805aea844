// Some of the entities that each phrase names. A model's names are left out, or they would alter what a rule links.
UNWIND $phrases AS phrase
WITH phrase, COLLECT {
  MATCH (a:Alias {workspace_id: $workspace, phrase: phrase})
  MATCH (holder:Entity {id: a.entity_id})
  MATCH (e:Entity {id: coalesce(holder.canonical_id, holder.id)})
  WHERE e.removed_at IS NULL AND e.placeholder IS NULL AND e.source <> 'llm' AND a.alias_type <> 'llm'
  WITH a, holder, e LIMIT 500
  RETURN [
    holder.id, e.id, e.type, e.version_id IS NOT NULL, a.alias_type, a.value,
    [groups IN [a.audience, holder.audience, e.audience] WHERE groups IS NOT NULL]
  ] ORDER BY e.version_id IS NOT NULL, a.id LIMIT $limit
} AS holders
RETURN collect({phrase: phrase, holders: holders}) AS all_rows
